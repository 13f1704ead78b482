"""Partial dependence and individual conditional expectation."""

from collections.abc import Hashable, Mapping, Sequence
from math import prod
from typing import Any

import numpy as np
from sklearn.utils import Bunch

from skshap._methods.additive import CHUNK_CELLS
from skshap._models import registry
from skshap._models.model import Model
from skshap._models.response import SPACES, offered_methods
from skshap._typing import Array, Table
from skshap._workers import Workers, spans
from skshap.inspection._checks import check_count, check_weights
from skshap.inspection._curves import curves
from skshap.inspection._grid import Axis, Spacing, categorical_places, grid_rows
from skshap.inspection._subject import Subject

_MOST_POINTS = 10**7
_MOST_BYTES = 4 * 2**30
_POINTS_AT_ONCE = 2**14


class PartialDependence(Bunch):
    """What `partial_dependence` returns: a dict whose keys are also attributes.

    Attributes
    ----------
    grid_values : list of ndarray
        The values of each feature. A group's are tuples.
    average : ndarray of shape (n_outputs, ...)
        The mean output at each point.
    std : ndarray of shape (n_outputs, ...)
        The population standard deviation of the rows' outputs at each point.
    individual : ndarray of shape (n_outputs, n_rows, ...)
        Each row's output at each point, unless ``kind="average"``.
    feature_names : list of str
        The features' names.
    output_names : list
        The class or number of each output.
    output_space : {"prediction", "probability", "margin"}
        The unit of the outputs.
    """

    def plot(self, *, target: Hashable = None, ax: Any = None) -> Any:
        """Draw one output over one or two features, with the rows' curves if kept.

        Parameters
        ----------
        target : class label or int, optional
            One of `output_names`; needed if there are several.
        ax : Axes, optional
            Where to draw; by default in a new figure.

        Returns
        -------
        Axes
        """
        from skshap import plot

        names, unit = self.output_names, self.output_space
        if target not in names and (target is not None or len(names) > 1):
            raise ValueError(f"Pass target=, one of {names}; got {target!r}.")
        k = 0 if target is None else names.index(target)
        if len(names) > 1 or unit == "probability":
            unit = f"{unit} of {names[k]}"
        individual = self.individual[k] if "individual" in self else None
        return plot.partial_dependence(
            self.grid_values,
            self.average[k],
            self.feature_names,
            individual=individual,
            unit=unit,
            ax=ax,
        )


def partial_dependence(
    estimator: Any,
    X: Any,
    features: Any,
    *,
    sample_weight: Any = None,
    categorical_features: Any = None,
    feature_names: Sequence[str] | None = None,
    response_method: str = "auto",
    percentiles: Sequence[float] = (0.05, 0.95),
    grid_resolution: int = 100,
    custom_values: Mapping[Any, Any] | None = None,
    method: str = "auto",
    kind: str = "average",
    feature_groups: Mapping[str, Any] | None = None,
    target: Hashable = None,
    n_jobs: int | None = -1,
) -> PartialDependence:
    """Give the model's mean output when features are set to each point of a grid.

    The values are those of scikit-learn's ``method="brute"``. Trees and linear
    models, also behind column-wise steps, give the whole grid in one pass.

    Parameters
    ----------
    estimator : estimator, Pipeline, native booster or callable
        A fitted model.
    X : frame, array or sparse matrix of shape (n_rows, n_features)
        The rows to average over. A frame's columns are matched by name.
    features : str, int or list of them
        The columns of ``X``, or the groups, that span the grid.
    sample_weight : array-like of shape (n_rows,), default=None
        Each row's weight in ``average`` and ``std``.
    categorical_features : list of str or int, or mask, default=None
        Numeric columns whose grid is their distinct values. That is always the grid
        of strings, categories and booleans. A missing value is the last one.
    feature_names : list of str, default=None
        Names for the columns of ``X``.
    response_method : {"auto", "predict", "predict_proba", "decision_function"}, \
default="auto"
        As in scikit-learn, "auto" is a regressor's prediction and a classifier's
        probability, or its margin if it has none.
    percentiles : pair of float, default=(0.05, 0.95)
        The quantiles at which a numeric grid starts and ends.
    grid_resolution : int, default=100
        The number of points. A column with fewer distinct values gets those, and a
        group its most frequent combinations.
    custom_values : dict, default=None
        The grid of some features; for a group, a list of tuples.
    method : {"auto", "brute"}, default="auto"
        Both give the mean over ``X``.
    kind : {"average", "individual", "both"}, default="average"
        The last two also keep each row's curve.
    feature_groups : dict of str to list of columns, default=None
        Columns that are set together, such as the dummies of one category.
    target : class label or int, default=None
        The one output to give. By default, a binary classifier's positive class, and
        all outputs of any other model.
    n_jobs : int, default=-1
        Threads for trees and linear models. -1 means all.

    Returns
    -------
    PartialDependence
        ``grid_values``, ``average``, ``std``, perhaps ``individual``, and ``plot()``.

    Examples
    --------
    >>> from sklearn.tree import DecisionTreeRegressor
    >>> from skshap.inspection import partial_dependence
    >>> X = [[0, 0], [0, 1], [1, 0], [1, 1]]
    >>> model = DecisionTreeRegressor().fit(X, [0, 0, 2, 6])
    >>> result = partial_dependence(model, X, 0)
    >>> result.grid_values, result.average, result.std
    ([array([0, 1])], array([[0., 4.]]), array([[0., 2.]]))
    """
    _check_options(response_method, method, kind, percentiles)
    subject = Subject(estimator, X, feature_groups, feature_names)
    spacing = Spacing(
        percentiles,
        check_count("grid_resolution", grid_resolution, 2),
        categorical_places(categorical_features, subject.names),
        custom_values or {},
    )
    axes = _lay_out(subject, features, spacing)
    weights = check_weights(sample_weight, subject.rows.shape[0])
    model = subject.model(_scale(subject.estimator, response_method), target)
    _check_size(model, axes, 0 if kind == "average" else len(weights))
    with Workers(n_jobs) as workers:
        arrays = _measure(
            model, subject.rows, axes, weights, kind != "average", workers
        )
    shape = [len(axis.points) for axis in axes]
    return PartialDependence(
        **{name: a.reshape(*a.shape[:-1], *shape) for name, a in arrays.items()},
        grid_values=[axis.values for axis in axes],
        feature_names=[axis.name for axis in axes],
        output_names=list(model.output_names),
        output_space=model.space,
    )


def _check_options(response_method: str, method: str, kind: str, cuts: Any) -> None:
    for name, value, options in (
        ("response_method", response_method, ["auto", *SPACES]),
        ("method", method, ["auto", "brute"]),
        ("kind", kind, ["average", "individual", "both"]),
    ):
        if value not in options:
            raise ValueError(f"{name} must be one of {options}; got {value!r}.")
    if np.shape(cuts) != (2,) or not 0 <= cuts[0] < cuts[1] <= 1:
        raise ValueError(
            f"percentiles must be two rising numbers from 0 to 1; got {cuts!r}."
        )


def _lay_out(subject: Subject, features: Any, spacing: Spacing) -> list[Axis]:
    features = [features] if np.isscalar(features) else list(features)
    axes = [spacing.axis(subject, feature) for feature in features]
    columns = [column for axis in axes for column in axis.columns]
    if not axes or len(set(columns)) < len(columns):
        raise ValueError(
            f"features must name at least one column, and none twice; got {features}."
        )
    return axes


def _scale(estimator: Any, method: str) -> str:
    if method != "auto" or not registry.is_trainable(estimator):
        return method
    return offered_methods(estimator)[0]


def _check_size(model: Model, axes: list[Axis], n_curves: int) -> None:
    n_points = prod(len(axis.points) for axis in axes)
    size = 8 * model.n_outputs * n_points * (2 + n_curves)
    if n_points > _MOST_POINTS or size > _MOST_BYTES:
        raise ValueError(
            f"A grid of {n_points:,} points, with a result of {size / 2**30:,.1f} GiB, "
            f"is past the limit of {_MOST_POINTS:,} points and {_MOST_BYTES // 2**30} "
            "GiB. Lower grid_resolution, or pass fewer rows or kind='average'."
        )


def _measure(
    model: Model,
    rows: Table,
    axes: list[Axis],
    weights: Array,
    keep_curves: bool,
    workers: Workers,
) -> dict[str, Array]:
    """Give the result's arrays, with the grid flat on the last axis."""
    n_points = prod(len(axis.points) for axis in axes)
    columns = np.concatenate([axis.columns for axis in axes])
    # Sums are taken from the first row's curve, so that a large mean cancels nothing.
    origin, total, squares = np.zeros((3, model.n_outputs, n_points))
    individual = np.empty((model.n_outputs, len(weights) * keep_curves, n_points))
    for points in spans(n_points, min(_POINTS_AT_ONCE, CHUNK_CELLS // rows.shape[1])):
        grid = grid_rows(rows, axes, np.arange(points.start, points.stop))
        for span, outputs in curves(model, rows, grid, columns, workers):
            if keep_curves:
                individual[:, span, points] = outputs.transpose(0, 2, 1)
            if span.start == 0:
                origin[:, points] = outputs[:, :, 0]
            shifted = outputs - origin[:, points, None]
            total[:, points] += np.einsum("kpr,r->kp", shifted, weights[span])
            np.square(shifted, out=shifted)
            squares[:, points] += np.einsum("kpr,r->kp", shifted, weights[span])
    spread = np.sqrt(np.maximum(squares - total**2, 0))
    arrays = {"average": origin + total, "std": spread}
    return arrays | {"individual": individual} if keep_curves else arrays

"""SHAP values together with everything needed to read them."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from difflib import get_close_matches
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from skshap._data.table import take
from skshap.explanation import _display, _table
from skshap.explanation._report import Report, merge_reports

if TYPE_CHECKING:
    from skshap.plot import ExplanationPlots

# The arrays whose first axis is the rows and whose last, if there are several, is
# the outputs.
_ARRAYS = ("values", "base_values", "predictions", "standard_errors", "omitted_values")

_PREDICTION_COLUMNS = {
    ("classification", "probability"): "explained_class_probability",
    ("classification", "margin"): "explained_class_margin",
    ("regression", "margin"): "explained_regression_margin",
}
_N_NAMES_LISTED = 10


@dataclass(kw_only=True, eq=False, repr=False)
class Explanation:
    """SHAP values together with everything needed to read them.

    An explainer's ``explain`` returns one. ``explanation[rows]`` picks rows by
    position, slice or mask, and always gives another `Explanation`.

    Attributes
    ----------
    values : ndarray of shape (n, M) or (n, M, K)
        The SHAP values of n rows, M features and, if there are several, K outputs.
    base_values : ndarray of shape (n,) or (n, K)
        The model's mean output over the background.
    predictions : ndarray of shape (n,) or (n, K)
        The model's own output.
    data : dataframe, ndarray or sparse matrix
        The rows as they were given, in the model's columns.
    feature_names : list of str
        The names of the M features, or groups of features.
    output_names : list
        One label for each output.
    report : Report
        How the values were computed and checked.
    standard_errors : ndarray or None
        As `values`, for the sampled methods.
    column_names : list of str
        The names of the columns of `data`.
    feature_groups : dict
        The columns of each feature that is a group.
    omitted_values : ndarray of shape (n,) or (n, K), or None
        The total of the features that `select` left out, so that plots still lead
        from the base value to the prediction.
    n_omitted : int
        The number of those features.

    Examples
    --------
    >>> from sklearn.datasets import load_diabetes
    >>> from sklearn.linear_model import Ridge
    >>> from skshap import Explainer
    >>> X, y = load_diabetes(return_X_y=True, as_frame=True)
    >>> explanation = Explainer(Ridge()).fit(X, y).explain(X)
    >>> list(explanation.importance().index[:2])
    ['bmi', 's5']
    >>> explanation[:2].select(features=["bmi", "s5"]).to_frame().round(1)
       prediction  base_value  φ_bmi  φ_s5
    0       182.7       152.1   18.9   5.2
    1        91.0       152.1  -15.8 -18.0
    """

    values: np.ndarray
    base_values: np.ndarray
    predictions: np.ndarray
    data: Any
    feature_names: Sequence[str]
    output_names: Sequence[Any]
    report: Report
    standard_errors: np.ndarray | None = None
    column_names: Sequence[str] = ()
    feature_groups: Mapping[str, Sequence[str]] = None  # type: ignore[assignment]
    omitted_values: np.ndarray | None = None
    n_omitted: int = 0

    def __post_init__(self) -> None:
        self.feature_names = list(self.feature_names)
        self.output_names = list(self.output_names)
        columns = [] if self.column_names is None else list(self.column_names)
        self.column_names = columns or self.feature_names
        self.feature_groups = dict(self.feature_groups or {})

    def __len__(self) -> int:
        return len(self.values)

    def __repr__(self) -> str:
        return _display.as_text(self)

    def _repr_html_(self) -> str:
        return _display.as_html(self)

    def __getitem__(self, rows: Any) -> Explanation:
        positions = self.row_positions(rows)
        return replace(
            self,
            data=take(self.data, positions),
            **self._map_arrays(lambda array: array[positions]),
        )

    @property
    def index(self) -> pd.Index:
        """The rows' labels: a pandas frame's index, otherwise their positions."""
        if isinstance(self.data, pd.DataFrame):
            return self.data.index
        return pd.RangeIndex(len(self))

    @property
    def unit(self) -> str:
        """What the values are measured in, such as "probability of class bad"."""
        space = self.report.output_space
        if self.output_names == ["path_length"]:
            return "path length"
        if self.values.ndim == 3:
            return space
        if self.report.task == "classification":
            return f"{space} of class {self.output_names[0]}"
        if self.report.target is None:
            return space
        return f"{space} of output {self.output_names[0]}"

    @property
    def plot(self) -> ExplanationPlots:
        """The plots; see `skshap.plot.ExplanationPlots`."""
        from skshap.plot import ExplanationPlots

        return ExplanationPlots(self)

    def summary(self) -> dict[str, str]:
        """Return the report in words, with the names of the outputs."""
        output = self.unit
        if self.values.ndim == 3:
            output += f" of {_listed(self.output_names)}"
        return self.report.summary() | {"output": output}

    def row_positions(self, rows: Any) -> np.ndarray:
        """Return the positions that ``explanation[rows]`` picks."""
        positions = np.arange(len(self))
        if isinstance(rows, slice):
            return positions[rows]
        if isinstance(rows, pd.Series) and pd.api.types.is_bool_dtype(rows):
            # As in pandas, a labelled mask follows its labels and NA means no.
            index = self.index if isinstance(self.data, pd.DataFrame) else rows.index
            return pd.Series(positions, index=index)[rows].to_numpy()
        if isinstance(rows, tuple) or not _is_index(np.atleast_1d(rows)):
            raise TypeError(
                "Rows are picked by position, slice or boolean mask. To pick features "
                "or an output, use select(features=..., target=...)."
            )
        return positions[np.atleast_1d(rows)] if np.size(rows) else positions[:0]

    def feature_position(self, feature: str | int) -> int:
        """Return the position of a feature given by name or position."""
        names = self.feature_names
        if isinstance(feature, int | np.integer) and -len(names) <= feature < len(
            names
        ):
            return int(feature) % len(names)
        if feature in names:
            return names.index(feature)
        nearest = get_close_matches(str(feature), names) or names
        raise ValueError(f"There is no feature {feature!r}. Try {_listed(nearest)}.")

    def feature_positions(self, features: Any) -> list[int]:
        """Return the distinct positions of one feature or of several."""
        features = [features] if np.isscalar(features) else features
        positions = list(dict.fromkeys(map(self.feature_position, features)))
        if not positions:
            raise ValueError("features is empty. Name at least one feature.")
        return positions

    def output_position(self, target: Any) -> int:
        """Return the position of the output whose label is `target`."""
        if target not in self.output_names:
            raise ValueError(
                f"There is no output {target!r}: this explanation holds "
                f"{_listed(self.output_names)}. Name one of those, or explain again "
                "with another target=."
            )
        return self.output_names.index(target)

    def feature_values(self, feature: str | int) -> pd.Series | None:
        """Return a feature's raw values; None for a group of several columns."""
        columns = self._columns_of(self.feature_names[self.feature_position(feature)])
        if len(columns) != 1:
            return None
        return _table.read_column(self.data, self.column_names.index(columns[0]))

    def select(
        self,
        *,
        target: Any = None,
        features: str | int | Iterable[str | int] | None = None,
    ) -> Explanation:
        """Keep one output, some features, or both. Nothing is recomputed.

        Parameters
        ----------
        target : object, optional
            One of `output_names`.
        features : str, int or list of them, optional
            The features to keep, by name or position, in the order wanted.

        Returns
        -------
        Explanation
        """
        chosen = self if target is None else self._select_output(target)
        return chosen if features is None else chosen._select_features(features)

    def importance(self) -> pd.Series:
        """Return each feature's mean absolute SHAP value, largest first.

        Several outputs are averaged; use `select` first to rank for one of them.
        """
        axes = (0, *range(2, self.values.ndim))
        means = np.abs(self.values).mean(axis=axes)
        index = pd.Index(self.feature_names, name="feature")
        series = pd.Series(means, index=index, name="importance")
        return series.sort_values(ascending=False, kind="stable")

    def to_frame(self) -> pd.DataFrame:
        """Return a table of the prediction, the base value and each ``φ_<feature>``.

        The first column is named for what it holds: ``prediction``,
        ``explained_class_probability``, ``explained_class_margin``,
        ``explained_regression_margin`` or ``path_length``. Several outputs add the
        index level ``output``.
        """
        values = np.moveaxis(self.values, 1, -1).reshape(-1, len(self.feature_names))
        columns = [self._prediction_column(), "base_value"]
        return pd.DataFrame(
            np.column_stack(
                [self.predictions.ravel(), self.base_values.ravel(), values]
            ),
            index=self.index if self.values.ndim == 2 else self._index_by_output(),
            columns=columns + [f"φ_{name}" for name in self.feature_names],
        )

    def to_shap(self) -> Any:
        """Return a ``shap.Explanation``, for use with the shap package's plots."""
        import shap

        several = self.values.ndim == 3
        return shap.Explanation(
            values=self.values.copy(),
            base_values=self.base_values.copy(),
            data=self._feature_matrix(),
            feature_names=list(self.feature_names),
            output_names=[str(name) for name in self.output_names] if several else None,
            error_std=self.standard_errors,
        )

    def to_html(
        self,
        path: str | PathLike[str],
        *,
        target: Any = None,
        title: str | None = None,
        max_rows: int = 2000,
        max_features: int = 50,
    ) -> Path:
        """Write an interactive page that needs no network and no other file.

        It holds the report, a beeswarm with zoom and a feature selector, and the
        waterfall of whichever row is clicked. The rows' raw values are in the file.

        Parameters
        ----------
        path : str or path
            Where to write the page.
        target : object, optional
            The one output to show. By default the reader can switch between them.
        title : str, optional
            The page's heading.
        max_rows : int, default=2000
            Beyond this, the page shows a fixed random sample of the rows, and says so.
        max_features : int, default=50
            The number of leading features that the selector offers.

        Returns
        -------
        pathlib.Path
            The file written.
        """
        from skshap.plot import html_page

        page = html_page(
            self.select(target=target),
            title=title,
            max_rows=max_rows,
            max_features=max_features,
        )
        Path(path).write_text(page, encoding="utf-8")
        return Path(path)

    @classmethod
    def concat(cls, parts: Iterable[Explanation]) -> Explanation:
        """Join explanations of the same features and outputs, row after row.

        Each row keeps its own base value. The report gives the smallest background
        and the largest residual of the parts.

        Parameters
        ----------
        parts : iterable of Explanation
            The explanations to join.

        Returns
        -------
        Explanation
        """
        parts = list(parts)
        _check_joinable(parts)
        return replace(
            parts[0],
            data=_table.stack_rows([part.data for part in parts]),
            report=merge_reports([part.report for part in parts]),
            **{name: _join_arrays(parts, name) for name in _ARRAYS},
        )

    def _map_arrays(self, cut: Callable[[np.ndarray], np.ndarray]) -> dict[str, Any]:
        arrays = {name: getattr(self, name) for name in _ARRAYS}
        return {name: cut(array) for name, array in arrays.items() if array is not None}

    def _columns_of(self, name: str) -> Sequence[str]:
        return self.feature_groups.get(name, [name])

    def _select_output(self, target: Any) -> Explanation:
        position = self.output_position(target)
        if self.values.ndim == 2:
            return self
        label = self.output_names[position]
        return replace(
            self,
            output_names=[label],
            report=replace(self.report, target=label),
            **self._map_arrays(lambda array: array[..., position]),
        )

    def _select_features(self, features: Any) -> Explanation:
        kept = self.feature_positions(features)
        names = [self.feature_names[position] for position in kept]
        columns = [column for name in names for column in self._columns_of(name)]
        places = {column: place for place, column in enumerate(self.column_names)}
        omitted = np.delete(self.values, kept, axis=1).sum(axis=1)
        errors = self.standard_errors
        return replace(
            self,
            values=self.values[:, kept],
            standard_errors=None if errors is None else errors[:, kept],
            data=_table.take_columns(self.data, [places[column] for column in columns]),
            feature_names=names,
            column_names=columns,
            feature_groups={k: v for k, v in self.feature_groups.items() if k in names},
            omitted_values=omitted + (self.omitted_values if self.n_omitted else 0.0),
            n_omitted=self.n_omitted + len(self.feature_names) - len(kept),
        )

    def _prediction_column(self) -> str:
        if self.output_names == ["path_length"]:
            return "path_length"
        kind = (self.report.task, self.report.output_space)
        return _PREDICTION_COLUMNS.get(kind, "prediction")

    def _index_by_output(self) -> pd.MultiIndex:
        rows = self.index.repeat(len(self.output_names))
        outputs = pd.Index(self.output_names, name="output", tupleize_cols=False)
        levels = [rows.get_level_values(level) for level in range(rows.nlevels)]
        tiled = outputs[np.tile(np.arange(len(outputs)), len(self))]
        return pd.MultiIndex.from_arrays([*levels, tiled])

    def _feature_matrix(self) -> np.ndarray:
        """Return one raw value for each row and feature: floats where all are."""
        columns = [self.feature_values(j) for j in range(len(self.feature_names))]
        numeric = all(c is None or pd.api.types.is_numeric_dtype(c) for c in columns)
        dtype = float if numeric else object
        matrix = np.full(self.values.shape[:2], np.nan, dtype=dtype)
        for position, column in enumerate(columns):
            if column is not None:
                matrix[:, position] = column.to_numpy(dtype=dtype, na_value=np.nan)
        return matrix


def _is_index(rows: np.ndarray) -> bool:
    return rows.ndim == 1 and (rows.size == 0 or rows.dtype.kind in "biu")


def _listed(names: Sequence[Any]) -> str:
    text = ", ".join(map(str, names[:_N_NAMES_LISTED]))
    return text + (", ..." if len(names) > _N_NAMES_LISTED else "")


def _check_joinable(parts: list[Explanation]) -> None:
    if not parts:
        raise ValueError("There is nothing to join. Pass at least one Explanation.")
    for name in ("feature_names", "output_names", "unit", "column_names", "n_omitted"):
        for part in parts[1:]:
            if getattr(part, name) != getattr(parts[0], name):
                raise ValueError(
                    f"Cannot join explanations that differ in {name}: "
                    f"{getattr(parts[0], name)!r} and {getattr(part, name)!r}. Explain "
                    "every part with the same features, target and response_method."
                )


def _join_arrays(parts: list[Explanation], name: str) -> Any:
    """Join one array of all parts. An exact part has no error; others' is unknown."""
    arrays = [getattr(part, name) for part in parts]
    shapes = [array.shape[1:] for array in arrays if array is not None]
    if not shapes:
        return None
    return np.concatenate(
        [
            np.full((len(part), *shapes[0]), 0.0 if part.report.exact else np.nan)
            if array is None
            else array
            for part, array in zip(parts, arrays, strict=True)
        ]
    )

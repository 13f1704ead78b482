"""KNeighborsRegressor and KNeighborsClassifier."""

import copy
from functools import partial
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.neighbors import NearestNeighbors

from skshap._models import response
from skshap._models.encoding import Numeric
from skshap._models.neighbors import Neighbors
from skshap._models.reading import Reading, Term
from skshap._models.training_rows import training_rows
from skshap._typing import Array, Matrix
from skshap.exceptions import UnsupportedModelError

_POWERS = {"euclidean": 2.0, "l2": 2.0, "manhattan": 1.0, "l1": 1.0, "cityblock": 1.0}


def read(estimator: Any, method: str) -> Reading:
    if estimator.weights not in (None, "uniform", "distance"):
        raise UnsupportedModelError("its weights are a function")
    if type(estimator).kneighbors is not NearestNeighbors.kneighbors:
        raise UnsupportedModelError("it finds neighbours in its own way")
    power, scales = _metric(estimator)
    points, targets = training_rows(estimator._fit_X), _targets(estimator)
    # Encoded rows have no column names, of which the model would warn.
    unnamed = copy.copy(estimator)
    vars(unnamed).pop("feature_names_in_", None)
    own = response.respond(unnamed, method).function
    tree = estimator._tree
    in_float32 = estimator._fit_X.dtype == np.float32
    core = Neighbors(
        points=points,
        targets=targets,
        order=np.arange(len(points))
        if tree is None
        else np.array(tree.get_arrays()[1]),
        k=int(estimator.n_neighbors),
        power=power,
        scales=np.ones(points.shape[1]) * scales,
        by_distance=estimator.weights == "distance",
        votes=hasattr(estimator, "classes_") and method == "predict",
        rounding=1e-6 * power if in_float32 else 1e-12,
        expands=power == 2 and estimator._fit_method == "brute",
        own=partial(_like_training, own, estimator._fit_X[:1]),
        mix=np.eye(targets.shape[1]),
    )
    term = Term(core, Numeric(), np.arange(points.shape[1]))
    return Reading((term,), np.zeros(targets.shape[1]))


def _metric(estimator: Any) -> tuple[float, Array | float]:
    metric, settings = estimator.effective_metric_, estimator.effective_metric_params_
    if metric in _POWERS:
        return _POWERS[metric], 1.0
    if metric == "minkowski" and np.isfinite(settings["p"]):
        weights = settings.get("w")
        return float(settings["p"]), 1.0 if weights is None else np.asarray(weights)
    raise UnsupportedModelError(f"its metric, {metric!r}, is not a sum over features")


def _targets(estimator: Any) -> Array:
    if not hasattr(estimator, "classes_"):
        return np.array(estimator._y, np.float64, order="C").reshape(
            len(estimator._y), -1
        )
    if estimator.outputs_2d_:
        raise UnsupportedModelError("it classifies several outputs")
    return np.eye(len(estimator.classes_))[estimator._y]


def _like_training(function: Any, example: Matrix, X: Matrix) -> Array:
    """Call on rows in the training dtype, which decides how the model searches."""
    if not sparse.issparse(X) and np.abs(X).max() < 1e9:
        narrow = X.astype(example.dtype)
        X = narrow if np.array_equal(narrow, X) else X
    return function(X)

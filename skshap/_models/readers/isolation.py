"""IsolationForest, which is a sum of trees on the scale of its mean path length."""

from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from skshap._models import links, response
from skshap._models.readers._forests import forest_term
from skshap._models.readers.sklearn_trees import stack_trees
from skshap._models.reading import Reading
from skshap._models.response import Response
from skshap._typing import Array

PATH_LENGTH = "path_length"


def respond(estimator: Any, method: str) -> Response:
    if method not in ("auto", PATH_LENGTH):
        return response.respond(estimator, method)
    function = partial(_path_length, estimator, _typical_length(estimator))
    return Response(function, PATH_LENGTH, "anomaly", [PATH_LENGTH])


def read(estimator: Any, method: str) -> Reading:
    trees = [member.tree_ for member in estimator.estimators_]
    forest = stack_trees(estimator.estimators_, {})
    depth = np.concatenate([tree.compute_node_depths() for tree in trees]) - 1
    unsplit = _average_length(np.concatenate([tree.n_node_samples for tree in trees]))
    tree_of = np.repeat(np.arange(len(trees)), [tree.node_count for tree in trees])
    forest = replace(
        forest,
        feature=np.array(estimator.estimators_features_)[
            tree_of, forest.feature.clip(0)
        ],
        value=(depth + unsplit)[:, None],
        mix=np.array([[1 / len(trees)]]),
    )
    length = Reading((forest_term(forest, estimator.n_features_in_),), np.zeros(1))
    if method == PATH_LENGTH:
        return length
    decision = partial(_decision, _typical_length(estimator), estimator.offset_)
    margin = length.then(decision)
    return margin.then(links.inlier_sign) if method == "predict" else margin


def _average_length(n_rows: Array) -> Array:
    """The mean depth at which a random tree isolates one of ``n_rows``."""
    n = np.maximum(n_rows, 3)
    many = 2 * (np.log(n - 1) + np.euler_gamma) - 2 * (n - 1) / n
    return np.where(n_rows > 2, many, n_rows == 2)


def _typical_length(estimator: Any) -> float:
    return float(_average_length(np.array(estimator.max_samples_)))


def _path_length(estimator: Any, typical: float, X: Any) -> Array:
    return -typical * np.log2(-estimator.score_samples(X))


def _decision(typical: float, offset: float, length: Array) -> Array:
    return -np.exp2(-length / typical) - offset

"""scikit-learn's HistGradientBoosting models."""

from typing import Any

import numpy as np

from skshap._models import links, response
from skshap._models.forest import Forest
from skshap._models.readers._forests import bounds, forest_term, with_bitsets
from skshap._models.readers.sklearn_trees import category_codes
from skshap._models.reading import Reading
from skshap._models.response import Response
from skshap._typing import Array


def respond(estimator: Any, method: str) -> Response:
    if hasattr(estimator, "classes_"):
        return response.respond_on_margin(estimator, method)
    return response.of_regressor(
        estimator,
        method,
        estimator.predict,
        estimator._raw_predict,
        has_link=_has_log_link(estimator),
    )


def read(estimator: Any, method: str) -> Reading:
    n_columns = estimator.n_features_in_
    codes = category_codes(estimator, "encoder")
    # The trees see the categorical columns first.
    order = np.argsort(~np.isin(np.arange(n_columns), list(codes)), kind="stable")
    term = forest_term(_forest(estimator, order), n_columns, np.float64, codes)
    margin = Reading((term,), estimator._baseline_prediction.ravel())
    if hasattr(estimator, "classes_"):
        return links.from_margin(margin, method)
    if method == "predict" and _has_log_link(estimator):
        return margin.then(links.exp)
    return margin


def _has_log_link(estimator: Any) -> bool:
    return type(estimator._loss.link).__name__ == "LogLink"


def _forest(estimator: Any, order: Array) -> Forest:
    trees = [tree for stage in estimator._predictors for tree in stage]
    sizes = [len(tree.nodes) for tree in trees]
    # Far quicker than concatenating arrays of records.
    joined = b"".join(tree.nodes.tobytes() for tree in trees)
    nodes = np.frombuffer(joined, trees[0].nodes.dtype)
    width, splits = estimator.n_trees_per_iteration_, nodes["is_leaf"] == 0
    forest = Forest(
        roots=bounds(sizes)[:-1],
        left=np.where(splits, nodes["left"].astype(np.int32), -1),
        right=nodes["right"].astype(np.int32),
        feature=order[nodes["feature_idx"]],
        threshold=nodes["num_threshold"].copy(),
        missing_left=nodes["missing_go_to_left"].copy(),
        cover=nodes["count"].astype(np.float64),
        value=nodes["value"][:, None].copy(),
        first_output=np.arange(len(trees)) % width,
        mix=np.eye(width),
    )
    categorical = np.flatnonzero(splits & (nodes["is_categorical"] != 0))
    if not len(categorical):
        return forest
    bitsets = [tree.raw_left_cat_bitsets for tree in trees]
    first = np.repeat(bounds([len(own) for own in bitsets])[:-1], sizes)
    rows = (first + nodes["bitset_idx"])[categorical]
    return with_bitsets(forest, categorical, np.concatenate(bitsets)[rows])

"""scikit-learn's decision trees and forests."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from skshap._models import links
from skshap._models.encoding import Codes, number_levels
from skshap._models.forest import Forest
from skshap._models.readers._forests import (
    bounds,
    forest_term,
    require_whole_votes,
    with_bitsets,
)
from skshap._models.reading import Reading
from skshap._typing import Array
from skshap.exceptions import UnsupportedModelError

_HASH_SPLIT = 2
_MAX_HASHED_BITS = 2**30


def read(estimator: Any, method: str) -> Reading:
    trees = getattr(estimator, "estimators_", [estimator])
    codes = category_codes(estimator)
    forest = stack_trees(trees, codes)
    mix, link = forest.mix / len(trees), None
    if hasattr(estimator, "classes_"):
        counts = np.atleast_1d(estimator.n_classes_)
        # Every output has as many columns as the one with the most classes.
        mix = mix[:, (np.arange(counts.max()) < counts[:, None]).ravel()]
        if method == "predict" and len(trees) == 1:
            votes = _vote(counts, forest.value @ mix)
            forest, mix = replace(forest, value=votes), np.eye(counts.sum())
        elif method == "predict":
            require_whole_votes(forest)
            link = partial(_vote, counts)
    term = forest_term(replace(forest, mix=mix), estimator.n_features_in_, codes=codes)
    return Reading((term,), np.zeros(mix.shape[1]), link)


def stack_trees(estimators: Sequence[Any], codes: dict[int, Codes]) -> Forest:
    """Lay fitted trees end to end, as a forest that adds up their values."""
    trees = [estimator.tree_ for estimator in estimators]
    nodes = [tree.__getstate__()["nodes"] for tree in trees]

    def field(name: str, dtype: Any) -> Array:
        return np.concatenate([own[name] for own in nodes], dtype=dtype)

    value = np.concatenate([tree.value for tree in trees])
    value = value.reshape(len(value), -1)
    forest = Forest(
        roots=bounds([len(own) for own in nodes])[:-1],
        left=field("left_child", np.int32),
        right=field("right_child", np.int32),
        feature=field("feature", np.int32),
        threshold=field("threshold", np.float64),
        missing_left=field("missing_go_to_left", np.uint8),
        cover=field("weighted_n_node_samples", np.float64),
        value=value,
        first_output=np.zeros(len(trees), np.int64),
        mix=np.eye(value.shape[1]),
    )
    if not codes:
        return forest
    kinds = np.where(forest.left >= 0, field("split_kind", np.int8), 0)
    split = np.flatnonzero(kinds > 0)
    words = field("left_cat_bitset", np.uint32)[split]
    if (kinds == _HASH_SPLIT).any():
        words = _hashed_bitsets(words[:, 0], max(map(len, codes.values())))
    return with_bitsets(forest, split, words)


def category_codes(estimator: Any, encoder: str = "categorical") -> dict[int, Codes]:
    """Give the codes of each natively categorical column."""
    is_categorical = getattr(estimator, "is_categorical_", None)
    if is_categorical is None:
        return {}
    if getattr(estimator, "_preprocessor", None) is None:
        raise UnsupportedModelError("its categories are coded by the forest around it")
    levels = estimator._preprocessor.named_transformers_[encoder].categories_
    columns = np.flatnonzero(is_categorical).tolist()
    return dict(zip(columns, map(number_levels, levels), strict=True))


def _hashed_bitsets(seeds: Array, n_levels: int) -> Array:
    """List the codes that random splits send left: those with an odd lowbias32 hash."""
    n_words = n_levels // 32 + 1
    if len(seeds) * n_words * 32 > _MAX_HASHED_BITS:
        raise UnsupportedModelError(
            f"its {len(seeds)} random splits of up to {n_levels} categories are too "
            "many to list"
        )
    codes = np.arange(32 * n_words, dtype=np.uint32)
    words = np.empty((len(seeds), n_words), np.uint32)
    step = max(1, 2**18 // len(codes))
    for start in range(0, len(seeds), step):
        x = seeds[start : start + step, None] ^ codes
        x = (x ^ x >> 16) * np.uint32(0x7FEB352D)
        x = (x ^ x >> 15) * np.uint32(0x846CA68B)
        odd = ((x ^ x >> 16) & 1).astype(bool)
        words[start : start + step] = np.packbits(odd, 1, bitorder="little").view("<u4")
    return words


def _vote(counts: Array, probabilities: Array) -> Array:
    outputs = np.split(probabilities, np.cumsum(counts)[:-1], axis=1)
    return np.hstack([links.predicted_class(output) for output in outputs])

"""LightGBM's text format, parsed one field at a time for all trees together."""

from collections import defaultdict
from dataclasses import replace

import numpy as np

from skshap._models.forest import Forest
from skshap._models.readers._forests import bounds
from skshap._typing import Array
from skshap.exceptions import UnsupportedModelError

#: LightGBM takes a value of at most this size for zero.
ZERO = float(np.float32(1e-35))

_CATEGORICAL, _DEFAULT_LEFT = 1, 2
_NOTHING_MISSING, _ZERO_MISSING = 0, 1


class ModelText:
    """The lines of a model's header and trees, by their keys."""

    def __init__(self, text: str) -> None:
        self.lines: dict[str, list[str]] = defaultdict(list)
        for line in text[: text.rindex("\nend of trees")].split("\n"):
            key, _, value = line.partition("=")
            self.lines[key].append(value)
        self.objective, *self.options = "".join(self.lines["objective"]).split() or [""]
        self.width = int(self.lines["num_tree_per_iteration"][0])
        self.is_averaged = "average_output" in self.lines

    def numbers(self, key: str, dtype: type = np.int64) -> Array:
        """Give one field of all trees, end to end."""
        return np.fromstring(" ".join(filter(None, self.lines[key])), dtype, sep=" ")


def parse_forest(text: ModelText) -> tuple[Forest, Array]:
    """Give the trees, and which nodes take zero for a missing value."""
    if "1" in text.lines["is_linear"]:
        raise UnsupportedModelError("its leaves hold linear models (linear_tree)")
    n_leaves = text.numbers("num_leaves")
    if not len(n_leaves):
        raise UnsupportedModelError("it has no trees")
    # Each tree's splits come first, then its leaves.
    n_splits = n_leaves - 1
    runs = np.column_stack([n_splits, n_leaves]).ravel()
    is_split = np.repeat(np.tile([True, False], len(n_leaves)), runs)
    first_leaf = np.repeat(n_splits, n_splits)

    def nodes(at_splits: Array | float, at_leaves: Array | float = 0) -> Array:
        values = np.empty(len(is_split), np.result_type(at_splits, at_leaves))
        values[is_split], values[~is_split] = at_splits, at_leaves
        return values

    def children(key: str) -> Array:
        child = text.numbers(key)
        return nodes(np.where(child < 0, first_leaf + ~child, child), -1)

    decision = nodes(text.numbers("decision_type"))
    threshold = nodes(text.numbers("threshold", np.float64))
    is_categorical, missing = decision & _CATEGORICAL != 0, decision >> 2 & 3
    default_left = decision & _DEFAULT_LEFT != 0
    missing_left = np.where(missing == _NOTHING_MISSING, threshold >= 0, default_left)
    forest = Forest(
        roots=bounds(n_splits + n_leaves)[:-1],
        left=children("left_child"),
        right=children("right_child"),
        feature=nodes(text.numbers("split_feature")),
        threshold=_clear_of_zero(threshold),
        missing_left=missing_left & ~is_categorical,
        cover=nodes(text.numbers("internal_count"), _leaf_counts(text, n_leaves)),
        value=nodes(0.0, text.numbers("leaf_value", np.float64))[:, None],
        first_output=np.arange(len(n_leaves)) % text.width,
        mix=np.eye(text.width),
    )
    if is_categorical.any():
        forest = _with_categories(forest, text, np.flatnonzero(is_categorical))
    return forest, (missing == _ZERO_MISSING) & ~is_categorical


def _leaf_counts(text: ModelText, n_leaves: Array) -> Array:
    # Older versions leave the field empty for a tree without splits.
    lines = [line or "0" for line in text.lines["leaf_count"]]
    return np.fromstring(" ".join(lines), np.int64, n_leaves.sum(), sep=" ")


def _clear_of_zero(threshold: Array) -> Array:
    """Move thresholds so that the values taken for zero all go where zero goes."""
    near = (np.abs(threshold) <= ZERO) & (threshold < 0)
    threshold = np.where(near, np.nextafter(-ZERO, -1), threshold)
    return np.where((threshold >= 0) & (threshold < ZERO), ZERO, threshold)


def _with_categories(forest: Forest, text: ModelText, nodes: Array) -> Forest:
    """A tree stores its sets in the order of its categorical nodes."""
    counts = text.numbers("num_cat")
    lengths = np.diff(text.numbers("cat_boundaries"))
    between_trees = np.cumsum(counts[counts > 0] + 1)[:-1] - 1
    return replace(
        forest,
        category_nodes=nodes,
        category_bounds=bounds(np.delete(lengths, between_trees)),
        category_words=text.numbers("cat_threshold").astype(np.uint32),
    )

"""What the readers of all tree libraries share."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from skshap._models.encoding import Coded, Codes, Numeric
from skshap._models.forest import Forest
from skshap._models.reading import Term
from skshap._typing import Array
from skshap.exceptions import UnsupportedModelError

#: Up to this many columns, encoding them all is cheaper than picking some.
NARROW = 64


def bounds(sizes: Any) -> Array:
    """Give where pieces of these sizes start when laid end to end, and the end."""
    return np.concatenate([[0], np.cumsum(sizes, dtype=np.int64)])


def used_columns(forest: Forest, n_columns: int) -> tuple[Forest, Array]:
    """Choose the columns to encode, and renumber the forest's features to match."""
    if n_columns <= NARROW:
        return forest, np.arange(n_columns)
    feature = np.where(forest.left >= 0, forest.feature, 0)
    used = np.zeros(n_columns, bool)
    used[feature] = True
    places = np.cumsum(used, dtype=np.int32) - 1
    return replace(forest, feature=places[feature]), np.flatnonzero(used)


def forest_term(
    forest: Forest,
    n_columns: int,
    dtype: Any = np.float32,
    codes: Mapping[int, Codes] | None = None,
) -> Term:
    """Make the term of a forest whose features are the model's input columns."""
    forest, columns = used_columns(forest, n_columns)
    numeric = Numeric(dtype, columns)
    return Term(forest, Coded(numeric, codes) if codes else numeric, columns)


def require_whole_votes(forest: Forest) -> None:
    """Refuse to elect a class by fractions: the model's rounding breaks their ties."""
    votes = forest.value[forest.left < 0]
    if ((votes != 0) & (votes != votes.max())).any():
        raise UnsupportedModelError("its predicted class may depend on rounding")


def with_bitsets(forest: Forest, nodes: Array, words: Array) -> Forest:
    """Make these nodes categorical, each with one row of uint32 ``words``."""
    return replace(
        forest,
        category_nodes=nodes,
        category_bounds=words.shape[1] * np.arange(len(nodes) + 1),
        category_words=words.ravel(),
    )


def with_right_codes(
    forest: Forest, nodes: Array, sizes: Array, codes: Array
) -> Forest:
    """Make these nodes categorical; each sends the next ``sizes[i]`` codes right.

    A ``Forest`` sends its listed codes left, so their children are swapped in place.
    """
    split = nodes[forest.left[nodes] >= 0]
    forest.left[split], forest.right[split] = forest.right[split], forest.left[split]
    forest.missing_left[split] ^= True
    owner = np.repeat(np.arange(len(nodes)), sizes)
    codes = codes.astype(np.int64)
    n_words = np.ones(len(nodes), np.int64)
    np.maximum.at(n_words, owner, (codes >> 5) + 1)
    starts = bounds(n_words)
    words = np.zeros(starts[-1], np.uint32)
    bits = (1 << (codes & 31)).astype(np.uint32)
    np.bitwise_or.at(words, starts[owner] + (codes >> 5), bits)
    return replace(
        forest, category_nodes=nodes, category_bounds=starts, category_words=words
    )

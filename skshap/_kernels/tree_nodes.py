"""The flat tree format of the kernels, and the routing of rows through it.

Each tree has one output, and only its splits are stored, in depth-first order with
the left side first. A leaf is a value in its parent. Beyond routing, kernels see only
a split's player, so NaN, categories and feature groups need no kernel of their own.

Rows are routed in *blocks*: transposed, as ``block[feature, row]``, with the rows
padded to a multiple of 64. A set of rows is an array of int64 words, one bit a row.
"""

from typing import Any, NamedTuple

import numpy as np

from skshap._kernels.jit import helper
from skshap._kernels.simd import LANES, above, at_most, load
from skshap._typing import Array

WORD = 64
#: ``beta[PAD + a, PAD + b]`` is ``a! b! / (a + b + 1)!``, and 0 for a negative a or b.
PAD = 2

NODE = np.dtype(
    [
        ("threshold", "f8"),
        # The children's values, where they are leaves.
        ("left_value", "f8"),
        ("right_value", "f8"),
        # The children's shares of the cover.
        ("left_share", "f8"),
        ("right_share", "f8"),
        ("feature", "i4"),
        # How many places on each child is; 0 for a leaf.
        ("left", "i4"),
        ("right", "i4"),
        # How many places back the parent is; 0 for the root.
        ("up", "i4"),
        ("level", "i4"),
        # -1, or the place in ``words`` of a count and that many 32-bit words of codes.
        ("categories", "i4"),
        # 0 for a left child, 1 for a right one.
        ("side", "u1"),
        ("missing_left", "u1"),
    ],
    align=True,
)

#: Nodes ``start:stop``, of which the deepest has level ``depth - 1``.
TREE = np.dtype([("start", "i8"), ("stop", "i8"), ("output", "i8"), ("depth", "i8")])

#: A node's part in the game. Splits on one player merge into one condition on a path.
ROLE = np.dtype(
    [
        # The product of the shares of earlier splits on this player.
        ("share", "f8"),
        ("player", "i4"),
        # The player's place among the distinct players on the path, and their number.
        ("slot", "i4"),
        ("n_slots", "i4"),
        # The last edge on the path with this player, as 2 * level + side; or -1.
        ("previous", "i4"),
    ],
    align=True,
)


class Cast(NamedTuple):
    """Some of a forest's trees, with the roles of all its nodes.

    Player ``i`` of output ``k`` has the *place* ``k * n_players + i``. With pairs,
    that times ``n_players``, plus the other player or ``i`` again, is the place.
    """

    nodes: Array
    words: Array
    roles: Array
    trees: Array
    #: The most players on a path of each tree.
    widths: Array
    n_players: int


def all_rows(depth: int, n_rows: int) -> Array:
    """Allocate the ``passes`` of ``split_rows``."""
    return np.full((2 * depth + 1, -(-n_rows // WORD)), -1, np.int64)


@helper
def in_categories(words: Array, at: int, x: float) -> bool:
    if not 0 <= x < 32 * words[at]:
        return False
    code = int(x)
    return words[at + 1 + (code >> 5)] >> (code & 31) & 1 != 0


@helper
def goes_left(node: Any, words: Array, x: float) -> bool:
    """Route one value."""
    missing = (x != x) & (node.missing_left != 0)
    if node.categories >= 0:
        return missing | in_categories(words, node.categories, x)
    return missing | (x <= node.threshold)


@helper
def route(node: Any, words: Array, block: Array, n_rows: int, word: int) -> int:
    """Give one word of the set of a block's rows that go left."""
    first = word * WORD
    at, threshold, left = node.feature * block.shape[1] + first, node.threshold, 0
    if node.categories >= 0:
        for r in range(min(WORD, n_rows - first)):
            left |= goes_left(node, words, block[node.feature, first + r]) << r
    elif n_rows - first <= LANES:
        x = load(block, at)
        # No branch, since the side of missing values varies from node to node.
        missing = ~at_most(x, x) & -np.int64(node.missing_left != 0)
        left = at_most(x, threshold) | missing
    elif node.missing_left:
        for r in range(0, WORD, LANES):
            left |= above(load(block, at + r), threshold) << r
        left = ~left
    else:
        for r in range(0, WORD, LANES):
            left |= at_most(load(block, at + r), threshold) << r
    return left


@helper
def split_rows(
    node: Any, role: Any, words: Array, block: Array, n_rows: int, passes: Array
) -> None:
    """Find the rows that pass each edge of a node, and its player's earlier edges.

    ``passes[2 * level + side]`` is an edge's set. The last set must hold all rows.
    """
    edge = np.uintp(2 * node.level)
    for word in range((n_rows + WORD - 1) // WORD):
        left, passed = (
            route(node, words, block, n_rows, word),
            passes[role.previous, word],
        )
        passes[edge, word] = passed & left
        passes[edge + np.uintp(1), word] = passed & ~left


@helper
def lanes_of(sets: Array, which: int, vector: int) -> int:
    """Give the mask of one vector of rows in a set."""
    return sets[np.uintp(which), np.uintp(vector >> 3)] >> ((vector & 7) * LANES)

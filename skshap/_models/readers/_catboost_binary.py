"""CatBoost's own binary format, which is far quicker to get and read than its JSON."""

from typing import NamedTuple

import numpy as np

from skshap._models.forest import Forest
from skshap._models.readers._flatbuffer import Record
from skshap._models.readers._forests import bounds, with_right_codes
from skshap._typing import Array
from skshap.exceptions import UnsupportedModelError

# The fields of the tables in CatBoost's model.fbs and features.fbs.
_TREES = 1
_WIDTH, _SPLITS, _SIZES = 0, 1, 2
_CATEGORICAL, _FLOAT, _ONE_HOT, _STATISTICS = 4, 5, 6, 7
_LEAF_VALUES, _LEAF_WEIGHTS, _STEPS, _NODE_LEAVES, _ESTIMATED = 8, 9, 10, 11, 13
_FLOAT_COLUMN, _BORDERS, _NAN_TREATMENT = 2, 3, 5
_CATEGORICAL_COLUMN = 1
_ONE_HOT_INDEX, _ONE_HOT_VALUES = 0, 1

_NAN_IS_TRUE = 2
_HEADER_BYTES = 8


class _Conditions(NamedTuple):
    """Every question that a split can ask. A row goes right if the answer is yes."""

    column: Array
    #: ``value > border``, or ``code == border`` where ``one_hot``.
    border: Array
    nan_is_true: Array
    one_hot: Array


class _Shape(NamedTuple):
    """Nodes as in ``Forest``, with each one's condition or leaf by number."""

    sizes: Array
    left: Array
    right: Array
    condition: Array
    leaf: Array


def parse_forest(data: bytes) -> Forest:
    """Give a model's trees. A category's code is its place among the one-hot values."""
    trees = Record.pointed_to(data, _HEADER_BYTES).record(_TREES)
    if trees.records(_STATISTICS):
        raise UnsupportedModelError(
            "it splits on target statistics of its categories (a one_hot_max_size "
            "above their number of levels avoids them)"
        )
    if trees.records(_ESTIMATED):
        raise UnsupportedModelError("it splits on features made of text or embeddings")
    width = trees.number(_WIDTH, "<i", 1)
    is_symmetric = not len(trees.array(_NODE_LEAVES, "<u4"))
    shape = _symmetric(trees) if is_symmetric else _asymmetric(trees, width)
    asked = _Conditions(*(field[shape.condition] for field in _conditions(trees)))
    roots = bounds(shape.sizes)[:-1]
    forest = Forest(
        roots=roots,
        left=shape.left,
        right=shape.right,
        feature=asked.column,
        threshold=asked.border,
        missing_left=~asked.nan_is_true,
        cover=_covers(shape, roots, trees.array(_LEAF_WEIGHTS, "<f8")),
        value=trees.array(_LEAF_VALUES, "<f8").reshape(-1, width)[shape.leaf],
        first_output=np.zeros(len(roots), np.int64),
        mix=np.eye(width),
    )
    nodes = np.flatnonzero(asked.one_hot & (shape.left >= 0))
    return with_right_codes(forest, nodes, np.ones_like(nodes), asked.border[nodes])


def _conditions(trees: Record) -> _Conditions:
    rows = [
        (
            feature.number(_FLOAT_COLUMN, "<i", -1),
            feature.array(_BORDERS, "<f4"),
            feature.number(_NAN_TREATMENT, "b", 0) == _NAN_IS_TRUE,
            False,
        )
        for feature in trees.records(_FLOAT)
    ]
    categorical = trees.records(_CATEGORICAL)
    for feature in trees.records(_ONE_HOT):
        source = categorical[feature.number(_ONE_HOT_INDEX, "<i", -1)]
        codes = np.arange(len(feature.array(_ONE_HOT_VALUES, "<i4")))
        rows.append((source.number(_CATEGORICAL_COLUMN, "<i", -1), codes, False, True))
    # Leaves point to a condition too, and a model without splits has none.
    rows.append((0, np.zeros(1), False, False))
    columns, borders, nan_is_true, one_hot = zip(*rows, strict=True)
    counts = [len(own) for own in borders]
    return _Conditions(
        np.repeat(columns, counts),
        np.concatenate(borders, dtype=np.float64),
        np.repeat(nan_is_true, counts),
        np.repeat(one_hot, counts),
    )


def _symmetric(trees: Record) -> _Shape:
    """Unfold trees that ask one question a level, the last one at the root."""
    depths = trees.array(_SIZES, "<i4").astype(np.int64)
    sizes = 2 ** (depths + 1) - 1
    place = np.arange(sizes.sum()) - np.repeat(bounds(sizes)[:-1], sizes)
    is_leaf = place >= np.repeat(sizes // 2, sizes)
    level = np.frexp(place + 1)[1] - 1
    split = np.where(is_leaf, -1, np.repeat(np.cumsum(depths) - 1, sizes) - level)
    return _Shape(
        sizes,
        left=np.where(is_leaf, -1, 2 * place + 1),
        right=2 * place + 2,
        condition=np.append(trees.array(_SPLITS, "<i4"), 0)[split],
        leaf=np.cumsum(is_leaf) - 1,
    )


def _asymmetric(trees: Record, width: int) -> _Shape:
    """Make two nodes of each step: its split, and the leaf that a step of 0 ends in."""
    sizes = trees.array(_SIZES, "<i4").astype(np.int64)
    steps = trees.array(_STEPS, ("<u2", 2)).astype(np.int64)
    place = (np.arange(len(steps)) - np.repeat(bounds(sizes)[:-1], sizes))[:, None]
    children = np.full((len(steps), 2, 2), -1)
    children[:, 0] = np.where(steps > 0, 2 * (place + steps), 2 * place + 1)
    children[~steps.any(axis=1)] = -1
    leaf = np.where(steps.all(axis=1), 0, trees.array(_NODE_LEAVES, "<u4") // width)
    return _Shape(
        2 * sizes,
        left=children[..., 0].ravel(),
        right=children[..., 1].ravel(),
        condition=np.repeat(trees.array(_SPLITS, "<i4"), 2),
        leaf=np.repeat(leaf, 2),
    )


def _covers(shape: _Shape, roots: Array, weights: Array) -> Array:
    """Add the leaves' weights up the trees, from the deepest level."""
    if not len(weights):
        return np.full(len(shape.left), np.nan)
    root_of = np.repeat(roots, shape.sizes)
    left, right = root_of + shape.left, root_of + shape.right
    levels, nodes = [], roots
    while len(nodes := nodes[shape.left[nodes] >= 0]):
        levels.append(nodes)
        nodes = np.concatenate([left[nodes], right[nodes]])
    cover = weights[shape.leaf]
    for nodes in reversed(levels):
        cover[nodes] = cover[left[nodes]] + cover[right[nodes]]
    return cover

"""The core of every tree model, whatever its library."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from skshap._data.table import dense
from skshap._kernels.tree_layout import expect, flatten, predict
from skshap._kernels.tree_nodes import NODE, TREE
from skshap._typing import Array, Matrix
from skshap._workers import Workers, spans


class FlatForest(NamedTuple):
    """The arrays of ``skshap._kernels.tree_nodes``, and the trees without splits."""

    nodes: Array
    words: Array
    trees: Array
    constant: Array

    def expect(self, absolute: bool = False) -> Array:
        """Give the mean output under the covers, or that of the leaves' sizes."""
        out = np.abs(self.constant) if absolute else self.constant.copy()
        reach = np.empty(self.trees["depth"].max(initial=0))
        expect(self.nodes, self.trees, absolute, reach, out)
        return out

    def predict(self, X: Array, workers: Workers | None = None) -> Array:
        out = np.tile(self.constant, (len(X), 1))

        def add(span: slice) -> None:
            at = np.empty(64, np.int64)
            predict(self.nodes, self.words, self.trees, X[span], at, out[span])

        steps = int(self.trees["depth"].sum()) + 1
        (workers or Workers()).run(add, spans(len(X), min(4096, 64 + 2**23 // steps)))
        return out


def _none() -> Array:
    return np.zeros(0, np.int64)


@dataclass(frozen=True)
class Forest:
    """A sum of binary trees over a dense encoded matrix.

    The nodes of all trees lie end to end, tree ``t`` from ``roots[t]``. Arrays may
    have any integer or float dtype, and may hold nodes that no root reaches.

    A row goes left if its value is ``<= threshold``, or is NaN and ``missing_left``.
    At a categorical node it goes left if its value is a code whose bit is set, and
    right for any other number.
    """

    roots: Array
    #: The children, counted from the tree's root. ``left`` is negative at a leaf.
    left: Array
    right: Array
    feature: Array
    threshold: Array
    missing_left: Array
    #: All NaN where the model stores none.
    cover: Array
    #: (nodes, W), read at leaves. Tree t adds to raw outputs ``first_output[t] + w``.
    value: Array
    first_output: Array
    #: (raw outputs, outputs): a learning rate, an average, a choice of classes.
    mix: Array
    #: The categorical nodes. The i-th has bit ``c & 31`` of word ``c >> 5`` for code
    #: ``c``, in the uint32 ``category_words[category_bounds[i]:category_bounds[i+1]]``.
    category_nodes: Array = field(default_factory=_none)
    category_bounds: Array = field(default_factory=_none)
    category_words: Array = field(default_factory=_none)

    def project(self, matrix: Array) -> "Forest":
        return replace(self, mix=self.mix @ matrix)

    def predict(self, X: Matrix) -> Array:
        return self.flat.predict(dense(X))

    @cached_property
    def flat(self) -> FlatForest:
        """The kernels' form: one tree for each output that a tree here adds to."""
        width = self.value.shape[1]
        weights = self.mix[np.add.outer(self.first_output, np.arange(width))]
        tree, output = np.nonzero(weights.any(axis=1))
        categories, words = self._categories()
        arrays = (
            *(_plain(a, np.int32) for a in (self.left, self.right, self.feature)),
            _plain(self.threshold, np.float64),
            _plain(self.missing_left, np.uint8),
            categories,
            *(_plain(a, np.float64) for a in (self.cover, self.value)),
        )
        roots = _plain(self.roots, np.int64)
        most_splits = np.diff(roots, append=len(self.left))[tree] // 2
        parts = [
            _flatten(
                arrays, roots[tree[s]], weights[tree[s], :, output[s]], most_splits[s]
            )
            for s in spans(len(tree), 2**21 // most_splits.max(initial=1)) or [slice(0)]
        ]
        nodes, trees, constants = _join(parts)
        trees["output"] = output
        constant = np.bincount(output, constants, minlength=self.mix.shape[1])
        return FlatForest(nodes, words, trees[trees["depth"] > 0], constant)

    def _categories(self) -> tuple[Array, Array]:
        """Give each node's place in the words, where each set follows its length."""
        places = np.full(len(self.left), -1, np.int32)
        bounds = np.asarray(self.category_bounds, np.int64)
        places[self.category_nodes] = bounds[:-1] + np.arange(len(bounds) - 1)
        words = np.asarray(self.category_words, np.int64)
        return places, np.insert(words, bounds[:-1], np.diff(bounds))


def _plain(array: Array, dtype: type) -> Array:
    return np.require(array, dtype, ["C", "W", "A", "E"])


def _flatten(
    arrays: tuple[Array, ...], roots: Array, weights: Array, most_splits: Array
) -> tuple[Array, Array, Array]:
    nodes = np.empty(most_splits.sum(), NODE)
    trees, constants = np.zeros(len(roots), TREE), np.zeros(len(roots))
    sources = np.empty(most_splits.max(initial=0) + 1, np.int64)
    flatten(
        *arrays, roots, _plain(weights, np.float64), sources, nodes, trees, constants
    )
    return nodes[: trees["stop"].max(initial=0)], trees, constants


def _join(parts: list[tuple[Array, Array, Array]]) -> tuple[Array, ...]:
    if len(parts) == 1:
        return parts[0]
    before = 0
    for nodes, trees, _ in parts:
        trees["start"] += before
        trees["stop"] += before
        before += len(nodes)
    columns = zip(*parts, strict=True)
    return tuple(np.concatenate(arrays, dtype=arrays[0].dtype) for arrays in columns)

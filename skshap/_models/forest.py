"""The core of every tree model, whatever its library."""

from dataclasses import dataclass, field, replace

import numpy as np

from skshap._typing import Array, Matrix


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
        out = np.zeros((len(X), len(self.mix)))
        spans = {
            int(n): self.category_words[a:b]
            for n, a, b in zip(
                self.category_nodes, self.category_bounds, self.category_bounds[1:]
            )
        }
        for root, first in zip(self.roots, self.first_output, strict=True):
            at = np.full(len(X), root)
            while len(rows := np.flatnonzero(self.left[at] >= 0)):
                node = at[rows]
                x = X[rows, self.feature[node]]
                left = x <= self.threshold[node]
                for i in np.flatnonzero(np.isin(node, self.category_nodes)):
                    words = spans[node[i]]
                    ok = 0 <= x[i] < 32 * len(words)
                    left[i] = ok and int(words[int(x[i]) >> 5]) >> (int(x[i]) & 31) & 1
                left = np.where(np.isnan(x), self.missing_left[node] != 0, left)
                at[rows] = root + np.where(left, self.left[node], self.right[node])
            out[:, first : first + self.value.shape[1]] += self.value[at]
        return out @ self.mix

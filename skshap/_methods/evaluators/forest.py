"""Trees under a link."""

import numpy as np

from skshap._kernels import tree_coalitions as kernel
from skshap._methods.evaluators.base import CoreKernel, pack
from skshap._methods.hashing import scramble
from skshap._models.forest import Forest
from skshap._typing import Array


class ForestKernel(CoreKernel):
    """Walks each tree once for a pair of rows, whatever the number of coalitions."""

    def __init__(self, core: Forest) -> None:
        self.forest = core.flat
        trees = self.forest.trees
        self.trees = trees[np.argsort(trees["output"], kind="stable")]
        self.depth = int(trees["depth"].max(initial=1))
        self.used = np.unique(self.forest.nodes["feature"])

    def cost(self, n_slots: int) -> int:
        return 32 * len(self.trees) + len(self.forest.nodes) // 4

    def differ(self, X: Array, B: Array) -> Array:
        cells = np.zeros(X.shape, bool)
        X, B = X[:, self.used], B[:, self.used]
        cells[:, self.used] = (X != B) & ~(np.isnan(X) & np.isnan(B))
        return cells

    def evaluate(self, X: Array, B: Array, slots: Array, known: Array) -> Array:
        words = pack(known)
        n_slots, n_words = words.shape
        lines = np.stack([~words, words], axis=1).reshape(2 * n_slots, n_words)
        constant = self.forest.constant
        out = np.empty((len(constant), len(X), 64 * n_words))
        out[:] = constant[:, None, None]
        kernel.add_leaves(
            self.forest.nodes, self.forest.words, self.trees,
            np.where(slots < 0, B, X), B, slots, lines,
            scramble(np.arange(2 * n_slots)).view(np.int64),
            np.zeros(2 * n_slots, np.uint8),
            np.empty((self.depth, 2), np.int64),
            np.full(kernel.PLACES, -1, np.int16),
            np.empty(kernel.ENTRIES, kernel.ENTRY),
            np.empty((kernel.ENTRIES, self.depth), np.int32),
            np.empty((kernel.RUN, n_words), np.int64), out,
        )  # fmt: skip
        return out[:, :, : known.shape[1]]

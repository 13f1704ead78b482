"""Drives the interventional kernel for trees of any depth."""

import numpy as np

from skshap._kernels.tree_pairs import REFERENCES, scratch_for, walk_pairs
from skshap._methods.tree.layout import Layout, beta_table
from skshap._methods.tree.sweep import Solver, blocks
from skshap._typing import Array


def pair_costs(layout: Layout, n_references: int, pairs: bool) -> Array:
    """Estimate each tree's cost for one row: deep leaves see few live pairs."""
    walks = max(1, n_references / REFERENCES)
    one_walk = 3.3 * layout.sizes**0.75 * min(n_references, REFERENCES) ** 0.55
    return walks * one_walk * (5 if pairs else 1)


class Pairs(Solver):
    """Interventional values against up to ``REFERENCES`` encoded background rows."""

    block_rows = 512

    def __init__(
        self, layout: Layout, pairs: bool, rows: Array, weights: Array
    ) -> None:
        self.layout, self.pairs = layout, pairs
        self.references, self.weights = rows.T, np.ascontiguousarray(weights)
        self.costs = pair_costs(layout, len(weights), pairs)
        present = np.packbits(np.arange(REFERENCES) < len(weights), bitorder="little")
        self.present = present.view("<i8")[:, None]

    def solve(self, trees: slice, X: Array, out: Array, block_rows: int) -> None:
        cast, beta = self.layout.part(trees), beta_table(self.layout.width)
        walk = scratch_for(
            self.layout.depth, self.layout.width, min(block_rows, len(X))
        )
        for span, block in blocks(X, block_rows, skip=REFERENCES):
            n_rows = span.stop - span.start
            block[:, : len(self.weights)] = self.references
            walk.alive[0] = 0
            walk.alive[0, :, :n_rows] = self.present
            walk_pairs(
                cast, self.pairs, beta, self.weights, block, n_rows, walk, out[span]
            )

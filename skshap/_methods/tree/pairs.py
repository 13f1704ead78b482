"""Drives the interventional kernel for trees of any depth."""

import numpy as np

from skshap._kernels.simd import LANES
from skshap._kernels.tree_nodes import WORD
from skshap._kernels.tree_pairs import CHUNK, REFERENCES, walk
from skshap._methods.tree.layout import Layout, beta_table
from skshap._methods.tree.sweep import Solver, aligned, blocks, padded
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
        layout = self.layout[trees]
        depth, width = layout.depth, layout.width
        stride = REFERENCES + padded(min(block_rows, len(X)))
        passes = np.full((2 * depth + 1, stride // WORD), -1, np.int64)
        failed = aligned(padded(width, CHUNK) // CHUNK, stride, dtype=np.uint16)
        failed.fill(0)
        alive = aligned(depth + 1, 2, stride - REFERENCES, dtype=np.int64)
        scratch = (
            np.empty(stride // LANES, np.uint8),
            np.empty(2 * width, np.int64),
            np.empty(REFERENCES, np.uint16),
            aligned(CHUNK),
        )
        forest = (layout.nodes, layout.words, layout.roles, layout.trees)
        game = (layout.n_players, self.pairs, beta_table(width), self.weights)
        for span, block in blocks(X, block_rows, skip=REFERENCES):
            n_rows = span.stop - span.start
            block[:, : len(self.weights)] = self.references
            alive[0] = 0
            alive[0, :, :n_rows] = self.present
            walk(
                *forest,
                *game,
                block,
                n_rows,
                passes,
                failed,
                alive,
                *scratch,
                out[span],
            )

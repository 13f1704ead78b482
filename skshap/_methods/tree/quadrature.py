"""Drives the path-dependent kernel for trees of any depth."""

from functools import lru_cache

import numpy as np
from scipy import special

from skshap._kernels.simd import LANES
from skshap._kernels.tree_nodes import WORD
from skshap._kernels.tree_quadrature import integrate
from skshap._methods.tree.layout import Layout
from skshap._methods.tree.sweep import Solver, aligned, by_column, padded
from skshap._typing import Array


@lru_cache(maxsize=8)
def _rules(counts: tuple[int, ...]) -> Array:
    """Tabulate Gauss-Legendre rules on [0, 1], as the kernel takes them."""
    rules = np.full((max(counts) + 1, 3, padded(max(counts), LANES)), 0.5)
    for count in counts:
        points, weights = special.roots_legendre(count)
        rules[count, :, :count] = (1 + points) / 2, weights / 2, -2 / (1 - points)
    return rules


def quadrature_costs(layout: Layout, pairs: bool) -> Array:
    """Estimate each tree's cost for one row."""
    one_pass = 1.1 + 0.05 * layout.widths
    return layout.sizes * one_pass * (1 + pairs * layout.widths / 5)


class Quadrature(Solver):
    """Path-dependent values, at a cost of splits times players for each row."""

    block_rows = 128

    def __init__(self, layout: Layout, pairs: bool) -> None:
        self.layout, self.pairs = layout, pairs
        n_points = (layout.widths + 1) // 2
        self.counts = tuple(np.unique(n_points).tolist())
        self.depth = layout.depth
        self.costs = quadrature_costs(layout, pairs)

    def solve(self, trees: slice, X: Array, out: Array, block_rows: int) -> None:
        layout, rules = self.layout[trees], _rules(self.counts)
        n_rows, n_points = min(block_rows, len(X)), self.counts[-1]
        area = padded(n_rows, LANES) * n_points
        passes = np.full((2 * self.depth + 1, padded(n_rows) // WORD), -1, np.int64)
        scratch = (
            passes,
            aligned(self.depth, 4, rules.shape[2]),
            aligned(2 * (self.depth + 1) * area),
            aligned(2 * area),
            np.empty(2 * n_points, np.bool_),
        )
        forest = (layout.nodes, layout.words, layout.roles, layout.trees, layout.widths)

        def kernel(block: Array, n_rows: int, columns: Array) -> None:
            integrate(
                *forest,
                layout.n_players,
                self.pairs,
                rules,
                block,
                n_rows,
                *scratch,
                columns,
            )

        by_column(X, out, block_rows, kernel)

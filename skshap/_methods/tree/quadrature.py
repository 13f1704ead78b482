"""Drives the path-dependent kernel for trees of any depth."""

from functools import lru_cache

import numpy as np
from scipy import special

from skshap._kernels.blocks import padded
from skshap._kernels.simd import LANES
from skshap._kernels.tree_quadrature import integrate, scratch_for
from skshap._methods.tree.layout import Layout
from skshap._methods.tree.sweep import BLOCK_CELLS, Solver, by_column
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
    widths = layout.cast.widths
    return layout.sizes * (1.1 + 0.05 * widths) * (1 + pairs * widths / 5)


class Quadrature(Solver):
    """Path-dependent values, at a cost of splits times players for each row."""

    def __init__(self, layout: Layout, pairs: bool) -> None:
        self.layout, self.pairs = layout, pairs
        self.counts = tuple(np.unique((layout.cast.widths + 1) // 2).tolist())
        self.costs = quadrature_costs(layout, pairs)
        # Scratch grows with depth times points, which is huge for trees on sparse data.
        affordable = BLOCK_CELLS // (layout.depth * self.counts[-1])
        self.block_rows = min(128, max(LANES, affordable & -LANES))

    def solve(self, trees: slice, X: Array, out: Array, block_rows: int) -> None:
        cast, rules = self.layout.part(trees), _rules(self.counts)
        walk = scratch_for(self.layout.depth, self.counts[-1], min(block_rows, len(X)))

        def kernel(block: Array, n_rows: int, columns: Array) -> None:
            integrate(cast, self.pairs, rules, block, n_rows, walk, columns)

        by_column(X, out, block_rows, kernel)

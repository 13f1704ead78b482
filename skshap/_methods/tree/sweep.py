"""Run a tree kernel over blocks of rows, in short tasks that keep all threads busy."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from itertools import pairwise

import numpy as np

from skshap._kernels.blocks import add_transposed, aligned, padded
from skshap._kernels.simd import LANES
from skshap._typing import Array
from skshap._workers import Workers, spans

# Costs are rough nanoseconds on one core. Only their ratios decide anything important.
LEAST_TASK = 5e5
MOST_TASK = 1.5e8
#: Visiting the nodes costs as much as this many more rows.
OVERHEAD_ROWS = 20
#: The cells of a block's input or output, past which blocks get fewer rows.
BLOCK_CELLS = 2**21


def blocks(X: Array, size: int, skip: int = 0) -> Iterator[tuple[slice, Array]]:
    """Yield runs of rows transposed, after ``skip`` columns, in one reused block."""
    block = aligned(X.shape[1], skip + padded(min(size, len(X))))
    for span in spans(len(X), size):
        block.fill(0)
        add_transposed(X[span], span.stop - span.start, X.shape[1], block, skip)
        yield span, block


def cut(costs: Array, n_parts: int) -> list[slice]:
    """Cut a sequence into at most ``n_parts`` runs of about equal cost."""
    middles = np.cumsum(costs) - costs / 2
    ends = np.searchsorted(middles, np.linspace(0, costs.sum(), n_parts + 1))
    return [slice(a, b) for a, b in pairwise(ends.tolist()) if a < b]


class Solver(ABC):
    """Computes the values of some trees, or their interactions."""

    #: The rows in a block, chosen so that the kernel's scratch stays in cache.
    block_rows: int
    #: Each tree's cost for one row.
    costs: Array

    @abstractmethod
    def solve(self, trees: slice, X: Array, out: Array, block_rows: int) -> None:
        """Add some trees' values to the C-ordered ``out[row, place]``."""

    def cost(self, n_rows: int) -> float:
        """Estimate the cost of a call."""
        return float(self.costs.sum()) * (n_rows + OVERHEAD_ROWS)

    def add(self, X: Array, out: Array, workers: Workers, rows: float) -> None:
        """Add all trees' values to ``out``, which counts as ``rows`` of progress."""
        n_rows, cost = len(X), self.cost(len(X))
        widest = max(X.shape[1], out.shape[1])
        size = min(self.block_rows, max(LANES, BLOCK_CELLS // widest & -LANES))
        if cost < 2 * LEAST_TASK:
            self.solve(slice(0, len(self.costs)), X, out, size)
            workers.advance(rows)
            return

        row_spans, tree_runs = self._divide(n_rows, size, cost, workers.n_threads)

        def work(task: tuple[slice, slice]) -> Array | None:
            span, trees = task
            if len(tree_runs) == 1:
                return self.solve(trees, X[span], out[span], size)
            part = np.zeros_like(out[span])
            self.solve(trees, X[span], part, size)
            return part

        tasks = [(span, trees) for span in row_spans for trees in tree_runs]
        for (span, _), part in zip(
            tasks, workers.map(work, tasks, rows=rows), strict=True
        ):
            if part is not None:
                out[span] += part

    def _divide(
        self, n_rows: int, size: int, cost: float, threads: int
    ) -> tuple[list[slice], list[slice]]:
        """Share out the rows, and the trees too if the rows fill too few blocks."""
        short = int(cost // MOST_TASK) + 1
        wanted = padded(max(short, min(int(cost // LEAST_TASK), 4 * threads)), threads)
        n_blocks = -(-n_rows // size)
        n_spans = min(wanted, padded(n_blocks, threads if n_blocks >= threads else 1))
        row_spans = spans(n_rows, padded(-(-n_rows // n_spans), LANES))
        return row_spans, cut(self.costs, -(-max(short, threads) // len(row_spans)))


def by_column(
    X: Array, out: Array, size: int, kernel: Callable[[Array, int, Array], None]
) -> None:
    """Add to ``out`` what ``kernel(block, n_rows, columns)`` adds to its transpose."""
    # The odd length keeps the columns from sharing cache sets.
    columns = aligned(out.shape[1], padded(min(size, len(X)), LANES) | LANES)
    for span, block in blocks(X, size):
        columns.fill(0)
        kernel(block, span.stop - span.start, columns)
        add_transposed(columns, len(columns), span.stop - span.start, out[span], 0)

"""Drives the table kernels for shallow trees."""

from functools import partial

import numpy as np

from skshap._kernels import table_fill, table_keys
from skshap._kernels.blocks import aligned
from skshap._kernels.simd import LANES
from skshap._kernels.table_units import MOST_BITS, SPLIT, UNIT, Cut, plan_units
from skshap._methods.additive import Encoded
from skshap._methods.tree.layout import Layout, beta_table
from skshap._methods.tree.sweep import (
    LEAST_TASK,
    MOST_TASK,
    Solver,
    blocks,
    by_column,
    cut,
)
from skshap._typing import Array
from skshap._workers import Workers

#: Up to this many rows are looked up one by one.
FEW_ROWS = 4


def line_counts(layout: Layout, pairs: bool) -> Array:
    """Estimate the lines of eight numbers in each tree's tables."""
    widths = layout.cast.widths
    columns = widths * (widths + 1) / 2 if pairs else widths
    return np.maximum(1, columns / LANES) * (layout.bulks + 60 * layout.sizes)


def fill_costs(layout: Layout, pairs: bool) -> Array:
    """Estimate the cost of filling each tree's tables."""
    return 12 * line_counts(layout, pairs)


def _offsets(sizes: Array) -> Array:
    return np.concatenate([[0], np.cumsum(sizes)])


class Plan:
    """How trees are cut into units, and where their tables go."""

    def __init__(self, layout: Layout, pairs: bool) -> None:
        self.layout, self.pairs = layout, pairs
        nodes, words, roles, trees = layout.cast[:4]
        splits = np.empty(len(nodes), SPLIT)
        units = np.empty(layout.sizes.sum() + 1, UNIT)
        bounds = np.zeros(len(layout) + 1, np.int64)
        self.cut = Cut(nodes, words, roles, splits, units, trees, bounds)
        plan_units(self.cut, not pairs)

        units = units[: bounds[-1]]
        keys, players = 1 << units["n_bits"].astype(np.int64), units["n_players"]
        strips = -(-(players * (players + 1) // 2 if pairs else players) // LANES)
        #: Where each tree's keys, strips and table cells start.
        self.starts = np.array(
            [_offsets(n)[bounds] for n in (keys, strips, LANES * keys * strips)]
        )
        n_strips, n_cells = np.diff(self.starts[1:])
        self.n_bytes = 8 * n_cells
        self.row_costs = (1.5 if pairs else 0.8) * n_strips + layout.sizes / 12
        self.most_splits = int(layout.sizes.max())

    def part(self, start: int, stop: int) -> Cut:
        """Give a run of the trees as the kernels take them."""
        whole = self.cut
        return Cut(*whole[:-2], whole.trees[start:stop], whole.bounds[start : stop + 1])


class Tables(Solver):
    """The filled tables of a run of a plan's trees."""

    block_rows = 2048

    def __init__(
        self, plan: Plan, trees: slice, background: Encoded | None, workers: Workers
    ) -> None:
        """Without a background, the tables follow the covers."""
        self.plan, self.first, self.costs = plan, trees.start, plan.row_costs[trees]
        starts = plan.starts[:, trees.start : trees.stop + 1]
        self.keys, self.strips, self.cells = starts - starts[:, :1]
        self.places = np.zeros((self.strips[-1], LANES), np.int32)
        self.tables = aligned(self.cells[-1])
        counts = np.zeros(0 if background is None else self.keys[-1])
        for X, weights in background or ():
            runs = _runs(self.costs * len(X), workers)
            workers.run(partial(self._count, X, weights, counts), runs)
        runs = _runs(fill_costs(plan.layout, plan.pairs)[trees], workers)
        workers.run(partial(self._fill, counts), runs)

    def solve(self, trees: slice, X: Array, out: Array, block_rows: int) -> None:
        game = (self._part(trees), self.plan.pairs, *self._tables(trees))
        if len(X) <= FEW_ROWS:
            sets = np.ones(3 * self.plan.most_splits + 1, np.bool_)
            lines = np.empty(self.strips[-1], np.int64)
            for x, own in zip(X, out, strict=True):
                table_keys.look_up_row(*game, x, sets, lines, own)
            return
        scratch = table_keys.scratch_for(self.plan.most_splits, min(block_rows, len(X)))

        def kernel(block: Array, n_rows: int, columns: Array) -> None:
            table_keys.look_up(*game, block, n_rows, scratch, columns)

        by_column(X, out, block_rows, kernel)

    def _part(self, trees: slice) -> Cut:
        return self.plan.part(self.first + trees.start, self.first + trees.stop)

    def _tables(self, trees: slice) -> tuple[Array, Array]:
        strip, cell = self.strips[trees.start], self.cells[trees.start]
        return self.places[strip:], self.tables[cell:]

    def _count(self, X: Array, weights: Array, counts: Array, trees: slice) -> None:
        part, counts = self._part(trees), counts[self.keys[trees.start] :]
        scratch = table_keys.scratch_for(
            self.plan.most_splits, min(self.block_rows, len(X))
        )
        for span, block in blocks(X, self.block_rows):
            table_keys.count_keys(part, block, weights[span], scratch, counts)

    def _fill(self, counts: Array, trees: slice) -> None:
        layout = self.plan.layout
        table_fill.fill_tables(
            self._part(trees),
            layout.cast.n_players,
            self.plan.pairs,
            beta_table(MOST_BITS),
            counts[self.keys[trees.start] :],
            table_fill.scratch_for(layout.width),
            *self._tables(trees),
        )


def _runs(costs: Array, workers: Workers) -> list[slice]:
    """Cut trees into tasks that are short, and enough for the threads."""
    total = costs.sum()
    spread = min(total // LEAST_TASK, 2 * workers.n_threads)
    return cut(costs, int(max(total // MOST_TASK + 1, spread)))

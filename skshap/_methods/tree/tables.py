"""Drives the table kernels for shallow trees."""

from collections.abc import Iterable
from functools import partial

import numpy as np

from skshap._kernels import tree_tables as kernels
from skshap._kernels.simd import LANES
from skshap._kernels.tree_nodes import WORD
from skshap._kernels.tree_tables import MOST_BITS, MOST_JOINED, UNIT
from skshap._methods.tree.layout import Layout, beta_table
from skshap._methods.tree.sweep import (
    LEAST_TASK,
    MOST_TASK,
    Solver,
    aligned,
    blocks,
    by_column,
    cut,
    padded,
)
from skshap._typing import Array
from skshap._workers import Workers

#: A unit may have a key this long even where its paths are shorter.
CHEAP_BITS = 7
#: The least that a leaf adds to the cost of filling tables.
LEAF_COST = 500


def _offsets(sizes: Array) -> Array:
    return np.concatenate([[0], np.cumsum(sizes)])


class Plan:
    """How trees are cut into units, and what their tables would cost."""

    def __init__(self, layout: Layout, pairs: bool) -> None:
        self.layout, self.pairs = layout, pairs
        units = np.empty(layout.sizes.sum() + 1, UNIT)
        self.bounds = np.zeros(len(layout) + 1, np.int64)
        self.modes, self.bits = np.zeros((2, len(layout.nodes)), np.uint8)
        forest = (layout.nodes, layout.roles, layout.trees)
        kernels.plan_units(
            *forest, CHEAP_BITS, not pairs, units, self.bounds, self.modes, self.bits
        )
        self.units = units = units[: self.bounds[-1]]
        self.outputs = np.repeat(layout.trees["output"], np.diff(self.bounds))
        self.most_splits, self.depth = int(layout.sizes.max()), layout.depth

        keys, players = 1 << units["n_bits"].astype(np.int64), units["n_players"]
        strips = -(-(players * (players + 1) // 2 if pairs else players) // LANES)
        # Where each tree's keys, strips and table cells start.
        self.keys, self.strips, self.cells = (
            _offsets(sizes)[self.bounds]
            for sizes in (keys, strips, LANES * keys * strips)
        )
        leaves = units["stop"] - units["start"] + 1
        self.fill_costs = np.diff(
            _offsets(leaves * strips * (LEAF_COST + 10 * keys))[self.bounds]
        )
        self.row_costs = (1.5 if pairs else 0.8) * np.diff(
            self.strips
        ) + layout.sizes / 12

    def n_bytes(self) -> Array:
        """Give the size of each tree's tables."""
        return 8 * np.diff(self.cells)

    def routing(self, trees: slice) -> tuple[Array, ...]:
        """Give the kernels' first arguments."""
        layout, bounds = self.layout, self.bounds[trees.start : trees.stop + 1]
        forest = (layout.nodes, layout.words, layout.roles)
        return (*forest, self.modes, self.units, layout.trees[trees], bounds)

    def scratch(self, n_rows: int) -> tuple[Array, ...]:
        """Give the kernels' ``sets``, ``edges`` and ``keys``."""
        sets = np.empty((3 * self.most_splits + 1, padded(n_rows) // WORD), np.int64)
        sets[-1] = -1
        edges = np.full(2 * self.depth + 1, -1, np.int64)
        return sets, edges, aligned(MOST_JOINED, padded(n_rows), dtype=np.uint16)


class Tables(Solver):
    """The filled tables of a run of a plan's trees."""

    block_rows = 2048

    def __init__(
        self,
        plan: Plan,
        trees: slice,
        background: Iterable[tuple[Array, Array]] | None,
        workers: Workers,
    ) -> None:
        """``background`` yields encoded rows and weights; None means the covers."""
        self.plan, self.first = plan, trees.start
        self.costs = plan.row_costs[trees]
        ends = slice(trees.start, trees.stop + 1)
        self.keys, self.strips, self.cells = (
            at[ends] - at[trees.start] for at in (plan.keys, plan.strips, plan.cells)
        )
        self.places = np.empty((self.strips[-1], LANES), np.int64)
        self.tables = aligned(self.cells[-1])
        counts = np.zeros(0 if background is None else self.keys[-1])
        for X, weights in background or ():
            runs = self._runs(self.costs * len(X), workers)
            workers.run(partial(self._count, X, weights, counts), runs)
        workers.run(
            partial(self._fill, counts), self._runs(plan.fill_costs[trees], workers)
        )

    def solve(self, trees: slice, X: Array, out: Array, block_rows: int) -> None:
        routing = self.plan.routing(self._in_plan(trees))
        tables = (self.plan.pairs, *self._tables(trees))
        scratch = (
            *self.plan.scratch(min(block_rows, len(X))),
            np.empty(MOST_JOINED, np.int64),
        )

        def kernel(block: Array, n_rows: int, columns: Array) -> None:
            kernels.look_up(*routing, *tables, block, n_rows, *scratch, columns)

        by_column(X, out, block_rows, kernel)

    @staticmethod
    def _runs(costs: Array, workers: Workers) -> list[slice]:
        total = costs.sum()
        spread = min(total // LEAST_TASK, 2 * workers.n_threads)
        return cut(costs, int(max(total // MOST_TASK + 1, spread)))

    def _in_plan(self, trees: slice) -> slice:
        return slice(self.first + trees.start, self.first + trees.stop)

    def _tables(self, trees: slice) -> tuple[Array, Array]:
        return self.places[self.strips[trees.start] :], self.tables[
            self.cells[trees.start] :
        ]

    def _count(self, X: Array, weights: Array, counts: Array, trees: slice) -> None:
        routing = self.plan.routing(self._in_plan(trees))
        scratch = self.plan.scratch(min(self.block_rows, len(X)))
        counts = counts[self.keys[trees.start] :]
        for span, block in blocks(X, self.block_rows):
            kernels.count_keys(*routing, block, weights[span], *scratch, counts)

    def _fill(self, counts: Array, trees: slice) -> None:
        plan, layout, run = self.plan, self.plan.layout, self._in_plan(trees)
        units = slice(plan.bounds[run.start], plan.bounds[run.stop])
        n_sets = max(LANES, 1 << layout.width)
        kernels.fill_tables(
            *(
                layout.nodes,
                layout.roles,
                plan.bits,
                plan.units[units],
                plan.outputs[units],
            ),
            *(
                layout.n_players,
                plan.pairs,
                beta_table(MOST_BITS),
                counts[self.keys[trees.start] :],
            ),
            np.empty(MOST_BITS),
            np.empty(MOST_BITS, np.int64),
            np.empty(1 << MOST_BITS, np.int64),
            aligned(n_sets),
            np.empty((MOST_BITS, MOST_BITS + 1), np.int64),
            np.empty(n_sets, np.uint16),
            aligned(MOST_BITS + 1, 3, LANES),
            aligned(n_sets, LANES),
            *self._tables(trees),
        )

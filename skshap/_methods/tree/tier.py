"""Trees of similar width, and the choice between their tables and a direct solver."""

from functools import cached_property
from typing import Any

import numpy as np

from skshap._kernels.table_units import MOST_BITS
from skshap._kernels.tree_pairs import REFERENCES
from skshap._methods.additive import Encoded
from skshap._methods.tree.layout import Layout
from skshap._methods.tree.pairs import Pairs, pair_costs
from skshap._methods.tree.quadrature import Quadrature, quadrature_costs
from skshap._methods.tree.sweep import OVERHEAD_ROWS, cut
from skshap._methods.tree.tables import Plan, Tables, fill_costs, line_counts
from skshap._typing import Array
from skshap._workers import Workers, spans

#: Tables grow with 2**players, so trees are grouped by the most players on a path.
#: Those beyond the last width get none.
WIDTHS = (12, MOST_BITS - 1)
#: The first tier's tables are kept for later calls up to this size. All others are
#: made anew in each call, batch by batch.
KEPT_BYTES = 192 * 2**20
BATCH_BYTES = 24 * 2**20
#: A batch holds whole trees, so one tree's tables may take only about 64 MiB.
TREE_LINES = 2**20


def _fit_tables(layout: Layout, pairs: bool) -> Array:
    """Mark the trees that can have tables."""
    small = line_counts(layout, pairs) <= TREE_LINES
    return small & (layout.cast.widths <= WIDTHS[-1])


def split(layout: Layout, pairs: bool) -> list[Layout]:
    """Group trees by width, and apart from those that can have no tables."""
    tiers = np.searchsorted(WIDTHS, layout.cast.widths)
    tiers[~_fit_tables(layout, pairs)] = len(WIDTHS)
    return [layout[tiers == tier] for tier in np.unique(tiers)]


class Tier:
    """Adds some trees' values, or interactions. Racing threads only repeat work."""

    def __init__(self, layout: Layout, background: Encoded | None, pairs: bool) -> None:
        self.layout, self.background, self.pairs = layout, background, pairs
        self.n_background = 0 if background is None else len(background)
        if background is None:
            self.row_cost = quadrature_costs(layout, pairs).sum()
        else:
            self.row_cost = pair_costs(layout, len(background), pairs).sum()
        self.fill_cost = fill_costs(layout, pairs).sum()
        self.can_tabulate = _fit_tables(layout, pairs).all()
        self.spent = 0.0
        self.kept: Tables | None = None

    def __reduce__(self) -> tuple[Any, ...]:
        """Leave the tables out of a pickle: they are larger than the model."""
        return Tier, (self.layout, self.background, self.pairs)

    @cached_property
    def plan(self) -> Plan:
        return Plan(self.layout, self.pairs)

    @property
    def keeps(self) -> bool:
        if not self.can_tabulate or self.layout.width > WIDTHS[0]:
            return False
        # The bulk rules most large forests out without the cost of a plan.
        if 16 * self.layout.bulks.sum() > KEPT_BYTES:
            return False
        return self.plan.n_bytes.sum() <= KEPT_BYTES

    def keep(self, workers: Workers) -> Tables:
        """Give the tables of all trees, which are made on the first call."""
        if self.kept is None:
            everything = slice(0, len(self.layout))
            self.kept = Tables(self.plan, everything, self.background, workers)
        return self.kept

    def add(self, X: Array, out: Array, workers: Workers, rows: float) -> None:
        """Add to ``out[row, place]``, which counts as ``rows`` of progress."""
        if self.kept is None and not self._tables_pay(len(X)):
            self._add_directly(X, out, workers, rows)
        elif self.kept is not None or self.keeps:
            self.keep(workers).add(X, out, workers, rows)
        else:
            batches = cut(self.plan.n_bytes, self.plan.n_bytes.sum() // BATCH_BYTES + 1)
            for batch in batches:
                tables = Tables(self.plan, batch, self.background, workers)
                tables.add(X, out, workers, rows / len(batches))

    def _tables_pay(self, n_rows: int) -> bool:
        """Rent or buy: make tables once the direct solver would have cost as much."""
        direct = self.row_cost * (n_rows + OVERHEAD_ROWS)
        self.spent += direct
        if not self.can_tabulate or self.spent < self.fill_cost:
            return False
        look_up = self.plan.row_costs.sum()
        tables = self.fill_cost + look_up * (n_rows + self.n_background)
        return tables < (
            self.spent if self.keeps and look_up < self.row_cost else direct
        )

    def _add_directly(
        self, X: Array, out: Array, workers: Workers, rows: float
    ) -> None:
        if self.background is None:
            Quadrature(self.layout, self.pairs).add(X, out, workers, rows)
            return
        for references, weights in self.background:
            for span in spans(len(weights), REFERENCES):
                solver = Pairs(self.layout, self.pairs, references[span], weights[span])
                share = (span.stop - span.start) / self.n_background
                solver.add(X, out, workers, rows * share)

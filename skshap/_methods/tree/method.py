"""Give each tree to the solver that is quickest for it."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from skshap._data.background import Background
from skshap._data.table import dense
from skshap._kernels.tree_layout import expect
from skshap._kernels.tree_pairs import REFERENCES
from skshap._methods.additive import CHUNK_CELLS, Additive, Part, encoded_chunks
from skshap._methods.base import Game
from skshap._methods.linear import LinearPart
from skshap._methods.tree.layout import Layout
from skshap._methods.tree.pairs import Pairs, pair_costs
from skshap._methods.tree.quadrature import Quadrature, quadrature_costs
from skshap._methods.tree.sweep import OVERHEAD_ROWS, cut
from skshap._methods.tree.tables import LEAF_COST, Plan, Tables
from skshap._models.forest import Forest
from skshap._models.linear import Linear
from skshap._models.reading import Term
from skshap._typing import Array, Matrix, Table
from skshap._workers import Workers, spans

#: Trees with at most this many players on a path can have tables.
TABLE_WIDTH = 12
#: Up to this width tables are so cheap that the background's size does not matter.
SHALLOW_WIDTH = 8
#: Tables up to this size are kept for later calls; larger ones are made batch by batch.
KEPT_BYTES = 192 * 2**20
BATCH_BYTES = 24 * 2**20


class ForestPart(Part):
    """The values and interactions of one forest."""

    def __init__(self, game: Game, term: Term) -> None:
        super().__init__(game, term)
        assert isinstance(term.core, Forest)
        self.has_covers = not np.isnan(term.core.cover[:1]).any()
        self.forest = term.core.flat
        self.layout = Layout.of(self.forest, self.players, len(game.players))
        self.narrow = self.layout[self.layout.widths <= TABLE_WIDTH]
        self.wide = self.layout[self.layout.widths > TABLE_WIDTH]
        self._forget()

    def _forget(self) -> None:
        # Caches, by whether they are for interactions. Threads that race fill them twice.
        self._plans: dict[bool, Plan] = {}
        self._kept: dict[bool, Tables] = {}
        self._spent = {False: 0.0, True: 0.0}

    def __getstate__(self) -> dict[str, Any]:
        return {key: value for key, value in vars(self).items() if key[0] != "_"}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        self._forget()

    @property
    def size_is_free(self) -> bool:
        if not len(self.layout) or self.layout.width <= SHALLOW_WIDTH:
            return True
        return not len(self.wide) and self._can_keep(False)

    def fit(self, background: Background | None, workers: Workers) -> Array:
        self.background = background
        self.encoded: list[tuple[Array, Array]] | None = None
        if (
            background is not None
            and len(background) * len(self.players) <= CHUNK_CELLS
        ):
            self.encoded = list(self._references() or ())
        if background is None:
            if not self.has_covers:
                raise ValueError(
                    f"This {self.model.name} stores no covers for its trees, so there "
                    "are no path-dependent values: pass a background to fit."
                )
            means = self.forest.constant.copy()
            expect(
                self.forest.nodes,
                self.forest.trees,
                np.empty(self.forest.trees["depth"].max(initial=0) + 1),
                means,
            )
            return means

        if (
            len(background) > 1000
            and not len(self.wide)
            and len(self.narrow)
            and self._can_keep(False)
        ):
            # Counting keys is quicker than predicting, and any row's values give the mean.
            row = next(iter(self._references() or ()))[0][:1]
            values = np.zeros((1, len(self.forest.constant), self.layout.n_players))
            self._add_tables(row, values.reshape(1, -1), workers, 0, False)
            return self.forest.predict(row)[0] - values[0].sum(axis=1)
        chunks = self._references() or ()
        return np.sum(
            [weights @ self.forest.predict(X, workers) for X, weights in chunks], axis=0
        )

    def add(
        self,
        X: Matrix,
        values: Array,
        workers: Workers,
        rows: float,
        pairs: bool = False,
    ) -> None:
        X, out = dense(X), values.reshape(len(values), -1)
        direct = self.layout
        if len(self.narrow) and self._tables_pay(len(X), pairs):
            share = rows * len(self.narrow) / len(self.layout)
            self._add_tables(X, out, workers, share, pairs)
            direct, rows = self.wide, rows - share
        if len(direct):
            self._add_direct(direct, X, out, workers, rows, pairs)

    def _references(self) -> Iterator[tuple[Array, Array]] | None:
        """Yield the encoded background in chunks. One that is small is kept."""
        if self.background is None:
            return None
        if self.encoded is not None:
            return iter(self.encoded)
        chunks = encoded_chunks(self.model, self.term, self.background)
        return ((dense(X), weights) for X, weights in chunks)

    def _plan(self, pairs: bool) -> Plan:
        if pairs not in self._plans:
            self._plans[pairs] = Plan(self.narrow, pairs)
        return self._plans[pairs]

    def _can_keep(self, pairs: bool) -> bool:
        return self._plan(pairs).n_bytes().sum() <= KEPT_BYTES

    def _tables_pay(self, n_rows: int, pairs: bool) -> bool:
        """Rent or buy: make tables once the direct solver would have cost as much."""
        if pairs in self._kept:
            return True
        n_background = 0 if self.background is None else len(self.background)
        if n_background:
            row_cost = pair_costs(self.narrow, n_background, pairs).sum()
        else:
            row_cost = quadrature_costs(self.narrow, pairs).sum()
        direct = row_cost * (n_rows + OVERHEAD_ROWS)
        self._spent[pairs] += direct
        if self._spent[pairs] < LEAF_COST * self.narrow.sizes.sum():
            return False
        plan = self._plan(pairs)
        look_up = plan.row_costs.sum()
        tables = plan.fill_costs.sum() + look_up * (n_rows + n_background)
        lasting = look_up < row_cost and self._can_keep(pairs)
        return tables < (self._spent[pairs] if lasting else direct)

    def _add_tables(
        self, X: Array, out: Array, workers: Workers, rows: float, pairs: bool
    ) -> None:
        if pairs not in self._kept:
            plan = self._plan(pairs)
            sizes = plan.n_bytes()
            if not self._can_keep(pairs):
                batches = cut(sizes, sizes.sum() // BATCH_BYTES + 1)
                for batch in batches:
                    tables = Tables(plan, batch, self._references(), workers)
                    tables.add(X, out, workers, rows / len(batches))
                return
            everything = slice(0, len(sizes))
            self._kept[pairs] = Tables(plan, everything, self._references(), workers)
        self._kept[pairs].add(X, out, workers, rows)

    def _add_direct(
        self,
        layout: Layout,
        X: Array,
        out: Array,
        workers: Workers,
        rows: float,
        pairs: bool,
    ) -> None:
        if self.background is None:
            Quadrature(layout, pairs).add(X, out, workers, rows)
            return
        for references, weights in self._references() or ():
            for span in spans(len(weights), REFERENCES):
                share = rows * (span.stop - span.start) / len(self.background)
                Pairs(layout, pairs, references[span], weights[span]).add(
                    X, out, workers, share
                )


class TreeMethod(Additive):
    """For sums of trees, to which linear terms may be added."""

    name = "tree"
    description = "a sum of trees"
    parts = ((Forest, ForestPart), (Linear, LinearPart))

    def interact(self, rows: Table, values: Array, workers: Workers) -> Array:
        """Fill the zeroed ``(n, K, players, players)``, and give the SHAP values."""
        share = len(values) / len(self.solvers)
        singles = np.zeros(values.shape[:3])
        for solver in self.solvers:
            X = self.model.encode(solver.term, rows)
            if isinstance(solver, ForestPart):
                solver.add(X, values, workers, share, pairs=True)
            else:
                solver.add(X, singles, workers, share)

        # The solvers put SHAP values on the diagonal, and each pair on either side.
        def finish(span: slice) -> None:
            matrices = values[span]
            diagonal = np.einsum("nkpp->nkp", matrices)
            singles[span] += diagonal
            diagonal[:] = 0
            matrices += matrices.swapaxes(2, 3)
            diagonal[:] = singles[span] - matrices.sum(axis=3)

        workers.run(finish, spans(len(values), 2**16 // values[0].size))
        return singles

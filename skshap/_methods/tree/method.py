"""The values and interactions of a sum of forests."""

import numpy as np

from skshap._data.background import Background
from skshap._data.table import dense
from skshap._methods.additive import Additive, Encoded, Part
from skshap._methods.base import Game
from skshap._methods.linear import LinearPart
from skshap._methods.tree.layout import Layout
from skshap._methods.tree.tier import Tier, split
from skshap._models.forest import Forest
from skshap._models.linear import Linear
from skshap._models.reading import Term
from skshap._typing import Array, Matrix, Table
from skshap._workers import Workers, spans

#: Up to this depth tables are so cheap that the background's size does not matter.
SHALLOW_DEPTH = 8


class ForestPart(Part):
    """One forest, each of whose trees goes to the solver that is quickest for it."""

    def __init__(self, game: Game, term: Term) -> None:
        super().__init__(game, term)
        assert isinstance(term.core, Forest)
        self.has_covers = not np.isnan(term.core.cover[:1]).any()
        self.forest = term.core.flat
        # Where most players have no split, the solvers see only the others.
        split_on = np.bincount(
            self.forest.nodes["feature"], minlength=len(self.players)
        )
        used = np.unique(self.players[split_on > 0])
        self.used = used if 2 * len(used) < len(game.players) else None
        seen = np.arange(len(game.players)) if self.used is None else used
        self.layout = Layout.of(
            self.forest, np.searchsorted(seen, self.players), len(seen)
        )

    @property
    def chunk_rows(self) -> int:
        return max(2048, 2**28 // (1 + int(self.forest.trees["depth"].sum())))

    @property
    def size_is_free(self) -> bool:
        return (
            self.layout.depth <= SHALLOW_DEPTH or Tier(self.layout, None, False).keeps
        )

    def fit(self, background: Background | None, workers: Workers) -> Array:
        if background is None and not self.has_covers:
            raise ValueError(
                f"This {self.model.name} stores no covers for its trees, so there are "
                "no path-dependent values: pass a background to fit."
            )
        encoded = (
            None if background is None else Encoded(self.model, self.term, background)
        )
        self.tiers = {
            pairs: [
                Tier(layout, encoded, pairs) for layout in split(self.layout, pairs)
            ]
            for pairs in (False, True)
        }
        return self.forest.expect() if encoded is None else self._mean(encoded, workers)

    def add(
        self,
        X: Matrix,
        values: Array,
        workers: Workers,
        rows: float,
        pairs: bool = False,
    ) -> None:
        X, out = dense(X), values
        if self.used is not None:
            out = np.zeros(values.shape[:2] + (len(self.used),) * (1 + pairs))
        for tier in self.tiers[pairs]:
            share = len(tier.layout) / len(self.layout)
            tier.add(X, out.reshape(len(X), -1), workers, rows * share)
        if self.used is not None:
            values[:, :, *np.ix_(*[self.used] * (1 + pairs))] += out

    def _mean(self, background: Encoded, workers: Workers) -> Array:
        if len(background) < 1000 or not all(tier.keeps for tier in self.tiers[False]):
            means = [
                weights @ self.forest.predict(X, workers) for X, weights in background
            ]
            return np.sum(means, axis=0)
        # Tables are made sooner than so many predictions, and one row gives the mean.
        row = next(iter(background))[0][:1]
        values = np.zeros((1, len(self.forest.constant), self.layout.cast.n_players))
        for tier in self.tiers[False]:
            tier.keep(workers).add(row, values.reshape(1, -1), workers, 0)
        return self.forest.predict(row)[0] - values[0].sum(axis=1)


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

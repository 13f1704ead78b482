"""RBF SHAP: an RBF kernel is a product over features, whose values are an integral."""

from functools import lru_cache, partial
from itertools import product
from math import lgamma, log

import numpy as np
from scipy.special import roots_sh_legendre

from skshap._data.background import Background
from skshap._data.table import dense
from skshap._kernels.blocks import aligned
from skshap._kernels.radial import POINTS, integrate
from skshap._kernels.simd import LANES
from skshap._methods.additive import Additive, Part
from skshap._methods.base import Game
from skshap._methods.blas import one_blas_thread
from skshap._methods.linear import LinearPart
from skshap._methods.tree.method import ForestPart
from skshap._models.forest import Forest
from skshap._models.linear import Linear
from skshap._models.radial import Radial
from skshap._models.reading import Term
from skshap._typing import Array, Matrix
from skshap._workers import Workers, spans

#: A task's rows, or background rows, times the columns; and its factors in all.
SIDE_CELLS = 2**12
TASK_FACTORS = 2**16


class RadialPart(Part):
    """The values of one sum of RBF kernels."""

    def __init__(self, game: Game, term: Term) -> None:
        super().__init__(game, term)
        assert isinstance(term.core, Radial)
        self.core = core = term.core
        # A player's columns lie side by side, so that their exponents can be added.
        self.order = np.argsort(self.players, kind="stable")
        self.owners, self.starts = np.unique(
            self.players[self.order], return_index=True
        )
        padding = ((0, -len(core.coef) % LANES), (0, 0))
        centres = np.pad(core.centres[:, self.order], padding, "edge")
        self.tiles = centres.reshape(-1, LANES, len(self.order)).swapaxes(1, 2).copy()
        self.coef = np.pad(core.coef, padding).reshape(len(self.tiles), LANES, -1)

    def fit(self, background: Background | None, workers: Workers) -> Array:
        assert background is not None
        self.others = self.model.encode(self.term, background.rows)
        self.weights = background.weights
        base = np.zeros(self.core.coef.shape[1])
        for span in spans(len(background), 2**20 // sum(self.core.centres.shape)):
            base += self.weights[span] @ self.core.predict(self.others[span])
        return base

    def add(self, X: Matrix, values: Array, workers: Workers, rows: float) -> None:
        n_columns = len(self.order)
        side = min(256, max(8, SIDE_CELLS // n_columns))
        width = min(side, max(X.shape[0], len(self.weights))) * n_columns * LANES
        tasks = list(
            product(
                spans(len(self.weights), side),
                spans(len(self.tiles), TASK_FACTORS // width),
            )
        )
        with one_blas_thread():
            for span in spans(X.shape[0], side):
                share = rows * (span.stop - span.start) / X.shape[0]
                work = partial(self._solve, dense(X[span]))
                values[span, :, self.owners] += sum(
                    workers.map(work, tasks, rows=share)
                )

    def _solve(self, X: Array, task: tuple[slice, slice]) -> Array:
        others, tiles = task
        U, A = self._factors(X, tiles), self._factors(dense(self.others[others]), tiles)
        n_players = len(self.owners)
        # Factors are at most 1, so this bounds the sum of the gaps between them.
        spread = sum(n_players - np.einsum("tnpl->tnl", F).min() for F in (U, A))
        out = aligned(U.size).reshape(U.shape)
        out[:] = 0
        points, masses = _rule(_count_points(n_players, spread))
        scratch = aligned(n_players * POINTS * LANES)
        integrate(U, A, self.weights[others], points, masses, scratch, out)
        by_tile = out.reshape(len(U), -1, LANES) @ self.coef[tiles]
        return by_tile.sum(axis=0).reshape(len(X), n_players, -1).swapaxes(1, 2)

    def _factors(self, X: Array, tiles: slice) -> Array:
        """Give each player's factor of the kernel: (tiles, rows, players, lanes)."""
        exponents = np.square(self.tiles[tiles, None] - X[:, self.order, None])
        exponents *= -self.core.gamma[self.order, None]
        if len(self.owners) < len(self.order):
            exponents = np.add.reduceat(exponents, self.starts, axis=2)
        return np.exp(exponents, out=aligned(exponents.size).reshape(exponents.shape))


def _count_points(n_players: int, spread: float) -> int:
    """Give the fewest Gauss points that are exact, or whose error is below rounding.

    The integrand's derivative of order ``2n`` is at most ``spread ** 2n``.
    """
    n = POINTS
    while 2 * n < n_players and (
        2 * n * log(spread + 1e-9) + 4 * lgamma(n + 1) - 3 * lgamma(2 * n + 1)
    ) > log(1e-16 * (2 * n + 1)):
        n += POINTS
    return n


_rule = lru_cache(maxsize=64)(roots_sh_legendre)


class RBFMethod(Additive):
    """For sums of RBF kernels, to which linear terms and trees may be added."""

    name = "rbf"
    description = "a sum of RBF kernels"
    parts = ((Radial, RadialPart), (Linear, LinearPart), (Forest, ForestPart))

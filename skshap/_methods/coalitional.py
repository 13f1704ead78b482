"""What the methods that evaluate coalitions share.

The SHAP values are the weighted mean, over the background, of the values of one
small game for each pair of a row and a background row. Only the players in which
the two differ take part in it. Each background row seats them in its own random
order, so the sampling errors of the pairs cancel instead of adding up.
"""

from abc import abstractmethod
from collections.abc import Iterator
from contextlib import nullcontext
from threading import Event

import numpy as np

from skshap._methods.base import Game, Method
from skshap._methods.blas import one_blas_thread
from skshap._methods.evaluators import choose_evaluator
from skshap._methods.evaluators.base import Evaluator
from skshap._methods.pairs import SETUP, Estimate, Estimator, Pairs
from skshap._typing import Array, Table
from skshap._workers import Workers, spans

#: The most (pair, player) cells at a time, and outputs in one task.
BLOCK_CELLS = 2**21
TASK_OUTPUTS = 2**18
#: Below this share of an evaluator's batch, starting work costs more than doing it.
LITTLE = 1 / 8
#: Estimators for up to this many slots are made sooner than threads are started.
QUICK_SLOTS = 11


class Coalitional(Method):
    """A subclass says which estimator solves a game with a number of slots."""

    def __init__(self, game: Game) -> None:
        self.background = background = game.background()
        self.weights = background.weights
        self.n_players, self.seed = len(game.players), game.seed
        self.evaluator = choose_evaluator(game, background.rows)
        self.base_value = self.weights @ self.evaluator.baselines()

    @abstractmethod
    def estimator(self, n_slots: int) -> Estimator:
        """Give the estimator for games of this size."""

    def count_slots(self, n_active: Array) -> Array:
        """Say how many slots the games with these numbers of players get."""
        return n_active

    def is_large(self, n_slots: int) -> bool:
        """Whether this size's estimator takes so much memory that it must run alone."""
        return False

    def explain(
        self, rows: Table, values: Array, errors: Array | None, workers: Workers
    ) -> None:
        evaluator = self.evaluator.bind(rows)
        ends, stop = (evaluator.outputs(), evaluator.baselines()), Event()
        n_others = len(self.weights)
        n_pairs = BLOCK_CELLS // (self.n_players + 2 * len(self.base_value))
        try:
            for span in spans(len(values) * n_others, n_pairs):
                row, other = np.divmod(np.arange(span.start, span.stop), n_others)
                games = list(self._games(evaluator, ends, row, other, stop))
                for wave in self._waves(games):
                    self._solve(wave, values, errors, workers)
                workers.advance((len(row) - sum(len(g.row) for g in games)) / n_others)
        finally:
            stop.set()
        if errors is not None:
            np.sqrt(errors, out=errors)

    def _games(
        self,
        evaluator: Evaluator,
        ends: tuple[Array, Array],
        row: Array,
        other: Array,
        stop: Event,
    ) -> Iterator[Pairs]:
        """Seat each pair's players, and group the pairs by their number of slots."""
        active = evaluator.differ(row, other)
        n_active = active.sum(axis=1)
        n_slots = self.count_slots(n_active)
        if self.exact:
            # Padding leaves exact values as they are, and saves a round for each size.
            most = int(n_slots.max())
            room = min(2 * np.exp2(n_slots).sum(), LITTLE * evaluator.batch(most))
            if len(row) * 2**most <= room:
                n_slots = np.where(n_slots > 0, most, 0)
        for size in np.unique(n_slots[n_slots > 0]):
            some = np.flatnonzero(n_slots == size)
            players = np.full((len(some), size), self.n_players)
            players[np.arange(size) < n_active[some, None]] = active[some].nonzero()[1]
            full, empty = ends[0][row[some]].T, ends[1][other[some]].T
            yield Pairs(
                evaluator=evaluator,
                row=row[some],
                other=other[some],
                players=players,
                n_players=self.n_players,
                gap=full - empty,
                ends=full + empty,
                stop=stop,
            ).shuffled(self.seed)

    def _waves(self, games: list[Pairs]) -> list[list[Pairs]]:
        """Solve each large game alone, and the others together, the widest first."""
        large = [[pairs] for pairs in games if self.is_large(pairs.n_slots)]
        small = [pairs for pairs in games[::-1] if not self.is_large(pairs.n_slots)]
        return [small, *large] if small else large

    def _solve(
        self,
        games: list[Pairs],
        values: Array,
        variances: Array | None,
        workers: Workers,
    ) -> None:
        sizes = [pairs.n_slots for pairs in games]
        make = workers.map if max(sizes) > QUICK_SLOTS else map
        with one_blas_thread():
            estimators = dict(zip(sizes, make(self.estimator, sizes), strict=True))
        costs = [estimators[size].n_coalitions + SETUP for size in sizes]
        work = int(np.dot(costs, [len(pairs.row) for pairs in games]))
        little = work < LITTLE * games[0].evaluator.batch(max(sizes))
        threaded = self.evaluator.threaded and not little
        most = TASK_OUTPUTS // len(self.base_value)
        if threaded and workers.n_threads > 1:
            most = min(most, work // (2 * workers.n_threads))
        tasks = [
            pairs.take(span)
            for pairs, cost in zip(games, costs, strict=True)
            for span in spans(len(pairs.row), most // cost)
        ]

        def solve(task: Pairs) -> Estimate:
            return estimators[task.n_slots].solve(task, variances is not None)

        with one_blas_thread() if threaded else nullcontext():
            estimates = workers.map(solve, tasks) if threaded else map(solve, tasks)
            for task, estimate in zip(tasks, estimates, strict=True):
                self._add(task, estimate, values, variances)
                workers.advance(len(task.row) / len(self.weights))

    def _add(
        self, pairs: Pairs, estimate: Estimate, values: Array, variances: Array | None
    ) -> None:
        real = estimate.players < self.n_players
        # What the padding got is noise, which the players must share to add up.
        noise = (estimate.values * ~real).sum(axis=2) / real.sum(axis=1)
        pair, slot = np.nonzero(real)
        _, n_outputs, n_players = values.shape
        places = pairs.row[pair] * n_outputs * n_players + estimate.players[pair, slot]
        places = (places + n_players * np.arange(n_outputs)[:, None]).ravel()
        weights = self.weights[pairs.other[pair]]
        shares = (estimate.values[:, pair, slot] + noise[:, pair]) * weights
        np.add.at(values.reshape(-1), places, shares.ravel())
        if variances is not None and estimate.variances is not None:
            shares = estimate.variances[:, pair, slot] * weights**2
            np.add.at(variances.reshape(-1), places, shares.ravel())

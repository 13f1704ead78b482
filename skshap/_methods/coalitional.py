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


class Coalitional(Method):
    """A subclass says which estimator solves a game with a number of slots."""

    def __init__(self, game: Game) -> None:
        self.background = background = game.background()
        self.weights = background.weights
        self.n_players, self.seed = len(game.players), game.seed
        self.evaluator = choose_evaluator(game, background.rows)
        self.baselines = self.evaluator.bind(background.rows).outputs()
        self.base_value = self.weights @ self.baselines

    @abstractmethod
    def estimator(self, n_slots: int) -> Estimator:
        """Give the estimator for games of this size."""

    def count_slots(self, n_active: Array) -> Array:
        """Say how many slots the games with these numbers of players get."""
        return n_active

    def explain(
        self, rows: Table, values: Array, errors: Array | None, workers: Workers
    ) -> None:
        evaluator = self.evaluator.bind(rows)
        outputs, stop = evaluator.outputs(), Event()
        n_others = len(self.weights)
        try:
            for span in spans(len(values) * n_others, BLOCK_CELLS // self.n_players):
                row, other = np.divmod(np.arange(span.start, span.stop), n_others)
                for pairs in self._games(evaluator, outputs, row, other, stop):
                    self._solve(pairs, values, errors, workers)
        finally:
            stop.set()
        if errors is not None:
            np.sqrt(errors, out=errors)

    def _games(
        self,
        evaluator: Evaluator,
        outputs: Array,
        row: Array,
        other: Array,
        stop: Event,
    ) -> Iterator[Pairs]:
        """Seat each pair's players, and group the pairs by their number of slots."""
        active = evaluator.differ(row, other)
        n_active = active.sum(axis=1)
        n_slots = self.count_slots(n_active)
        for size in np.unique(n_slots):
            some = np.flatnonzero(n_slots == size)
            players = np.full((len(some), size), self.n_players)
            players[np.arange(size) < n_active[some, None]] = active[some].nonzero()[1]
            full, empty = outputs[row[some]].T, self.baselines[other[some]].T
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

    def _solve(
        self, pairs: Pairs, values: Array, variances: Array | None, workers: Workers
    ) -> None:
        (n_outputs, n_pairs), n_slots = pairs.gap.shape, pairs.players.shape[1]
        rows = n_pairs / len(self.weights)
        if n_slots == 0:
            workers.advance(rows)
            return
        # BLAS threads only slow down matrices this small, and then spin on our cores.
        with one_blas_thread() if n_slots < 256 else nullcontext():
            estimator = self.estimator(n_slots)
        size = TASK_OUTPUTS // (n_outputs * (estimator.n_coalitions + SETUP))

        def solve(span: slice) -> tuple[Pairs, Estimate]:
            task = pairs.take(span)
            return task, estimator.solve(task, variances is not None)

        if not pairs.evaluator.threaded:
            for span in spans(n_pairs, size):
                self._add(*solve(span), values, variances)
                workers.advance((span.stop - span.start) / len(self.weights))
            return
        n_rounds = -(-n_pairs // (max(1, size) * workers.n_threads))
        tasks = spans(n_pairs, -(-n_pairs // (n_rounds * workers.n_threads)))
        with one_blas_thread():
            for task, estimate in workers.map(solve, tasks, rows=rows):
                self._add(task, estimate, values, variances)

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

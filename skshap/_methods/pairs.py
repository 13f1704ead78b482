"""The games of pairs of a row and a background row, as estimators see them."""

from concurrent.futures import CancelledError
from dataclasses import dataclass, replace
from threading import Event
from typing import Protocol, Self

import numpy as np

from skshap._methods.evaluators.base import Evaluator
from skshap._methods.hashing import scramble
from skshap._typing import Array
from skshap._workers import spans

#: Setting a pair up costs a kernel about as much as this many coalitions.
SETUP = 32


@dataclass(frozen=True)
class Pairs:
    """Games with the same number of slots.

    ``players[p, s]`` is the player in slot ``s`` of pair ``p``. It is ``n_players``
    in a slot that only pads the game. Players without a slot change nothing.
    """

    evaluator: Evaluator
    row: Array
    other: Array
    players: Array
    n_players: int
    #: (K, pairs): the output of the row minus, and plus, that of the background row.
    gap: Array
    ends: Array
    #: Set when the caller is interrupted.
    stop: Event

    @property
    def n_slots(self) -> int:
        return self.players.shape[1]

    def take(self, span: slice) -> Self:
        """Keep some of the pairs."""
        return replace(
            self,
            row=self.row[span],
            other=self.other[span],
            players=self.players[span],
            gap=self.gap[:, span],
            ends=self.ends[:, span],
        )

    def shuffled(self, seed: int) -> Self:
        """Seat the players in an order that only the seed and background row decide."""
        slots = np.arange(self.n_slots, dtype=np.uint64)
        streams = scramble(self.other.astype(np.uint64) + scramble(np.array([seed])))
        return self.rearranged(np.argsort(scramble(streams[:, None] + slots), axis=1))

    def rearranged(self, order: Array) -> Self:
        """Give slot ``s`` of pair ``p`` to the player now in slot ``order[p, s]``."""
        return replace(self, players=np.take_along_axis(self.players, order, axis=1))

    def with_complements(self, known: Array) -> Array:
        """Evaluate ``(slots, n)`` coalitions and complements: (2, K, pairs, n)."""
        (n_pairs, n_slots), count = self.players.shape, known.shape[1]
        slots = np.full((n_pairs, self.n_players + 1), -1)
        slots[np.arange(n_pairs)[:, None], self.players] = np.arange(n_slots)
        batch = self.evaluator.batch(n_slots)
        setup = SETUP * self.evaluator.threaded
        values = np.empty((*self.gap.shape, 2, count))
        for part in spans(count, batch // 2):
            both = np.hstack([known[:, part], ~known[:, part]])
            for some in spans(n_pairs, batch // (both.shape[1] + setup)):
                if self.stop.is_set():
                    raise CancelledError
                outputs = self.evaluator.evaluate(
                    self.row[some], self.other[some], slots[some, :-1], both
                )
                values[:, some, :, part] = outputs.reshape(*outputs.shape[:2], 2, -1)
        return values.transpose(2, 0, 1, 3)

    def contrasts(self, known: Array) -> Array:
        """Give ``v(S) - v(complement)``, which is all that Shapley values depend on."""
        return np.subtract(*self.with_complements(known))


@dataclass(frozen=True)
class Estimate:
    """Values and their variances, ``(K, pairs, slots)``, and who is in each slot."""

    players: Array
    values: Array
    variances: Array | None = None


class Estimator(Protocol):
    """Chooses coalitions for a number of slots, and turns their values into SHAP's."""

    @property
    def n_coalitions(self) -> int:
        """How many coalitions a pair has in memory at most."""

    def solve(self, pairs: Pairs, with_errors: bool) -> Estimate:
        """Solve games whose players sit in their slots in random order."""

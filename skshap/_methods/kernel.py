"""Kernel SHAP: spend a budget of coalitions on each pair's game."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from skshap._methods.base import Game
from skshap._methods.coalitional import Coalitional
from skshap._methods.exact import Enumeration
from skshap._methods.pairs import Estimate, Estimator, Pairs
from skshap._methods.permutation import Walks
from skshap._methods.regression import Regression
from skshap._typing import Array

#: Larger games share a few sizes, since each size needs a regression of its own.
UNPADDED = 32
#: In a wider game the regression takes too much memory, and walks are as accurate.
MOST_SLOTS = 2048
#: A larger design is cut into rounds, unless its width needs the length.
DESIGN_CELLS = 2**21
LARGE_CELLS = 2**18
#: Regressions are kept for later rows until they take this much.
KEPT_BYTES = 160 * 2**20


def default_budget(n_players: int) -> int:
    """Give the budget that ``n_coalitions=None`` stands for."""
    return 2 * n_players + 2048


@dataclass(frozen=True)
class Rounds:
    """The mean of one regression's results, with the players seated anew each time."""

    regression: Regression
    n_rounds: int
    seed: int

    @property
    def n_coalitions(self) -> int:
        return self.regression.n_coalitions

    def solve(self, pairs: Pairs, with_errors: bool) -> Estimate:
        values, variances = np.zeros((2, *pairs.gap.shape, pairs.n_slots))
        for turn in range(1, self.n_rounds + 1):
            seated = pairs.shuffled(self.seed + (turn << 32))
            estimate = self.regression.solve(seated, with_errors)
            order = np.argsort(estimate.players, axis=1)[None]
            values += np.take_along_axis(estimate.values, order, axis=2)
            if estimate.variances is not None:
                variances += np.take_along_axis(estimate.variances, order, axis=2)
        players = np.sort(pairs.players, axis=1)
        return Estimate(players, values / self.n_rounds, variances / self.n_rounds**2)


class KernelMethod(Coalitional):
    """For any model."""

    name = "kernel"
    sampled = True

    def __init__(self, game: Game, n_coalitions: int | None) -> None:
        n_players = len(game.players)
        self.budget = int(n_coalitions or default_budget(n_players))
        self.exact = 2**n_players - 2 <= self.budget
        if self.budget < (least := min(2 * n_players, 2**n_players - 2)):
            raise ValueError(
                f"n_coalitions={self.budget} is too few to determine the values of "
                f"{n_players} features. Set it to at least {least}, or to None."
            )
        super().__init__(game)
        self._kept: dict[int, Regression] = {}

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_kept": {}}

    def count_slots(self, n_active: Array) -> Array:
        rounded = np.ceil(2 ** (np.ceil(3 * np.log2(np.maximum(n_active, 1))) / 3))
        padded = np.clip(rounded, n_active, self.n_players).astype(np.int64)
        return np.where(n_active > UNPADDED, padded, n_active)

    def is_large(self, n_slots: int) -> bool:
        return self.budget < 2**n_slots - 2 and n_slots * self.budget > LARGE_CELLS

    def estimator(self, n_slots: int) -> Estimator:
        n_pairs = self.budget // 2
        if 2**n_slots - 2 <= self.budget:
            return Enumeration(n_slots)
        if n_slots > MOST_SLOTS:
            return Walks(n_slots, n_pairs // (n_slots - 1), self.seed)
        n_rounds = -(-n_pairs // max(DESIGN_CELLS // n_slots, 2 * n_slots + 2048))
        regression = self._regression(n_slots, n_pairs // n_rounds, n_rounds == 1)
        return regression if n_rounds == 1 else Rounds(regression, n_rounds, self.seed)

    def _regression(self, n_slots: int, n_pairs: int, ranks: bool) -> Regression:
        # The cache is replaced, never changed, so threads can only repeat work.
        if (regression := self._kept.get(n_slots)) is not None:
            return regression
        regression = Regression(n_slots, n_pairs, self.seed, ranks)
        if sum(kept.n_bytes for kept in self._kept.values()) < KEPT_BYTES:
            self._kept = self._kept | {n_slots: regression}
        return regression

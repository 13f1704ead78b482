"""Permutation SHAP: mean contributions along random orderings and their reverses."""

import numpy as np

from skshap._methods.base import Game
from skshap._methods.coalitional import Coalitional
from skshap._methods.exact import Enumeration
from skshap._methods.pairs import Estimate, Estimator, Pairs
from skshap._typing import Array
from skshap._workers import spans

MASK_CELLS = 2**22


class Walks:
    """The reverse of an ordering passes through the complements of its coalitions."""

    def __init__(self, n_slots: int, n_walks: int, seed: int) -> None:
        self.n_coalitions = 2 * n_walks * (n_slots - 1)
        places = np.tile(np.arange(n_slots), (n_walks, 1))
        #: The step at which each slot becomes known, (walks, slots).
        self.steps = np.random.default_rng([seed, n_slots]).permuted(places, axis=1)

    def solve(self, pairs: Pairs, with_errors: bool) -> Estimate:
        n_walks, n_slots = self.steps.shape
        gains = np.concatenate(
            [
                self._gains(pairs, self.steps[span])
                for span in spans(n_walks, MASK_CELLS // n_slots**2)
            ],
            axis=2,
        )
        values = gains.mean(axis=2)
        if not with_errors:
            return Estimate(pairs.players, values)
        if n_walks == 1:
            return Estimate(pairs.players, values, np.full(values.shape, np.nan))
        return Estimate(pairs.players, values, gains.var(axis=2, ddof=1) / n_walks)

    def _gains(self, pairs: Pairs, steps: Array) -> Array:
        """Give the mean contributions there and back: (K, pairs, walks, slots)."""
        n_walks, n_slots = steps.shape
        inner = [
            pairs.contrasts((steps.T[..., None] <= np.r_[span]).reshape(n_slots, -1))
            for span in spans(n_slots - 1, MASK_CELLS // n_slots)
        ]
        path = np.concatenate(inner, axis=2).reshape(*pairs.gap.shape, n_walks, -1)
        end = np.broadcast_to(pairs.gap[..., None, None], (*path.shape[:3], 1))
        gains = np.diff(path, prepend=-end, append=end) / 2
        return gains[:, :, np.arange(n_walks)[:, None], steps]


class PermutationMethod(Coalitional):
    """For any model."""

    name = "permutation"
    exact = False
    sampled = True

    def __init__(self, game: Game, n_permutations: int) -> None:
        super().__init__(game)
        self.n_permutations = n_permutations

    def estimator(self, n_slots: int) -> Estimator:
        if n_slots <= 2:  # One ordering and its reverse are all that there are.
            return Enumeration(n_slots)
        return Walks(n_slots, self.n_permutations, self.seed)

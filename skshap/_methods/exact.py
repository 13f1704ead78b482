"""Exact SHAP: every coalition."""

from functools import lru_cache
from math import comb

import numpy as np

from skshap._methods.coalitional import Coalitional
from skshap._methods.pairs import Estimate, Estimator, Pairs
from skshap._models.model import Model
from skshap._typing import Array

MOST_PLAYERS = 20
BLOCK = 2**12


class Enumeration:
    """Shapley's formula, over one coalition of each complementary pair."""

    def __init__(self, n_slots: int) -> None:
        self.n_slots = n_slots
        self.n_coalitions = 2**n_slots - 2

    def solve(self, pairs: Pairs, with_errors: bool) -> Estimate:
        values = np.repeat(pairs.gap[..., None] / self.n_slots, self.n_slots, axis=2)
        for start in range(1, 2 ** (self.n_slots - 1), BLOCK):
            known, weights = _block(self.n_slots, start)
            values += pairs.contrasts(known) @ weights
        return Estimate(pairs.players, values)


@lru_cache(maxsize=32)
def _block(n_slots: int, start: int) -> tuple[Array, Array]:
    """Give coalitions without the last slot, and their weight in each slot's value."""
    numbers = np.arange(start, min(start + BLOCK, 2 ** (n_slots - 1)))
    known = numbers >> np.arange(n_slots)[:, None] & 1 == 1
    sizes = known.sum(axis=0)
    weights = np.array([1 / (n_slots * comb(n_slots - 1, s)) for s in range(n_slots)])
    return known, np.where(known, weights[sizes - 1], -weights[sizes]).T


class ExactMethod(Coalitional):
    """For any model with few players."""

    name = "exact"

    @classmethod
    def refusal(cls, model: Model, n_players: int) -> str:
        if n_players <= MOST_PLAYERS:
            return ""
        return (
            f"its {n_players} features have 2**{n_players} coalitions, and the limit "
            f"is {MOST_PLAYERS} features or feature_groups"
        )

    def estimator(self, n_slots: int) -> Estimator:
        return Enumeration(n_slots)

"""Which coalitions Kernel SHAP evaluates: one of each complementary pair."""

from dataclasses import dataclass
from itertools import combinations, islice
from math import comb

import numpy as np

from skshap._typing import Array


@dataclass(frozen=True)
class Design:
    """Distinct coalitions of at most half the slots, by rising size."""

    #: (coalitions, slots), boolean.
    known: Array
    #: The Shapley kernel's weight, divided by the chance of being drawn.
    weights: Array
    #: The share of the coalitions of the same size that were not drawn.
    undrawn: Array


def draw(n_slots: int, n_pairs: int, singles: bool, rng: np.random.Generator) -> Design:
    """Draw about as many coalitions of every size, without replacement.

    A size with fewer is enumerated; with ``singles``, so are the single slots.
    """
    parts, weights, undrawn = [], [], []
    for size in range(1, n_slots // 2 + 1):
        # A pair of two halves is counted once.
        share = 0.5 if 2 * size == n_slots else 1.0
        total = comb(n_slots, min(size, 32)) // int(1 / share)
        fair = int(np.ceil(n_pairs * share / ((n_slots + 1) / 2 - size)))
        count = min(total, n_pairs, n_slots if singles and size == 1 else fair)
        if count:
            parts.append(_distinct(n_slots, size, count, total, rng))
            weights.append(np.full(count, share / (size * (n_slots - size) * count)))
            undrawn.append(np.full(count, 1 - count / total))
            n_pairs -= count
    return Design(*map(np.concatenate, (parts, weights, undrawn)))


def _distinct(
    n_slots: int, size: int, count: int, total: int, rng: np.random.Generator
) -> Array:
    """Draw ``count`` of the ``total`` pairs. Of two halves, the one with slot 0."""
    if total <= 4 * count:
        members = list(islice(combinations(range(n_slots), size), total))
        chosen = np.array(members)[np.sort(rng.permutation(total)[:count])]
        known = np.zeros((count, n_slots), bool)
        np.put_along_axis(known, chosen, True, axis=1)
        return known
    found: dict[bytes, Array] = {}
    while len(found) < count:
        template = np.tile(np.arange(n_slots) < size, (count - len(found), 1))
        known = rng.permuted(template, axis=1)
        if 2 * size == n_slots:
            known = known == known[:, :1]
        found.update((row.tobytes(), row) for row in known)
    return np.array(list(found.values()))

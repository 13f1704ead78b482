"""Greedy choice of the rows that stand best for all."""

from skshap._kernels.jit import kernel
from skshap._typing import Array


@kernel
def add_distances(ranks: Array, row: int, distances: Array) -> None:
    """Add every row's L1 distance from one. ``ranks`` is (features, rows)."""
    for j in range(ranks.shape[0]):
        chosen = ranks[j, row]
        for i in range(ranks.shape[1]):
            distances[i] += abs(ranks[j, i] - chosen)

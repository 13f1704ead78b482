"""Nearest neighbours of mixed rows."""

import numpy as np

from skshap._kernels import neighbors
from skshap._kernels.neighbors import GROUP, TILE
from skshap._methods.evaluators.base import CoreKernel, aligned, combine
from skshap._models.neighbors import Neighbors
from skshap._typing import Array

#: How many points tied with the last neighbour are compared before giving up.
SPARE = 8
_EPSILON = float(np.finfo(np.float64).eps)


class NeighborsKernel(CoreKernel):
    """Gives NaN where a tie, or the model's own rounding, can change the answer."""

    def __init__(self, core: Neighbors) -> None:
        self.core = core
        self.columns = np.ascontiguousarray(core.points.T)
        self.largest = float(np.square(core.points).sum(axis=1).max())

    def cost(self, n_slots: int) -> int:
        return len(self.core.points) * (n_slots + 8) + 400 * self.core.k

    def evaluate(self, X: Array, B: Array, slots: Array, known: Array) -> Array:
        core, codes = self.core, _codes(known)
        (n_coalitions, n_groups), n_points = codes.shape, len(core.points)
        out = np.empty((core.targets.shape[1], len(X), n_coalitions))
        best = (n_coalitions, core.k + SPARE)
        neighbors.average(
            X, B, slots, codes, self._slack(X, B),
            self.columns, core.scales, core.targets,
            core.k, core.power, core.rounding, core.by_distance,
            np.empty(n_points), np.empty(n_points, np.int64),
            np.empty(neighbors.BUCKETS + 1, np.int64),
            aligned((2 * GROUP * n_groups + 2) * TILE),
            aligned(n_groups * 2**GROUP * TILE),
            np.empty(best), np.empty(best, np.int64),
            np.empty(n_coalitions, np.int64), np.empty(n_coalitions),
            np.empty(n_coalitions, np.int64), out,
        )  # fmt: skip
        return combine(core.mix, self._vote(out) if core.votes else out)

    def _slack(self, X: Array, B: Array) -> Array:
        """Bound the absolute error of the model's squared distances, for each pair."""
        if not self.core.expands:
            return np.zeros(len(X))
        norms = np.maximum(X * X, B * B).sum(axis=1) + self.largest
        return (8 + X.shape[1]) * _EPSILON * norms

    def _vote(self, shares: Array) -> Array:
        winners = shares.argmax(axis=0) == np.arange(len(shares))[:, None, None]
        unsure = np.isnan(shares[0])
        if self.core.by_distance:
            unsure |= (shares > shares.max(axis=0) - 1e-6).sum(axis=0) > 1
        return np.where(unsure, np.nan, winners)


def _codes(known: Array) -> Array:
    """Give, for each coalition and group of slots, where its row of the tables is."""
    n_groups = -(-len(known) // GROUP)
    codes = np.zeros((n_groups, known.shape[1]), np.int32)
    codes += np.arange(n_groups, dtype=np.int32)[:, None] << GROUP
    for bit in range(GROUP):
        rows = known[bit::GROUP]
        codes[: len(rows)] += rows.view(np.uint8) << bit
    return np.ascontiguousarray(codes.T * TILE)

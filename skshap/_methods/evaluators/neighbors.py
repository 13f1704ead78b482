"""Nearest neighbours of mixed rows."""

import numpy as np

from skshap._kernels.blocks import aligned
from skshap._kernels.neighbors import BATCH, BOX, BUCKETS, GROUP, TILE, search
from skshap._methods.evaluators.base import CoreKernel, combine
from skshap._models.neighbors import Neighbors
from skshap._typing import Array

#: How many points tied with the last neighbour are compared before giving up.
SPARE = 8
_EPSILON = float(np.finfo(np.float64).eps)


class NeighborsKernel(CoreKernel):
    """Gives NaN where a tie, or the model's own rounding, can change the answer."""

    def __init__(self, core: Neighbors) -> None:
        self.core = core
        n_points, n_columns = core.points.shape
        self.targets = core.targets.take(core.order, axis=0)
        padded = core.points.take(np.pad(core.order, (0, -n_points % BOX), "edge"), 0)
        self.points = padded.reshape(-1, BOX, n_columns).swapaxes(1, 2).copy()
        corners = self.points.min(axis=2).T, self.points.max(axis=2).T
        self.boxes = np.ascontiguousarray(corners)
        self.largest = float(np.square(self.boxes).max(axis=0).sum(axis=0).max())

    def cost(self, n_slots: int) -> int:
        return len(self.targets) * (n_slots // GROUP + 2) + 3000 * self.core.k

    def evaluate(self, X: Array, B: Array, slots: Array, known: Array) -> Array:
        core, codes = self.core, _codes(known)
        out = np.empty((self.targets.shape[1], len(X), len(codes)))
        search(
            X, B, slots, codes, self._slack(X, B),
            self.points, self.boxes, core.scales, self.targets,
            core.k, core.power, core.rounding, core.by_distance,
            self._scratch(*codes.shape), out,
        )  # fmt: skip
        return combine(core.mix, self._vote(out) if core.votes else out)

    def _scratch(self, n_coalitions: int, n_groups: int) -> tuple[Array, ...]:
        """Allocate what ``search`` unpacks, in its order."""
        lists = (n_coalitions, self.core.k + SPARE)
        return (
            np.empty(len(self.points)),
            np.empty(len(self.points), np.int64),
            np.empty(BATCH * BOX),
            np.empty(BATCH * BOX, np.int64),
            np.empty(BATCH * BOX, np.int64),
            np.empty(BUCKETS + 1, np.int64),
            aligned((2 * GROUP * n_groups + 2) * TILE),
            aligned(n_groups * 2**GROUP * TILE),
            np.empty(lists),
            np.empty(lists, np.int64),
            np.empty(n_coalitions, np.int64),
            np.empty(n_coalitions),
            np.empty(n_coalitions, np.int64),
        )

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

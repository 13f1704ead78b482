"""Shapley values of products, with eight centres in the lanes.

With factors ``u`` for the row and ``a`` for the background row, player ``j`` gets
``(u_j - a_j)`` times the integral over ``t`` of the others' ``a + t (u - a)``. Prefix
and suffix products leave a player out, since factors can underflow to zero.
"""

from skshap._kernels.jit import kernel
from skshap._kernels.simd import load, splat, store
from skshap._typing import Array

#: How many quadrature points one pass takes.
POINTS = 4


@kernel
def integrate(
    U: Array,
    A: Array,
    weights: Array,
    points: Array,
    masses: Array,
    prefixes: Array,
    out: Array,
) -> None:
    """Add to ``out`` the values of each row and centre, weighted over the background.

    ``U``, ``A`` and ``out`` are (tiles, rows, players, 8).
    """
    n_players = U.shape[2]
    for tile in range(len(U)):
        for i in range(U.shape[1]):
            ours, sums = U[tile, i], out[tile, i]
            for b in range(A.shape[1]):
                theirs = A[tile, b]
                for q in range(0, len(points), POINTS):
                    t0, t1 = splat(points[q]), splat(points[q + 1])
                    t2, t3 = splat(points[q + 2]), splat(points[q + 3])
                    p0, p1 = splat(masses[q]), splat(masses[q + 1])
                    p2, p3 = splat(masses[q + 2]), splat(masses[q + 3])
                    for j in range(n_players):
                        a = load(theirs, 8 * j)
                        gap = load(ours, 8 * j) - a
                        store(prefixes, 32 * j, p0)
                        store(prefixes, 32 * j + 8, p1)
                        store(prefixes, 32 * j + 16, p2)
                        store(prefixes, 32 * j + 24, p3)
                        p0, p1 = p0 * (a + t0 * gap), p1 * (a + t1 * gap)
                        p2, p3 = p2 * (a + t2 * gap), p3 * (a + t3 * gap)
                    p0 = p1 = p2 = p3 = splat(weights[b])
                    for j in range(n_players - 1, -1, -1):
                        a = load(theirs, 8 * j)
                        gap = load(ours, 8 * j) - a
                        others = p0 * load(prefixes, 32 * j)
                        others += p1 * load(prefixes, 32 * j + 8)
                        others += p2 * load(prefixes, 32 * j + 16)
                        others += p3 * load(prefixes, 32 * j + 24)
                        store(sums, 8 * j, load(sums, 8 * j) + gap * others)
                        p0, p1 = p0 * (a + t0 * gap), p1 * (a + t1 * gap)
                        p2, p3 = p2 * (a + t2 * gap), p3 * (a + t3 * gap)

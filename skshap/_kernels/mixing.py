"""Mixed rows of 64-bit cells."""

from numba import uint64

from skshap._kernels.jit import kernel
from skshap._typing import Array


@kernel
def blend(X: Array, B: Array, slots: Array, known: Array, out: Array) -> None:
    """Write each pair's rows for the ``(coalitions, slots)`` in ``known``."""
    for p in range(len(X)):
        for c in range(len(known)):
            row = out[p * len(known) + c]
            for j in range(len(row)):
                # Coalitions are random, so a branch would be mispredicted.
                mask = -int(known[c, uint64(slots[p, j])])
                row[j] = B[p, j] ^ ((X[p, j] ^ B[p, j]) & mask)

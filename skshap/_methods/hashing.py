"""Random numbers that depend on a counter alone."""

import numpy as np

from skshap._typing import Array


def scramble(counters: Array) -> Array:
    """Hash to random 64-bit numbers, by the SplitMix64 recipe."""
    bits = (counters.astype(np.uint64) + np.uint64(1)) * np.uint64(0x9E3779B97F4A7C15)
    for shift, factor in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB)):
        bits = (bits ^ bits >> np.uint64(shift)) * np.uint64(factor)
    return bits ^ bits >> np.uint64(31)

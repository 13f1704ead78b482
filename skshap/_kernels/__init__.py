"""Arrays in, arrays out: all of the package's Numba code."""

"""Aligned memory, and rows moved between matrices and transposed blocks."""

import ctypes
import math

import numpy as np

from skshap._kernels.jit import helper, kernel
from skshap._kernels.simd import LANES, load, store, transpose
from skshap._kernels.tree_nodes import WORD
from skshap._typing import Array


def aligned(*shape: int, dtype: type = np.float64) -> Array:
    """Allocate an array that starts on a cache line, so that no vector spans two."""
    size = np.dtype(dtype).itemsize * math.prod(shape)
    raw = np.empty(size + 64, np.uint8)
    # Quicker than NumPy's ``raw.ctypes.data``, which matters for a single row.
    address = ctypes.addressof(ctypes.c_char.from_buffer(raw.data))
    return np.ndarray(shape, dtype, raw.data, -address % 64)


def padded(count: int, multiple: int = WORD) -> int:
    """Round up to a multiple."""
    return -(-count // multiple) * multiple


@helper
def _tile(array: Array, at: int, step: int) -> tuple:
    return transpose(
        (
            load(array, at),
            load(array, at + step),
            load(array, at + 2 * step),
            load(array, at + 3 * step),
            load(array, at + 4 * step),
            load(array, at + 5 * step),
            load(array, at + 6 * step),
            load(array, at + 7 * step),
        )
    )


@kernel
def add_transposed(
    source: Array, n_rows: int, n_columns: int, target: Array, first_column: int
) -> None:
    """Add ``source[:n_rows, :n_columns].T`` to ``target[:, first_column:]``."""
    across, down = source.shape[1], target.shape[1]
    whole_rows, whole_columns = n_rows & -LANES, n_columns & -LANES
    for i in range(0, whole_rows, LANES):
        for j in range(0, whole_columns, LANES):
            tile = _tile(source, i * across + j, across)
            for k in range(LANES):
                at = (j + k) * down + first_column + i
                store(target, at, load(target, at) + tile[k])
    for i in range(n_rows):
        for j in range(whole_columns if i < whole_rows else 0, n_columns):
            target[np.uintp(j), np.uintp(first_column + i)] += source[i, np.uintp(j)]

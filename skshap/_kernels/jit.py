"""The decorators that compile kernels."""

from collections.abc import Callable
from pathlib import Path
from typing import Any
from zlib import crc32

from numba import njit

# Full fastmath would let LLVM assume that there is no NaN, which routing needs.
_OPTIONS: dict[str, Any] = {
    "nogil": True,
    "fastmath": {"contract", "reassoc", "nsz"},
    "error_model": "numpy",
    "no_cfunc_wrapper": True,
}

# Numba invalidates a cached kernel only when its own file changes, but kernels take
# code from other files too. So a checksum of this package goes into the cache's names.
_SOURCES = sorted(Path(__file__).parent.glob("*.py"))
_CHECKSUM = crc32(b"".join(source.read_bytes() for source in _SOURCES))


def kernel(function: Callable[..., Any]) -> Any:
    """Compile a function on its first call from Python, and cache it on disk.

    Kernels cannot allocate: callers pass outputs and scratch space. That spares
    the reference counting of every array, in both compile time and run time.
    """
    function.__qualname__ += f"_{_CHECKSUM:08x}"
    try:
        return njit(cache=True, _nrt=False, **_OPTIONS)(function)
    except RuntimeError:  # No folder is writable, so each process compiles.
        return njit(_nrt=False, **_OPTIONS)(function)


def helper(function: Callable[..., Any]) -> Any:
    """Compile a function that only kernels call."""
    return njit(_nrt=False, no_cpython_wrapper=True, forceinline=True, **_OPTIONS)(
        function
    )

"""Keep BLAS from starting threads inside ours."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import cache
from threading import Lock

from threadpoolctl import ThreadpoolController

# The limit is the whole process's, so the first caller sets it and the last lifts it.
_lock = Lock()
_limit = ExitStack()
_n_callers = 0


@cache
def _controller() -> ThreadpoolController:
    return ThreadpoolController()


@contextmanager
def one_blas_thread() -> Iterator[None]:
    """Limit BLAS to the calling thread, for the length of a ``with`` block."""
    global _n_callers
    with _lock:
        if not _n_callers:
            _limit.enter_context(_controller().limit(limits=1, user_api="blas"))
        _n_callers += 1
    try:
        yield
    finally:
        with _lock:
            _n_callers -= 1
            if not _n_callers:
                _limit.close()

"""Work on one chunk of rows that several callers need, done once."""

from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any

#: For the id of the rows and of each result: that object, and what was made of it.
_SHARED: ContextVar[dict[int, tuple[Any, dict[Hashable, Any]]]] = ContextVar("shared")


@contextmanager
def sharing(rows: Any) -> Iterator[None]:
    """Let ``once`` keep what it makes of ``rows``, which must not change meanwhile."""
    token = _SHARED.set({id(rows): (rows, {})})
    try:
        yield
    finally:
        _SHARED.reset(token)


def once(key: Hashable, function: Callable[[Any], Any], X: Any) -> Any:
    """Give ``function(X)``, from memory if ``X`` is being shared and ``key`` known."""
    shared = _SHARED.get({})
    if id(X) not in shared:
        return function(X)
    results = shared[id(X)][1]
    if key not in results:
        result = results[key] = function(X)
        shared.setdefault(id(result), (result, {}))
    return results[key]


def is_known(key: Hashable, X: Any) -> bool:
    """Whether ``once`` would answer from memory."""
    return key in _SHARED.get({}).get(id(X), (X, {}))[1]

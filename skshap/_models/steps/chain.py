"""Run fitted transformers in front of a function."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from typing import Any

from skshap._models.reading import Reading
from skshap._models.registry import unwrap
from skshap._models.sharing import once
from skshap._typing import Array


def active(named_steps: Iterable[tuple[str, Any]]) -> tuple[Any, ...]:
    """Give a Pipeline's steps, unfrozen and without those that are switched off."""
    steps = (step for _, step in named_steps)
    return tuple(unwrap(step) for step in steps if not isinstance(step, str | None))


@dataclass(frozen=True)
class Behind:
    """``function`` of what the ``steps`` make of the input."""

    steps: tuple[Any, ...]
    function: Callable[[Any], Any]

    def __call__(self, X: Any) -> Any:
        # The model's own output and each term's encoding all need the same result.
        return self.function(once(tuple(map(id, self.steps)), self._transform, X))

    def _transform(self, X: Any) -> Any:
        X = spare(X)
        for step in self.steps:
            X = step.transform(X)
        return X


def spare(X: Any) -> Any:
    """Copy rows. Steps with copy=False, and much users' code, change their input."""
    return X.copy() if hasattr(X, "copy") else X


def call_safely(function: Callable[[Any], Any], X: Any) -> Any:
    """Call a model's function, leaving ``X`` as it is."""
    return function(X if isinstance(function, Behind) else spare(X))


def read_behind(steps: tuple[Any, ...], sources: Array, reading: Reading) -> Reading:
    """Put steps in front of a reading. Their column ``j`` stems from ``sources[j]``."""
    terms = tuple(
        replace(term, encode=Behind(steps, term.encode), columns=sources[term.columns])
        for term in reading.terms
    )
    return replace(reading, terms=terms)

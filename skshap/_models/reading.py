"""What a reader makes of a model: ``link(offset + sum of terms)``."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any, Protocol, Self

import numpy as np

from skshap._typing import Array, Matrix

#: A picklable function from ``(n, K)`` to ``(n, K')``, row by row.
Link = Callable[[Array], Array]


class Core(Protocol):
    """A function of an encoded matrix, held as arrays: trees, coefficients, ..."""

    def predict(self, X: Matrix) -> Array:
        """Compute the ``(n, K)`` outputs in float64."""

    def project(self, matrix: Array) -> Self:
        """Give the core whose outputs are this one's times a ``(K, K')`` matrix."""


@dataclass(frozen=True)
class Term:
    """A core, and the way from the model's input to the core's.

    ``encode`` is picklable and takes whatever the model's own ``predict`` takes.
    Its column ``j`` depends on input column ``columns[j]`` alone, so mixing two rows
    and encoding them commute.
    """

    core: Core
    encode: Callable[[Any], Matrix]
    columns: Array


@dataclass(frozen=True)
class Reading:
    """A model's output as ``link(offset + sum of terms)``.

    ``rounding`` is the relative error of the model's own arithmetic, where that is
    coarser than float64's.
    """

    terms: tuple[Term, ...]
    offset: Array
    link: Link | None = None
    rounding: float = 0.0

    @property
    def n_outputs(self) -> int:
        return self.finish(np.zeros((1, 1))).shape[1]

    def predict(self, X: Any) -> Array:
        """Compute the model's output from the arrays alone."""
        parts = (term.core.predict(term.encode(X)) for term in self.terms)
        return self.finish(sum(parts, start=np.zeros((X.shape[0], 1))))

    def finish(self, summed: Array) -> Array:
        """Turn the ``(n, K)`` sum of the terms into the output."""
        raw = summed + self.offset
        return raw if self.link is None else self.link(raw)

    def then(self, link: Link) -> "Reading":
        """Apply a function to the output."""
        return replace(
            self, link=link if self.link is None else _Chain(self.link, link)
        )

    def project(self, matrix: Array, shift: Array | float = 0.0) -> "Reading":
        """Map the output to ``output @ matrix + shift``; a sum stays a sum."""
        if self.link is not None:
            return self.then(_Affine(matrix, shift))
        terms = tuple(replace(t, core=t.core.project(matrix)) for t in self.terms)
        return replace(self, terms=terms, offset=self.offset @ matrix + shift)

    def is_sum_of(self, *kinds: type) -> bool:
        """Whether there is no link, and every core is of one of these kinds."""
        return self.link is None and all(isinstance(t.core, kinds) for t in self.terms)


@dataclass(frozen=True)
class _Chain:
    first: Link
    second: Link

    def __call__(self, raw: Array) -> Array:
        return self.second(self.first(raw))


@dataclass(frozen=True)
class _Affine:
    matrix: Array
    shift: Array | float

    def __call__(self, raw: Array) -> Array:
        return raw @ self.matrix + self.shift

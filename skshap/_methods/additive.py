"""Exact values of a sum: the sum of each term's exact values."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from typing import ClassVar

from skshap._data.background import Background
from skshap._data.table import dense, take
from skshap._methods.base import AUTO_BACKGROUND, CHUNK_ROWS, Game, Method
from skshap._models.model import Model
from skshap._models.reading import Term
from skshap._typing import Array, Matrix, Table
from skshap._workers import Workers, spans

CHUNK_CELLS = 2**22


class Part(ABC):
    """The exact solver of one term."""

    #: Whether it needs the background's rows after ``fit``.
    reads_later: ClassVar[bool] = True

    def __init__(self, game: Game, term: Term) -> None:
        self.model = game.model
        self.term = term
        self.players = game.players_of(term)

    @property
    def chunk_rows(self) -> int:
        """The most rows that the model predicts well within a second."""
        return CHUNK_ROWS

    @property
    def size_is_free(self) -> bool:
        """Whether explaining costs the same with a background of any size."""
        return False

    @abstractmethod
    def fit(self, background: Background | None, workers: Workers) -> Array:
        """Take in the background, and give the term's ``(K,)`` base value."""

    @abstractmethod
    def add(self, X: Matrix, values: Array, workers: Workers, rows: float) -> None:
        """Add encoded rows' values to ``(n, K, players)``; it counts as ``rows``."""


def encoded_chunks(
    model: Model, term: Term, background: Background
) -> Iterator[tuple[Matrix, Array]]:
    """Yield the encoded background and its weights, in chunks of bounded size."""
    for span in spans(len(background), CHUNK_CELLS // max(1, len(term.columns))):
        yield model.encode(term, take(background.rows, span)), background.weights[span]


class Encoded:
    """The dense chunks of ``encoded_chunks``, kept if there is only one."""

    def __init__(self, model: Model, term: Term, background: Background) -> None:
        self.source = model, term, background
        self.kept: list[tuple[Array, Array]] = []
        if len(background) * len(term.columns) <= CHUNK_CELLS:
            self.kept = list(self)

    def __len__(self) -> int:
        return len(self.source[2])

    def __iter__(self) -> Iterator[tuple[Array, Array]]:
        chunks = self.kept or encoded_chunks(*self.source)
        return ((dense(X), weights) for X, weights in chunks)


class Additive(Method):
    """A method for readings without a link whose every core has a ``Part``."""

    description: ClassVar[str]
    #: Each kind of core and its solver. The first kind must occur in the model.
    parts: ClassVar[tuple[tuple[type, type[Part]], ...]]

    @classmethod
    def refusal(cls, model: Model, n_players: int) -> str:
        if model.reading is None:
            return model.refusal
        kinds = [kind for kind, _ in cls.parts]
        cores = [term.core for term in model.reading.terms]
        if model.reading.is_sum_of(*kinds) and any(
            isinstance(c, kinds[0]) for c in cores
        ):
            return ""
        return f"its {model.space} is not {cls.description}"

    def __init__(self, game: Game, workers: Workers, *, marginal: bool = True) -> None:
        """Without ``marginal``, the parts get no background."""
        reading = game.model.reading
        assert reading is not None
        solvers = dict(self.parts)
        self.model = game.model
        self.solvers = [solvers[type(term.core)](game, term) for term in reading.terms]
        self.chunk_rows = min(solver.chunk_rows for solver in self.solvers)
        large = marginal and len(game.given or ()) > AUTO_BACKGROUND
        free = large and all(solver.size_is_free for solver in self.solvers)
        later = any(solver.reads_later for solver in self.solvers)
        self.background = (
            game.background(size_is_free=free, read_later=later) if marginal else None
        )
        bases = [solver.fit(self.background, workers) for solver in self.solvers]
        self.base_value = sum(bases, start=reading.offset)

    def explain(
        self, rows: Table, values: Array, errors: Array | None, workers: Workers
    ) -> None:
        share = len(values) / len(self.solvers)
        for solver in self.solvers:
            solver.add(self.model.encode(solver.term, rows), values, workers, share)

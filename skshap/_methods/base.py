"""What every method is given, and what it gives."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, replace
from typing import ClassVar

from skshap._data.background import Background
from skshap._data.players import Players
from skshap._data.representative import represent
from skshap._models.model import Model
from skshap._models.reading import Term
from skshap._typing import Array, Table
from skshap._workers import Workers

AUTO_BACKGROUND = 200
#: Ctrl-C waits for the model's own prediction of a chunk, which can be slow.
CHUNK_ROWS = 512


@dataclass(frozen=True)
class Game:
    """A model, its players and the whole background that the user gave."""

    model: Model
    players: Players
    given: Background | None
    max_background: int | str | None = "auto"
    #: Fixed at ``fit``, so that every call samples alike.
    seed: int = 0

    def background(
        self, *, size_is_free: bool = False, read_later: bool = True
    ) -> Background:
        """Choose the background. Say if the method's cost ignores its size.

        Rows that are ``read_later`` than ``fit`` are copied: users edit theirs.
        """
        if self.given is None:
            raise ValueError(
                "This method needs a background: call fit(X) with rows that are "
                "typical of the data, such as the training rows."
            )
        most = self.max_background
        if isinstance(most, str):
            most = None if size_is_free else AUTO_BACKGROUND
        if most is None or len(self.given) <= most:
            rows = self.given.rows
            return replace(self.given, rows=rows.copy() if read_later else rows)
        return represent(self.given, self.model.output, most)

    def players_of(self, term: Term) -> Array:
        """Give the player of each of a term's encoded columns."""
        return self.players.of_column[term.columns]


class Method(ABC):
    """A picklable solver of one game, safe to call from several threads."""

    name: ClassVar[str]
    #: Whether the values are the Shapley values, up to rounding.
    exact: bool = True
    #: Whether ``explain`` fills in standard errors.
    sampled: bool = False
    #: The most rows that ``explain`` gets at once.
    chunk_rows: int = CHUNK_ROWS
    background: Background | None
    #: The value of the empty coalition, shape (K,).
    base_value: Array

    @classmethod
    def refusal(cls, model: Model, n_players: int) -> str:
        """Say why the method does not apply; empty if it does."""
        return ""

    @abstractmethod
    def explain(
        self, rows: Table, values: Array, errors: Array | None, workers: Workers
    ) -> None:
        """Add conformed rows' values to the zeroed, C-ordered ``(n, K, players)``.

        ``errors`` is like ``values``, or None if nobody wants them. The rows are a
        chunk whose encoded matrix fits in memory; their progress goes to ``workers``.
        """

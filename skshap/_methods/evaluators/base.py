"""What an evaluator offers, and what it asks of the kernel of one core."""

import copy
from abc import ABC, abstractmethod
from typing import Any, ClassVar, Self

import numpy as np

from skshap._typing import Array, Table


class Evaluator(ABC):
    """A model's output for (row, background row, coalition).

    It is built at ``fit`` from a game and the background's rows, and pickles.
    ``bind`` gives a copy that also knows the rows to explain.

    A *pair* ``p`` is row ``row[p]`` and background row ``other[p]``. Coalitions are
    sets of *slots*, and each pair puts its players into slots in its own way, so one
    array of coalitions serves pairs that each evaluate different ones.
    """

    #: Whether several threads may evaluate at once.
    threaded: ClassVar[bool]

    def bind(self, rows: Table) -> Self:
        """Give a copy for these conformed rows."""
        bound = copy.copy(self)
        bound._take_in(rows)
        return bound

    @abstractmethod
    def _take_in(self, rows: Table) -> None: ...

    @abstractmethod
    def outputs(self) -> Array:
        """Give the ``(rows, K)`` outputs of the unmixed rows."""

    @abstractmethod
    def baselines(self) -> Array:
        """Give the ``(background rows, K)`` outputs of the background."""

    @abstractmethod
    def differ(self, row: Array, other: Array) -> Array:
        """Mark, as ``(pairs, players)``, the players that can change the output."""

    @abstractmethod
    def batch(self, n_slots: int) -> int:
        """Say how many mixed rows one call takes in bounded time and memory."""

    @abstractmethod
    def evaluate(self, row: Array, other: Array, slots: Array, known: Array) -> Array:
        """Give the ``(K, pairs, coalitions)`` outputs.

        ``known`` is boolean, ``(slots, coalitions)``. In coalition ``c`` of pair ``p``,
        player ``j`` has the row's value if ``known[slots[p, j], c]``, and otherwise the
        background row's. Slot -1 is for players that always have the latter.
        """


class CoreKernel(ABC):
    """The compiled form of one core."""

    @abstractmethod
    def __init__(self, core: Any) -> None: ...

    @abstractmethod
    def cost(self, n_slots: int) -> int:
        """Estimate the arithmetic operations for one mixed row."""

    @abstractmethod
    def evaluate(self, X: Array, B: Array, slots: Array, known: Array) -> Array:
        """Give ``(K, pairs, coalitions)`` outputs; NaN where only the model can tell.

        ``X``, ``B`` and ``slots`` are ``(pairs, encoded columns)``.
        """

    def differ(self, X: Array, B: Array) -> Array:
        """Mark the cells in which the core can tell ``X`` from ``B``."""
        return X != B


def pack(known: Array) -> Array:
    """Give ``(slots, words)`` int64 in which bit ``c`` stands for coalition ``c``."""
    packed = np.zeros((len(known), -(-known.shape[1] // 64) * 8), np.uint8)
    packed[:, : -(-known.shape[1] // 8)] = np.packbits(known, 1, bitorder="little")
    return packed.view(np.int64)


def combine(mix: Array, raw: Array) -> Array:
    """Take ``(R, pairs, coalitions)`` through an ``(R, K)`` matrix."""
    return mix[0, :, None, None] * raw if len(mix) == 1 else np.tensordot(mix.T, raw, 1)


def mark_players(marked: Array, cells: Array, players: Array) -> None:
    """Mark the player of each ``(pairs, columns)`` cell that is true."""
    pair, column = np.nonzero(cells)
    marked[pair, players[column]] = True

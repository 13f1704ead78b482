"""Evaluate each term of a reading with its core's kernel, then apply the link."""

from collections.abc import Iterator
from threading import Lock

import numpy as np

from skshap._data.mixing import mix, stack
from skshap._data.table import dense
from skshap._methods.base import Game
from skshap._methods.evaluators.base import CoreKernel, Evaluator, mark_players
from skshap._methods.evaluators.forest import ForestKernel
from skshap._methods.evaluators.neighbors import NeighborsKernel
from skshap._methods.evaluators.network import LinearKernel, NetworkKernel, RadialKernel
from skshap._methods.evaluators.own import BATCH_CELLS
from skshap._models.forest import Forest
from skshap._models.linear import Linear
from skshap._models.model import Model
from skshap._models.neighbors import Neighbors
from skshap._models.network import Network
from skshap._models.radial import Radial
from skshap._typing import Array, Table
from skshap._workers import spans

KERNELS: dict[type, type[CoreKernel]] = {
    Forest: ForestKernel,
    Linear: LinearKernel,
    Neighbors: NeighborsKernel,
    Network: NetworkKernel,
    Radial: RadialKernel,
}

BATCH_OPERATIONS = 2**30
BATCH_OUTPUTS = 2**17


class Compiled(Evaluator):
    """Works on encoded rows, and builds only the mixed rows that a kernel passes up."""

    threaded = True

    @staticmethod
    def applies(model: Model) -> bool:
        """Whether the model has a reading whose every core has a kernel."""
        reading = model.reading
        return reading is not None and all(
            type(term.core) in KERNELS for term in reading.terms
        )

    def __init__(self, game: Game, background: Table) -> None:
        assert game.model.reading is not None
        self.model, self.reading = game.model, game.model.reading
        self.players = game.players
        self.background = background
        terms = self.reading.terms
        #: Each term's kernel, and the player of each of its encoded columns.
        self.terms = [
            (KERNELS[type(t.core)](t.core), game.players_of(t)) for t in terms
        ]
        self.others = [self.model.encode(term, background) for term in terms]
        response = self.model.response
        self.picks_class = (
            response.method == "predict" and response.task != "regression"
        )
        self.width = max(
            [len(self.players.of_column), *(len(t.columns) for t in terms)]
        )
        self._baselines = self.bind(background).outputs()

    def _take_in(self, rows: Table) -> None:
        self.rows = rows
        self.encoded = [self.model.encode(term, rows) for term in self.reading.terms]
        self.table: Table = None
        self.lock = Lock()

    def outputs(self) -> Array:
        parts = []
        size = min(self.batch(1) // 16, BATCH_CELLS // self.width)
        for span in spans(self.rows.shape[0], size):
            rows = (dense(encoded[span]) for encoded in self.encoded)
            slots = np.full((span.stop - span.start, len(self.players)), -1)
            empty = np.zeros((1, 1), bool)
            parts.append(self._read(((X, X) for X in rows), slots, empty)[..., 0])
        outputs = np.hstack(parts).T
        if np.isnan(outputs).any():
            # All rows go, since how a model breaks ties may depend on the batch.
            outputs = np.where(np.isnan(outputs), self.model.output(self.rows), outputs)
        return outputs

    def baselines(self) -> Array:
        return self._baselines

    def differ(self, row: Array, other: Array) -> Array:
        marked = np.zeros((len(row), len(self.players)), bool)
        for span in spans(len(row), BATCH_CELLS // self.width):
            pairs = self._pairs(row[span], other[span])
            for (kernel, owners), (X, B) in zip(self.terms, pairs, strict=True):
                mark_players(marked[span], kernel.differ(X, B), owners)
        return marked

    def batch(self, n_slots: int) -> int:
        cost = 1 + sum(kernel.cost(n_slots) for kernel, _ in self.terms)
        n_outputs = max(self.model.n_outputs, len(self.reading.offset))
        return max(64, min(BATCH_OPERATIONS // cost, BATCH_OUTPUTS // n_outputs))

    def evaluate(self, row: Array, other: Array, slots: Array, known: Array) -> Array:
        parts = [
            self._read(self._pairs(row[span], other[span]), slots[span], known)
            for span in spans(len(row), BATCH_CELLS // self.width)
        ]
        outputs = parts[0] if len(parts) == 1 else np.concatenate(parts, axis=1)
        if not np.isfinite(outputs).all():
            pair, coalition = np.nonzero(~np.isfinite(outputs).all(axis=0))
            for span in spans(len(pair), BATCH_CELLS // self.width):
                p, c = pair[span], coalition[span]
                slot = slots[p][:, self.players.of_column]
                mask = known[slot, c[:, None]] & (slot >= 0)
                outputs[:, p, c] = self._ask_model(row[p], other[p], mask).T
        return outputs

    def _pairs(self, row: Array, other: Array) -> Iterator[tuple[Array, Array]]:
        """Yield each term's encoded rows and background rows."""
        for ours, theirs in zip(self.encoded, self.others, strict=True):
            yield dense(ours[row]), dense(theirs[other])

    def _read(
        self, pairs: Iterator[tuple[Array, Array]], slots: Array, known: Array
    ) -> Array:
        shape = (len(slots), known.shape[1])
        parts = (
            kernel.evaluate(X, B, slots.take(owners, axis=1), known)
            for (kernel, owners), (X, B) in zip(self.terms, pairs, strict=True)
        )
        raw = sum(parts, start=np.zeros((len(self.reading.offset), *shape)))
        summed = raw.reshape(len(raw), -1)
        outputs = self.reading.finish(summed.T).T
        if self.reading.link is not None:
            # A link that picks a class would hide a NaN.
            outputs[:, np.isnan(summed).any(axis=0)] = np.nan
            if self.picks_class:
                outputs[:, self._on_an_edge(summed, outputs)] = np.nan
        return outputs.reshape(-1, *shape)

    def _on_an_edge(self, summed: Array, outputs: Array) -> Array:
        """Mark where the model's own rounding decides which class it predicts."""
        # Terms that cancel leave a small sum with the rounding of a large one.
        size = np.nanmax(np.abs(summed), initial=1) + np.abs(self.reading.offset).max()
        nudge = size * max(self.reading.rounding, 1e-11)
        moved = np.zeros(summed.shape[1], bool)
        for way in (*np.eye(len(summed)), -np.ones(len(summed))):
            nudged = self.reading.finish((summed + way[:, None] * nudge).T).T
            moved |= (nudged != outputs).any(axis=0)
        return moved

    def _ask_model(self, row: Array, other: Array, mask: Array) -> Array:
        with self.lock:
            if self.table is None:
                self.table = stack(self.rows, self.background)
            mixed = mix(self.table, row, self.rows.shape[0] + other, mask)
            return self.model.output(mixed)

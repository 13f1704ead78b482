"""A model's outputs when one player's values are shuffled among the rows.

``order`` names the row that each row takes those values from.
"""

from collections.abc import Iterator
from functools import cached_property
from typing import Any, Self

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.ensemble import ExtraTreesClassifier, RandomForestClassifier
from sklearn.pipeline import Pipeline

from skshap._data.mixing import mix
from skshap._data.table import dense, take
from skshap._kernels.tree_swaps import add_swaps
from skshap._methods.additive import CHUNK_CELLS
from skshap._models.forest import FlatForest, Forest
from skshap._models.linear import Linear
from skshap._models.model import Model
from skshap._models.nesting import last_step, parts_of
from skshap._models.steps.chain import spare
from skshap._typing import Array, Table
from skshap._workers import Workers, spans
from skshap.inspection._subject import Subject

_VOTERS = (RandomForestClassifier, ExtraTreesClassifier)
#: The most cells of encoded rows to hold.
_MOST_CELLS = 2**27
#: Bounds the rows times levels of trees in one kernel call, for Ctrl-C.
_CALL_STEPS = 2**22
#: Where a model's own predict is quick: the players from which reading is quicker.
_LEAST_PLAYERS = {
    "catboost": 100,
    "xgboost": 13,
    "sklearn.ensemble._hist_gradient_boosting": 13,
    "sklearn.ensemble": 0,
    "sklearn.tree": 8,
    "sklearn": 50,
}


class Shuffler:
    """One player's columns, shuffled in a copy of the table."""

    def __init__(self, rows: Table, columns: Array) -> None:
        self.rows, self.columns = rows, columns
        self.copy = rows.copy() if isinstance(rows, np.ndarray) else rows

    def shuffle(self, order: Array) -> Table:
        """Give the shuffled table, which the next call may overwrite."""
        rows, columns = self.rows, self.columns
        if sparse.issparse(rows):
            mask = np.isin(np.arange(rows.shape[1]), columns)
            return mix(rows, order, np.sort(order), np.broadcast_to(mask, rows.shape))
        if isinstance(rows, np.ndarray):
            self.copy[:, columns] = self._cells.take(order, axis=0)
            return self.copy
        frame = rows.copy(deep=False)
        for j in columns:
            frame.isetitem(j, rows.iloc[order, j].set_axis(rows.index))
        return frame

    def changed(self, order: Array) -> Array | None:
        """Give the rows that differ from before; None if hardly any stay."""
        if not len(self.columns):
            return order[:0]
        if sparse.issparse(self.rows):
            return None
        cells, some = self._cells, order[:256]
        if (cells[some] != cells[: len(some)]).any(axis=1).mean() > 0.8:
            return None
        return np.flatnonzero((cells != cells[order]).any(axis=1))

    @cached_property
    def _cells(self) -> Array:
        if isinstance(self.rows, np.ndarray):
            return self.rows[:, self.columns]
        return np.column_stack(
            [_comparable(self.rows.iloc[:, j]) for j in self.columns]
        )


def _comparable(column: pd.Series) -> Array:
    is_float = isinstance(column.dtype, np.dtype) and column.dtype.kind == "f"
    return column.to_numpy() if is_float else pd.factorize(column)[0]


class OwnOutputs:
    """The model's own methods, called only on the rows that changed."""

    def __init__(self, subject: Subject) -> None:
        self.subject = subject
        #: The output of each method that was asked for, with nothing shuffled.
        self.plain: dict[str, Any] = {}

    def unshuffled(self, method: str) -> Any:
        if method not in self.plain:
            self.plain[method] = self._call(method, self.subject.rows)
        return self.plain[method]

    def shuffled(self, shuffler: Shuffler, order: Array, method: str) -> Any:
        plain, changed = self.plain[method], shuffler.changed(order)
        if changed is not None and not len(changed):
            return plain
        table = shuffler.shuffle(order)
        if changed is None or not isinstance(plain, np.ndarray):
            return self._call(method, table)
        output = self._call(method, take(table, changed))
        merged = plain.astype(np.result_type(plain, output))
        merged[changed] = output
        return merged

    def _call(self, method: str, table: Table) -> Any:
        subject = self.subject
        return getattr(subject.estimator, method)(spare(subject.schema.native(table)))


class ReadOutputs:
    """One method of a model of trees and linear terms, from the changes alone."""

    def __init__(self, subject: Subject, model: Model, method: str, own: Array) -> None:
        assert model.reading is not None
        self.reading, self.method = model.reading, method
        self.classes = getattr(subject.estimator, "classes_", None)
        self.shape = own.shape
        terms = self.reading.terms
        self.encoded = [dense(model.encode(term, subject.rows)) for term in terms]
        of_column = subject.players.of_column[subject.places]
        self.players = [of_column[term.columns] for term in terms]
        pairs = zip(terms, self.encoded, strict=True)
        self.summed = np.sum([term.core.predict(X) for term, X in pairs], axis=0)
        spread = np.ptp(self.summed, axis=0).max()
        self.quantum = 2.0 ** (np.frexp(spread)[1] - 36)

    @classmethod
    def of(cls, subject: Subject, method: str, own: Any) -> Self | None:
        """Read a method if that pays, and gives the ``own`` output for every row."""
        classes = getattr(subject.estimator, "classes_", np.zeros(0))
        if not (isinstance(own, np.ndarray) and isinstance(classes, np.ndarray)):
            return None
        if not _pays(subject):
            return None
        # A forest elects its most probable class; how a tie falls is mere sampling.
        votes = method == "predict" and type(last_step(subject.estimator)) in _VOTERS
        model = subject.model("predict_proba" if votes else method)
        terms = () if model.reading is None else model.reading.terms
        cells = len(own) * sum(len(term.columns) for term in terms)
        readable = all(isinstance(term.core, Forest | Linear) for term in terms)
        if not (readable and 0 < cells <= _MOST_CELLS):
            return None
        outputs = cls(subject, model, method, own)
        return outputs if outputs._reproduces(model, own) else None

    def unshuffled(self) -> Array:
        return self._as_own(self.summed)

    def shuffled(
        self, n_players: int, order: Array, workers: Workers
    ) -> Iterator[Array]:
        """Yield the output for each player in turn."""
        for batch in spans(n_players, 4 * CHUNK_CELLS // self.summed.size):
            n_rows, n_raw = self.summed.shape
            changes = np.zeros((n_rows, batch.stop - batch.start, n_raw))
            terms = zip(self.reading.terms, self.encoded, self.players, strict=True)
            for term, X, players in terms:
                inside = (batch.start <= players) & (players < batch.stop)
                players = np.where(inside, players - batch.start, -1)
                if isinstance(term.core, Forest):
                    _add_forest(term.core.flat, X, order, players, changes, workers)
                elif isinstance(term.core, Linear):
                    _add_linear(term.core, X, order, players, changes)
            for change in np.ascontiguousarray(changes.transpose(1, 0, 2)):
                yield self._as_own(self.summed + change)

    def _as_own(self, summed: Array) -> Array:
        """Lay out the explained outputs as the model's method does."""
        # Ranking metrics see ties, so the noise of adding a change must not break them.
        output = self.reading.finish(np.rint(summed / self.quantum) * self.quantum)
        if self.method == "predict_proba":
            output = output.clip(0, 1)
            if self.shape[1:] == (2,) and output.shape[1] == 1:
                output = np.hstack([1 - output, output])
        if self.method == "predict" and self.classes is not None:
            binary = output.shape[1] == 1
            return self.classes.take(output[:, 0] > 0.5 if binary else output.argmax(1))
        return output[:, 0] if len(self.shape) == 1 else output

    def _reproduces(self, model: Model, own: Array) -> bool:
        ours = self.unshuffled()
        if ours.shape != own.shape or own.dtype.kind != "f":
            return np.array_equal(ours, own)
        tolerance = model.tolerance(np.abs(own).max(keepdims=True))
        return bool((np.abs(ours - own) <= tolerance).all())


def _pays(subject: Subject) -> bool:
    """Whether one pass for all players beats the model's own predict for each."""
    parts = list(parts_of(subject.estimator))
    # Steps are slow, and reading runs them only once.
    if any(isinstance(part, Pipeline) for part in parts):
        return True
    module = type(parts[-1]).__module__ if parts else ""
    least = (n for prefix, n in _LEAST_PLAYERS.items() if module.startswith(prefix))
    return len(subject.players) >= next(least, 0)


def _add_linear(
    core: Linear, X: Array, order: Array, players: Array, changes: Array
) -> None:
    kept = np.flatnonzero(players >= 0)
    n_raw = changes.shape[2]
    places = players[kept, None] * n_raw + np.arange(n_raw)
    spread = sparse.csr_array(
        (core.coef[kept].ravel(), (kept.repeat(n_raw), places.ravel())),
        shape=(X.shape[1], changes[0].size),
    )
    flat = changes.reshape(len(X), -1)
    for span in spans(len(X), 2**16 // X.shape[1]):
        flat[span] += (X[order[span]] - X[span]) @ spread


def _add_forest(
    forest: FlatForest,
    X: Array,
    order: Array,
    players: Array,
    changes: Array,
    workers: Workers,
) -> None:
    depths = forest.trees["depth"]

    def add(span: slice) -> None:
        turns = np.empty(depths.max(initial=0) + 1, np.int64)
        seen = np.zeros(changes.shape[1], np.int64)
        rows = X[span], X[order[span]]
        add_swaps(*forest[:3], *rows, players, turns, seen, changes[span])

    share = -(-len(X) // workers.n_threads)
    tasks = spans(len(X), min(share, _CALL_STEPS // (depths.sum() + 1)))
    workers.run(add, tasks)

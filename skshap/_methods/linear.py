"""Linear SHAP: coefficient times the distance from the background's mean."""

import numpy as np
from scipy import sparse

from skshap._data.background import Background
from skshap._data.table import dense
from skshap._methods.additive import CHUNK_CELLS, Additive, Part, encoded_chunks
from skshap._methods.base import Game
from skshap._models.linear import Linear
from skshap._models.reading import Term
from skshap._typing import Array, Matrix
from skshap._workers import Workers, spans


class LinearPart(Part):
    """The values of one linear term."""

    reads_later = False

    def __init__(self, game: Game, term: Term) -> None:
        super().__init__(game, term)
        assert isinstance(term.core, Linear)
        self.coef = term.core.coef
        n_columns, n_outputs = self.coef.shape
        n_players = len(game.players)
        self.one_to_one = np.array_equal(self.players, np.arange(n_players))
        # Takes encoded columns to the (output, player) places of a row of values.
        places = self.players[:, None] + n_players * np.arange(n_outputs)
        self.spread = sparse.csr_array(
            (self.coef.ravel(), places.ravel(), n_outputs * np.arange(n_columns + 1)),
            shape=(n_columns, n_outputs * n_players),
        )

    @property
    def chunk_rows(self) -> int:
        return CHUNK_CELLS

    @property
    def size_is_free(self) -> bool:
        return True

    def fit(self, background: Background | None, workers: Workers) -> Array:
        if background is None:
            raise ValueError(
                f"This {self.model.name} has a linear part, which needs a background: "
                "call fit(X), and leave feature_perturbation at 'auto'."
            )
        self.mean = np.zeros(len(self.coef))
        for X, weights in encoded_chunks(self.model, self.term, background):
            self.mean += weights @ X
        return self.mean @ self.coef

    def add(self, X: Matrix, values: Array, workers: Workers, rows: float) -> None:
        flat = values.reshape(len(values), -1)
        if sparse.issparse(X):
            flat -= self.mean @ self.spread
            cells = (X @ self.spread).tocoo()
            flat[cells.row, cells.col] += cells.data
            workers.advance(rows)
            return

        by_output = np.ascontiguousarray(self.coef.T)

        def add_span(span: slice) -> None:
            centred = dense(X[span]) - self.mean
            if self.one_to_one:
                values[span] += centred[:, None, :] * by_output
            else:
                flat[span] += centred @ self.spread

        workers.run(add_span, spans(len(values), 2**16 // flat.shape[1]), rows=rows)


class LinearMethod(Additive):
    """For models that are linear on the explained scale."""

    name = "linear"
    description = "a linear function"
    parts = ((Linear, LinearPart),)

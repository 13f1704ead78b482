"""Build the mixed rows and call the model."""

import numpy as np
from scipy import sparse

from skshap._data.mixing import comparable, differing, mix_pairs, stack
from skshap._data.table import take
from skshap._methods.base import Game
from skshap._methods.evaluators.base import Evaluator, mark_players
from skshap._models.model import Model
from skshap._typing import Array, Table
from skshap.exceptions import UnsupportedModelError

BATCH_ROWS = 2**15
BATCH_CELLS = 2**22


def _check_row_by_row(model: Model, background: Table) -> None:
    """Refuse a model whose output depends on the batch: its values would add up."""
    n_rows = min(background.shape[0], 32)
    if n_rows < 2:
        return
    cuts = (slice(0, n_rows), slice(0, 1), slice(1, n_rows))
    together, *apart = (model.output(take(background, cut)) for cut in cuts)
    if np.abs(together - np.vstack(apart)).max() > 1e-3 * np.abs(together).max():
        raise UnsupportedModelError(
            f"The output of {model.name} for a row depends on the other rows or on "
            "chance, so it has no Shapley values. Seed it, and let it take statistics "
            "such as means from the training data, not from the rows that it is given."
        )


class OwnOutput(Evaluator):
    """Works for every model. It is called only from the caller's thread."""

    threaded = False

    def __init__(self, game: Game, background: Table) -> None:
        self.model = game.model
        self.players = game.players
        self.background = background
        _check_row_by_row(self.model, background)

    def _take_in(self, rows: Table) -> None:
        self.rows = rows
        self.table = stack(rows, self.background)
        self.comparable = comparable(self.table)
        self.width = self.table.shape[1]
        if sparse.issparse(self.table):
            self.width = 1 + 4 * int(np.diff(self.table.indptr).max())

    def outputs(self) -> Array:
        return self.model.output(self.rows)

    def baselines(self) -> Array:
        # Never kept: with those of an earlier model, wrong values would add up.
        return self.model.output(self.background)

    def differ(self, row: Array, other: Array) -> Array:
        cells = differing(self.comparable, row, self.rows.shape[0] + other)
        marked = np.zeros((len(row), len(self.players)), bool)
        mark_players(marked, cells, self.players.of_column)
        return marked

    def batch(self, n_slots: int) -> int:
        return min(BATCH_ROWS, 1 + BATCH_CELLS // self.width)

    def evaluate(self, row: Array, other: Array, slots: Array, known: Array) -> Array:
        slots = slots.take(self.players.of_column, axis=1)
        mixed = mix_pairs(self.table, row, self.rows.shape[0] + other, slots, known)
        return self.model.output(mixed).T.reshape(-1, len(row), known.shape[1])

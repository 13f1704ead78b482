"""Right or refuse: check a reading against the model's own output."""

import numpy as np

from skshap._data.mixing import mix
from skshap._data.table import dense, take
from skshap._models.encoding import Numeric
from skshap._models.forest import Forest
from skshap._models.linear import Linear
from skshap._models.model import Model
from skshap._models.network import Network
from skshap._models.reading import Term
from skshap._models.sharing import sharing
from skshap._typing import Table

N_ROWS = 64


def verify(model: Model, table: Table) -> None:
    """Drop the model's reading unless it holds on some rows and on mixtures of them."""
    if model.reading is None:
        return
    rng = np.random.default_rng(0)
    n_rows = table.shape[0]
    rows = take(table, rng.choice(n_rows, min(n_rows, N_ROWS), replace=False))
    with sharing(rows):
        own = model.output(rows)
        ours = model.reading.predict(model.native(rows))
        if model.rounding:
            sizes = (_size(model, term, rows) for term in model.reading.terms)
            model.magnitude = float(np.abs(model.reading.offset).max() + sum(sizes))
        commutes = all(
            _commutes(model, term, rows, rng) for term in model.reading.terms
        )
    model.scale = float(np.abs(own).mean())
    tolerance = model.tolerance(np.abs(own).max(keepdims=True))
    if ours.shape != own.shape or not (np.abs(ours - own) <= tolerance).all():
        model.refuse(
            f"what skshap reads in this {model.name} does not reproduce its output"
        )
    elif not commutes:
        model.refuse(f"this {model.name} mixes columns before its last step")


def _size(model: Model, term: Term, rows: Table) -> float:
    """Estimate the sum of the absolute values that a term adds up."""
    if isinstance(term.core, Linear):
        encoded = dense(term.encode(model.native(rows)))
        return float((np.abs(encoded) @ np.abs(term.core.coef)).max())
    if isinstance(term.core, Network):
        # The first layer's rounding, carried on as independent errors are.
        squares = np.square(dense(term.encode(model.native(rows))))
        for weights in term.core.weights:
            squares = squares @ np.square(weights)
        return float(np.sqrt(squares.max()))
    if isinstance(term.core, Forest):
        return float(term.core.flat.expect(absolute=True).max())
    return 0.0


def _commutes(model: Model, term: Term, rows: Table, rng: np.random.Generator) -> bool:
    """Whether mixing rows and then encoding them equals the reverse."""
    if isinstance(term.encode, Numeric):
        return True
    chosen, other = rng.integers(rows.shape[0], size=(2, N_ROWS))
    mask = rng.random((N_ROWS, rows.shape[1])) < 0.5
    encoded = dense(term.encode(model.native(rows)))
    mixed = dense(term.encode(model.native(mix(rows, chosen, other, mask))))
    expected = np.where(mask[:, term.columns], encoded[chosen], encoded[other])
    return np.allclose(mixed, expected, rtol=1e-9, atol=0, equal_nan=True)


def probe_rows(model: Model) -> Table | None:
    """Make up rows on both sides of a plain numeric forest's thresholds.

    They stand in for a missing background. Other models take input that cannot be
    made up, and are verified on the first rows that they explain.
    """
    if model.reading is None or len(model.reading.terms) != 1:
        return None
    (term,) = model.reading.terms
    if not (isinstance(term.core, Forest) and isinstance(term.encode, Numeric)):
        return None
    forest, rng = term.core, np.random.default_rng(0)
    rows = np.zeros((N_ROWS, model.schema.n_columns))
    nodes = rng.integers(len(forest.left), size=min(8 * rows.size, 2**14))
    nodes = nodes[(forest.left[nodes] >= 0) & (np.abs(forest.threshold[nodes]) < 1e37)]
    values = forest.threshold[nodes] * rng.choice([1, 1 + 1e-6, 1 - 1e-6], len(nodes))
    places = rng.integers(N_ROWS, size=len(nodes))
    rows[places, term.columns[forest.feature[nodes]]] = values
    return model.schema.conform(rows)

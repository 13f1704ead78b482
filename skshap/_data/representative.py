"""A few background rows whose SHAP values are close to those of all.

Kernel herding with the kernel ``-|a - b|_1`` on the ranks of the features and of the
model's output: each step takes the row that brings the chosen rows' marginal
distributions closest to the whole background's.
"""

from collections.abc import Callable

import numpy as np
import pandas as pd
from scipy import sparse

from skshap._data.background import Background
from skshap._data.table import take
from skshap._kernels.herding import add_distances
from skshap._typing import Array, Table
from skshap._workers import spans

#: Beyond these, rows are thinned and only the columns that follow the output count.
MOST_ROWS = 30_000
MOST_COLUMNS = 64


def represent(
    background: Background, output: Callable[[Table], Array], size: int
) -> Background:
    """Choose at most ``size`` rows, the same whatever the order of the given ones."""
    order, weights = _candidates(background, max(MOST_ROWS, 2 * size))
    rows = take(background.rows, order)
    outputs = [output(take(rows, span)) for span in spans(len(weights), 2048)]
    ranks = _ranks(rows, np.concatenate(outputs), weights)
    chosen, counts = np.unique(_herd(ranks, weights, size), return_counts=True)
    return Background(take(rows, chosen), counts / size)


def _candidates(background: Background, most: int) -> tuple[Array, Array]:
    """Order the rows by a hash of their contents, and thin them evenly by weight."""
    order = np.lexsort((background.weights, _hashes(background.rows)))
    weights = background.weights[order]
    if len(order) <= most:
        return order, weights / weights.sum()
    marks = np.searchsorted(np.cumsum(weights), (np.arange(most) + 0.5) / most)
    kept, counts = np.unique(marks, return_counts=True)
    return order[kept], counts / most


def _hashes(rows: Table) -> Array:
    if sparse.issparse(rows):
        cells = rows.tocoo()
        contents = pd.DataFrame({"column": cells.col, "value": cells.data})
        hashes = np.zeros(rows.shape[0], np.uint64)
        np.add.at(hashes, cells.row, _hashes(contents))
        return hashes
    hashes = np.zeros(rows.shape[0], np.uint64)
    for j in range(rows.shape[1]):
        hashes = hashes * np.uint64(1_000_003) ^ pd.util.hash_array(_column(rows, j))
    return hashes


def _column(rows: Table, j: int) -> Array:
    """Give a column as float64, or as objects if it does not hold numbers."""
    if sparse.issparse(rows):
        return rows[:, [j]].toarray().ravel().astype(np.float64)
    column = (
        rows.iloc[:, j] if isinstance(rows, pd.DataFrame) else pd.Series(rows[:, j])
    )
    column = column.infer_objects()
    if column.dtype.kind in "mM":
        return (column - column.min()).dt.total_seconds().to_numpy(np.float64)
    if pd.api.types.is_numeric_dtype(column):
        return column.to_numpy(np.float64, na_value=np.nan)
    # As text, since cells such as lists cannot be hashed.
    return column.astype(str).to_numpy(object, na_value="nan")


def _ranks(rows: Table, outputs: Array, weights: Array) -> Array:
    """Give (features, rows) ranks in [0, 1], scaled by how much each matters."""
    leading = outputs[:, np.argsort(-outputs.std(axis=0), kind="stable")[:8]]
    output_ranks = np.array([_rank(column, weights) for column in leading.T])
    centred = (output_ranks - 0.5) * weights
    if sparse.issparse(rows):
        rows = rows.tocsc()
        pull = np.abs(centred @ (rows != 0)).sum(axis=0)
        rows = rows[:, np.argsort(-pull, kind="stable")[:MOST_COLUMNS]]
    kept: list[tuple[float, Array]] = []
    for j in range(rows.shape[1]):
        ranks = _rank(_ordinal(_column(rows, j), output_ranks[0]), weights)
        kept.append((np.abs(centred @ ranks).sum(), ranks.astype(np.float32)))
        kept = sorted(kept, key=lambda pair: -pair[0])[:MOST_COLUMNS]
    emphasis = np.sqrt(len(kept)) / len(output_ranks)
    features = [ranks for _, ranks in kept]
    return np.array([*features, *(emphasis * output_ranks)], dtype=np.float32)


def _ordinal(column: Array, output: Array) -> Array:
    """Put the levels of a categorical column in the order of their mean output."""
    if column.dtype != object:
        return column
    codes = pd.factorize(column, use_na_sentinel=False)[0]
    return (np.bincount(codes, output) / np.bincount(codes))[codes]


def _rank(values: Array, weights: Array) -> Array:
    """Give each value's weighted mid-rank; NaN comes last."""
    level = np.unique(values, return_inverse=True)[1]
    mass = np.bincount(level, weights)
    return (np.cumsum(mass) - mass / 2)[level]


def _mean_distances(ranks: Array, weights: Array) -> Array:
    """Give each row's mean distance from all rows, by sorting each feature."""
    distances = np.zeros(len(weights))
    for feature in ranks:
        order = np.argsort(feature)
        values, mass = feature[order].astype(np.float64), weights[order]
        moments = np.cumsum(values * mass)
        distances[order] += (
            values * (2 * np.cumsum(mass) - 1) + moments[-1] - 2 * moments
        )
    return distances


def _herd(ranks: Array, weights: Array, size: int) -> Array:
    to_all = _mean_distances(ranks, weights)
    to_chosen = np.zeros(len(weights))
    chosen = np.empty(size, np.intp)
    for step in range(size):
        chosen[step] = np.argmax(to_chosen - (step + 1) * to_all)
        add_distances(ranks, int(chosen[step]), to_chosen)
    return chosen

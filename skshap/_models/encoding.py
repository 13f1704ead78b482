"""Input as numbers, cast and coded as the model does it."""

from collections.abc import Hashable, Iterable, Mapping
from dataclasses import dataclass
from itertools import repeat
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from skshap._data.table import as_table, library_of
from skshap._typing import Array, Matrix

#: The code of each level of a categorical column.
Codes = Mapping[Hashable, float]


@dataclass(frozen=True)
class Numeric:
    """Round to the model's ``dtype``, then widen to float64.

    With ``columns`` (sorted and unique), only those are kept and the result is dense,
    ``absent`` standing for the cells that a sparse matrix leaves out. Without, sparse
    input stays sparse.
    """

    dtype: Any = np.float64
    columns: Array | None = None
    absent: float = 0.0

    def __call__(self, X: Any) -> Matrix:
        with np.errstate(over="ignore"):
            values = self._sparse(X) if sparse.issparse(X) else self._dense(X)
        return values.astype(np.float64, copy=False)

    def _dense(self, X: Any) -> Array:
        # pandas takes longer to pick columns than to convert a few whole rows.
        few = isinstance(X, pd.DataFrame) and len(X) < 64
        if few and (whole := X.to_numpy()).dtype.kind == "f":
            X = whole
        is_frame = isinstance(X, pd.DataFrame)
        X = X if is_frame else np.asarray(X)
        if self.columns is not None and len(self.columns) < X.shape[1]:
            X = X.take(self.columns, axis=1)
        if is_frame:
            # Naming the missing value costs a pass, which only pandas' own dtypes need.
            plain = X.to_numpy()
            X = (
                plain
                if plain.dtype.kind in "fiub"
                else X.to_numpy(self.dtype, na_value=np.nan)
            )
        return X.astype(self.dtype, copy=False)

    def _sparse(self, X: Any) -> Matrix:
        X = X.tocsr().astype(self.dtype, copy=False)
        if self.columns is None:
            return X
        cells = X[:, self.columns].tocoo()
        cells.sum_duplicates()
        values = np.full(cells.shape, self.absent, self.dtype)
        values[cells.row, cells.col] = cells.data
        return values


@dataclass(frozen=True)
class Coded:
    """``numeric``'s columns, those in ``codes`` looked up by value.

    ``codes`` has input positions as keys. A level without a code becomes NaN.
    """

    numeric: Numeric
    codes: Mapping[int, Codes]

    def __call__(self, X: Any) -> Array:
        table, columns = as_table(X), self.numeric.columns
        assert columns is not None
        coded = np.array([j in self.codes for j in columns.tolist()])
        values = np.empty((table.shape[0], len(columns)))
        numeric = Numeric(self.numeric.dtype, columns[~coded], self.numeric.absent)
        values[:, ~coded] = numeric(table)
        # scikit-learn takes a polars null for a level, None, which pandas would lose.
        source = X if library_of(X) == "polars" else table
        for place in np.flatnonzero(coded):
            j = columns[place]
            values[:, place] = _look_up(column_values(source, j), self.codes[j])
        return values


def number_levels(levels: Iterable[Hashable]) -> Codes:
    """Code levels by their position. NaN is not a level."""
    return {level: code for code, level in enumerate(levels) if not _is_nan(level)}


def _is_nan(value: Any) -> bool:
    return isinstance(value, float | np.floating) and np.isnan(value)


def column_values(table: Any, j: int) -> Any:
    """Give one column as an array, of NumPy or of pandas."""
    if isinstance(table, pd.DataFrame):
        return table.iloc[:, j].array
    if library_of(table) == "polars":
        return table.to_series(int(j)).to_numpy()
    return table[:, [j]].toarray()[:, 0] if sparse.issparse(table) else table[:, j]


def _look_up(values: Any, codes: Codes) -> Array:
    if isinstance(values, pd.Categorical):
        return np.append(_look_up(values.categories, codes), np.nan)[values.codes]
    found = map(codes.get, values.tolist(), repeat(np.nan))
    return np.fromiter(found, np.float64, len(values))

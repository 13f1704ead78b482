"""Numeric input, cast as the model casts it."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from skshap._typing import Array, Matrix


@dataclass(frozen=True)
class Numeric:
    """Round to the model's ``dtype``, then widen to float64.

    With ``columns``, only those are kept and the result is dense, ``absent`` standing
    for the cells that a sparse matrix leaves out. Without, sparse input stays sparse.
    """

    dtype: Any = np.float64
    columns: Array | None = None
    absent: float = 0.0

    def __call__(self, X: Any) -> Matrix:
        with np.errstate(over="ignore"):
            values = self._sparse(X) if sparse.issparse(X) else self._dense(X)
        return values.astype(np.float64, copy=False)

    def _dense(self, X: Any) -> Array:
        if isinstance(X, pd.DataFrame):
            X = X.to_numpy(self.dtype, na_value=np.nan)
        values = np.asarray(X, dtype=self.dtype)
        if self.columns is None or len(self.columns) == values.shape[1]:
            return values
        return values[:, self.columns]

    def _sparse(self, X: Any) -> Matrix:
        X = X.tocsr().astype(self.dtype, copy=False)
        if self.columns is None:
            return X
        cells = X[:, self.columns].tocoo()
        cells.sum_duplicates()
        values = np.full(cells.shape, self.absent, self.dtype)
        values[cells.row, cells.col] = cells.data
        return values

"""Rows as XGBoost sees them: float32, with its own missing value and category codes."""

from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from skshap._data.dtypes import categorical_columns
from skshap._data.table import as_table
from skshap._models.encoding import (
    Coded,
    Codes,
    Numeric,
    number_levels,
)
from skshap._typing import Array, Matrix


@dataclass(frozen=True)
class TreeInput:
    """Columns of dtype ``category`` are coded; other numbers are taken as codes."""

    numeric: Numeric
    missing: float
    #: The training levels, stored from XGBoost 3.1. Before, it used pandas' codes.
    codes: dict[int, Codes]

    def __call__(self, X: Any) -> Array:
        X = as_table(X)
        columns = categorical_columns(X.dtypes) if isinstance(X, pd.DataFrame) else []
        codes = {j: self._codes_of(X, j) for j in columns}
        values = (Coded(self.numeric, codes) if codes else self.numeric)(X)
        if np.isnan(self.missing):
            return values
        return np.where(values == self.missing, np.nan, values)

    def _codes_of(self, frame: pd.DataFrame, j: int) -> Codes:
        levels = frame.dtypes.iloc[j].categories.tolist()
        if j not in self.codes:
            return number_levels(levels)
        if unseen := [level for level in levels if level not in self.codes[j]]:
            raise ValueError(
                f"Column {frame.columns[j]!r} has levels that XGBoost was not trained "
                f"with: {unseen[:10]}. Turn them into NaN with cat.remove_categories."
            )
        return self.codes[j]


@dataclass(frozen=True)
class LinearInput:
    """To gblinear, a missing value is a zero."""

    missing: float

    def __call__(self, X: Any) -> Matrix:
        matrix = Numeric(np.float32)(X).copy()
        values = matrix.data if sparse.issparse(matrix) else matrix
        values[np.isnan(values) | (values == self.missing)] = 0
        return matrix


def stored_levels(model: dict[str, Any]) -> dict[int, Any]:
    """Give the levels that a model remembers, by column."""
    columns = enumerate(map(_levels, model.get("cats", {}).get("enc", [])))
    return {j: levels for j, levels in columns if len(levels)}


def stored_codes(model: dict[str, Any]) -> dict[int, Codes]:
    """Give the code of each of those levels."""
    return {j: number_levels(levels) for j, levels in stored_levels(model).items()}


def _levels(stored: dict[str, Array]) -> Any:
    if "offsets" not in stored:
        return stored["values"].astype(stored["values"].dtype.newbyteorder("="))
    text = stored["values"].tobytes()
    return [text[a:b].decode(errors="replace") for a, b in pairwise(stored["offsets"])]

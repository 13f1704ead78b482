"""Cutting and joining the explained rows without changing their container."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from skshap._data.table import library_of


def take_columns(data: Any, positions: list[int]) -> Any:
    """Return the columns at `positions`."""
    return (data.iloc if isinstance(data, pd.DataFrame) else data)[:, positions]


def read_column(data: Any, position: int) -> pd.Series:
    """Return one column as a Series; of a sparse matrix, only it becomes dense."""
    if isinstance(data, pd.DataFrame):
        column = data.iloc[:, position]
    elif sparse.issparse(data):
        column = pd.Series(data[:, [position]].toarray().ravel())
    elif isinstance(data, np.ndarray):
        column = pd.Series(data[:, position])
    else:
        column = data[:, position].to_pandas()
    return column.infer_objects() if column.dtype == object else column


def stack_rows(tables: Sequence[Any]) -> Any:
    """Return the rows of all `tables`, which must be of one kind."""
    kinds = {library_of(table) for table in tables}
    if len(kinds) > 1:
        raise ValueError(
            f"Cannot join explanations of {' and '.join(sorted(kinds))} data. "
            "Pass every part to explain() in the same kind of table."
        )
    if isinstance(tables[0], pd.DataFrame):
        return pd.concat(tables)
    if sparse.issparse(tables[0]):
        return sparse.vstack(tables, format="csr")
    if isinstance(tables[0], np.ndarray):
        return np.concatenate(tables)
    import polars

    return polars.concat(tables, how="vertical_relaxed")

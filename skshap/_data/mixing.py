"""Rows that take some columns from one row and the rest from another."""

import numpy as np
import pandas as pd
from scipy import sparse

from skshap._data.dtypes import conform
from skshap._typing import Array, Table


def stack(first: Table, second: Table) -> Table:
    """Put two tables in one, in dtypes that hold the values of both."""
    if sparse.issparse(first) or sparse.issparse(second):
        return sparse.vstack([_stored(first), _stored(second)], format="csr")
    if not isinstance(first, pd.DataFrame):
        return np.concatenate([first, second])
    columns = {
        j: _stack_column(first.iloc[:, j], second.iloc[:, j])
        for j in range(first.shape[1])
    }
    return pd.DataFrame(columns).set_axis(first.columns, axis=1)


def _stored(table: Table) -> Table:
    """Store every cell of a dense table: XGBoost takes absent ones as missing."""
    if sparse.issparse(table):
        return table
    values = np.asarray(table)
    stored = sparse.csr_array(np.ones(values.shape))
    stored.data = values.ravel()
    return stored


def _stack_column(first: pd.Series, second: pd.Series) -> pd.Series:
    second = conform(second, first.dtype)
    return pd.concat([conform(first, second.dtype), second], ignore_index=True)


def mix(table: Table, chosen: Array, other: Array, mask: Array) -> Table:
    """Build row ``i`` from row ``chosen[i]`` where ``mask[i]``, else ``other[i]``."""
    if sparse.issparse(table):
        return _mix_sparse(table, chosen, other, mask)
    if not isinstance(table, pd.DataFrame):
        return np.where(mask, table[chosen], table[other])
    columns = {}
    for j in range(table.shape[1]):
        column = table.iloc[:, j]
        values = column.array.take(np.where(mask[:, j], chosen, other))
        columns[j] = pd.Series(values, dtype=column.dtype, copy=False)
    return pd.DataFrame(columns, copy=False).set_axis(table.columns, axis=1)


def _mix_sparse(table: Table, chosen: Array, other: Array, mask: Array) -> Table:
    parts = []
    for rows, wanted in ((chosen, True), (other, False)):
        cells = table[rows].tocoo()
        keep = mask[cells.row, cells.col] == wanted
        parts.append((cells.data[keep], cells.row[keep], cells.col[keep]))
    data, row, column = map(np.concatenate, zip(*parts, strict=True))
    return type(table)((data, (row, column)), shape=mask.shape)

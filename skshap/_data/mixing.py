"""Rows that take some columns from one row and the rest from another."""

from collections.abc import Hashable
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from skshap._data.dtypes import conform
from skshap._kernels.mixing import blend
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
    mixed = type(table)((data, (row, column)), shape=mask.shape)
    mixed.sort_indices()
    return mixed


def mix_pairs(
    table: Table, chosen: Array, other: Array, slots: Array, known: Array
) -> Table:
    """Build every coalition of the first pair of rows, then those of the next.

    Column ``j`` of pair ``p`` in coalition ``c`` comes from row ``chosen[p]`` if
    ``known[slots[p, j], c]``. Otherwise, and for slot -1, it comes from ``other[p]``.
    """
    known = np.vstack([known, np.zeros(known.shape[1], bool)])
    if sparse.issparse(table):
        pairs = zip(chosen, other, slots, strict=True)
        parts = [_mix_sparse_pair(table, *pair, known) for pair in pairs]
        return sparse.vstack(parts, format="csr")
    if not isinstance(table, pd.DataFrame):
        return _mix_array_pairs(table[chosen], table[other], slots, known)
    dtypes = set(table.dtypes)
    if len(dtypes) == 1 and _is_plain(dtypes.pop()):
        X, B = table.iloc[chosen].to_numpy(), table.iloc[other].to_numpy()
        mixed = _mix_array_pairs(X, B, slots, known)
        return pd.DataFrame(mixed, columns=table.columns, copy=False)
    columns = {
        j: _mix_column_pairs(column, chosen, other, known[slots[:, j]])
        for j, (_, column) in enumerate(table.items())
    }
    return pd.DataFrame(columns, copy=False).set_axis(table.columns, axis=1)


def _is_plain(dtype: Any) -> bool:
    return isinstance(dtype, np.dtype) and dtype.kind in "fiub" and dtype.itemsize <= 8


def _mix_column_pairs(
    column: pd.Series, chosen: Array, other: Array, mask: Array
) -> Any:
    if _is_plain(column.dtype):
        values = column.to_numpy()
        return np.where(mask, values[chosen, None], values[other, None]).ravel()
    values = column.array.take(np.where(mask, chosen[:, None], other[:, None]).ravel())
    return pd.Series(values, dtype=column.dtype, copy=False)


def _mix_array_pairs(X: Array, B: Array, slots: Array, known: Array) -> Array:
    if not _is_plain(X.dtype):
        mask = known[slots].transpose(0, 2, 1)
        return np.where(mask, X[:, None], B[:, None]).reshape(-1, X.shape[1])
    # float64 holds every value of the narrower dtypes.
    wide = X.dtype if X.itemsize == 8 else np.float64
    mixed = np.empty((len(X) * known.shape[1], X.shape[1]), wide)
    ours, theirs = (np.array(rows, wide, order="C").view(np.int64) for rows in (X, B))
    blend(ours, theirs, slots % len(known), known.T.copy(), mixed.view(np.int64))
    return mixed.astype(X.dtype, copy=False)


def _mix_sparse_pair(
    table: Table, chosen: int, other: int, slots: Array, known: Array
) -> Table:
    ours, theirs = (np.arange(*table.indptr[i : i + 2]) for i in (chosen, other))
    cells = np.concatenate([ours, theirs])
    order = np.argsort(table.indices[cells])
    cells = cells[order]
    kept = (order < len(ours)) == known[slots[table.indices[cells]]].T
    cells = cells[np.nonzero(kept)[1]]
    bounds = np.append(0, kept.sum(axis=1).cumsum()).astype(table.indices.dtype)
    shape = (len(kept), table.shape[1])
    return type(table)((table.data[cells], table.indices[cells], bounds), shape=shape)


def comparable(table: Table) -> Table:
    """Give numbers that ``differing`` can compare in place of the table's cells."""
    if sparse.issparse(table):
        # No stored value, not even a zero, gets the code of an absent cell.
        codes = table.copy()
        codes.sum_duplicates()
        codes.data = 1 + _codes(codes.data)
        return codes
    if isinstance(table, pd.DataFrame):
        return np.column_stack([_codes(column) for _, column in table.items()])
    if table.dtype.kind in "fiub":
        return table
    return np.column_stack([_codes(column) for column in table.T])


def _codes(values: Any) -> Array:
    if values.dtype != object:
        return pd.factorize(values, use_na_sentinel=False)[0]
    seen: dict[Hashable, int] = {}
    return np.array([seen.setdefault(_key(value), len(seen)) for value in values])


def _key(value: Any) -> Any:
    """Let NaN equal NaN, but not None: imputers and encoders tell those apart."""
    if isinstance(value, float | np.floating) and np.isnan(value):
        return (float, "nan")
    if not isinstance(value, Hashable) or value is pd.NA:
        return (type(value), id(value))
    return value


def differing(numbers: Table, chosen: Array, other: Array) -> Array:
    """Mark where pairs of rows of a ``comparable`` table are not exactly equal."""
    first, second = numbers[chosen], numbers[other]
    if sparse.issparse(numbers):
        return (first != second).toarray()
    return (first != second) & ~(np.isnan(first) & np.isnan(second))

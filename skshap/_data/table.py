"""One set of operations for frames, arrays and sparse matrices."""

from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.utils import check_array

from skshap._typing import Array, Matrix, Table


def library_of(value: object) -> str:
    """Name the package that a value's type comes from, without importing it."""
    return type(value).__module__.partition(".")[0]


def as_table(X: Any) -> Table:
    """Turn what a user passed into a table with rows, changing no value."""
    if not isinstance(X, pd.DataFrame):
        X = _convert(X)
    if X.shape[0] == 0:
        raise ValueError(f"X has no rows (shape={X.shape}). Pass at least one.")
    return X


def _convert(X: Any) -> Table:
    library = library_of(X)
    if library == "dask":
        raise TypeError(
            "Only transform takes Dask collections. Pass rows in memory, such as "
            "X.sample(frac=0.01).compute()."
        )
    if isinstance(X, pd.Series):
        return as_frame(X.to_numpy()[None], X.index).set_axis([X.name or 0])
    if library == "polars":
        X = X.lazy().collect() if hasattr(X, "lazy") else X.to_numpy()
    return as_table(X.to_pandas()) if hasattr(X, "to_pandas") else _as_matrix(X)


def as_frame(array: Array, columns: pd.Index | None) -> pd.DataFrame:
    """Label an array. Columns of text stay objects, or pandas would make None NaN."""
    if array.dtype != object:
        return pd.DataFrame(array, columns=columns)
    objects = pd.DataFrame(array, columns=columns, dtype=object)
    frame = objects.infer_objects()
    for j, dtype in enumerate(frame.dtypes):
        if isinstance(dtype, pd.StringDtype):
            frame.isetitem(j, objects.iloc[:, j])
    return frame


def _as_matrix(X: Any) -> Table:
    if isinstance(X, list | tuple):
        # Left to itself, NumPy turns every number of a mixed row into a string.
        X = np.array(X, dtype=object if np.array(X).dtype.kind in "US" else None)
    if type(X) is np.ndarray and X.ndim == 2 and X.size and X.dtype.kind in "fiub":
        return X
    return check_array(
        X,
        accept_sparse="csr",
        dtype=None,
        ensure_all_finite=False,
        ensure_min_samples=0,
        input_name="X",
    )


def take(table: Table, rows: slice | Array) -> Table:
    """Select rows by position."""
    if isinstance(rows, slice) and rows == slice(0, table.shape[0]):
        return table
    return table.iloc[rows] if isinstance(table, pd.DataFrame) else table[rows]


def dense(matrix: Matrix) -> Array:
    """Give a matrix as the writable C-ordered float64 array that kernels take."""
    if sparse.issparse(matrix):
        matrix = matrix.toarray()
    matrix = np.asarray(matrix, np.float64, order="C")
    return matrix if matrix.flags.writeable else matrix.copy()


def frame_to_array(frame: pd.DataFrame) -> Array:
    """Give a frame's values as numbers if it holds only numbers, with NaN for gaps."""
    if all(
        isinstance(dtype, np.dtype) and dtype.kind in "fiu" for dtype in frame.dtypes
    ):
        return frame.to_numpy()
    numeric = all(map(pd.api.types.is_numeric_dtype, frame.dtypes))
    return frame.to_numpy(np.float64 if numeric else object, na_value=np.nan)

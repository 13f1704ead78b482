"""The training rows that neighbours and kernel machines keep."""

import numpy as np
from scipy import sparse

from skshap._data.table import dense
from skshap._typing import Array, Matrix
from skshap.exceptions import UnsupportedModelError

MOST_SPARSE_CELLS = 2**24


def training_rows(rows: Matrix) -> Array:
    """Give them dense, unless that would take far more memory than the model does."""
    if sparse.issparse(rows) and np.prod(rows.shape) > MOST_SPARSE_CELLS:
        raise UnsupportedModelError(
            f"its sparse training rows have over {MOST_SPARSE_CELLS:,} cells"
        )
    return dense(rows)

"""The rows that stand for "this feature is unknown"."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from skshap._data.table import take
from skshap._typing import Array, Table


@dataclass(frozen=True)
class Background:
    """Rows, and positive weights that sum to one."""

    rows: Table
    weights: Array

    def __len__(self) -> int:
        return len(self.weights)

    @classmethod
    def weigh(cls, rows: Table, weights: Any) -> Self:
        """Check and normalise a user's weights. Rows of weight zero are left out."""
        n_rows = rows.shape[0]
        if weights is None:
            return cls(rows, np.full(n_rows, 1 / n_rows))
        weights = np.asarray(weights, dtype=np.float64)
        if weights.shape != (n_rows,):
            raise ValueError(
                f"background_weight has shape {weights.shape}, but the background has "
                f"{n_rows} rows. Pass one weight for each row."
            )
        if not (np.isfinite(weights).all() and weights.min() >= 0 < weights.max()):
            raise ValueError(
                "background_weight has negative, NaN or infinite weights, or only "
                "zeros. Pass finite weights of 0 or more, at least one positive."
            )
        weights = weights / weights.max()
        kept = np.flatnonzero(weights)
        return cls(take(rows, kept), weights[kept] / weights.sum())

"""Raw feature values of any type as numbers on a scale."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Literal

import numpy as np
import pandas as pd
from pandas.api import types

from skshap.plot._geometry import text

if TYPE_CHECKING:
    from skshap.explanation import Explanation


@dataclass(frozen=True)
class Scale:
    """A feature's values as floats, with NaN for the missing ones.

    Dates count days since 1970. Categories count positions in `levels`, and the rare
    ones, if `has_other`, share the last. A group of columns has no values.
    """

    kind: Literal["number", "date", "category", "none"]
    numbers: np.ndarray
    levels: list[str] = field(default_factory=list)
    has_other: bool = False

    @property
    def missing(self) -> np.ndarray:
        """Which rows have no value."""
        return np.isnan(self.numbers)

    @property
    def is_continuous(self) -> bool:
        """Whether the values run from low to high."""
        return self.kind in ("number", "date")


def feature_scale(
    explanation: Explanation, position: int | None, max_levels: int
) -> Scale:
    """Return the scale of a feature; None stands for a sum of several."""
    column = None if position is None else explanation.feature_values(position)
    if column is None:
        return Scale("none", np.zeros(len(explanation)))
    return to_scale(column, max_levels)


def to_scale(values: Any, max_levels: int) -> Scale:
    """Put values on a scale that names at most `max_levels` categories."""
    column = pd.Series(values).infer_objects()
    if types.is_datetime64_any_dtype(column):
        since_epoch = column.dt.tz_localize(None) - pd.Timestamp(0).as_unit("s")
        return Scale("date", _floats(since_epoch / pd.Timedelta(days=1)))
    if types.is_timedelta64_dtype(column):
        return Scale("number", _floats(column.dt.total_seconds()))
    if _holds_numbers(column):
        return Scale("number", _floats(column))
    return to_categories(column, max_levels)


def to_categories(column: pd.Series, max_levels: int) -> Scale:
    """Number the most frequent levels in their natural order, and pool the rest."""
    if column.dtype == object:
        # Cells can be of mixed types, which do not sort, or lists, which do not hash.
        column = column.map(str, na_action="ignore")
    codes, levels = pd.factorize(column, sort=True)
    counts = np.bincount(codes[codes >= 0], minlength=len(levels))
    kept = np.sort(np.argsort(-counts, kind="stable")[:max_levels])
    names = [text.value_text(levels[code]) for code in kept]
    n_pooled = len(levels) - len(kept)
    if n_pooled == 1:
        return to_categories(column, max_levels + 1)
    # The extra last entry is where the code of a missing value, -1, lands.
    numbers = np.append(np.full(len(levels), float(len(kept))), np.nan)
    numbers[kept] = np.arange(len(kept))
    pooled = [f"{n_pooled:,} more"] if n_pooled else []
    return Scale("category", numbers[codes], names + pooled, has_other=n_pooled > 0)


def finite_range(numbers: np.ndarray) -> tuple[float, float]:
    """Return the smallest and largest finite number, or zeros if there is none."""
    finite = numbers[np.isfinite(numbers)]
    return (finite.min(), finite.max()) if finite.size else (0.0, 0.0)


def clipped_range(numbers: np.ndarray) -> tuple[float, float]:
    """Return the 5th and 95th percentiles; the extremes where those are equal."""
    finite = numbers[np.isfinite(numbers)]
    low, high = np.percentile(finite, [5, 95]) if finite.size else (0.0, 0.0)
    return (low, high) if low < high else finite_range(finite)


def _holds_numbers(column: pd.Series) -> bool:
    kinds = ("integer", "floating", "mixed-integer-float", "decimal")
    return types.infer_dtype(column, skipna=True) in kinds


def _floats(column: pd.Series) -> np.ndarray:
    return column.to_numpy(dtype=float, na_value=np.nan)

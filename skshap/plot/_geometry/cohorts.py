"""Groups of rows to compare."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from skshap.plot._geometry import text
from skshap.plot._geometry.scale import to_categories, to_scale

if TYPE_CHECKING:
    from skshap.explanation import Explanation

_MAX_COHORTS = 6


def split_rows(explanation: Explanation, cohorts: Any) -> list[tuple[str, np.ndarray]]:
    """Return the name and the row mask of each cohort."""
    labels = _labels(explanation, cohorts)
    scale = to_scale(labels, _MAX_COHORTS)
    prefix = "" if labels.name is None else f"{text.shorten(labels.name, 30)} "
    if scale.is_continuous and labels.nunique() > _MAX_COHORTS:
        groups = _halves(labels, scale.numbers)
    else:
        scale = to_categories(labels, _MAX_COHORTS)
        groups = [
            (
                f"{'= ' if prefix else ''}{text.shorten(level, 30)}",
                scale.numbers == code,
            )
            for code, level in enumerate(scale.levels)
        ]
    groups.append((text.MISSING, scale.missing))
    return [(prefix + name, rows) for name, rows in groups if rows.any()]


def _labels(explanation: Explanation, cohorts: Any) -> pd.Series:
    if isinstance(cohorts, str):
        column = explanation.feature_values(cohorts)
        if column is None:
            raise ValueError(
                f"{cohorts!r} is a group of columns, with no single value to split the "
                "rows by. Pass a label for each row as cohorts."
            )
        return column.rename(cohorts)
    if np.ndim(cohorts) != 1 or len(cohorts) != len(explanation):
        raise ValueError(
            "cohorts must be a feature's name or one label for each of the "
            f"{len(explanation)} rows, but has the shape {np.shape(cohorts)}."
        )
    if isinstance(cohorts, pd.Series) and isinstance(explanation.data, pd.DataFrame):
        return _aligned(cohorts, explanation.index)
    return pd.Series(cohorts)


def _aligned(labels: pd.Series, index: pd.Index) -> pd.Series:
    if labels.index.equals(index):
        return labels
    if not labels.index.is_unique or not index.isin(labels.index).all():
        raise ValueError(
            "The index of cohorts does not match that of the explained rows. To match "
            "them by position, pass cohorts.to_numpy()."
        )
    return labels.reindex(index)


def _halves(labels: pd.Series, numbers: np.ndarray) -> list[tuple[str, np.ndarray]]:
    median = np.nanquantile(numbers, 0.5, method="lower")
    cut = text.value_text(labels.iloc[np.argmax(numbers == median)])
    if median == np.nanmax(numbers):
        return [(f"< {cut}", numbers < median), (f"= {cut}", numbers == median)]
    return [(f"≤ {cut}", numbers <= median), (f"> {cut}", numbers > median)]

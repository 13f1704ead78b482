"""A guess, from SHAP values alone, at the feature that interacts most with another."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from skshap.plot._geometry.scale import Scale, feature_scale, finite_range
from skshap.plot._geometry.selection import sample_rows

if TYPE_CHECKING:
    from skshap.explanation import Explanation

_MAX_ROWS = 5000
_MAX_CANDIDATES = 50
_MAX_SLICES = 30
_ROWS_PER_SLICE = 25
_PARTNER_BINS = 4
_ROUNDING = 1e-10


def strongest_partner(explanation: Explanation, position: int) -> int | None:
    """Return the feature that best accounts for the vertical spread of a scatter.

    Without interactions a feature's SHAP value is a function of its own value. So
    the rows are cut into slices of similar values, and each other feature is scored
    by how much of what varies inside the slices it explains. None if nothing does.
    """
    sample = explanation[sample_rows(len(explanation), _MAX_ROWS)]
    own = feature_scale(sample, position, _MAX_SLICES)
    slices = _bins(own, int(np.clip(len(sample) // _ROWS_PER_SLICE, 1, _MAX_SLICES)))
    values = sample.values[:, position]
    spread = _detrended(values, own.numbers, slices)
    if spread @ spread <= _ROUNDING * (values @ values):
        return None
    leaders = sample.importance().loc[lambda size: size > 0].index[:_MAX_CANDIDATES]
    scores = {
        j: _explained(spread, slices, feature_scale(sample, j, _PARTNER_BINS))
        for j in map(sample.feature_position, leaders)
        if j != position
    }
    helpful = [j for j, score in scores.items() if score > _ROUNDING]
    return max(helpful, key=scores.__getitem__, default=None)


def _bins(scale: Scale, count: int) -> np.ndarray:
    """Number each row's level or quantile bin; missing values have their own."""
    numbers = scale.numbers
    finite = numbers[np.isfinite(numbers)]
    if len(np.unique(finite)) > count and scale.is_continuous:
        cuts = np.quantile(finite, np.arange(1, count) / count)
        # Searching from both sides gives a heavily tied value a bin to itself.
        bins = np.searchsorted(cuts, numbers) + np.searchsorted(cuts, numbers, "right")
        numbers = np.where(scale.missing, -1, bins)
    return np.unique(numbers, return_inverse=True)[1]


def _group_means(values: np.ndarray, groups: np.ndarray) -> np.ndarray:
    return np.bincount(groups, values)[groups] / np.bincount(groups)[groups]


def _detrended(values: np.ndarray, x: np.ndarray, slices: np.ndarray) -> np.ndarray:
    """Subtract the least-squares line of each slice."""
    x = np.nan_to_num(x.clip(*finite_range(x)))
    x = x - _group_means(x, slices)
    values = values - _group_means(values, slices)
    variance = _group_means(x * x, slices)
    return values - x * _group_means(x * values, slices) / np.where(
        variance, variance, 1
    )


def _explained(spread: np.ndarray, slices: np.ndarray, partner: Scale) -> float:
    """Return the adjusted R² of the partner's bins within the slices."""
    bins = _bins(partner, _PARTNER_BINS)
    cells = np.unique(slices * (bins.max() + 1) + bins, return_inverse=True)[1]
    left = spread - _group_means(spread, cells)
    free_before, free_after = (len(spread) - g.max() - 1 for g in (slices, cells))
    if not free_after:
        return 0.0
    return 1 - (left @ left / free_after) / (spread @ spread / free_before)

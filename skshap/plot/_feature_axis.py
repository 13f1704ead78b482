"""An x axis for the raw values of one feature, whatever their type."""

from __future__ import annotations

import numpy as np
from matplotlib.axes import Axes

from skshap.plot import _axes
from skshap.plot._geometry import colors, text
from skshap.plot._geometry.scale import Scale, finite_range

# As shares of the range of the values.
_MISSING_GAP = 0.14
_MISSING_WIDTH = 0.08


def positions(scale: Scale) -> np.ndarray:
    """Return each value's x. Missing values get a place of their own."""
    if not scale.is_continuous:
        return np.where(scale.missing, len(scale.levels), scale.numbers)
    low, high = finite_range(scale.numbers)
    aside = low - _MISSING_GAP * _span(scale)
    return np.where(scale.missing, aside, scale.numbers.clip(low, high))


def slot_width(scale: Scale) -> float:
    """Return the room for the dots of one level, or for the missing values."""
    return _MISSING_WIDTH * _span(scale) if scale.is_continuous else 0.8


def label_feature_axis(ax: Axes, scale: Scale, name: str) -> None:
    """Set the ticks and the label, after the data are drawn."""
    _axes.name_axis(ax.xaxis, text.fold(name, 60))
    if not scale.is_continuous:
        _axes.list_across(ax, scale.levels + [text.MISSING] * bool(scale.missing.any()))
        return
    if scale.kind == "date":
        _axes.show_dates(ax.xaxis)
    if scale.missing.any():
        _mark_missing(ax, scale)


def _span(scale: Scale) -> float:
    low, high = finite_range(scale.numbers)
    return (high - low) or 1.0


def _mark_missing(ax: Axes, scale: Scale) -> None:
    """Shade the place of the missing values, and take the numbers off it."""
    middle, half = positions(scale)[scale.missing][0], 0.6 * slot_width(scale)
    ax.axvspan(
        middle - half, middle + half, color=colors.NEUTRAL, alpha=0.15, lw=0, zorder=0
    )
    ticks = ax.get_xticks()
    first = finite_range(scale.numbers)[0] - 0.03 * _span(scale)
    shown = (ticks >= first) & (ticks <= ax.get_xlim()[1]) & (not scale.missing.all())
    ax.set_xticks(ticks[shown])
    ax.set_xticks([middle], [text.MISSING], minor=True)
    ax.tick_params(axis="x", which="minor", length=3.5)

"""The scatter plot of one feature's SHAP values against its own values."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.colors import Colormap, Normalize

from skshap.plot import _axes, _feature_axis
from skshap.plot._dots import dot_size, draw_dots
from skshap.plot._geometry import colors, text
from skshap.plot._geometry.partner import strongest_partner
from skshap.plot._geometry.scale import (
    Scale,
    clipped_range,
    feature_scale,
    finite_range,
)
from skshap.plot._geometry.selection import one_output
from skshap.plot._geometry.swarm import offsets
from skshap.plot._geometry.walk import is_percent

if TYPE_CHECKING:
    from skshap.explanation import Explanation

_MAX_LEVELS = 15


def scatter(
    explanation: Explanation,
    feature: str | int,
    *,
    color: str | int | None = "auto",
    target: Any = None,
    palette: Any = None,
    point_size: float | None = None,
    ax: Axes | None = None,
) -> Axes:
    """Draw one feature's SHAP values against its raw values.

    Categories and missing values each get a swarm of their own.

    Parameters
    ----------
    feature : str or int
        The feature's name or position.
    color : str, int or None, default="auto"
        The feature that colours the dots, or None for one colour. "auto" takes the
        feature that best accounts for the vertical spread, which is an estimate of
        the strongest interaction, and none if there is no such spread.
    target : object, optional
        The output to show, if there are several.
    palette : str, Colormap or list of colours, optional
        The colours from low values to high.
    point_size : float, optional
        A dot's area in points². By default it shrinks with the number of rows.
    ax : Axes, optional
        Where to draw; by default in a new figure.

    Returns
    -------
    Axes
    """
    explanation = one_output(explanation, target)
    position = explanation.feature_position(feature)
    name, values = explanation.feature_names[position], explanation.values[:, position]
    scale = _scale_of(explanation, position, _MAX_LEVELS)
    partner = _partner(explanation, position, color)
    shades = (
        None if partner is None else _scale_of(explanation, partner, colors.MAX_LEVELS)
    )
    ramp = colors.colormap(palette)

    ax = _axes.axes_or_new(ax, 4.8, 7.5)
    draw_dots(
        ax,
        np.c_[_spread_out(scale, values), values],
        np.zeros(len(values), dtype=int)
        if shades is None
        else colors.dot_codes(shades),
        colors.dot_palette(ramp),
        point_size or 1.3 * dot_size(len(values)),
    )
    ax.axhline(0, **_axes.GUIDE)
    _feature_axis.label_feature_axis(ax, scale, name)
    label = text.fold(text.with_unit("SHAP value", explanation.unit), 48)
    _axes.name_axis(ax.yaxis, label, percent=is_percent(explanation))
    if partner is not None and shades is not None:
        _explain_colors(ax, shades, explanation.feature_names[partner], ramp)
    return ax


def _partner(explanation: Explanation, position: int, color: Any) -> int | None:
    if color == "auto":
        return strongest_partner(explanation, position)
    return None if color is None else explanation.feature_position(color)


def _scale_of(explanation: Explanation, position: int, max_levels: int) -> Scale:
    scale = feature_scale(explanation, position, max_levels)
    if scale.kind == "none":
        raise ValueError(
            f"{explanation.feature_names[position]!r} is a group of columns, with no "
            "single value to plot. Choose another feature, or draw a beeswarm."
        )
    return scale


def _spread_out(scale: Scale, values: np.ndarray) -> np.ndarray:
    """Return each dot's x, with a swarm wherever dots share a named place."""
    places = _feature_axis.positions(scale)
    limits, width = finite_range(values), _feature_axis.slot_width(scale)
    x = places.copy()
    for place in np.unique(places[scale.missing] if scale.is_continuous else places):
        rows = places == place
        x[rows] += width * offsets(values[rows], limits)
    return x


def _explain_colors(ax: Axes, shades: Scale, name: str, ramp: Colormap) -> None:
    missing = [_axes.swatch(colors.DARK, "x")] if shades.missing.any() else []
    if shades.is_continuous:
        mappable = ScalarMappable(Normalize(*clipped_range(shades.numbers)), ramp)
        bar = _axes.add_colorbar(ax, mappable, text.fold(name, 40), extend="both")
        if shades.kind == "date":
            _axes.show_dates(bar.ax.yaxis)
        if missing:
            entry = (f"{text.shorten(name, 40)} {text.MISSING}", missing[0])
            where = {"loc": "lower right", "bbox_to_anchor": (1, 1), "borderaxespad": 0}
            _axes.add_key(ax, [entry], handletextpad=0, **where)
        return
    entries = [
        (text.shorten(level, 20), _axes.swatch(fill))
        for level, fill in colors.level_key(shades)
    ]
    _axes.add_key(
        ax,
        entries + [(text.MISSING, cross) for cross in missing],
        title=_axes.plain(text.fold(name, 20)),
        loc="upper left",
        bbox_to_anchor=(1, 1),
        alignment="left",
        handletextpad=0,
    )

"""The beeswarm: every row's SHAP value for the leading features."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.colors import Colormap

from skshap.plot import _axes
from skshap.plot._geometry import colors, text
from skshap.plot._geometry.scale import finite_range
from skshap.plot._geometry.selection import check_choice, one_output, shown_features
from skshap.plot._geometry.swarm import Swarm, swarms
from skshap.plot._geometry.walk import is_percent

if TYPE_CHECKING:
    from skshap.explanation import Explanation

_TIGHT_KEY: dict[str, Any] = {
    "fontsize": "x-small",
    "borderaxespad": 0,
    "borderpad": 0.1,
    "columnspacing": 0.7,
    "handlelength": 0.8,
    "handletextpad": 0.25,
    "labelspacing": 0.15,
}


def beeswarm(
    explanation: Explanation,
    *,
    features: Any = None,
    max_display: int | None = 10,
    show_other: bool = True,
    target: Any = None,
    palette: Any = None,
    point_size: float | None = None,
    spread: float = 0.8,
    orientation: str = "horizontal",
    colorbar: bool = True,
    ax: Axes | None = None,
) -> Axes:
    """Draw a dot for each row and feature, coloured by the feature's value.

    Numbers run from blue to pink between each feature's 5th and 95th percentiles.
    Categories have a key on their own line, missing values are crosses, and groups
    of features are grey.

    Parameters
    ----------
    features : list of str or int, optional
        The features to show, in this order. By default, those with the largest mean
        absolute SHAP value.
    max_display : int or None, default=10
        How many features to show by default; None for all.
    show_other : bool, default=True
        Whether to add a line for the sum of the features past `max_display`.
    target : object, optional
        The output to show, if there are several.
    palette : str, Colormap or list of colours, optional
        The colours from low values to high.
    point_size : float, optional
        A dot's area in points². By default it shrinks with the number of rows.
    spread : float, default=0.8
        The share of a line's height that its dots may fill.
    orientation : {"horizontal", "vertical"}, default="horizontal"
        The direction of the axis of SHAP values.
    colorbar : bool, default=True
        Whether to draw the colour bar.
    ax : Axes, optional
        Where to draw; by default in a new figure.

    Returns
    -------
    Axes
    """
    check_choice("orientation", orientation, ("horizontal", "vertical"))
    _check_sizes(point_size, spread)
    explanation = one_output(explanation, target)
    shown = shown_features(explanation, features, max_display, show_other=show_other)
    lines, ramp = swarms(explanation, shown), colors.colormap(palette)
    horizontal = orientation == "horizontal"

    if horizontal:
        ax = _axes.axes_or_new(ax, _axes.height_for(len(lines), 0.46))
    else:
        ax = _axes.axes_or_new(ax, 5.5, _axes.height_for(len(lines) + 1, 0.75))
    points = np.concatenate(
        [np.c_[line.values, i + spread * line.offsets] for i, line in enumerate(lines)]
    )
    _axes.draw_dots(
        ax,
        points if horizontal else points[:, ::-1],
        np.concatenate([line.codes for line in lines]),
        colors.dot_palette(ramp),
        point_size or _axes.dot_size(len(explanation)),
    )
    (_axes.list_down if horizontal else _axes.list_across)(ax, shown.names)
    (ax.axvline if horizontal else ax.axhline)(0, **_axes.GUIDE)
    ax.grid(axis="y" if horizontal else "x", color=colors.NEUTRAL, alpha=0.25, lw=0.6)
    ax.set_axisbelow(True)
    _axes.name_axis(
        ax.xaxis if horizontal else ax.yaxis,
        text.with_unit("SHAP value", explanation.unit),
        percent=is_percent(explanation),
    )
    _add_keys(ax, lines, horizontal)
    if colorbar and any(line.scale.is_continuous for line in lines):
        _add_ramp(ax, ramp)
    return ax


def _check_sizes(point_size: float | None, spread: float) -> None:
    if point_size is not None and not point_size > 0:
        raise ValueError(f"point_size must be positive, not {point_size!r}.")
    if not 0 <= spread <= 1:
        raise ValueError(f"spread must be from 0 to 1, not {spread!r}.")


def _add_ramp(ax: Axes, ramp: Colormap) -> None:
    bar = _axes.add_colorbar(ax, ScalarMappable(cmap=ramp), "")
    bar.set_ticks([0, 1], labels=["low", "high"])
    bar.set_label("feature value", labelpad=-18)
    bar.ax.tick_params(length=0)


def _add_keys(ax: Axes, lines: list[Swarm], horizontal: bool) -> None:
    limits = finite_range(np.concatenate([line.values for line in lines]))
    for place, line in enumerate(lines):
        if line.scale.levels:
            low, high = np.percentile(line.values, [1, 99])
            at_high_end = bool(limits[1] - high >= low - limits[0])
            _add_level_key(ax, line, place, at_high_end, horizontal)
    if any(line.scale.missing.any() for line in lines):
        entry = (text.MISSING, _axes.swatch(colors.DARK, "x"))
        options = _TIGHT_KEY | {"fontsize": "small"}
        _axes.add_key(ax, [entry], loc="lower right", bbox_to_anchor=(1, 1), **options)


def _add_level_key(
    ax: Axes, line: Swarm, place: int, at_high_end: bool, horizontal: bool
) -> None:
    """Name a feature's levels at the end of its line that has more room."""
    width = 14 if horizontal else 10
    entries = [
        (text.shorten(level, width), _axes.swatch(color))
        for level, color in colors.level_key(line.scale)
    ]
    if horizontal:
        where = {
            "loc": "center right" if at_high_end else "center left",
            "bbox_to_anchor": (float(at_high_end), place),
            "bbox_transform": ax.get_yaxis_transform(),
            "ncols": (len(entries) + 1) // 2,
        }
    else:
        where = {
            "loc": "upper center" if at_high_end else "lower center",
            "bbox_to_anchor": (place, float(at_high_end)),
            "bbox_transform": ax.get_xaxis_transform(),
        }
    backdrop = {"frameon": True, "edgecolor": "none", "framealpha": 0.6}
    key = _axes.add_key(ax, entries, extra=True, **where, **backdrop, **_TIGHT_KEY)
    key.set_in_layout(False)

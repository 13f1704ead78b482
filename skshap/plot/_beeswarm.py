"""The beeswarm: every row's SHAP value for the leading features."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np
from matplotlib.axes import Axes

from skshap.plot import _axes, _swarm_keys
from skshap.plot._dots import dot_size, draw_dots
from skshap.plot._geometry import colors, text
from skshap.plot._geometry.selection import check_choice, one_output, shown_features
from skshap.plot._geometry.swarm import Swarm, swarms
from skshap.plot._geometry.walk import is_percent

if TYPE_CHECKING:
    from skshap.explanation import Explanation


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

    ax, places = (_lay_out_lines if horizontal else _lay_out_columns)(ax, lines)
    pairs = zip(places, lines, strict=True)
    points = np.vstack([np.c_[s.values, at + spread * s.offsets] for at, s in pairs])
    draw_dots(
        ax,
        points if horizontal else points[:, ::-1],
        np.concatenate([line.codes for line in lines]),
        colors.dot_palette(ramp),
        point_size or dot_size(len(explanation)),
    )
    _axes.name_axis(
        ax.xaxis if horizontal else ax.yaxis,
        text.with_unit("SHAP value", explanation.unit),
        percent=is_percent(explanation),
    )
    _swarm_keys.add_keys(ax, lines, places, horizontal)
    if colorbar and any(line.scale.is_continuous for line in lines):
        _swarm_keys.add_ramp(ax, ramp)
    return ax


def _lay_out_lines(ax: Axes | None, lines: list[Swarm]) -> tuple[Axes, np.ndarray]:
    places = np.cumsum([0, *(line.height for line in lines)])
    ax = _axes.axes_or_new(ax, _axes.height_for(places[-1], 0.42))
    _axes.list_down(ax, [line.name for line in lines], places)
    ax.axvline(0, **_axes.GUIDE)
    _axes.add_rules(ax, "y")
    return ax, places[:-1]


def _lay_out_columns(ax: Axes | None, lines: list[Swarm]) -> tuple[Axes, np.ndarray]:
    ax = _axes.axes_or_new(ax, 5.5, _axes.height_for(len(lines) + 1, 0.75))
    _axes.list_across(ax, [line.name for line in lines])
    ax.axhline(0, **_axes.GUIDE)
    _axes.add_rules(ax, "x")
    return ax, np.arange(len(lines))


def _check_sizes(point_size: float | None, spread: float) -> None:
    if point_size is not None and not point_size > 0:
        raise ValueError(f"point_size must be positive, not {point_size!r}.")
    if not 0 <= spread <= 1:
        raise ValueError(f"spread must be from 0 to 1, not {spread!r}.")

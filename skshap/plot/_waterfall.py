"""The waterfall: one row's way from the base value to its prediction."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np
from matplotlib.axes import Axes

from skshap.plot import _axes
from skshap.plot._geometry import colors, text
from skshap.plot._geometry.selection import one_row
from skshap.plot._geometry.walk import Walk, walks

if TYPE_CHECKING:
    from skshap.explanation import Explanation


def waterfall(
    explanation: Explanation,
    row: int | None = None,
    *,
    max_display: int | None = 10,
    target: Any = None,
    ax: Axes | None = None,
) -> Axes:
    """Draw how one row's features lead from the base value to its prediction.

    Probabilities are written as percentages, and whiskers show one standard error
    where the values were sampled.

    Parameters
    ----------
    row : int, optional
        The row's position. It can be left out if there is only one row.
    max_display : int or None, default=10
        How many features get their own bar; the others share one. None for all.
    target : object, optional
        The output to show, if there are several.
    ax : Axes, optional
        Where to draw; by default in a new figure.

    Returns
    -------
    Axes
    """
    explanation = one_row(explanation, row, target)
    return draw_walk(next(walks(explanation, max_display)), explanation.unit, ax)


def draw_walk(walk: Walk, unit: str, ax: Axes | None) -> Axes:
    """Draw the steps from the top down, between a line for each end."""
    names = [walk.start_name, *(step.label for step in walk.steps), walk.end_name]
    ax = _axes.axes_or_new(ax, _axes.height_for(len(names), 0.34))
    _draw_steps(ax, walk)
    _axes.list_down(ax, names)
    for place, level in ((0, walk.start), (len(names) - 1, walk.end)):
        ax.plot(level, place, "D", color=colors.DARK, markersize=6)
        label = walk.level_text(level)
        _axes.write_beside(
            ax, f" {label}", (level, place), fontsize="medium", weight="bold"
        )
        ax.get_yticklabels()[place].set_fontweight("bold")
    ax.axvline(walk.start, linestyle=":", **_axes.GUIDE)
    _axes.name_axis(ax.xaxis, text.shorten(unit, 70), percent=walk.percent)
    return ax


def _draw_steps(ax: Axes, walk: Walk) -> None:
    steps, edges = walk.steps, walk.edges
    places = np.arange(1, len(steps) + 1)
    errors = np.array([step.error for step in steps])
    ax.barh(
        places,
        [step.value for step in steps],
        left=edges[:-1],
        height=0.66,
        color=[step.color for step in steps],
    )
    joints = np.arange(len(edges))
    ax.vlines(edges, joints, joints + 1, color=colors.DARK, linewidth=0.7, zorder=0.9)
    if errors.any():
        known = errors > 0
        style: dict[str, Any] = {"ecolor": colors.DARK, "elinewidth": 1, "capsize": 2}
        ax.errorbar(
            edges[1:][known], places[known], xerr=errors[known], fmt="none", **style
        )
    rights = np.maximum(edges[:-1], edges[1:] + errors)
    for step, right, place in zip(steps, rights, places, strict=True):
        _axes.write_beside(ax, walk.step_text(step), (right, place))
    low = np.min(edges[1:] - errors, initial=walk.start)
    high = np.max(rights, initial=walk.start)
    span = (high - low) or abs(high) or 1.0
    ax.set_xlim(low - 0.04 * span, high + (0.3 if errors.any() else 0.16) * span)

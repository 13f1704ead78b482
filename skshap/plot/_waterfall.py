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
    ax = _axes.axes_or_new(ax, _axes.height_for(len(names), 0.36))
    _draw_steps(ax, walk)
    _axes.list_down(ax, names)
    for place, level in ((0, walk.start), (len(names) - 1, walk.end)):
        ax.plot(level, place, "D", color=colors.DARK, markersize=6)
        label = walk.level_text(level)
        _axes.write_beside(ax, f" {label}", level, place, weight="bold")
        ax.get_yticklabels()[place].set_fontweight("bold")
    ax.axvline(walk.start, linestyle=":", **_axes.GUIDE)
    _axes.name_axis(ax.xaxis, text.shorten(unit, 70), percent=walk.percent)
    return ax


def _draw_steps(ax: Axes, walk: Walk) -> None:
    edges = walk.edges
    errors = np.array([0.0, *(step.error for step in walk.steps)])
    low, high = _axes.shared_range(ax, np.min(edges - errors), np.max(edges + errors))
    span = (high - low) or abs(high) or 1.0
    for place, step in enumerate(walk.steps, start=1):
        tail, head = edges[place - 1 : place + 1]
        heights = (place - 0.33, place + 0.33)
        _axes.draw_arrow(ax, tail, head, heights, 0.014 * span, facecolor=step.color)
        _axes.write_beside(
            ax, walk.step_text(step), max(tail, head + step.error), place
        )
    places = np.arange(len(edges))
    ax.vlines(edges, places, places + 1, color=colors.DARK, linewidth=0.6, zorder=0.9)
    if errors.any():
        known = errors > 0
        style: dict[str, Any] = {"ecolor": colors.DARK, "elinewidth": 1, "capsize": 2}
        ax.errorbar(
            edges[known], places[known], xerr=errors[known], fmt="none", **style
        )
    # The numbers stand to the right of the bars.
    longest = max(map(len, [walk.level_text(high), *map(walk.step_text, walk.steps)]))
    share = min((longest + 3) / max(_axes.characters_across(ax, 10), 1), 0.5)
    ax.set_xlim(low - 0.04 * span, high + span * share / (1 - share))

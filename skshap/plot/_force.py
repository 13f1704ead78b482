"""The force plot: one row's features pushing its prediction up and down."""

from __future__ import annotations

import textwrap
from typing import TYPE_CHECKING, Any

from matplotlib.axes import Axes

from skshap.plot import _axes
from skshap.plot._geometry import colors, text
from skshap.plot._geometry.selection import one_row
from skshap.plot._geometry.walk import Step, Walk, force_order, walks

if TYPE_CHECKING:
    from skshap.explanation import Explanation

_BOTTOM, _TOP = 0.5, 0.7
_LABELS = 0.36
_LABEL_POINTS = 9


def force(
    explanation: Explanation,
    row: int | None = None,
    *,
    max_display: int | None = 6,
    target: Any = None,
    ax: Axes | None = None,
) -> Axes:
    """Draw one row's features as arrows that meet at its prediction.

    Parameters
    ----------
    row : int, optional
        The row's position. It can be left out if there is only one row.
    max_display : int or None, default=6
        How many features get their own arrow; the others share one. None for all.
    target : object, optional
        The output to show, if there are several.
    ax : Axes, optional
        Where to draw; by default in a new figure.

    Returns
    -------
    Axes
    """
    explanation = one_row(explanation, row, target)
    walk = next(walks(explanation, max_display))
    steps, edges = force_order(walk)
    ax = _axes.axes_or_new(ax, 3.0, max(10.0, _axes.height_for(len(steps), 1.3)))
    low, high = _axes.shared_range(ax, edges[0], edges[-1])
    span = (high - low) or abs(walk.end) or 1.0
    for place, step in enumerate(steps):
        left, right = edges[place : place + 2]
        tail, head = (left, right) if step.value > 0 else (right, left)
        style = {"facecolor": step.color, "edgecolor": ax.get_facecolor()}
        _axes.draw_arrow(ax, tail, head, (_BOTTOM, _TOP), 0.01 * span, **style)
        _name_arrow(ax, walk, step, (left + right) / 2, place, len(steps))
    _mark(ax, f"{walk.start_name} {walk.level_text(walk.start)}", walk.start, 0.9)
    end = f"{walk.end_name} {walk.level_text(walk.end)}"
    _mark(ax, end, walk.end, 0.78, weight="bold", zorder=4)
    ax.set_xlim(low - 0.06 * span, high + 0.06 * span)
    ax.set(ylim=(0, 1), yticks=[])
    ax.spines[["left", "bottom"]].set_visible(False)
    ax.spines["top"].set_visible(True)
    ax.xaxis.tick_top()
    ax.xaxis.set_label_position("top")
    _axes.name_axis(ax.xaxis, text.shorten(explanation.unit, 70), percent=walk.percent)
    return ax


def _name_arrow(
    ax: Axes, walk: Walk, step: Step, middle: float, place: int, n_places: int
) -> None:
    """Give each label an equal share of the width, so that none can collide."""
    width = max(_axes.characters_across(ax, _LABEL_POINTS) // n_places, 9)
    lines = textwrap.wrap(text.shorten(step.label, 4 * width - 6), width)
    ax.annotate(
        _axes.plain("\n".join([walk.step_text(step), *lines])),
        (middle, _BOTTOM),
        xytext=((place + 0.5) / n_places, _LABELS),
        textcoords="axes fraction",
        ha="center",
        va="top",
        fontsize=_LABEL_POINTS,
        arrowprops={
            "arrowstyle": "-",
            "color": step.color,
            "relpos": (0.5, 1.0),
            "patchA": None,
            "linewidth": 0.8,
        },
    )


def _mark(ax: Axes, label: str, level: float, height: float, **style: Any) -> None:
    ax.plot([level, level], [_TOP, height], color=colors.DARK, linewidth=0.8)
    backdrop = {"facecolor": ax.get_facecolor(), "edgecolor": "none", "pad": 1}
    ax.text(level, height, label, ha="center", va="bottom", bbox=backdrop, **style)

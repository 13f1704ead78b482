"""What all matplotlib plots share: the Axes, labels, keys and dots."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import Any, Literal

import numpy as np
from matplotlib import dates
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.cm import ScalarMappable
from matplotlib.colorbar import Colorbar
from matplotlib.legend import Legend
from matplotlib.lines import Line2D

from skshap.plot._geometry import colors, text

GUIDE: dict[str, Any] = {"color": colors.NEUTRAL, "linewidth": 0.8, "zorder": 0.8}
WIDTH = 8.0


def axes_or_new(ax: Axes | None, height: float, width: float = WIDTH) -> Axes:
    """Return the user's Axes, or those of a new figure."""
    if ax is None:
        from matplotlib import pyplot

        ax = pyplot.subplots(figsize=(width, height), layout="constrained")[1]
    ax.spines[["top", "right"]].set_visible(False)
    return ax


def height_for(n_lines: float, inches_each: float = 0.38) -> float:
    """Return the height of a figure that lists `n_lines` things."""
    return min(1.3 + inches_each * n_lines, 60.0)


def plain(label: Any) -> str:
    """Keep matplotlib from reading the text between two dollar signs as a formula."""
    return str(label).replace("$", r"\$")


def list_down(ax: Axes, names: Sequence[Any], places: np.ndarray | None = None) -> None:
    """Name the lines from the top down: y = 0, 1, ..., or all but the last place."""
    places = np.arange(len(names) + 1) if places is None else places
    labels = [plain(text.fold(name)) for name in names]
    _check_shared_names(ax, "y", labels)
    ax.set_yticks(places[:-1], labels, linespacing=1.1)
    ax.set_ylim(places[-1] - 0.4, -0.6)
    ax.tick_params(axis="y", length=0)
    ax.spines["left"].set_visible(False)


def list_across(ax: Axes, names: Sequence[Any]) -> None:
    """Name the columns x = 0, 1, ..., at a slant if they would collide."""
    labels = [plain(text.fold(name, 24)) for name in names]
    _check_shared_names(ax, "x", labels)
    crowded = len(labels) * (max(map(len, labels), default=0) + 1) > 60
    slant: dict[str, Any] = {"rotation": 40, "ha": "right", "rotation_mode": "anchor"}
    ax.set_xticks(
        range(len(names)), labels, linespacing=1.1, **(slant if crowded else {})
    )
    ax.set_xlim(-0.6, len(names) - 0.4)


def _drawn_on_same(ax: Axes, axis: Literal["x", "y"]) -> list[Axes]:
    """Return the other Axes that share this axis and hold a plot."""
    shared = ax.get_shared_x_axes() if axis == "x" else ax.get_shared_y_axes()
    siblings = shared.get_siblings(ax)
    return [other for other in siblings if other is not ax and other.has_data()]


def _check_shared_names(ax: Axes, axis: Literal["x", "y"], labels: list[str]) -> None:
    """Refuse to put this plot's names on another plot's lines."""
    ticks = ax.xaxis if axis == "x" else ax.yaxis
    current = ticks.get_major_formatter().format_ticks(list(ticks.get_majorticklocs()))
    if _drawn_on_same(ax, axis) and current != labels:
        raise ValueError(
            f"ax shares its {axis} axis with a plot that lists other names, or lists "
            f"them in another order. Give both the same features=, or drop share{axis}."
        )


def shared_range(ax: Axes, low: float, high: float) -> tuple[float, float]:
    """Widen a range of x to that of the plots which share the axis."""
    ends = [end for other in _drawn_on_same(ax, "x") for end in other.dataLim.intervalx]
    return min([low, *ends]), max([high, *ends])


def add_rules(ax: Axes, axis: Literal["x", "y"]) -> None:
    """Lead the eye from each name across the plot."""
    ax.grid(axis=axis, color=colors.NEUTRAL, alpha=0.25, linewidth=0.6)
    ax.set_axisbelow(True)


def name_axis(axis: Axis, label: str, *, percent: bool = False) -> None:
    """Label an axis, and write its ticks as percentages if asked."""
    axis.set_label_text(plain(label))
    if percent:
        axis.set_major_formatter(_percent_tick)


def _percent_tick(value: float, _position: float) -> str:
    return f"{round(100 * value, 10) + 0.0:.8g}%".replace("-", "−")


def characters_across(ax: Axes, points: float) -> int:
    """Return about how many characters of this size span the Axes."""
    return int(ax.bbox.width / ax.figure.dpi * 72 / (0.62 * points))


def draw_arrow(
    ax: Axes, tail: float, head: float, y: tuple[float, float], tip: float, **style: Any
) -> None:
    """Draw a bar between two heights that ends in a point at most `tip` long."""
    neck = head - np.clip(head - tail, -tip, tip)
    low, high = y
    ax.fill(
        [tail, neck, head, neck, tail],
        [low, low, (low + high) / 2, high, high],
        **style,
    )


def show_dates(axis: Axis) -> None:
    """Write an axis of days since 1970 as dates."""
    locator = dates.AutoDateLocator(minticks=3, maxticks=8)
    axis.set_major_locator(locator)
    axis.set_major_formatter(dates.ConciseDateFormatter(locator))


def write_beside(ax: Axes, label: str, x: Any, y: Any, **style: Any) -> None:
    """Write a number to the right of a point."""
    ax.annotate(
        label, (x, y), xytext=(5, 0), textcoords="offset points", va="center", **style
    )


def add_colorbar(
    ax: Axes,
    mappable: ScalarMappable,
    label: str,
    *,
    height: float = 1.0,
    **options: Any,
) -> Colorbar:
    """Hang a colour bar on the Axes, so that the figure's layout is left alone."""
    bar = Colorbar(ax.inset_axes((1.025, 0.0, 0.02, height)), mappable, **options)
    bar.set_label(plain(label))
    bar.outline.set_visible(False)
    return bar


def swatch(color: str, marker: str = "o") -> Line2D:
    """Return a dot for a key."""
    return Line2D([], [], color=color, marker=marker, markersize=5, linestyle="none")


def add_key(ax: Axes, entries: Iterable[tuple[str, Any]], **options: Any) -> None:
    """Add the legend of (label, artist) pairs."""
    labels, handles = zip(*entries, strict=True)
    style: dict[str, Any] = {"frameon": False, "fontsize": "small"} | options
    set_key_labels(ax.legend(handles, [" "] * len(labels), **style), labels)


def set_key_labels(legend: Legend, labels: Iterable[str]) -> None:
    """Fill in a legend's labels; on creation, it drops those that start with "_"."""
    for slot, label in zip(legend.get_texts(), labels, strict=True):
        slot.set_text(plain(label))

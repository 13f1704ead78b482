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
from matplotlib.ticker import PercentFormatter

from skshap.plot._geometry import colors, text

GUIDE: dict[str, Any] = {"color": colors.NEUTRAL, "linewidth": 0.8, "zorder": 0.8}
WIDTH = 8.0

_MAX_SINGLY_COLORED_DOTS = 30_000
_N_BATCHES = 400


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


def list_down(ax: Axes, names: Sequence[Any]) -> None:
    """Name the lines y = 0, 1, ... from the top down."""
    labels = [plain(text.fold(name)) for name in names]
    ax.set_yticks(range(len(names)), labels, linespacing=1.0)
    ax.set_ylim(len(names) - 0.4, -0.6)
    ax.tick_params(axis="y", length=0)
    ax.spines["left"].set_visible(False)


def list_across(ax: Axes, names: Sequence[Any]) -> None:
    """Name the columns x = 0, 1, ..., at a slant if they would collide."""
    labels = [plain(text.fold(name, 24)) for name in names]
    crowded = len(labels) * (max(map(len, labels), default=0) + 1) > 60
    slant: dict[str, Any] = {"rotation": 40, "ha": "right", "rotation_mode": "anchor"}
    ax.set_xticks(
        range(len(names)), labels, linespacing=1.0, **(slant if crowded else {})
    )
    ax.set_xlim(-0.6, len(names) - 0.4)


def name_axis(axis: Axis, label: str, *, percent: bool = False) -> None:
    """Label an axis, and write its ticks as percentages if asked."""
    axis.set_label_text(plain(label))
    if percent:
        axis.set_major_formatter(PercentFormatter(xmax=1))


def show_dates(axis: Axis) -> None:
    """Write an axis of days since 1970 as dates."""
    locator = dates.AutoDateLocator(minticks=3, maxticks=8)
    axis.set_major_locator(locator)
    axis.set_major_formatter(dates.ConciseDateFormatter(locator))


def write_beside(
    ax: Axes,
    label: str,
    point: tuple[float, float],
    side: Literal["left", "right"] = "right",
    **style: Any,
) -> None:
    """Write a number next to a point."""
    ax.annotate(
        label,
        point,
        xytext=(5 if side == "right" else -5, 0),
        textcoords="offset points",
        ha="left" if side == "right" else "right",
        va="center",
        **({"fontsize": "small"} | style),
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


def add_key(
    ax: Axes, entries: Iterable[tuple[str, Any]], *, extra: bool = False, **options: Any
) -> Legend:
    """Add the legend of (label, artist) pairs, or an `extra` one beside it."""
    labels, handles = zip(*entries, strict=True)
    style: dict[str, Any] = {"frameon": False, "fontsize": "small"} | options
    # Labels are filled in afterwards: matplotlib drops those that start with "_".
    blank = [" "] * len(labels)
    if extra:
        legend = Legend(ax, handles, blank, **style)
        ax.add_artist(legend)
    else:
        legend = ax.legend(handles, blank, **style)
    for slot, label in zip(legend.get_texts(), labels, strict=True):
        slot.set_text(plain(label))
    return legend


def dot_size(n_rows: int) -> float:
    """Return an area in points² that shrinks as the dots crowd."""
    return float(np.clip(90 / n_rows**0.3, 3, 30))


def draw_dots(
    ax: Axes, points: np.ndarray, codes: np.ndarray, palette: list[str], size: float
) -> None:
    """Draw (x, y) points in random order, so that no colour covers the others."""
    order = np.random.default_rng(0).permutation(len(points))
    points, codes = points[order], codes[order]
    if len(points) > _MAX_SINGLY_COLORED_DOTS:
        _stamp_dots(ax, points, codes, palette, size)
        return
    missing = codes == colors.MISSING_CODE
    fill = np.take(palette, codes[~missing])
    ax.scatter(*points[~missing].T, s=size, c=fill, linewidths=0)
    if missing.any():
        ax.scatter(
            *points[missing].T, s=size, c=colors.DARK, marker="x", linewidths=0.7
        )


def _stamp_dots(
    ax: Axes, points: np.ndarray, codes: np.ndarray, palette: list[str], size: float
) -> None:
    """Draw shuffled batches of one colour each, which matplotlib stamps far faster."""
    batches = []
    for code in np.unique(codes):
        alike = points[codes == code]
        n_batches = 1 + len(alike) * _N_BATCHES // len(points)
        batches += [(code, batch) for batch in np.array_split(alike, n_batches)]
    for position in np.random.default_rng(0).permutation(len(batches)):
        code, batch = batches[position]
        missing = code == colors.MISSING_CODE
        line = Line2D(
            batch[:, 0],
            batch[:, 1],
            color=palette[code],
            linestyle="none",
            marker="x" if missing else "o",
            markersize=size**0.5,
            markeredgewidth=0.5 if missing else 0,
            rasterized=True,
        )
        line.set_in_layout(False)
        ax.add_artist(line)
    ax.update_datalim(points)
    ax.autoscale_view()

"""Coloured dots, from a handful to millions."""

from __future__ import annotations

import numpy as np
from matplotlib.axes import Axes
from matplotlib.lines import Line2D

from skshap.plot._geometry import colors
from skshap.plot._geometry.selection import shuffled_rows

_MAX_SINGLY_COLORED_DOTS = 25_000
_N_BATCHES = 100


def dot_size(n_rows: int) -> float:
    """Return an area in points² that shrinks as the dots crowd."""
    return float(np.clip(90 / n_rows**0.3, 3, 30))


def draw_dots(
    ax: Axes, points: np.ndarray, codes: np.ndarray, palette: list[str], size: float
) -> None:
    """Draw (x, y) points in random order, so that no colour covers the others."""
    order = shuffled_rows(len(points))
    top, under = np.split(order, [_MAX_SINGLY_COLORED_DOTS])
    missing = codes[top] == colors.MISSING_CODE
    many = under.size > 0
    x, y = points[top[~missing]].T
    fills = np.take(palette, codes[top[~missing]])
    ax.scatter(x, y, s=size, c=fills, lw=0, rasterized=many)
    if missing.any():
        x, y = points[top[missing]].T
        ax.scatter(x, y, s=size, c=colors.DARK, marker="x", lw=0.8, rasterized=many)
    if many:
        _stamp(ax, points[under], codes[under], palette, size)


def _stamp(
    ax: Axes, points: np.ndarray, codes: np.ndarray, palette: list[str], size: float
) -> None:
    """Draw the lower layer as batches of one colour, which are far faster."""
    batches = []
    for code in np.unique(codes):
        alike = points[codes == code]
        n_batches = 1 + len(alike) * _N_BATCHES // len(points)
        batches += [(code, batch) for batch in np.array_split(alike, n_batches)]
    for position in shuffled_rows(len(batches)):
        code, batch = batches[position]
        line = Line2D(batch[:, 0], batch[:, 1], color=palette[code], linestyle="none")
        marker, stroke = ("x", 0.8) if code == colors.MISSING_CODE else ("o", 0)
        line.set(marker=marker, markersize=size**0.5, markeredgewidth=stroke)
        line.set(rasterized=True, in_layout=False, zorder=0.9)
        ax.add_artist(line)
    ax.update_datalim(points)
    ax.autoscale_view()

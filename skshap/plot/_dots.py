"""Coloured dots, from a handful to millions."""

from __future__ import annotations

import numpy as np
from matplotlib.axes import Axes
from matplotlib.lines import Line2D

from skshap.plot._geometry import colors
from skshap.plot._geometry.selection import shuffled_rows

_MAX_SINGLY_COLORED_DOTS = 30_000
_N_BATCHES = 300


def dot_size(n_rows: int) -> float:
    """Return an area in points² that shrinks as the dots crowd."""
    return float(np.clip(90 / n_rows**0.3, 3, 30))


def draw_dots(
    ax: Axes, points: np.ndarray, codes: np.ndarray, palette: list[str], size: float
) -> None:
    """Draw (x, y) points in random order, so that no colour covers the others."""
    order = shuffled_rows(len(points))
    missing = codes[order] == colors.MISSING_CODE
    dots, crosses = order[~missing], order[missing]
    many = len(points) > _MAX_SINGLY_COLORED_DOTS
    if many:
        _stamp(ax, points[dots], codes[dots], palette, size)
    else:
        fills = np.take(palette, codes[dots])
        ax.scatter(points[dots, 0], points[dots, 1], s=size, c=fills, linewidths=0)
    if crosses.size:
        x, y = points[crosses].T
        ax.scatter(x, y, s=size, c=colors.DARK, marker="x", lw=0.8, rasterized=many)


def _stamp(
    ax: Axes, points: np.ndarray, codes: np.ndarray, palette: list[str], size: float
) -> None:
    """Draw shuffled batches of one colour each, which matplotlib stamps far faster."""
    batches = []
    for code in np.unique(codes):
        alike = points[codes == code]
        n_batches = 1 + len(alike) * _N_BATCHES // len(points)
        batches += [(code, batch) for batch in np.array_split(alike, n_batches)]
    for position in shuffled_rows(len(batches)):
        code, batch = batches[position]
        line = Line2D(batch[:, 0], batch[:, 1], color=palette[code], linestyle="none")
        line.set(marker="o", markersize=size**0.5, markeredgewidth=0)
        line.set(rasterized=True, in_layout=False)
        ax.add_artist(line)
    ax.update_datalim(points)
    ax.autoscale_view()

"""What a beeswarm's colours and shapes mean."""

from __future__ import annotations

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.backend_bases import RendererBase
from matplotlib.cm import ScalarMappable
from matplotlib.colors import Colormap
from matplotlib.legend import Legend

from skshap.plot import _axes
from skshap.plot._geometry import colors, text
from skshap.plot._geometry.swarm import KEY_OFFSET, Swarm

_TIGHT: dict[str, Any] = {
    "fontsize": 8,
    "frameon": False,
    "borderaxespad": 0,
    "borderpad": 0.1,
    "columnspacing": 0.7,
    "handlelength": 0.8,
    "handletextpad": 0.25,
    "labelspacing": 0.15,
}


class _LevelKey(Legend):
    """One feature's levels, shortened to fit a share of the Axes' width.

    That width is known only when the figure is drawn, after its layout has run.
    """

    def __init__(self, ax: Axes, line: Swarm, share: float, **where: Any) -> None:
        self._levels, fills = zip(*colors.level_key(line.scale), strict=True)
        self._share = share
        # Squares, so that no one takes them for data.
        squares = [_axes.swatch(fill, "s") for fill in fills]
        super().__init__(ax, squares, [" "] * len(squares), **where, **_TIGHT)
        _axes.set_key_labels(self, self._levels)
        self.set_in_layout(False)

    def draw(self, renderer: RendererBase) -> None:
        room = self._share * self.parent.bbox.width
        for width in (30, 24, 20, 16, 13, 11, 9, 7, 5):
            _axes.set_key_labels(self, (text.shorten(n, width) for n in self._levels))
            if self.get_window_extent(renderer).width <= room:
                break
        super().draw(renderer)


def add_keys(
    ax: Axes, lines: list[Swarm], places: np.ndarray, horizontal: bool
) -> None:
    """Name the levels of each category, and the cross if any value is missing."""
    for line, place in zip(lines, places, strict=True):
        if line.scale.levels and horizontal:
            ax.add_artist(_key_under(ax, line, place))
        elif line.scale.levels:
            ax.add_artist(_key_at_end(ax, line, place, 1 / len(lines)))
    if any(line.scale.missing.any() for line in lines):
        entry = (text.MISSING, _axes.swatch(colors.DARK, "x"))
        _axes.add_key(ax, [entry], loc="lower right", bbox_to_anchor=(1, 1), **_TIGHT)


def add_ramp(ax: Axes, ramp: Colormap) -> None:
    """Add the colour bar from low values to high."""
    bar = _axes.add_colorbar(ax, ScalarMappable(cmap=ramp), "")
    bar.set_ticks([0, 1], labels=["low", "high"])
    bar.set_label("feature value", labelpad=-18)
    bar.ax.tick_params(length=0)


def _key_under(ax: Axes, line: Swarm, place: float) -> Legend:
    return _LevelKey(
        ax,
        line,
        1.0,
        loc="upper left",
        bbox_to_anchor=(0, place + KEY_OFFSET),
        bbox_transform=ax.get_yaxis_transform(),
        ncols=len(line.scale.levels),
    )


def _key_at_end(ax: Axes, line: Swarm, place: float, share: float) -> Legend:
    """Put the key above or below an upright swarm, wherever there is more room."""
    above = ax.dataLim.y1 - line.values.max() >= line.values.min() - ax.dataLim.y0
    return _LevelKey(
        ax,
        line,
        share,
        loc="upper center" if above else "lower center",
        bbox_to_anchor=(place, float(above)),
        bbox_transform=ax.get_xaxis_transform(),
    )

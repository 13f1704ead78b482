"""Where the dots of a beeswarm go."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
from scipy.ndimage import gaussian_filter1d

from skshap.plot._geometry import colors
from skshap.plot._geometry.scale import Scale, feature_scale, finite_range
from skshap.plot._geometry.selection import Shown, shuffled_rows

if TYPE_CHECKING:
    from skshap.explanation import Explanation

_N_BINS = 400
_SMOOTHING_BINS = 2.0
# So many dots on one spot fill a line's height; fewer stay near its middle.
_CROWD = 12
# In lines: the room that a key of levels takes, and its distance from its swarm.
_KEY_ROOM = 0.4
KEY_OFFSET = 0.42
_GOLDEN_RATIO = (5**0.5 - 1) / 2


@dataclass(frozen=True)
class Swarm:
    """One line of a beeswarm: a dot for each row, with offsets in [-0.5, 0.5]."""

    name: str
    values: np.ndarray
    offsets: np.ndarray
    codes: np.ndarray
    scale: Scale

    @property
    def height(self) -> float:
        """The distance to the next line, which leaves room for any key of levels."""
        return 1 + _KEY_ROOM * bool(self.scale.levels)


def swarms(explanation: Explanation, shown: Shown) -> list[Swarm]:
    """Lay out one swarm for each feature shown."""
    limits = finite_range(shown.values)
    scales = [feature_scale(explanation, j, colors.MAX_LEVELS) for j in shown.positions]
    return [
        Swarm(name, values, offsets(values, limits), colors.dot_codes(scale), scale)
        for name, values, scale in zip(shown.names, shown.values.T, scales, strict=True)
    ]


def offsets(values: np.ndarray, limits: tuple[float, float]) -> np.ndarray:
    """Spread dots across their line, the wider the more neighbours they have.

    Steps of the golden ratio put dots of neighbouring rank far apart, which fills
    the outline evenly at the cost of one sort. The width follows the square root of
    the density, or one spike at zero would flatten all the rest.
    """
    bins = np.interp(values, limits, (0, _N_BINS - 1)).round().astype(int)
    counts = np.bincount(bins, minlength=_N_BINS).astype(float)
    smooth = gaussian_filter1d(counts, _SMOOTHING_BINS, mode="constant")
    neighbours = np.maximum(smooth * _SMOOTHING_BINS * np.sqrt(2 * np.pi) - 1, 0)
    widths = np.sqrt(neighbours / max(neighbours.max(), _CROWD))
    # Ties are broken at random, since rows often come sorted by some feature.
    shuffled = shuffled_rows(len(values))
    ranks = np.empty(len(values))
    ranks[shuffled[np.argsort(values[shuffled], kind="stable")]] = np.arange(
        len(values)
    )
    return widths[bins] * ((0.5 + ranks * _GOLDEN_RATIO) % 1 - 0.5)

"""The colours, and which of them each dot takes.

Blue to pink also runs from dark to light, the categories' colours are based on Okabe
and Ito's for colour-blind readers, and a missing value has its own shape, so no
meaning rests on telling red from green.
"""

from __future__ import annotations

from typing import Any

import numpy as np
from matplotlib import colormaps
from matplotlib.colors import Colormap, LinearSegmentedColormap, to_hex

from skshap.plot._geometry.scale import Scale, clipped_range

BLUE = "#2166d6"
PINK = "#ec4a84"
NEUTRAL = "#a9adb3"
DARK = "#2e3135"
RAMP = LinearSegmentedColormap.from_list("skshap", ["#0a48c8", "#9a55c4", "#ff7090"])
DIVERGING = LinearSegmentedColormap.from_list("skshap_signed", [BLUE, "#fafafa", PINK])
SEQUENTIAL = LinearSegmentedColormap.from_list(
    "skshap_size", ["#fffafc", "#f9b5cf", "#dd3d7b", "#6e0f3c"]
)
CATEGORIES = [
    "#e69f00",
    "#009e73",
    "#56b4e9",
    "#8c3b00",
    "#ddcf2a",
    "#0072b2",
    "#cc79a7",
]

# A dot's colour is a position in `dot_palette`.
MAX_LEVELS = 4
N_SHADES = 32
NEUTRAL_CODE = N_SHADES
MISSING_CODE = N_SHADES + 1
FIRST_LEVEL_CODE = N_SHADES + 2


def colormap(palette: Any, default: Colormap = RAMP) -> Colormap:
    """Read a palette given as a colormap, its name or a list of colours."""
    if palette is None:
        return default
    if isinstance(palette, str | Colormap):
        return colormaps.get_cmap(palette)
    return LinearSegmentedColormap.from_list("palette", list(palette))


def distinct(count: int) -> list[str]:
    """Return a colour for each of `count` series."""
    if count <= len(CATEGORIES):
        return CATEGORIES[:count]
    return _sample(colormaps["viridis"], count)


def dot_palette(ramp: Colormap = RAMP) -> list[str]:
    """Return the colour of every code."""
    return [*_sample(ramp, N_SHADES), NEUTRAL, DARK, *CATEGORIES]


def dot_codes(scale: Scale) -> np.ndarray:
    """Return the code of each value's colour."""
    if scale.kind == "none":
        return np.full(len(scale.numbers), NEUTRAL_CODE)
    codes = np.full(len(scale.numbers), MISSING_CODE)
    present = scale.numbers[~scale.missing]
    if scale.is_continuous:
        codes[~scale.missing] = _shades(present)
    else:
        codes[~scale.missing] = np.take(level_codes(scale), present.astype(int))
    return codes


def level_codes(scale: Scale) -> list[int]:
    """Return the code of each level's colour."""
    named = range(len(scale.levels) - scale.has_other)
    return [FIRST_LEVEL_CODE + i for i in named] + [NEUTRAL_CODE] * scale.has_other


def level_key(scale: Scale) -> list[tuple[str, str]]:
    """Return each level with its colour."""
    palette = dot_palette()
    swatches = [palette[code] for code in level_codes(scale)]
    return list(zip(scale.levels, swatches, strict=True))


def _shades(numbers: np.ndarray) -> np.ndarray:
    low, high = clipped_range(numbers)
    if low == high:
        return np.full(len(numbers), N_SHADES // 2)
    return np.rint((numbers.clip(low, high) - low) / (high - low) * (N_SHADES - 1))


def _sample(ramp: Colormap, count: int) -> list[str]:
    return [to_hex(tuple(color)) for color in ramp(np.linspace(0, 1, count))]

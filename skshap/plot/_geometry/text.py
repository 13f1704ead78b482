"""Names and numbers as a reader wants to see them."""

from __future__ import annotations

import math
import textwrap
from typing import Any

import numpy as np
import pandas as pd

MISSING = "missing"


def shorten(text: Any, width: int) -> str:
    """Cut out the middle, since long names tend to differ at either end."""
    line = " ".join(str(text).split())
    if len(line) <= width:
        return line
    tail = (width - 1) // 2
    return f"{line[: width - 1 - tail]}…{line[-tail:]}"


def fold(text: Any, width: int = 30) -> str:
    """Fit text in two lines of `width` characters."""
    line = shorten(text, 2 * width)
    if len(line) <= width:
        return line
    lines = textwrap.wrap(line, width)
    return "\n".join(lines if len(lines) == 2 else [line[:width], line[width:]])


def value_text(value: Any) -> str:
    """Write a raw feature value."""
    if pd.isna(value) is True:
        return MISSING
    if isinstance(value, float | np.floating):
        if abs(value) < 1e15 and (abs(value) >= 1e5 or value == round(value)):
            return f"{value:.0f}"
        return f"{value:.{6 if abs(value) >= 100 else 4}g}"
    if isinstance(value, pd.Timestamp) and value == value.normalize():
        return str(value.date())
    return str(value)


def assignment(name: Any, value: str) -> str:
    """Write "Job = fixed"."""
    return f"{shorten(name, 36)} = {shorten(value, 21)}"


def amount(
    value: float, scale: float, *, percent: bool = False, signed: bool = False
) -> str:
    """Write `value` to the precision that shows three digits of `scale`."""
    if percent:
        return amount(100 * value, 100 * scale, signed=signed) + "%"
    sign = "+" if signed else ""
    if value == 0 or not math.isfinite(value):
        return f"{abs(value):g}"
    magnitude = math.floor(math.log10(scale if 0 < scale < math.inf else abs(value)))
    if -5 < magnitude < 9:
        text = f"{value:{sign},.{max(0, 2 - magnitude)}f}"
    else:
        digits = 3 + math.floor(math.log10(abs(value))) - magnitude
        text = f"{value:{sign}.{min(max(digits, 1), 15)}g}"
    return text.replace("-", "−")


def others(count: int) -> str:
    """Name the features that are drawn as one."""
    return f"{count:,} other feature{'' if count == 1 else 's'}"


def with_unit(quantity: str, unit: str) -> str:
    """Write "SHAP value (probability of class bad)"."""
    return f"{quantity} ({shorten(unit, 60)})" if unit else quantity

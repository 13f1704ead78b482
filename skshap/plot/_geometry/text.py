"""Names and numbers as a reader wants to see them."""

from __future__ import annotations

import math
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
    """Fit text in two lines of about `width` characters, between words if possible."""
    line = shorten(text, 2 * width)
    if len(line) <= width:
        return line
    middle = len(line) // 2
    breaks = [i + 1 for i, character in enumerate(line) if character in " _"]
    fitting = [i for i in breaks if max(i, len(line) - i) <= 1.2 * width]
    cut = min(fitting, key=lambda i: abs(i - middle), default=middle)
    return f"{line[:cut].rstrip()}\n{line[cut:]}"


def value_text(value: Any) -> str:
    """Write a raw feature value."""
    if pd.isna(value) is True:
        return MISSING
    if isinstance(value, float | np.floating):
        return _number_text(float(value))
    if isinstance(value, pd.Timestamp) and value == value.normalize():
        return str(value.date())
    return str(value)


def _number_text(number: float) -> str:
    size = abs(number)
    if size < 1e15 and (size >= 1e5 or number.is_integer()):
        return f"{number:.0f}"
    return f"{number:.{6 if size >= 100 else 4}g}"


def assignment(name: Any, value: str) -> str:
    """Write "Job = fixed", short enough that `fold` cuts nothing more."""
    value = shorten(value, 24)
    return f"{shorten(name, 57 - len(value))} = {value}"


def amount(
    value: float, scale: float, *, percent: bool = False, signed: bool = False
) -> str:
    """Write `value` to the precision that shows three digits of `scale`."""
    if percent:
        # Once steps reach a whole percent, one decimal is enough.
        points = 100 * scale if scale < 0.01 else 10.0
        return amount(100 * value, points, signed=signed) + "%"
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

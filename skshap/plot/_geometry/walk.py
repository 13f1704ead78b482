"""The steps that lead from a base value to a prediction."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cache, cached_property
from typing import TYPE_CHECKING

import numpy as np

from skshap.plot._geometry import colors, text
from skshap.plot._geometry.selection import leading_before_rest

if TYPE_CHECKING:
    from skshap.explanation import Explanation

# A gap below this share of the steps' total length would be under a pixel wide.
_VISIBLE_SHARE = 1e-3
_ROUNDING = 1e-6


@dataclass(frozen=True)
class Step:
    """One bar. `error` is its standard error, and 0 where none is known."""

    label: str
    value: float
    error: float = 0.0
    is_feature: bool = True

    @property
    def color(self) -> str:
        """Pink pushes the output up and blue down; what is no one feature is grey."""
        if not self.is_feature:
            return colors.NEUTRAL
        return colors.PINK if self.value > 0 else colors.BLUE


@dataclass(frozen=True)
class Walk:
    """Steps from `start` to `end`, and how to write their sizes."""

    start: float
    end: float
    steps: list[Step]
    percent: bool = False
    start_name: str = "base value"
    end_name: str = "prediction"

    @cached_property
    def edges(self) -> np.ndarray:
        """The running total before the first step and after each."""
        return self.start + np.cumsum([0.0, *(step.value for step in self.steps)])

    @cached_property
    def _scale(self) -> float:
        return max((abs(step.value) for step in self.steps), default=0.0)

    def level_text(self, level: float) -> str:
        """Write a value of the output."""
        return text.amount(level, self._scale, percent=self.percent)

    def step_text(self, step: Step) -> str:
        """Write a step's size, with its standard error if it has one."""
        size = text.amount(step.value, self._scale, percent=self.percent, signed=True)
        if step.error <= _ROUNDING * self._scale:
            return size
        error = self.level_text(step.error)
        if not error.strip("0.%"):  # Rounded to zero, it would read as no error.
            error = f"{100 * step.error:.1g}%" if self.percent else f"{step.error:.1g}"
        return f"{size} ± {error}"


def walks(explanation: Explanation, max_display: int | None) -> Iterator[Walk]:
    """Yield each row's walk: its largest features first, then all others as one."""
    label = labeller(explanation)
    for row, values in enumerate(explanation.values):
        kept = leading_before_rest(np.abs(values), max_display)
        errors = _errors(explanation, row)
        steps = [Step(label(row, j), values[j], errors[j]) for j in kept]
        walk = Walk(
            start=explanation.base_values[row],
            end=explanation.predictions[row],
            steps=steps + _rest(explanation, row, kept),
            percent=is_percent(explanation),
        )
        yield _closed(walk, explanation.report.tolerance or 0.0)


def is_percent(explanation: Explanation) -> bool:
    """Whether the output is written as a percentage."""
    return explanation.report.output_space == "probability"


def labeller(explanation: Explanation) -> Callable[[int, int], str]:
    """Return a function of row and feature position that gives "Job = fixed"."""

    @cache
    def cells(position: int) -> list | None:
        column = explanation.feature_values(position)
        return None if column is None else column.tolist()

    def label(row: int, position: int) -> str:
        name, column = explanation.feature_names[position], cells(position)
        if column is None:
            return name
        return text.assignment(name, text.value_text(column[row]))

    return label


def force_order(walk: Walk) -> tuple[list[Step], np.ndarray]:
    """Line up the steps so that those up and those down meet at the prediction.

    Returns the steps from left to right, and the edges between them.
    """
    up = [step for step in reversed(walk.steps) if step.value > 0]
    down = [step for step in walk.steps if step.value < 0]
    left = walk.end - sum(step.value for step in up)
    return up + down, left + np.cumsum([0.0, *(abs(step.value) for step in up + down)])


def _errors(explanation: Explanation, row: int) -> np.ndarray:
    if explanation.standard_errors is None:
        return np.zeros(len(explanation.feature_names))
    return np.nan_to_num(explanation.standard_errors[row], posinf=0.0)


def _rest(explanation: Explanation, row: int, kept: np.ndarray) -> list[Step]:
    rest = np.delete(explanation.values[row], kept)
    count = len(rest) + explanation.n_omitted
    omitted = explanation.omitted_values
    total = rest.sum() + (0.0 if omitted is None else omitted[row])
    return [Step(text.others(count), total, is_feature=False)] if count else []


def _closed(walk: Walk, tolerance: float) -> Walk:
    """Show any gap between the values' total and the model's own output."""
    gap = walk.end - walk.edges[-1]
    length = sum(abs(step.value) for step in walk.steps)
    rounding = _ROUNDING * abs(walk.end)
    if abs(gap) <= max(tolerance, rounding, _VISIBLE_SHARE * length):
        return walk
    return replace(
        walk, steps=[*walk.steps, Step("unexplained", gap, is_feature=False)]
    )

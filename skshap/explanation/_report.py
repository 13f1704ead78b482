"""How an explanation was made, and whether it passed its check."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from html import escape
from typing import Any


@dataclass(frozen=True, kw_only=True)
class Report:
    """How an explanation was made, and whether it passed its check.

    Attributes
    ----------
    method : str
        The method that computed the values, such as ``"tree"``.
    model_type : str
        The name of the model's class.
    task : {"regression", "classification", "anomaly"}
        What the model does.
    target : object
        The one class label or output index explained, otherwise None.
    output_space : {"prediction", "probability", "margin"}
        The scale of the values.
    exact : bool
        Whether these are the Shapley values, rather than an estimate of them.
    n_background, n_background_given : int
        The background rows used and given. Both are 0 for path-dependent values.
    efficiency_passed : bool or None
        Whether base value + values matched the model's own output in every row.
        None, like the next two, when this was not checked.
    max_residual : float or None
        The largest gap between the two.
    tolerance : float or None
        The largest gap allowed.

    Examples
    --------
    >>> from sklearn.datasets import load_diabetes
    >>> from sklearn.linear_model import Ridge
    >>> from skshap import Explainer
    >>> X, y = load_diabetes(return_X_y=True, as_frame=True)
    >>> report = Explainer(Ridge()).fit(X, y).explain(X).report
    >>> report.method, report.exact, report.efficiency_passed
    ('linear', True, True)
    """

    method: str
    model_type: str
    task: str
    target: Any
    output_space: str
    exact: bool
    n_background: int
    n_background_given: int
    efficiency_passed: bool | None
    max_residual: float | None
    tolerance: float | None

    def summary(self) -> dict[str, str]:
        """Return the report in words, as heading: text."""
        target = "" if self.target is None else f", target {self.target}"
        quality = "exact" if self.exact else "approximate"
        quality = "all coalitions" if self.method == quality else quality
        return {
            "model": f"{self.model_type} ({self.task})",
            "method": f"{self.method} ({quality})",
            "output": f"{self.output_space}{target}",
            "background": self._background_text(),
            "efficiency": self._efficiency_text(),
        }

    def _background_text(self) -> str:
        if self.n_background == 0:
            return "none (path-dependent: the covers stored in the trees)"
        if self.n_background == self.n_background_given:
            return counted(self.n_background, "row")
        return f"{self.n_background:,} of {self.n_background_given:,} rows"

    def _efficiency_text(self) -> str:
        if self.efficiency_passed is None:
            return "not checked"
        return (
            f"{'passed' if self.efficiency_passed else 'FAILED'} (largest residual "
            f"{self.max_residual:.1e}, tolerance {self.tolerance:.1e})"
        )

    def __str__(self) -> str:
        return summary_text(self.summary())

    def _repr_html_(self) -> str:
        return summary_html(self.summary())


def counted(count: int, noun: str) -> str:
    """Return "1 row" or "2,000 rows"."""
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def summary_text(summary: dict[str, str]) -> str:
    """Lay out headings and their texts in two columns."""
    return "\n".join(f"  {heading:<12}{text}" for heading, text in summary.items())


def summary_html(summary: dict[str, str]) -> str:
    """Lay out headings and their texts as a table."""
    rows = "".join(
        f'<tr><th style="text-align:left">{escape(heading)}</th>'
        f'<td style="text-align:left">{escape(text)}</td></tr>'
        for heading, text in summary.items()
    )
    return f"<table>{rows}</table>"


def merge_reports(reports: Sequence[Report]) -> Report:
    """Return a report that claims only what holds for all of `reports`."""
    verdicts = [report.efficiency_passed for report in reports]
    passed = False if False in verdicts else None if None in verdicts else True
    checked = [] if passed is None else reports
    return replace(
        reports[0],
        method=_distinct(report.method for report in reports),
        model_type=_distinct(report.model_type for report in reports),
        exact=all(report.exact for report in reports),
        n_background=min(report.n_background for report in reports),
        n_background_given=min(report.n_background_given for report in reports),
        efficiency_passed=passed,
        max_residual=_largest(report.max_residual for report in checked),
        tolerance=_largest(report.tolerance for report in checked),
    )


def _distinct(names: Iterable[str]) -> str:
    return ", ".join(dict.fromkeys(names))


def _largest(numbers: Iterable[float | None]) -> float | None:
    return max((number for number in numbers if number is not None), default=None)

"""An explanation as text and as notebook HTML, without any plotting library."""

from __future__ import annotations

from html import escape
from typing import TYPE_CHECKING

from skshap.explanation._report import counted, summary_html, summary_text

if TYPE_CHECKING:
    import pandas as pd

    from skshap.explanation._explanation import Explanation

_N_FEATURES_SHOWN = 6
_N_ROWS_SHOWN = 5
_BAR_PIXELS = 120


def as_text(explanation: Explanation) -> str:
    """Return the size and the report."""
    return f"{headline(explanation)}\n{summary_text(explanation.summary())}"


def as_html(explanation: Explanation) -> str:
    """Return the report, the leading features and the first rows of the table."""
    html = summary_html(explanation.summary())
    head = ""
    if len(explanation):
        importance = explanation.importance().head(_N_FEATURES_SHOWN)
        html += _importance_bars(importance)
        head = _first_rows(explanation, list(importance.index))
    # The classes keep a notebook from reading names with dollar signs as formulas.
    return (
        '<div class="tex2jax_ignore mathjax_ignore" style="overflow-x:auto">'
        f"<strong>{headline(explanation)}</strong>"
        '<div style="display:flex;flex-wrap:wrap;gap:0 2em;align-items:flex-start">'
        f"{html}</div>{head}</div>"
    )


def headline(explanation: Explanation, noun: str = "Explanation") -> str:
    """Return, say, "Explanation of 5 rows x 3 features"."""
    sizes = zip(explanation.values.shape, ("row", "feature", "output"), strict=False)
    return f"{noun} of " + " x ".join(counted(*size) for size in sizes)


def _importance_bars(importance: pd.Series) -> str:
    scale = _BAR_PIXELS / (importance.max() or 1.0)
    rows = "".join(
        f'<tr><td>{escape(name)}</td><td style="text-align:left;white-space:nowrap">'
        '<span style="display:inline-block;height:.8em;background:#2b7bdc;'
        f'width:{value * scale:.0f}px"></span> {value:.3g}</td></tr>'
        for name, value in importance.items()
    )
    return (
        '<table><tr><th></th><th style="text-align:left">mean |SHAP value|</th></tr>'
        f"{rows}</table>"
    )


def _first_rows(explanation: Explanation, features: list[str]) -> str:
    frame = explanation[:_N_ROWS_SHOWN].select(features=features).to_frame()
    table = frame.head(_N_ROWS_SHOWN).to_html(float_format="{:.4g}".format, border=0)
    return (
        f"{table}<small>The first rows and leading features; "
        "<code>to_frame()</code> has them all.</small>"
    )

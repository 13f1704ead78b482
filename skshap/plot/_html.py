"""One self-contained page: the report, a beeswarm, and the clicked row's waterfall.

All geometry is worked out here, as for the static plots. The page's script only
hands it to plotly.
"""

from __future__ import annotations

import json
from html import escape
from importlib.resources import files
from string import Template
from typing import TYPE_CHECKING, Any

import numpy as np

from skshap.plot._geometry import colors, text
from skshap.plot._geometry.selection import (
    check_count,
    check_rows,
    sample_rows,
    shown_features,
    shuffled_rows,
)
from skshap.plot._geometry.swarm import KEY_OFFSET, Swarm, swarms
from skshap.plot._geometry.walk import Walk, is_percent, walks

if TYPE_CHECKING:
    from skshap.explanation import Explanation

_MAX_OUTPUTS = 20
_N_DISPLAYED = 10


def html_page(
    explanation: Explanation,
    *,
    title: str | None = None,
    max_rows: int = 2000,
    max_features: int = 50,
) -> str:
    """Return the page that `Explanation.to_html` writes, as a string.

    Parameters
    ----------
    explanation : Explanation
        What to show, with at most 20 outputs.
    title : str, optional
        The page's heading.
    max_rows : int, default=2000
        Beyond this, the page shows a fixed random sample of the rows, and says so.
    max_features : int, default=50
        The number of leading features that the selector offers.

    Returns
    -------
    str

    Examples
    --------
    >>> from sklearn.datasets import load_diabetes
    >>> from sklearn.linear_model import Ridge
    >>> from skshap import Explainer
    >>> from skshap.plot import html_page
    >>> X, y = load_diabetes(return_X_y=True, as_frame=True)
    >>> html_page(Explainer(Ridge()).fit(X, y).explain(X[:50]))[:15]
    '<!DOCTYPE html>'
    """
    from plotly.offline import get_plotlyjs

    _check_size(explanation, max_features)
    rows = sample_rows(len(explanation), max_rows)
    data = _page_data(explanation, rows, max_features)
    return Template(_asset("page.html")).substitute(
        title=escape(title or f"SHAP values of {explanation.report.model_type}"),
        report=_report(explanation, len(rows)),
        style=_asset("page.css"),
        plotly=get_plotlyjs(),
        # With no "<" left, no name or value can end the script element.
        data=json.dumps(data, separators=(",", ":")).replace("<", "\\u003c"),
        script=_asset("page.js"),
    )


def _check_size(explanation: Explanation, max_features: int) -> None:
    check_rows(explanation)
    check_count("max_features", max_features)
    if len(explanation.output_names) > _MAX_OUTPUTS:
        raise ValueError(
            f"A page holds at most {_MAX_OUTPUTS} outputs, and there are "
            f"{len(explanation.output_names)}. Choose one with target=."
        )


def _asset(name: str) -> str:
    return (files("skshap.plot") / name).read_text(encoding="utf-8")


def _report(explanation: Explanation, n_shown: int) -> str:
    rows = f"{len(explanation):,}"
    if n_shown < len(explanation):
        rows = f"a random {n_shown:,} of {rows}"
    return "".join(
        f"<div><dt>{heading}</dt><dd>{escape(words)}</dd></div>"
        for heading, words in (explanation.summary() | {"rows": rows}).items()
    )


def _page_data(explanation: Explanation, rows: np.ndarray, max_features: int) -> dict:
    outputs = (explanation.select(target=name) for name in explanation.output_names)
    return {
        "rows": [text.value_text(label) for label in explanation.index[rows]],
        "drawOrder": shuffled_rows(len(rows)).tolist(),
        "keyOffset": KEY_OFFSET,
        "percent": is_percent(explanation),
        "displayed": _N_DISPLAYED,
        "palette": colors.dot_palette(),
        "shades": colors.N_SHADES,
        "missingCode": colors.MISSING_CODE,
        "outputs": [_output_data(output, rows, max_features) for output in outputs],
    }


def _output_data(explanation: Explanation, rows: np.ndarray, max_features: int) -> dict:
    # Features are ranked on all rows, so that the order is that of importance().
    leaders = explanation.importance().index[:max_features]
    sample = explanation[rows]
    lines = swarms(sample, shown_features(sample, leaders, None))
    return {
        "unit": explanation.unit,
        "swarms": [_swarm_data(sample, line) for line in lines],
        "walks": [_walk_data(walk) for walk in walks(sample, _N_DISPLAYED)],
    }


def _swarm_data(explanation: Explanation, line: Swarm) -> dict[str, Any]:
    column = explanation.feature_values(line.name)
    cells = [] if column is None else column
    return {
        "name": line.name,
        "height": line.height,
        "label": text.fold(line.name),
        "values": [float(f"{value:.5g}") for value in line.values],
        "offsets": line.offsets.round(3).tolist(),
        "codes": line.codes.tolist(),
        "cells": [text.shorten(text.value_text(cell), 60) for cell in cells],
        "key": [
            (text.shorten(name, 18), c) for name, c in colors.level_key(line.scale)
        ],
    }


def _walk_data(walk: Walk) -> dict[str, Any]:
    steps = walk.steps
    return {
        "labels": [
            walk.start_name,
            *(text.fold(s.label) for s in steps),
            walk.end_name,
        ],
        "edges": [float(f"{edge:.12g}") for edge in walk.edges],
        "texts": [walk.step_text(step) for step in steps],
        "errors": [float(f"{step.error:.3g}") for step in steps],
        "colors": [step.color for step in steps],
        "ends": [walk.level_text(walk.start), walk.level_text(walk.end)],
    }

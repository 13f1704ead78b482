"""The bar plot of mean absolute SHAP values."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from skshap.plot import _axes
from skshap.plot._geometry import colors, text
from skshap.plot._geometry.cohorts import split_rows
from skshap.plot._geometry.selection import check_rows, one_output, shown_features
from skshap.plot._geometry.walk import is_percent

if TYPE_CHECKING:
    from skshap.explanation import Explanation

_MAX_NUMBERED_SERIES = 4


def bar(
    explanation: Explanation,
    *,
    features: Any = None,
    max_display: int | None = 10,
    show_other: bool = True,
    cohorts: Any = None,
    target: Any = None,
    ax: Axes | None = None,
) -> Axes:
    """Draw each feature's mean absolute SHAP value; classes or cohorts side by side.

    Parameters
    ----------
    features : list of str or int, optional
        The features to show, in this order. By default, the largest.
    max_display : int or None, default=10
        How many features to show by default; None for all.
    show_other : bool, default=True
        Whether to add a bar for the features past `max_display`: the mean absolute
        value of their sum.
    cohorts : str or array-like of shape (n,), optional
        A feature's name, or a label for each row, to compare groups of rows. Numbers
        with more than six distinct values are split at their median.
    target : object, optional
        The output to show. By default all are; `cohorts` needs a single one.
    ax : Axes, optional
        Where to draw; by default in a new figure.

    Returns
    -------
    Axes
    """
    check_rows(explanation)
    if cohorts is None:
        explanation = explanation.select(target=target)
    else:
        explanation = one_output(explanation, target)
    shown = shown_features(explanation, features, max_display, show_other=show_other)
    heights = _heights(explanation, np.abs(shown.values), cohorts)
    percent = is_percent(explanation)

    inches_each = 0.2 + 0.14 * min(heights.shape[1], 6)
    ax = _axes.axes_or_new(ax, _axes.height_for(len(heights), inches_each))
    if cohorts is None and heights.shape[1] == 1:
        fills = [colors.NEUTRAL if j is None else colors.BLUE for j in shown.positions]
        _draw_bars(ax, heights, [fills], percent)
    else:
        bars = _draw_bars(ax, heights, colors.distinct(heights.shape[1]), percent)
        _axes.add_key(ax, zip(heights.columns, bars, strict=True), loc="best")
    _axes.list_down(ax, shown.names)
    ax.set_xlim(0, 1.12 * _axes.shared_range(ax, 0, heights.to_numpy().max())[1] or 1.0)
    label = text.with_unit("mean |SHAP value|", explanation.unit)
    _axes.name_axis(ax.xaxis, label, percent=percent)
    return ax


def _heights(explanation: Explanation, sizes: np.ndarray, cohorts: Any) -> pd.DataFrame:
    """Return the mean sizes, with a column for each cohort or output."""
    if cohorts is not None:
        groups = split_rows(explanation, cohorts)
        means = np.column_stack([sizes[rows].mean(axis=0) for _, rows in groups])
        return pd.DataFrame(
            means, columns=[f"{name} (n = {rows.sum():,})" for name, rows in groups]
        )
    noun = "class" if explanation.report.task == "classification" else "output"
    names = [f"{noun} {text.shorten(name, 30)}" for name in explanation.output_names]
    return pd.DataFrame(sizes.mean(axis=0), columns=names)


def _draw_bars(ax: Axes, heights: pd.DataFrame, fills: list, percent: bool) -> list:
    table = heights.to_numpy()
    n_features, n_series = table.shape
    thickness = 0.76 / n_series
    containers = []
    for series, fill in enumerate(fills):
        places = np.arange(n_features) + (series - (n_series - 1) / 2) * thickness
        containers.append(
            ax.barh(places, table[:, series], height=thickness, color=fill)
        )
        if n_series <= _MAX_NUMBERED_SERIES:
            size = "medium" if n_series == 1 else "x-small"
            for place, height in zip(places, table[:, series], strict=True):
                label = text.amount(height, table.max(), percent=percent)
                _axes.write_beside(ax, label, height, place, fontsize=size)
    return containers

"""The decision plot: many rows' ways from the base value to their predictions."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.colors import Colormap

from skshap.plot import _axes
from skshap.plot._geometry import colors, text
from skshap.plot._geometry.scale import clipped_range
from skshap.plot._geometry.selection import (
    Shown,
    one_output,
    sample_rows,
    shown_features,
    sum_of_rest,
    with_rest,
)
from skshap.plot._geometry.walk import is_percent, labeller

if TYPE_CHECKING:
    from skshap.explanation import Explanation


def decision(
    explanation: Explanation,
    *,
    features: Any = None,
    max_display: int | None = 10,
    max_rows: int = 200,
    target: Any = None,
    palette: Any = None,
    ax: Axes | None = None,
) -> Axes:
    """Draw a line for each row that adds up its SHAP values, from the top down.

    Up to seven rows are named in a key. More are coloured by their prediction.

    Parameters
    ----------
    features : list of str or int, optional
        The features to show, in this order. By default, those with the largest mean
        absolute SHAP value. The others share the last step.
    max_display : int or None, default=10
        How many features to show by default; None for all.
    max_rows : int, default=200
        Beyond this, the plot shows a fixed random sample of the rows, and says so.
    target : object, optional
        The output to show, if there are several.
    palette : str, Colormap or list of colours, optional
        The colours from low predictions to high.
    ax : Axes, optional
        Where to draw; by default in a new figure.

    Returns
    -------
    Axes
    """
    explanation = one_output(explanation, target)
    shown = _all_steps(explanation, features, max_display)
    rows = sample_rows(len(explanation), max_rows)
    totals = np.c_[explanation.base_values[rows], shown.values[rows]].cumsum(axis=1)
    ramp = colors.colormap(palette)

    ax = _axes.axes_or_new(ax, _axes.height_for(totals.shape[1]))
    if len(rows) <= len(colors.CATEGORIES):
        _draw_named(ax, totals, explanation.index[rows])
    else:
        _draw_many(ax, totals, ramp)
    _axes.list_down(ax, ["base value", *_names(explanation, shown)])
    _axes.add_rules(ax, "y")
    ax.axvline(totals[:, 0].mean(), **_axes.GUIDE)
    label = f"running total of the {text.shorten(explanation.unit, 50)}"
    if len(rows) < len(explanation):
        label += f"\n{len(rows):,} random rows of {len(explanation):,}"
    _axes.name_axis(ax.xaxis, label, percent=is_percent(explanation))
    return ax


def _all_steps(
    explanation: Explanation, features: Any, max_display: int | None
) -> Shown:
    """Return the features shown and, so that lines reach the prediction, the rest."""
    shown = shown_features(explanation, features, max_display, show_other=False)
    rest = sum_of_rest(explanation.values, shown.positions)
    if explanation.omitted_values is not None:
        rest += explanation.omitted_values
    n_features = len(explanation.feature_names) + explanation.n_omitted
    return with_rest(shown, rest, n_features - len(shown.names))


def _names(explanation: Explanation, shown: Shown) -> list[str]:
    if len(explanation) > 1:
        return shown.names
    label = labeller(explanation)
    pairs = zip(shown.names, shown.positions, strict=True)
    return [
        name if position is None else label(0, position) for name, position in pairs
    ]


def _draw_named(ax: Axes, totals: np.ndarray, labels: Any) -> None:
    places = np.arange(totals.shape[1])
    lines = [
        ax.plot(total, places, marker="o", markersize=4, color=color)[0]
        for total, color in zip(totals, colors.distinct(len(totals)), strict=True)
    ]
    names = [f"row {text.shorten(text.value_text(label), 24)}" for label in labels]
    _axes.add_key(ax, zip(names, lines, strict=True), loc="best")


def _draw_many(ax: Axes, totals: np.ndarray, ramp: Colormap) -> None:
    places = np.arange(totals.shape[1])
    lines = LineCollection(
        [np.c_[total, places] for total in totals],
        array=totals[:, -1],
        cmap=ramp,
        clim=clipped_range(totals[:, -1]),
        linewidths=0.9,
        alpha=float(np.clip(8 / len(totals) ** 0.5, 0.1, 0.9)),
    )
    ax.add_collection(lines)
    ax.autoscale_view()

"""The heatmap: the SHAP values of all rows, under their predictions."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from skshap.plot import _axes
from skshap.plot._geometry import colors, text
from skshap.plot._geometry.ordering import by_similarity, pooled
from skshap.plot._geometry.selection import check_choice, one_output, shown_features
from skshap.plot._geometry.walk import is_percent

if TYPE_CHECKING:
    from skshap.explanation import Explanation

_ORDERS = {
    "similarity": "similar ones together",
    "prediction": "by prediction",
    "given": "in the order given",
}
_MAX_COLUMNS = 500
# The height of the curve of predictions, in lines of the heatmap.
_CURVE_LINES = 2.5


def heatmap(
    explanation: Explanation,
    *,
    features: Any = None,
    max_display: int | None = 10,
    order: str = "similarity",
    target: Any = None,
    palette: Any = None,
    ax: Axes | None = None,
) -> Axes:
    """Draw a column of SHAP values for each row, under a curve of the predictions.

    Colours are clipped at the 99th percentile of the absolute values. Past 500 rows,
    each column is the mean of a run of neighbours.

    Parameters
    ----------
    features : list of str or int, optional
        The features to show, in this order. By default, those with the largest mean
        absolute SHAP value, and the sum of the others.
    max_display : int or None, default=10
        How many features to show by default; None for all.
    order : {"similarity", "prediction", "given"}, default="similarity"
        The order of the rows, from left to right.
    target : object, optional
        The output to show, if there are several.
    palette : str, Colormap or list of colours, optional
        The colours from negative values to positive.
    ax : Axes, optional
        Where to draw; by default in a new figure.

    Returns
    -------
    Axes
    """
    check_choice("order", order, tuple(_ORDERS))
    explanation = one_output(explanation, target)
    shown = shown_features(explanation, features, max_display)
    rows = _row_order(explanation, shown.values, order)
    cells = pooled(shown.values[rows], _MAX_COLUMNS)
    limit = float(np.percentile(np.abs(cells), 99) or np.abs(cells).max() or 1.0)
    ramp, n_lines = colors.colormap(palette, colors.DIVERGING), len(shown.names)

    ax = _axes.axes_or_new(ax, _axes.height_for(n_lines + _CURVE_LINES, 0.32), 9.0)
    image = ax.imshow(
        cells.T,
        cmap=ramp,
        vmin=-limit,
        vmax=limit,
        aspect="auto",
        interpolation="nearest",
        extent=(0, len(rows), n_lines - 0.5, -0.5),
    )
    _axes.list_down(ax, shown.names)
    ax.set_ylim(n_lines - 0.5, -0.5 - _CURVE_LINES)
    ax.xaxis.set_major_locator(MaxNLocator("auto", integer=True, steps=[1, 2, 5, 10]))
    _axes.name_axis(ax.xaxis, f"rows, {_ORDERS[order]}")
    share = n_lines / (n_lines + _CURVE_LINES)
    bar = _axes.add_colorbar(ax, image, "", height=share, extend="both")
    label = text.fold(text.with_unit("SHAP value", explanation.unit), 40)
    _axes.name_axis(bar.ax.yaxis, label, percent=is_percent(explanation))
    _draw_predictions(
        ax.inset_axes((0, share + 0.02, 1, 0.98 - share)), explanation, rows
    )
    return ax


def _row_order(explanation: Explanation, values: np.ndarray, order: str) -> np.ndarray:
    if order == "similarity":
        return by_similarity(values)
    if order == "prediction":
        return np.argsort(explanation.predictions, kind="stable")
    return np.arange(len(values))


def _draw_predictions(ax: Axes, explanation: Explanation, rows: np.ndarray) -> None:
    levels = np.c_[explanation.predictions, explanation.base_values][rows]
    predictions, base_values = pooled(levels, _MAX_COLUMNS).T
    edges = np.linspace(0, 1, len(predictions) + 1)
    ax.stairs(predictions, edges, baseline=base_values, fill=True, color=colors.NEUTRAL)
    ax.stairs(base_values, edges, baseline=None, color=colors.DARK, linewidth=0.7)
    ax.set(xlim=(0, 1), xticks=[])
    ax.spines[["top", "left", "bottom"]].set_visible(False)
    ax.yaxis.tick_right()
    ax.yaxis.set_major_locator(MaxNLocator(3))
    ax.tick_params(labelsize="small")
    _axes.name_axis(ax.yaxis, "prediction", percent=is_percent(explanation))
    ax.yaxis.label.set(rotation=0, ha="right", va="center")

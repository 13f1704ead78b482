"""Importances that were measured several times: over folds, or over shuffles."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from skshap.plot import _axes
from skshap.plot._geometry import colors, text
from skshap.plot._geometry.selection import leading


def fold_importance(
    importances: pd.DataFrame,
    *,
    unit: str = "",
    max_display: int | None = 10,
    ax: Axes | None = None,
) -> Axes:
    """Draw each feature's mean importance as a bar, with a dot for each fold.

    Parameters
    ----------
    importances : DataFrame of shape (n_folds, n_features)
        The mean absolute SHAP values of each fold.
    unit : str, optional
        The name of the model's output. One that starts with "probability" is written
        as a percentage.
    max_display : int or None, default=10
        How many of the leading features to show; None for all.
    ax : Axes, optional
        Where to draw; by default in a new figure.

    Returns
    -------
    Axes

    Examples
    --------
    >>> import pandas as pd
    >>> from matplotlib.figure import Figure
    >>> from skshap.plot import fold_importance
    >>> importances = pd.DataFrame({"age": [1.0, 1.2], "income": [3.0, 2.0]})
    >>> ax = fold_importance(importances, ax=Figure().subplots())
    >>> [float(bar.get_width()) for bar in ax.patches]
    [2.5, 1.1]
    """
    measured = importances.to_numpy(dtype=float).T
    ax = _draw_spread(measured, list(importances.columns), "fold", max_display, ax)
    label = text.with_unit("mean |SHAP value|", unit)
    _axes.name_axis(ax.xaxis, label, percent=unit.startswith("probability"))
    return ax


def permutation_importance(
    importances: np.ndarray,
    feature_names: Sequence[Any],
    *,
    max_display: int | None = 10,
    ax: Axes | None = None,
) -> Axes:
    """Draw the mean drop in score as a bar, with a dot for each shuffle.

    Parameters
    ----------
    importances : ndarray of shape (n_features, n_repeats)
        The drop in score of each shuffle.
    feature_names : list of str
        The features' names.
    max_display : int or None, default=10
        How many of the leading features to show; None for all.
    ax : Axes, optional
        Where to draw; by default in a new figure.

    Returns
    -------
    Axes

    Examples
    --------
    >>> from matplotlib.figure import Figure
    >>> from skshap.plot import permutation_importance
    >>> drops = [[0.01, -0.01], [0.2, 0.3]]
    >>> ax = permutation_importance(drops, ["age", "income"], ax=Figure().subplots())
    >>> [label.get_text() for label in ax.get_yticklabels()]
    ['income', 'age']
    """
    measured = np.asarray(importances, dtype=float)
    ax = _draw_spread(measured, list(feature_names), "shuffle", max_display, ax)
    _axes.name_axis(ax.xaxis, "drop in score when the feature is shuffled")
    return ax


def _draw_spread(
    measured: np.ndarray,
    names: list,
    noun: str,
    max_display: int | None,
    ax: Axes | None,
) -> Axes:
    if measured.ndim != 2 or len(measured) != len(names) or not measured.size:
        raise ValueError(
            f"importances must hold at least one {noun} for each of the {len(names)} "
            f"features, but has the shape {measured.shape}."
        )
    kept = leading(measured.mean(axis=1), max_display)
    measured, places = measured[kept], np.arange(len(kept))
    n_repeats = measured.shape[1]
    nudges = 0.44 * ((np.arange(n_repeats) + 0.5) / n_repeats - 0.5)

    ax = _axes.axes_or_new(ax, _axes.height_for(len(kept)))
    bars = ax.barh(
        places, measured.mean(axis=1), height=0.7, color=colors.BLUE, alpha=0.3
    )
    dots = ax.scatter(measured, places[:, None] + nudges, s=14, c=colors.BLUE, lw=0)
    ax.axvline(0, **_axes.GUIDE)
    ax.use_sticky_edges = bool(measured.min() >= 0)
    _axes.list_down(ax, [names[position] for position in kept])
    entries = [(f"mean of {n_repeats}", bars), (f"one {noun}", dots)]
    _axes.add_key(ax, entries, loc="lower right")
    return ax

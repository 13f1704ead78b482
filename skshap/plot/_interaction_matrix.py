"""The matrix of mean absolute interaction values."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.patches import Rectangle

from skshap.plot import _axes
from skshap.plot._geometry import colors, text
from skshap.plot._geometry.selection import one_output, shown_features
from skshap.plot._geometry.walk import is_percent

if TYPE_CHECKING:
    from skshap.explanation import Interactions

_MAX_NUMBERED_FEATURES = 12
_MAIN_EFFECT = "#e4e6e9"


def matrix(
    interactions: Interactions,
    *,
    features: Any = None,
    max_display: int | None = 10,
    target: Any = None,
    ax: Axes | None = None,
) -> Axes:
    """Draw the lower triangle of ``interactions.importance()``.

    Main effects, on the diagonal, are grey: they are usually so much larger that on
    one colour scale the pairs could not be told apart.

    Parameters
    ----------
    features : list of str or int, optional
        The features to show, in this order. By default, those with the largest mean
        absolute SHAP value.
    max_display : int or None, default=10
        How many features to show by default; None for all.
    target : object, optional
        The output to show, if there are several.
    ax : Axes, optional
        Where to draw; by default in a new figure.

    Returns
    -------
    Axes
    """
    explanation = one_output(interactions.explanation, target)
    names = shown_features(explanation, features, max_display, show_other=False).names
    sizes = interactions.select(target=target).importance().loc[names, names].to_numpy()
    pairs = np.ma.masked_array(sizes, mask=~np.tri(len(names), k=-1, dtype=bool))
    largest = pairs.filled(0).max() or 1.0
    percent = is_percent(explanation)

    side = _axes.height_for(len(names) + 1, 0.48)
    ax = _axes.axes_or_new(ax, side, side + 1.8)
    image = ax.imshow(
        pairs, cmap=colors.SEQUENTIAL, vmin=0, vmax=largest, aspect="auto"
    )
    for place in range(len(names)):
        ax.add_patch(
            Rectangle((place - 0.5, place - 0.5), 1, 1, facecolor=_MAIN_EFFECT)
        )
    if len(names) <= _MAX_NUMBERED_FEATURES:
        _write_sizes(ax, sizes, largest, percent)
    _axes.list_down(ax, names)
    _axes.list_across(ax, names)
    ax.tick_params(length=0)
    ax.spines["bottom"].set_visible(False)
    main = ("main effect", Rectangle((0, 0), 1, 1, facecolor=_MAIN_EFFECT))
    _axes.add_key(ax, [main], loc="upper right")
    label = text.fold(text.with_unit("mean |interaction value|", explanation.unit), 55)
    _axes.name_axis(_axes.add_colorbar(ax, image, "").ax.yaxis, label, percent=percent)
    return ax


def _write_sizes(ax: Axes, sizes: np.ndarray, largest: float, percent: bool) -> None:
    scale = max(sizes.max(), largest)
    for i, j in np.argwhere(np.tri(len(sizes))).tolist():
        on_dark = i != j and sizes[i, j] > 0.55 * largest
        ax.text(
            j,
            i,
            text.amount(sizes[i, j], scale, percent=percent),
            ha="center",
            va="center",
            fontsize="small" if len(sizes) <= 10 else "x-small",
            color="white" if on_dark else "black",
        )

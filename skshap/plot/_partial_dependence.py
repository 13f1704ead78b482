"""Partial dependence on one feature, with each row's own curve, or on two."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable

from skshap.plot import _axes, _feature_axis
from skshap.plot._geometry import colors, text
from skshap.plot._geometry.scale import Scale, to_scale
from skshap.plot._geometry.selection import sample_rows

_MAX_CURVES = 100
_MAX_MARKED_POINTS = 12
_MAX_TICKS = 20


def partial_dependence(
    grid_values: Sequence[Any],
    average: np.ndarray,
    feature_names: Sequence[Any],
    *,
    individual: np.ndarray | None = None,
    unit: str = "",
    ax: Axes | None = None,
) -> Axes:
    """Draw the model's mean output over a grid of one or two features.

    Two numeric features give a contour plot. If one of the two has a few values, each
    of them gets a curve; otherwise each pair of values gets a coloured cell.

    Parameters
    ----------
    grid_values : list of 1 or 2 arrays
        The values, numeric or categorical, that each feature was set to.
    average : ndarray of the grid's shape
        The mean of one output at each point of the grid.
    feature_names : list of 1 or 2 str
        The features' names.
    individual : ndarray of shape (n, ...), optional
        Each row's own output (ICE). For one feature, up to 100 rows are drawn.
    unit : str, optional
        The name of the model's output. One that starts with "probability" is written
        as a percentage.
    ax : Axes, optional
        Where to draw; by default in a new figure.

    Returns
    -------
    Axes

    Examples
    --------
    >>> from matplotlib.figure import Figure
    >>> from skshap.plot import partial_dependence
    >>> grid, average = [["fixed", "freelance"]], [0.2, 0.4]
    >>> ax = partial_dependence(grid, average, ["Job"], ax=Figure().subplots())
    >>> [label.get_text() for label in ax.get_xticklabels()]
    ['fixed', 'freelance']
    """
    average = np.asarray(average, dtype=float)
    _check_shapes(grid_values, average, feature_names, individual)
    scales = [to_scale(grid, len(grid)) for grid in grid_values]
    keyed = _keyed_feature(scales)

    ax = _axes.axes_or_new(ax, 4.6, 7.0)
    output_axis = ax.yaxis
    if len(scales) == 1:
        _draw_mean_and_rows(ax, scales[0], average, individual)
        _feature_axis.label_feature_axis(ax, scales[0], feature_names[0])
    elif keyed is not None:
        curves = np.moveaxis(average, keyed, 0)
        _draw_keyed(
            ax, scales[1 - keyed], curves, grid_values[keyed], feature_names[keyed]
        )
        _feature_axis.label_feature_axis(
            ax, scales[1 - keyed], feature_names[1 - keyed]
        )
    else:
        surface = _draw_surface(ax, grid_values, scales, average)
        _axes.name_axis(ax.xaxis, text.fold(feature_names[0], 60))
        _axes.name_axis(ax.yaxis, text.fold(feature_names[1], 45))
        output_axis = _axes.add_colorbar(ax, surface, "").ax.yaxis
    label = text.fold(unit or "partial dependence", 45)
    _axes.name_axis(output_axis, label, percent=unit.startswith("probability"))
    return ax


def _check_shapes(
    grid_values: Sequence[Any],
    average: np.ndarray,
    names: Sequence[Any],
    individual: Any,
) -> None:
    if len(grid_values) not in (1, 2) or len(names) != len(grid_values):
        raise ValueError(
            "Pass a list of one or two grids and a name for each, not "
            f"{len(grid_values)} grids and {len(names)} names."
        )
    grid = tuple(len(values) for values in grid_values)
    if average.shape != grid or (
        individual is not None and np.shape(individual)[1:] != grid
    ):
        raise ValueError(
            f"average and each row of individual must have the grid's shape, {grid}. "
            "If the model has several outputs, pass one of them."
        )


def _keyed_feature(scales: list[Scale]) -> int | None:
    """Return the feature, if any, with few enough values to give each a curve."""
    few = [j for j, s in enumerate(scales) if len(s.numbers) <= len(colors.CATEGORIES)]
    return min(
        few,
        key=lambda j: (scales[j].is_continuous, len(scales[j].numbers)),
        default=None,
    )


def _draw_curves(ax: Axes, scale: Scale, curves: np.ndarray, **style: Any) -> Any:
    """Draw a line for each row of `curves`; a missing value's point stands apart."""
    x = _feature_axis.positions(scale)
    order = np.argsort(x)
    joined = order[~scale.missing[order]]
    if scale.missing.any():
        apart: dict[str, Any] = style | {
            "linestyle": "none",
            "marker": style.get("marker") or "_",
        }
        ax.plot(x[scale.missing], curves[:, scale.missing].T, **apart)
    return ax.plot(x[joined], curves[:, joined].T, **style)[0]


def _draw_mean(ax: Axes, scale: Scale, mean: np.ndarray, color: str) -> Any:
    marked = not scale.is_continuous or len(mean) <= _MAX_MARKED_POINTS
    return _draw_curves(
        ax,
        scale,
        mean[None],
        color=color,
        linewidth=2.2,
        # No value lies between two categories.
        linestyle="-" if scale.is_continuous else "none",
        marker="o" if marked else "",
    )


def _draw_mean_and_rows(
    ax: Axes, scale: Scale, mean: np.ndarray, individual: Any
) -> None:
    if individual is None:
        _draw_mean(ax, scale, mean, colors.BLUE)
        return
    curves = np.asarray(individual)[sample_rows(len(individual), _MAX_CURVES)]
    rows = _draw_curves(ax, scale, curves, color=colors.BLUE, alpha=0.22, linewidth=0.7)
    entries = [
        (f"mean of {len(individual):,} rows", _draw_mean(ax, scale, mean, colors.PINK)),
        (f"one row ({len(curves)} shown)", rows),
    ]
    _axes.add_key(ax, entries, loc="lower right", bbox_to_anchor=(1, 1), ncols=2)


def _draw_keyed(
    ax: Axes, scale: Scale, curves: np.ndarray, levels: Any, name: Any
) -> None:
    fills = colors.distinct(len(curves))
    entries = [
        (text.shorten(text.value_text(level), 20), _draw_mean(ax, scale, curve, fill))
        for level, curve, fill in zip(levels, curves, fills, strict=True)
    ]
    title = _axes.plain(text.fold(name, 20))
    _axes.add_key(ax, entries, title=title, loc="upper left", bbox_to_anchor=(1, 1))


def _draw_surface(
    ax: Axes, grid_values: Sequence[Any], scales: list[Scale], average: np.ndarray
) -> ScalarMappable:
    if all(scale.kind == "number" and not scale.missing.any() for scale in scales):
        x, y = (scale.numbers for scale in scales)
        heights = average[np.ix_(x.argsort(), y.argsort())].T
        bands = ax.contourf(np.sort(x), np.sort(y), heights, 12, cmap=colors.RAMP)
        bands.set(edgecolor="white", linewidth=0.4, antialiased=True)
        return bands
    image = ax.imshow(average.T, cmap=colors.RAMP, origin="lower", aspect="auto")
    for axis, grid in zip((ax.xaxis, ax.yaxis), grid_values, strict=True):
        labels = [
            _axes.plain(text.shorten(text.value_text(value), 24)) for value in grid
        ]
        stride = 1 + (len(labels) - 1) // _MAX_TICKS
        axis.set_ticks(range(0, len(labels), stride), labels[::stride])
    ax.tick_params(axis="x", labelrotation=90)
    return image

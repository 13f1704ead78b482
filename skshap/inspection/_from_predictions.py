"""Summaries for callers who evaluate their own model."""

from typing import Any, NamedTuple

import numpy as np

from skshap._typing import Array
from skshap.inspection._checks import check_count


class Importances(NamedTuple):
    """The mean and the spread of each feature's change in the metric."""

    means: Array
    stds: Array


class Curve(NamedTuple):
    """The mean and the spread of the predictions at each point of a grid."""

    mean: Array
    std: Array


def permutation_importance_from_preds(
    base_metric: float, permuted_metrics: Any, n_features: int, n_repeats: int
) -> Importances:
    """Summarise how far a metric moves when each feature is shuffled.

    Parameters
    ----------
    base_metric : float
        The metric, such as an error, with nothing shuffled.
    permuted_metrics : array-like of shape (n_features, n_repeats), or flat
        The metric after each shuffle: all of the first feature's, then the next's.
    n_features, n_repeats : int
        The number of features, and of shuffles of each.

    Returns
    -------
    means : ndarray of shape (n_features,)
        The mean of ``permuted - base``; negative where shuffling lowers the metric.
    stds : ndarray of shape (n_features,)
        Its population standard deviation.

    Examples
    --------
    >>> from skshap.inspection import permutation_importance_from_preds
    >>> means, stds = permutation_importance_from_preds(0.1, [0.2, 0.3, 0.4], 1, 3)
    >>> means.round(4), stds.round(4)
    (array([0.2]), array([0.0816]))
    """
    if np.ndim(base_metric):
        raise ValueError(
            f"base_metric has shape {np.shape(base_metric)}. Pass one number."
        )
    sizes = {"n_features": n_features, "n_repeats": n_repeats}
    metrics = _as_matrix("permuted_metrics", permuted_metrics, sizes)
    return Importances(*_summarise(metrics - float(base_metric)))


def partial_dependence_grid(
    preds_at_gridpoints: Any, n_grid: int, n_samples: int
) -> Curve:
    """Summarise the predictions for all rows at each point of a grid.

    Parameters
    ----------
    preds_at_gridpoints : array-like of shape (n_grid, n_samples), or flat
        All rows' predictions at the first point, then at the next.
    n_grid, n_samples : int
        The number of points, and of rows.

    Returns
    -------
    mean : ndarray of shape (n_grid,)
        The partial dependence.
    std : ndarray of shape (n_grid,)
        The population standard deviation of the rows' own curves.

    Examples
    --------
    >>> from skshap.inspection import partial_dependence_grid
    >>> mean, std = partial_dependence_grid([1, 2, 3, 5, 5, 5], 2, 3)
    >>> mean, std.round(4)
    (array([2., 5.]), array([0.8165, 0.    ]))
    """
    sizes = {"n_grid": n_grid, "n_samples": n_samples}
    predictions = _as_matrix("preds_at_gridpoints", preds_at_gridpoints, sizes)
    return Curve(*_summarise(predictions))


def _as_matrix(name: str, values: Any, sizes: dict[str, int]) -> Array:
    height, width = (check_count(*size) for size in sizes.items())
    matrix = np.asarray(values, dtype=np.float64)
    if matrix.shape not in ((height, width), (height * width,)):
        raise ValueError(
            f"{name} has shape {matrix.shape}. Pass shape ({', '.join(sizes)}) = "
            f"{(height, width)}, or those {height * width} numbers flat."
        )
    return matrix.reshape(height, width)


def _summarise(matrix: Array) -> tuple[Array, Array]:
    # Measured from its first entry, a constant row has no spread, not even rounding.
    first = np.nan_to_num(matrix[:, 0], posinf=0, neginf=0)
    shifted = matrix - first[:, None]
    return first + shifted.mean(axis=1), shifted.std(axis=1)

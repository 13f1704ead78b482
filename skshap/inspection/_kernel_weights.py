"""The Shapley kernel, for callers who run their own regression."""

from math import comb, lgamma
from typing import Any, NamedTuple

import numpy as np

from skshap._typing import Array
from skshap.inspection._checks import check_count

#: The inverse of a number with a larger logarithm is 0 in float64.
_LOG_UNDERFLOW = 750
_MOST_BITS = 62


class Design(NamedTuple):
    """Coalitions, and the weight of each in a regression."""

    coalitions: Array
    weights: Array


def kernel_shap_weight(n_features: int, coalition_size: int) -> float:
    """Give the Shapley kernel ``(M - 1) / (C(M, s) * s * (M - s))``.

    Parameters
    ----------
    n_features : int
        The number M of features.
    coalition_size : int
        The number s of features in the coalition, from 0 to M.

    Returns
    -------
    float
        The weight, correctly rounded. It is 0 for the empty and the full coalition,
        which a regression must treat as constraints.

    Examples
    --------
    >>> from skshap.inspection import kernel_shap_weight
    >>> [kernel_shap_weight(4, size) for size in range(5)]
    [0.0, 0.25, 0.125, 0.25, 0.0]
    """
    m = check_count("n_features", n_features)
    s = check_count("coalition_size", coalition_size, 0)
    if s > m:
        raise ValueError(f"coalition_size must be at most n_features={m}; got {s}.")
    log_count = lgamma(m + 1) - lgamma(s + 1) - lgamma(m - s + 1)
    if s in (0, m) or log_count > _LOG_UNDERFLOW:
        return 0.0
    return (m - 1) / (comb(m, s) * s * (m - s))


def shapley_sampling_weights(n_features: int, n_samples: int, seed: Any) -> Design:
    """Draw coalitions for a weighted regression that estimates Shapley values.

    Every coalition but the empty and the full one is equally likely, so that the
    kernel enters once, as the weight. They come in complementary pairs, and none
    repeats before all have been drawn: ``2**n_features - 2`` of them give the exact
    values. Regress under the constraint that the values add up to the difference
    between the full and the empty coalition. With many features, `KernelExplainer`
    needs far fewer coalitions for the same error.

    Parameters
    ----------
    n_features : int
        The number of features, at least 2.
    n_samples : int
        The number of coalitions.
    seed : int, Generator or None
        The same integer gives the same coalitions.

    Returns
    -------
    coalitions : ndarray of shape (n_samples, n_features)
        1 where a feature is in the coalition, otherwise 0.
    weights : ndarray of shape (n_samples,)
        The `kernel_shap_weight` of each. Beyond about 1,000 features they underflow.

    Examples
    --------
    >>> from skshap.inspection import shapley_sampling_weights
    >>> coalitions, weights = shapley_sampling_weights(2, 4, seed=0)
    >>> coalitions.sum(axis=1), weights
    (array([1, 1, 1, 1]), array([0.5, 0.5, 0.5, 0.5]))
    """
    m = check_count("n_features", n_features, 2)
    n = check_count("n_samples", n_samples)
    rng = np.random.default_rng(seed)
    halves = _draw_halves(m, (n + 1) // 2, rng)
    halves ^= rng.integers(2, size=(len(halves), 1))
    coalitions = np.stack([halves, 1 - halves], axis=1).reshape(-1, m)[:n]
    sizes, which = np.unique(coalitions.sum(axis=1), return_inverse=True)
    weights = np.array([kernel_shap_weight(m, size) for size in sizes])
    return Design(coalitions, weights[which])


def _draw_halves(m: int, n_pairs: int, rng: np.random.Generator) -> Array:
    """Draw one coalition of each pair; among many features, none ever repeats."""
    if m > _MOST_BITS:
        return rng.integers(2, size=(n_pairs, m))
    available = 2 ** (m - 1) - 1
    rest = rng.choice(available, n_pairs % available, replace=False)
    whole = np.arange(n_pairs - len(rest)) % available
    codes = rng.permutation(np.concatenate([whole, rest])) + 1
    return codes[:, None] >> np.arange(m) & 1

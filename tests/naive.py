"""Slow, plain references. They use nothing of skshap, only the model's own output."""

from itertools import combinations
from math import factorial

import numpy as np
import pandas as pd
from scipy import sparse


def shapley(game, n_players):
    """Shapley values from the values of all coalitions, indexed by bit mask."""
    values = np.zeros((n_players, *game.shape[1:]))
    for mask in range(2**n_players - 1):
        size = mask.bit_count()
        weight = (
            factorial(size) * factorial(n_players - size - 1) / factorial(n_players)
        )
        for i in range(n_players):
            if not mask >> i & 1:
                values[i] += weight * (game[mask | 1 << i] - game[mask])
    return values


def interactions(game, n_players):
    """Half of each pair's interaction index; the diagonal completes the values."""
    matrix = np.zeros((n_players, n_players, *game.shape[1:]))
    for i, j in combinations(range(n_players), 2):
        a, b = 1 << i, 1 << j
        for mask in range(2**n_players):
            if not mask & (a | b):
                size = mask.bit_count()
                weight = factorial(size) * factorial(n_players - size - 2)
                gain = game[mask | a | b] - game[mask | a] - game[mask | b] + game[mask]
                matrix[i, j] += weight / factorial(n_players - 1) * gain / 2
        matrix[j, i] = matrix[i, j]
    diagonal = shapley(game, n_players) - matrix.sum(axis=1)
    matrix[range(n_players), range(n_players)] = diagonal
    return matrix


def hybrids(X, row, background, known):
    """Every background row under each row of ``known``, a mask of the columns."""
    n = background.shape[0]
    source = np.where(
        np.repeat(known, n, axis=0), n, np.tile(range(n), len(known))[:, None]
    )
    columns = np.arange(known.shape[1])
    if isinstance(X, pd.DataFrame):
        pool = pd.concat([background, X.iloc[[row]]], ignore_index=True)
        return pd.DataFrame(
            {
                name: pool[name].take(source[:, j]).reset_index(drop=True)
                for j, name in enumerate(pool.columns)
            }
        )
    if sparse.issparse(X):
        pool = sparse.vstack([background, X[[row]]]).toarray()
        return sparse.csr_matrix(pool[source, columns])
    return np.concatenate([background, X[[row]]])[source, columns]


def coalitions(groups, n_columns):
    known = np.zeros((2 ** len(groups), n_columns), bool)
    for player, columns in enumerate(groups):
        known[:, columns] = (np.arange(len(known)) >> player & 1)[:, None]
    return known


def interventional(predict, X, background, *, groups=None, weights=None, solve=shapley):
    """Enumerate over ``predict``. ``groups`` lists each player's column positions.

    The result is (rows, players[, players][, outputs]), like ``Explanation.values``.
    """
    groups = groups or [[j] for j in range(X.shape[1])]
    known = coalitions(groups, X.shape[1])
    results = []
    for row in range(X.shape[0]):
        output = np.asarray(predict(hybrids(X, row, background, known)), dtype=float)
        output = output.reshape(len(known), background.shape[0], *output.shape[1:])
        results.append(solve(np.average(output, axis=1, weights=weights), len(groups)))
    return np.array(results)


def path_dependent(trees, X, *, groups=None, solve=shapley):
    """Enumerate the game in which unknown splits follow the covers.

    A tree is a leaf's value, or a tuple
    ``(column, goes_left(value), left_cover, right_cover, left_tree, right_tree)``.
    """
    groups = groups or [[j] for j in range(X.shape[1])]
    known = coalitions(groups, X.shape[1])

    def expect(tree, x):
        if not isinstance(tree, tuple):
            return np.multiply.outer(np.ones(len(known)), tree)
        column, goes_left, left_cover, right_cover, left, right = tree
        cover = left_cover + right_cover
        share = left_cover / cover if cover else 0.5
        share = np.where(known[:, column], float(goes_left(x[column])), share)
        return (share * expect(left, x).T + (1 - share) * expect(right, x).T).T

    games = [sum(expect(tree, x) for tree in trees) for x in np.asarray(X)]
    return np.array([solve(game, len(groups)) for game in games])


def sklearn_tree(estimator, scale=1.0, node=0):
    """A fitted numeric scikit-learn tree in the form that ``path_dependent`` takes."""
    tree = estimator.tree_
    left, right = tree.children_left[node], tree.children_right[node]
    if left < 0:
        return scale * tree.value[node].squeeze()

    def goes_left(x):
        if np.isnan(x):
            return tree.missing_go_to_left[node]
        return float(np.float32(x)) <= tree.threshold[node]

    covers = tree.weighted_n_node_samples[[left, right]]
    children = [sklearn_tree(estimator, scale, child) for child in (left, right)]
    return (tree.feature[node], goes_left, *covers, *children)


def assert_close(actual, expected, tolerance=1e-9, scale=None):
    """Equal in shape, and within ``tolerance`` of the largest expected value."""
    assert np.shape(actual) == np.shape(expected)
    scale = np.abs(expected).max() if scale is None else scale
    np.testing.assert_allclose(actual, expected, rtol=0, atol=tolerance * scale)

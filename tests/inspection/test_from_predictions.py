import numpy as np
import pytest

from skshap.inspection import partial_dependence_grid, permutation_importance_from_preds


def test_importance_is_the_mean_rise_and_its_population_spread():
    metrics = [[0.2, 0.3, 0.4], [0.05, 0.05, 0.05]]
    for given in (metrics, np.ravel(metrics)):
        result = permutation_importance_from_preds(0.1, given, 2, 3)
        np.testing.assert_allclose(result.means, [0.2, -0.05], rtol=1e-15)
        np.testing.assert_allclose(result.stds, [np.sqrt(0.02 / 3), 0], rtol=1e-15)


def test_the_grid_gives_mean_and_spread_and_none_for_constants():
    predictions = [[1, 2, 3], [0.1, 0.1, 0.1], [1e9 + 1, 1e9 + 2, 1e9 + 3]]
    for given in (predictions, np.ravel(predictions)):
        mean, std = partial_dependence_grid(given, 3, 3)
        np.testing.assert_array_equal(mean, [2, 0.1, 1e9 + 2])
        np.testing.assert_array_equal(std, np.sqrt([2 / 3, 0, 2 / 3]))


@pytest.mark.parametrize(
    "values", [np.ones(5), np.ones((3, 2)), np.ones((2, 3, 1)), []]
)
def test_wrong_sizes_raise(values):
    with pytest.raises(ValueError, match=r"\(n_grid, n_samples\) = \(2, 3\)"):
        partial_dependence_grid(values, 2, 3)
    with pytest.raises(ValueError, match=r"\(n_features, n_repeats\) = \(2, 3\)"):
        permutation_importance_from_preds(0, values, 2, 3)


def test_bad_counts_and_base_raise():
    with pytest.raises(ValueError, match="n_samples must be an integer of 1"):
        partial_dependence_grid([], 2, 0)
    with pytest.raises(ValueError, match="n_features must be an integer"):
        permutation_importance_from_preds(0, [1, 2], 2.0, 1)
    with pytest.raises(ValueError, match="one number"):
        permutation_importance_from_preds([0, 0], [1, 2], 2, 1)

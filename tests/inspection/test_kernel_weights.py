import numpy as np
import pytest

from skshap.inspection import kernel_shap_weight, shapley_sampling_weights
from tests import naive


@pytest.mark.parametrize(
    ("m", "s", "weight"),
    [
        (4, 1, 0.25),
        (4, 2, 0.125),
        (2, 1, 0.5),
        (3, 1, 1 / 3),
        (10, 2, 0.0125),
        (1, 1, 0),
    ],
)
def test_known_weights(m, s, weight):
    assert kernel_shap_weight(m, s) == kernel_shap_weight(m, m - s) == weight


def test_many_features_do_not_overflow():
    assert kernel_shap_weight(np.int64(10**9), np.int64(1)) == 1e-9
    assert kernel_shap_weight(10**9, 10**8) == kernel_shap_weight(10**9, 0) == 0
    assert 1e-305 < kernel_shap_weight(1000, 500) < 1e-300


@pytest.mark.parametrize("arguments", [(0, 0), (3, 4), (3, -1), (3.5, 1), (3, True)])
def test_bad_sizes_raise(arguments):
    with pytest.raises(ValueError, match="must be"):
        kernel_shap_weight(*arguments)


@pytest.mark.parametrize("m", [2, 3, 9, 62, 63, 200])
def test_coalitions_are_proper_weighted_and_seeded(m):
    coalitions, weights = shapley_sampling_weights(m, 101, 0)
    sizes = coalitions.sum(axis=1)
    assert coalitions.shape == (101, m)
    assert set(coalitions.ravel()) == {0, 1}
    assert 0 < sizes.min() <= sizes.max() < m
    assert weights.tolist() == [kernel_shap_weight(m, size) for size in sizes]
    assert np.array_equal(shapley_sampling_weights(m, 101, 0).coalitions, coalitions)
    assert not np.array_equal(shapley_sampling_weights(m, 101, 1)[0], coalitions)


def regress(game, coalitions, weights):
    """Solve the weighted regression under the constraint that the values add up."""
    m = coalitions.shape[1]
    gains = game[coalitions @ (1 << np.arange(m))] - game[0]
    weighted = coalitions.T * weights
    system = np.block([[weighted @ coalitions, np.ones((m, 1))], [np.ones(m), 0]])
    return np.linalg.solve(system, [*weighted @ gains, game[-1] - game[0]])[:m]


def test_the_regression_converges_to_the_shapley_values():
    m = 10
    known = naive.coalitions([[j] for j in range(m)], m)
    game = np.exp(known @ np.random.default_rng(0).normal(size=m) / 2)
    truth = naive.shapley(game, m)

    def error(n):
        designs = [shapley_sampling_weights(m, n, seed) for seed in range(20)]
        errors = [np.linalg.norm(regress(game, *design) - truth) for design in designs]
        return np.mean(errors) / np.linalg.norm(truth)

    errors = [error(n) for n in (100, 800, 5000, 50_000)]
    assert errors == sorted(errors, reverse=True)
    assert errors[-1] < 1e-3
    assert error(2**m - 2) < 1e-12


def test_one_feature_has_no_coalition_to_draw():
    with pytest.raises(ValueError, match="n_features must be an integer of 2"):
        shapley_sampling_weights(1, 5, 0)

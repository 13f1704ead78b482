import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from tests.explanation.made import interactions, random_values


@pytest.fixture
def two_outputs():
    return interactions(random_values(5, 3, 3, 2), output_names=["u", "v"])


def test_importance_is_the_mean_size_of_each_cell(two_outputs):
    importance = two_outputs.importance()
    assert list(importance.index) == list(importance.columns) == ["x0", "x1", "x2"]
    assert_allclose(
        importance.loc["x0", "x2"], np.abs(two_outputs.values[:, 0, 2]).mean()
    )


def test_rows_and_outputs_stay_with_their_explanation(two_outputs):
    chosen = two_outputs[[3, 1]].select(target="v")
    assert_array_equal(chosen.values, two_outputs.values[[3, 1], ..., 1])
    assert_allclose(chosen.values.sum(axis=2), chosen.explanation.values)
    assert chosen.select(target="v") is chosen
    assert repr(chosen).startswith("Interactions of 2 rows x 3 features\n")


def test_unknown_target(two_outputs):
    with pytest.raises(ValueError, match="holds u, v"):
        two_outputs.select(target=0)

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from skshap.plot._geometry import text
from skshap.plot._geometry.ordering import by_similarity
from skshap.plot._geometry.scale import to_scale
from skshap.plot._geometry.swarm import offsets
from skshap.plot._geometry.walk import walks
from tests.explanation.made import make


@pytest.mark.parametrize(
    ("value", "written"),
    [
        (2017.0, "2017"),
        (1_700_000_010.0, "1700000010"),
        (np.float32(0.3), "0.3"),
        (1234.56, "1234.56"),
        (1e-10, "1e-10"),
        (np.inf, "inf"),
        (True, "True"),
        (pd.NA, "missing"),
        (pd.NaT, "missing"),
        (pd.Timestamp("2020-03-01"), "2020-03-01"),
        ([1, None], "[1, None]"),
    ],
)
def test_raw_values(value, written):
    assert text.value_text(value) == written


@pytest.mark.parametrize(
    ("value", "scale", "written"),
    [
        (-0.1234, 1.5, "−0.12"),
        (215_432.1, 30_000, "215,432"),
        (1.234e-10, 2e-10, "1.23e−10"),
        (5, 0, "5.00"),
        (-0.0, 1, "0"),
    ],
)
def test_amounts(value, scale, written):
    assert text.amount(value, scale) == written


def test_long_names_stay_distinct_at_either_end():
    filler = "x" * 99
    folded = {text.fold(f"{a}{filler}{b}") for a in "12" for b in "12"}
    assert len(folded) == 4
    assert {len(line) for name in folded for line in name.split("\n")} == {30}


def test_rare_levels_are_pooled():
    scale = to_scale(["d", "d", "b", "b", "a", "c", None], max_levels=2)
    assert scale.levels == ["b", "d", "2 more"]
    assert_array_equal(scale.numbers, [1, 1, 0, 0, 2, 2, np.nan])


def test_a_swarm_is_wide_where_dots_crowd():
    spread = offsets(np.r_[np.zeros(500), 1.0], (0, 1))
    assert spread[-1] == pytest.approx(0, abs=0.01)
    assert_allclose(np.histogram(spread[:-1], 10, (-0.5, 0.5))[0], 50, atol=2)


@pytest.mark.parametrize("seed", range(10))
def test_walks_end_at_the_prediction_and_orders_lose_no_row(seed):
    rng = np.random.default_rng(seed)
    values = rng.integers(-2, 3, size=rng.integers(1, 30, size=2)).astype(float)
    explanation = make(values)
    ends = [walk.edges[-1] for walk in walks(explanation, rng.integers(1, 12))]
    assert_allclose(ends, explanation.predictions)
    assert_array_equal(np.sort(by_similarity(values)), np.arange(len(values)))

"""The waterfall, the force plot and the staircase of a path."""

from dataclasses import replace
from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from matplotlib.text import Text
from numpy.testing import assert_allclose

from skshap import plot
from tests.explanation.made import PROBABILITY, make, random_values
from tests.plot.reading import arrows, names, words


@pytest.fixture
def loan():
    data = pd.DataFrame(
        {"Age": [0, 41], "Job": ["", "fixed"], "Debt": [0, np.nan], "a": 0, "b": 0}
    )
    values = [[0] * 5, [0.05, -0.2, 0.1, 0.01, 0.002]]
    return make(values, data, base=0.3, report=PROBABILITY, output_names=["bad"])


def test_waterfall(loan, ax):
    loan.plot.waterfall(1, max_display=3, ax=ax)
    steps = ["Job = fixed", "Debt = missing", "Age = 41", "2 other features"]
    assert names(ax) == ["base value", *steps, "prediction"]
    assert_allclose(arrows(ax), [[0.3, 0.1], [0.1, 0.2], [0.2, 0.25], [0.25, 0.262]])
    assert words(ax.texts) == ["−20.0%", "+10.0%", "+5.0%", "+1.2%", " 30.0%", " 26.2%"]
    assert ax.get_xlabel() == "probability of class bad"


def test_selected_features_still_lead_to_the_prediction(loan, ax):
    loan[-1].select(features="Age").plot.waterfall(ax=ax)
    assert names(ax)[1:-1] == ["Age = 41", "4 other features"]
    assert_allclose(arrows(ax)[-1], [0.35, 0.262])


def test_a_gap_to_the_models_output_is_shown(loan, ax):
    replace(loan, predictions=np.array([0.3, 0.5])).plot.waterfall(1, ax=ax)
    assert names(ax)[-2] == "unexplained"
    assert_allclose(arrows(ax)[-1], [0.262, 0.5])


def test_standard_errors(ax):
    make([[1.0, -3.0]], standard_errors=np.array([[0.0, 0.25]])).plot.waterfall(ax=ax)
    assert words(ax.texts)[:2] == ["−3.00 ± 0.25", "+1.00"]
    whiskers = ax.containers[0].lines[2][0].get_segments()
    assert_allclose(whiskers, [[[-2.25, 1], [-1.75, 1]]])


def test_a_small_error_is_not_written_as_zero(ax):
    errors = np.array([[2e-4]])
    make([[0.1]], standard_errors=errors, report=PROBABILITY).plot.waterfall(ax=ax)
    assert words(ax.texts)[0] == "+10.0% ± 0.02%"


def test_force_arrows_meet_at_the_prediction(loan, ax):
    loan.plot.force(1, max_display=3, ax=ax)
    expected = [[0.1, 0.112], [0.112, 0.162], [0.162, 0.262], [0.462, 0.262]]
    assert_allclose(arrows(ax), expected)
    assert words(ax.texts)[-3:] == [
        "−20.0%\nJob = fixed",
        "base value 30.0%",
        "prediction 26.2%",
    ]


def test_force_labels_do_not_collide():
    data = pd.DataFrame(
        {f"a_fairly_long_name_{j}": ["and its value"] for j in range(12)}
    )
    ax = make(random_values(1, 12), data).plot.force()
    ax.figure.draw_without_rendering()
    boxes = [Text.get_window_extent(label) for label in ax.texts]
    assert not any(a.overlaps(b) for a, b in combinations(boxes, 2))


def test_path(ax):
    trace = pd.DataFrame(
        {
            "step": [0, 1, 2],
            "changed": [None, "Job", "a group"],
            "Job": [None, "fixed", "fixed"],
            "prediction": [2.0, 5.0, 4.0],
            "contribution": [0.0, 3.0, -1.0],
        }
    )
    trace.attrs["unit"] = "margin"
    assert plot.path(trace, ax=ax).get_xlabel() == "margin"
    assert names(ax)[1:-1] == ["Job: missing → fixed", "a group"]
    assert_allclose(arrows(ax), [[2, 5], [5, 4]])
    with pytest.raises(ValueError, match="trace_path"):
        plot.path(trace[["Job"]])

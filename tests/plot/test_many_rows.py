"""The bar plot, heatmap, decision plot and interaction matrix."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from tests.explanation.made import interactions, make, random_values, three_classes
from tests.plot.reading import key, names


def widths(ax):
    return [[bar.get_width() for bar in series] for series in ax.containers]


def test_bar(ax):
    make([[1, -4, 1, -1], [-3, 2, 0, 1]]).plot.bar(max_display=2, ax=ax)
    assert names(ax) == ["x1", "x0", "2 other features"]
    assert widths(ax) == [[3, 2, 0.5]]


def test_bar_of_classes(ax):
    explanation = three_classes()
    explanation.plot.bar(ax=ax)
    assert key(ax) == ["class a", "class b", "class c"]
    assert_allclose(widths(ax), np.abs(explanation.values).mean(axis=0).T)


@pytest.mark.parametrize(
    ("cohorts", "labels", "means"),
    [
        (
            "age",
            ["age ≤ 3 (n = 4)", "age > 3 (n = 3)", "age missing (n = 1)"],
            [1.5, 5, 7],
        ),
        (list("abababab"), ["a (n = 4)", "b (n = 4)"], [3, 4]),
        (
            pd.Series([1] * 2 + [0] * 6, index=range(7, -1, -1), name="y"),
            ["y = 0 (n = 6)", "y = 1 (n = 2)"],
            [2.5, 6.5],
        ),
    ],
)
def test_bar_of_cohorts(ax, cohorts, labels, means):
    data = pd.DataFrame({"age": [*range(7), np.nan]})
    make(-np.arange(8)[:, None], data).plot.bar(cohorts=cohorts, ax=ax)
    assert key(ax) == labels
    assert_allclose(np.ravel(widths(ax)), means)


def test_cohorts_of_other_rows_are_refused():
    explanation = make([[1], [2]], pd.DataFrame({"a": [0, 1]}))
    with pytest.raises(ValueError, match="to_numpy"):
        explanation.plot.bar(cohorts=pd.Series([0, 1], index=[1, 2]))


def test_heatmap_keeps_rows_under_their_predictions(ax):
    values = random_values(40, 3)
    make(values).plot.heatmap(order="prediction", ax=ax)
    cells = ax.images[0].get_array()
    assert_array_equal(cells.T, values[np.argsort(values.sum(axis=1))])
    assert_allclose(
        ax.child_axes[-1].patches[0].get_data().values, 1 + cells.sum(axis=0)
    )
    assert sum(ax.images[0].get_clim()) == 0


def test_heatmap_puts_similar_rows_together(ax):
    # The three kinds have one total, so the predictions cannot separate them.
    rng = np.random.default_rng(0)
    values = np.eye(3)[rng.integers(3, size=90)] + rng.normal(0, 0.01, (90, 3))
    kinds = make(values).plot.heatmap(ax=ax).images[0].get_array().argmax(axis=0)
    assert np.count_nonzero(np.diff(kinds)) == 2


def test_heatmap_averages_neighbours_when_rows_are_many(ax):
    make(np.arange(1000)[:, None]).plot.heatmap(order="given", ax=ax)
    assert_array_equal(ax.images[0].get_array()[0], np.arange(0.5, 1000, 2))


def test_decision_lines_run_from_base_value_to_prediction(ax):
    explanation = make(random_values(20, 6))
    explanation.select(features=[0, 1, 2]).plot.decision(features=["x1"], ax=ax)
    assert names(ax) == ["base value", "x1", "5 other features"]
    totals = np.array(ax.collections[0].get_segments())[..., 0].T
    assert_allclose(totals[0], explanation.base_values)
    assert_allclose(totals[1] - totals[0], explanation.values[:, 1])
    assert_allclose(totals[2], explanation.predictions)


def test_decision_says_when_it_samples(ax):
    make(random_values(20, 2)).plot.decision(max_rows=10, ax=ax)
    assert len(ax.collections[0].get_segments()) == 10
    assert "10 random rows of 20" in ax.get_xlabel()


def test_decision_of_one_row_shows_its_label_and_values(ax):
    make([[1.0]], pd.DataFrame({"Job": ["fixed"]}, index=["Ann"])).plot.decision(ax=ax)
    assert (names(ax), key(ax)) == (["base value", "Job = fixed"], ["row Ann"])


def test_interaction_matrix(ax):
    pairs = interactions(random_values(9, 4, 4, 2), output_names=["u", "v"])
    assert pairs.plot(features=["x2", "x0"], target="v", ax=ax) is ax
    assert names(ax) == ["x2", "x0"]
    cells = ax.images[0].get_array()
    assert_allclose(cells.compressed(), [np.abs(pairs.values[:, 0, 2, 1]).mean()])
    with pytest.raises(ValueError, match="target='u'"):
        pairs.plot.matrix()

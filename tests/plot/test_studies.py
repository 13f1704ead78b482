"""The plots that take plain data."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal

from skshap import plot
from tests.plot.reading import key, names, words


def test_fold_importance(ax):
    importances = pd.DataFrame({"a": [1.0, 2.0], "b": [5.0, 3.0], "c": [0.0, 0.0]})
    assert plot.fold_importance(importances, unit="margin", max_display=2, ax=ax) is ax
    assert names(ax) == ["b", "a"]
    assert [bar.get_width() for bar in ax.patches] == [4, 1.5]
    assert ax.collections[0].get_offsets().round().tolist() == [
        [5, 0],
        [3, 0],
        [1, 1],
        [2, 1],
    ]
    assert ax.get_xlabel() == "mean |SHAP value| (margin)"


def test_permutation_importance_shows_negative_drops(ax):
    plot.permutation_importance(np.array([[-3.0, -5.0], [1.0, 2.0]]), ["a", "b"], ax=ax)
    assert names(ax) == ["b", "a"]
    assert ax.get_xlim()[0] < -5
    with pytest.raises(ValueError, match="each of the 3 features"):
        plot.permutation_importance(np.ones((2, 3)), ["a", "b", "c"])


def test_partial_dependence_with_individual_curves(ax):
    grid, rows = np.array([2.0, 0.0, 1.0]), np.arange(450.0).reshape(150, 3)
    plot.partial_dependence([grid], rows.mean(axis=0), ["a"], individual=rows, ax=ax)
    assert len(ax.lines) == 101
    assert_array_equal(
        ax.lines[-1].get_xydata(), np.c_[grid, rows.mean(axis=0)][[1, 2, 0]]
    )
    assert key(ax) == ["mean of 150 rows", "one row (100 shown)"]


def test_partial_dependence_on_categories(ax):
    grid = np.array(["v", np.nan, "u"], dtype=object)
    plot.partial_dependence([grid], [1, 2, 3], ["a"], ax=ax)
    labels = words(ax.get_xticklabels())
    drawn = {labels[int(x)]: y for line in ax.lines for x, y in line.get_xydata()}
    assert drawn == {"v": 1, "missing": 2, "u": 3}


@pytest.mark.parametrize("step", [1, -1])
def test_a_curve_for_each_of_a_few_levels(ax, step):
    average = np.arange(20.0).reshape(2, 10)
    grids, labels = [["v", "u"], np.arange(10)][::step], ["kind", "x"][::step]
    plot.partial_dependence(grids, average if step == 1 else average.T, labels, ax=ax)
    assert (key(ax), ax.get_xlabel()) == (["v", "u"], "x")
    assert_array_equal([line.get_ydata() for line in ax.lines], average)


def test_contours_put_the_first_feature_across(ax):
    x, y = np.arange(10.0), np.arange(12.0)
    plot.partial_dependence([x, y], x[:, None] + 0 * y, ["x", "y"], unit="u", ax=ax)
    bands = ax.collections[0]
    assert bands.get_paths()[-1].vertices[:, 0].min() == pytest.approx(bands.levels[-2])
    assert (ax.get_xlabel(), ax.child_axes[0].get_ylabel()) == ("x", "u")


def test_cells_for_many_levels(ax):
    average = np.arange(90.0).reshape(9, 10)
    plot.partial_dependence(
        [list("ihgfedcba"), np.arange(10)], average, ["a", "b"], ax=ax
    )
    assert words(ax.get_xticklabels()) == list("ihgfedcba")
    assert_array_equal(ax.images[0].get_array(), average.T)


def test_partial_dependence_refuses_wrong_shapes():
    with pytest.raises(ValueError, match="pass one of them"):
        plot.partial_dependence([[0, 1]], np.ones((3, 2)), ["a"])
    with pytest.raises(ValueError, match="one or two grids"):
        plot.partial_dependence([[0]] * 3, np.ones((1, 1, 1)), list("abc"))

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from tests.explanation.made import make, mixed_frame, random_values
from tests.plot.reading import dots, key, words


@pytest.mark.parametrize("seed", range(5))
@pytest.mark.parametrize("partner", ["number", "word", "rare"])
def test_the_interacting_feature_gives_the_colour(ax, seed, partner):
    rng = np.random.default_rng(seed)
    data = pd.DataFrame(rng.normal(size=(400, 3)), columns=["x", "number", "noise"])
    data["twin"] = data["x"] + rng.normal(0, 0.3, 400)
    data["word"] = rng.choice(list("abc"), 400)
    data["rare"] = (rng.random(400) < 0.05).astype(int)
    values = rng.normal(size=data.shape)
    effect = data["word"] == "b" if partner == "word" else data[partner]
    values[:, 0] = data["x"] * (3 + effect)
    make(values, data).plot.scatter("x", ax=ax)
    if partner == "word":
        assert ax.get_legend().get_title().get_text() == "word"
    else:
        assert ax.child_axes[0].get_ylabel() == partner


def test_an_additive_feature_has_one_colour(ax):
    data = np.random.default_rng(0).normal(size=(200, 3))
    points, fills = dots(make(2 * data, data).plot.scatter(1, ax=ax))
    assert_array_equal(points, np.sort(data[:, [1]], axis=0) * [1, 2])
    assert len(set(fills)) == 1 and not ax.child_axes


def test_missing_values_stand_apart(ax):
    data = pd.DataFrame({"a": [0, 10, np.nan], "b": ["u", "v", "u"]})
    make([[1, 0], [2, 0], [3, 0]], data).plot.scatter("a", color="b", ax=ax)
    (place,) = ax.get_xticks(minor=True)
    assert_allclose(dots(ax)[0], [[place, 3], [0, 1], [10, 2]])
    assert words(ax.get_xticklabels(minor=True)) == ["missing"]
    assert place < 0 <= min(ax.get_xticks())
    assert key(ax) == ["u", "v"]


def test_categories_keep_their_order(ax):
    size = pd.Categorical(["large", None, "small"], ["small", "unused", "large"])
    make([[1], [2], [3]], pd.DataFrame({"size": size})).plot.scatter("size", ax=ax)
    assert words(ax.get_xticklabels()) == ["small", "large", "missing"]
    assert_allclose(dots(ax)[0], [[0, 3], [1, 1], [2, 2]])


def test_dates_are_written_as_dates(ax):
    days = pd.DataFrame({"day": pd.date_range("2015-01-01", periods=6, freq="YS")})
    make(random_values(6, 1), days).plot.scatter("day", ax=ax)
    assert "2018" in words(ax.get_xticklabels())


@pytest.mark.parametrize("name", mixed_frame().columns)
def test_every_kind_of_column_as_axis_and_as_colour(ax, name):
    frame = mixed_frame()
    plots = make(random_values(*frame.shape), frame).plot
    for color in (name, "auto"):
        ax.clear()
        plots.scatter(name, color=color, ax=ax).figure.draw_without_rendering()
        points = np.vstack([marks.get_offsets() for marks in ax.collections])
        assert np.isfinite(points).sum() == 2 * len(frame)


def test_a_group_is_refused():
    groups = {"feature_names": ["g"], "feature_groups": {"g": ["a", "b"]}}
    explanation = make([[1], [2]], np.eye(2), column_names=["a", "b"], **groups)
    with pytest.raises(ValueError, match="'g' is a group"):
        explanation.plot.scatter("g")

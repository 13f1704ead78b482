import numpy as np
import pandas as pd
import pytest
from matplotlib.colors import to_hex
from numpy.testing import assert_allclose, assert_array_equal

from skshap.plot._geometry import colors
from tests.explanation.made import make, mixed_frame, random_values
from tests.plot.reading import dots, key, names, words


def one_feature(column):
    """Return an explanation whose SHAP values are the rows' positions."""
    return make(np.arange(len(column))[:, None], pd.DataFrame({"a": column}))


def test_ten_leading_features_and_a_neutral_line_for_the_rest(ax):
    values = random_values(30, 13)[:, ::-1]
    make(values).plot.beeswarm(ax=ax)
    assert names(ax) == [f"x{j}" for j in range(12, 2, -1)] + ["3 other features"]
    points, fills = dots(ax)
    line = points[:, 1].round()
    assert_array_equal(points[line == 0, 0], np.sort(values[:, 12]))
    assert_allclose(points[line == 10, 0], np.sort(values[:, :3].sum(axis=1)))
    assert set(fills[line == 10]) == {colors.NEUTRAL}


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({"features": ["x2", 0]}, ["x2", "x0"]),
        ({"max_display": 2}, ["x0", "x1", "x2"]),
        ({"max_display": 2, "show_other": False}, ["x0", "x1"]),
    ],
)
def test_choice_of_features(ax, options, expected):
    assert names(make(random_values(9, 3)).plot.beeswarm(ax=ax, **options)) == expected


def test_colours_are_clipped_at_the_5th_and_95th_percentiles(ax):
    _, fills = dots(one_feature([*range(100), 1e9]).plot.beeswarm(ax=ax))
    assert set(fills[:6]) == {to_hex(colors.RAMP(0.0))}
    assert set(fills[95:]) == {to_hex(colors.RAMP(1.0))}
    assert len(set(fills[[5, 8, 50, 92, 95]])) == 5


def test_a_rare_value_keeps_its_colour(ax):
    _, fills = dots(
        one_feature([0] * 99 + [1]).plot.beeswarm(palette=["k", "w"], ax=ax)
    )
    assert list(fills[-2:]) == ["#000000", "#ffffff"]


def test_levels_match_their_key_and_missing_values_are_crosses(ax):
    one_feature(["rent", None, "_own", "rent"]).plot.beeswarm(ax=ax)
    (levels,) = ax.artists
    swatches = [handle.get_color() for handle in levels.legend_handles]
    fill = dict(zip(words(levels.get_texts()), swatches, strict=True))
    assert list(dots(ax)[1]) == [fill["rent"], fill["_own"], fill["rent"]]
    assert fill["rent"] != fill["_own"]
    assert list(ax.collections[1].get_offsets()[:, 0]) == [1]
    assert key(ax) == ["missing"]


def test_a_key_shrinks_to_a_narrow_axes(ax):
    one_feature([f"a rather long level {j}" for j in range(4)]).plot.beeswarm(ax=ax)
    ax.set_position((0.1, 0.1, 0.4, 0.8))
    ax.figure.draw_without_rendering()
    assert ax.artists[0].get_window_extent().width <= ax.bbox.width
    assert len(set(words(ax.artists[0].get_texts()))) == 4


def test_a_group_is_neutral(ax):
    groups = {"feature_names": ["g"], "feature_groups": {"g": ["a", "b"]}}
    explanation = make([[1], [2]], np.eye(2), column_names=["a", "b"], **groups)
    assert set(dots(explanation.plot.beeswarm(ax=ax))[1]) == {colors.NEUTRAL}
    assert not ax.child_axes


def test_options(ax):
    values = random_values(200, 1)
    options = {"orientation": "vertical", "spread": 0.2, "point_size": 7}
    points, _ = dots(make(values).plot.beeswarm(colorbar=False, ax=ax, **options))
    assert_array_equal(np.sort(points[:, 1]), np.sort(values[:, 0]))
    assert 0.08 < np.abs(points[:, 0]).max() <= 0.1
    assert list(ax.collections[0].get_sizes()) == [7]
    assert not ax.child_axes


@pytest.mark.parametrize("orientation", ["horizontal", "vertical"])
def test_every_kind_of_column_has_a_mark_for_every_row(ax, orientation):
    frame = mixed_frame()
    make(random_values(*frame.shape), frame).plot.beeswarm(
        orientation=orientation, ax=ax
    )
    ax.figure.draw_without_rendering()
    n_missing = frame.isna().sum().sum()
    counts = [len(marks.get_offsets()) for marks in ax.collections]
    assert counts == [frame.size - n_missing, n_missing]


def test_rare_missing_values_do_not_bury_a_large_swarm(ax):
    one_feature(np.where(np.arange(100_000) % 50, 1.0, np.nan)).plot.beeswarm(ax=ax)
    rounds, crosses = (len(marks.get_offsets()) for marks in ax.collections)
    assert crosses / (rounds + crosses) == pytest.approx(0.02, abs=0.005)
    buried = [len(line.get_xdata()) for line in ax.lines if line.get_marker() == "x"]
    assert crosses + sum(buried) == 2000


def test_a_large_swarm_draws_every_dot_with_no_colour_on_top(ax):
    one_feature(np.arange(40_000) % 2).plot.beeswarm(palette=["k", "w"], ax=ax)
    batches = [line for line in ax.lines if line.get_marker() == "o"]
    points, fills = dots(ax)
    drawn = np.concatenate([points[:, 0], *(batch.get_xdata() for batch in batches)])
    assert_array_equal(np.sort(drawn), np.arange(40_000))
    for batch in batches:
        assert set(batch.get_xdata() % 2) == {batch.get_color() == "#ffffff"}
        assert batch.get_zorder() < ax.collections[0].get_zorder()
    assert np.mean(fills == "#ffffff") == pytest.approx(0.5, abs=0.02)

"""What all plots of an explanation promise."""

from dataclasses import replace

import matplotlib
import numpy as np
import pandas as pd
import pytest
from matplotlib import pyplot
from matplotlib.text import Text
from scipy import sparse
from sklearn.datasets import load_iris
from sklearn.ensemble import RandomForestClassifier

from skshap import Explainer
from tests.explanation.made import (
    PROBABILITY,
    make,
    mixed_frame,
    random_values,
    three_classes,
)

ARGUMENTS = {
    "bar": (),
    "beeswarm": (),
    "decision": (),
    "force": (0,),
    "heatmap": (),
    "scatter": (0,),
    "waterfall": (0,),
}


@pytest.fixture(params=ARGUMENTS)
def kind(request):
    return request.param


def draw(kind, explanation, **options):
    ax = getattr(explanation.plot, kind)(*ARGUMENTS[kind], **options)
    ax.figure.draw_without_rendering()
    return ax


def all_words(ax):
    return " ".join(text.get_text() for text in ax.findobj(Text)).replace("\n", " ")


@pytest.mark.parametrize("kind", ["bar", "beeswarm", "decision", "force", "waterfall"])
def test_a_shared_axis_shows_all_of_both_plots(kind):
    _, axes = pyplot.subplots(2, sharex=True)
    for ax, size in zip(axes, (10, 1), strict=True):
        draw(kind, make(size * random_values(20, 3)), ax=ax)
    low, high = axes[0].get_xlim()
    assert all(low <= ax.dataLim.x0 < ax.dataLim.x1 <= high for ax in axes)


def test_a_shared_axis_never_names_another_plots_lines():
    _, (first, second, third) = pyplot.subplots(1, 3, sharey=True)
    explanation = make(random_values(20, 3))
    explanation.plot.bar(features=[0, 1], ax=first)
    explanation.plot.beeswarm(features=[0, 1], ax=second)
    with pytest.raises(ValueError, match="Give both the same features="):
        explanation.plot.bar(features=[1, 0], ax=third)


def test_only_the_given_axes_change(kind):
    figure, (left, right) = pyplot.subplots(1, 2, figsize=(9, 4))
    before = dict(matplotlib.rcParams), left.get_position().bounds
    frame = mixed_frame()
    assert draw(kind, make(random_values(*frame.shape), frame), ax=left) is left
    assert left.has_data() and not right.has_data()
    assert figure.axes == [left, right] and pyplot.gca() is right
    assert pyplot.get_fignums() == [figure.number]
    assert tuple(figure.get_size_inches()) == (9, 4)
    assert (dict(matplotlib.rcParams), left.get_position().bounds) == before


def test_long_names_and_dollars_fit_a_new_figure(kind):
    awkward = r"_$\undefined{$ " + "very long " * 30
    frame = pd.DataFrame(
        {f"{awkward}{j}": [f"{awkward}a", "$^$"] * 30 for j in range(3)}
    )
    values = random_values(60, 3)
    ax = draw(kind, make(values, frame, report=PROBABILITY, output_names=[awkward]))
    assert r"_\$\undefined{\$" in all_words(ax)
    assert ax.get_position().width > 0.4


@pytest.mark.parametrize(
    "explanation",
    [
        make([[2.0]]),
        make(np.zeros((30, 3))),
        make(1e-12 * random_values(30, 3), base=0.0),
        make(1e12 * random_values(30, 3)),
        make(random_values(30, 14), sparse.eye(30, 14, format="csr")),
        make(random_values(3, 2), np.array([[1, "a"], [None, "b"], [2.5, None]])),
    ],
    ids=["one cell", "zeros", "tiny", "huge", "sparse", "objects"],
)
def test_unusual_explanations(kind, explanation, ax):
    assert draw(kind, explanation, ax=ax).has_data()
    assert np.isfinite([ax.get_xlim(), ax.get_ylim()]).all()
    assert "nan" not in all_words(ax)


def test_a_real_explanation_names_its_unit(kind, ax):
    X, y = load_iris(return_X_y=True, as_frame=True)
    model = RandomForestClassifier(5, random_state=0).fit(X, np.array(list("abc"))[y])
    draw(kind, Explainer(model).fit(X).explain(X), target="b", ax=ax)
    assert "probability of class b" in all_words(ax)
    assert "%" in all_words(ax)


@pytest.mark.parametrize("kind", [kind for kind in ARGUMENTS if kind != "bar"])
def test_several_outputs_need_a_target(kind):
    with pytest.raises(ValueError, match="target='a'"):
        draw(kind, three_classes())
    assert not pyplot.get_fignums()


def test_nothing_to_draw(kind):
    explanation = make(random_values(4, 2))
    with pytest.raises(ValueError, match="no rows"):
        draw(kind, explanation[:0])
    with pytest.raises(ValueError, match="NaN or infinite"):
        draw(kind, replace(explanation, values=np.full((4, 2), np.nan)))


@pytest.mark.parametrize(
    ("kind", "options", "message"),
    [
        ("beeswarm", {"max_display": 0}, "max_display must be"),
        ("beeswarm", {"orientation": "up"}, "orientation must be"),
        ("beeswarm", {"spread": 2}, "spread must be"),
        ("beeswarm", {"point_size": 0}, "point_size must be"),
        ("beeswarm", {"palette": "nope"}, "nope"),
        ("beeswarm", {"features": ["nope"]}, "no feature 'nope'"),
        ("bar", {"cohorts": [1, 2]}, "each of the 4 rows"),
        ("decision", {"max_rows": 0}, "max_rows must be"),
        ("heatmap", {"order": "up"}, "order must be"),
        ("scatter", {"feature": 0, "color": "nope"}, "no feature 'nope'"),
        ("waterfall", {}, "from 0 to 3, not None"),
        ("waterfall", {"row": 4}, "from 0 to 3, not 4"),
        ("force", {"row": "label"}, "get_loc"),
    ],
)
def test_bad_options_open_no_figure(kind, options, message):
    with pytest.raises(ValueError, match=message):
        getattr(make(random_values(4, 2)).plot, kind)(**options)
    assert not pyplot.get_fignums()

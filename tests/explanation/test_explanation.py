import pickle
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse

from skshap.explanation import Explanation
from tests.explanation.made import (
    REPORT,
    make,
    mixed_frame,
    random_values,
    three_classes,
)

CELLS = np.arange(24.0).reshape(6, 4)
NAMES = ["x0", "x1", "x2", "x3"]


@pytest.fixture(params=["pandas", "polars", "numpy", "csr_matrix", "csr_array"])
def explanation(request):
    if request.param == "pandas":
        data = pd.DataFrame(CELLS, columns=NAMES, index=list("ppqrst"))
    elif request.param == "polars":
        data = pytest.importorskip("polars").DataFrame(
            CELLS, schema=NAMES, orient="row"
        )
    else:
        data = (
            CELLS if request.param == "numpy" else getattr(sparse, request.param)(CELLS)
        )
    return three_classes(data=data)


@pytest.mark.parametrize(
    ("rows", "positions"),
    [
        (2, [2]),
        (np.int64(-1), [5]),
        (slice(None, None, -2), [5, 3, 1]),
        ([4, 0, 4], [4, 0, 4]),
        (np.arange(6) > 3, [4, 5]),
        ([], []),
    ],
)
def test_rows_keep_every_array_in_step(explanation, rows, positions):
    part = explanation[rows]
    assert len(part) == len(positions)
    assert type(part.data) is type(explanation.data)
    assert_array_equal(part.feature_values("x1"), CELLS[positions, 1])
    for name in ("values", "base_values", "predictions", "standard_errors"):
        assert_array_equal(getattr(part, name), getattr(explanation, name)[positions])


def test_a_labelled_mask_follows_its_labels():
    frame = pd.DataFrame(CELLS, columns=NAMES, index=list("abcdef"))
    mask = (frame["x0"] < 5).iloc[::-1]
    assert list(three_classes(data=frame)[mask].index) == ["a", "b"]


@pytest.mark.parametrize("rows", ["x0", (slice(None), 0), 1.5, None, [[0]]])
def test_other_keys_point_to_select(rows):
    with pytest.raises(TypeError, match="use select"):
        three_classes()[rows]


def test_iteration_gives_each_row():
    assert [len(row) for row in three_classes()] == [1] * 6


def test_select_an_output_by_label(explanation):
    chosen = explanation.select(target="b")
    assert (chosen.output_names, chosen.report.target) == (["b"], "b")
    assert_array_equal(chosen.values, explanation.values[..., 1])
    assert_array_equal(chosen.predictions, explanation.predictions[:, 1])
    assert_array_equal(chosen.standard_errors, explanation.standard_errors[..., 1])
    with pytest.raises(ValueError, match="no output 'a': this explanation holds b"):
        chosen.select(target="a")


def test_integer_labels_are_not_positions():
    explanation = replace(three_classes(), output_names=[2, 0, 1])
    assert_array_equal(explanation.select(target=0).values, explanation.values[..., 1])


def test_select_features_remembers_what_it_left_out(explanation):
    chosen = explanation.select(features=["x3", 0, "x1"]).select(features=["x1", "x3"])
    assert (chosen.feature_names, chosen.n_omitted) == (["x1", "x3"], 2)
    assert chosen.data.shape == (6, 2)
    assert_array_equal(chosen.feature_values("x3"), CELLS[:, 3])
    assert_array_equal(chosen.values, explanation.values[:, [1, 3]])
    assert_allclose(chosen.omitted_values, explanation.values[:, [0, 2]].sum(axis=1))


@pytest.mark.parametrize(
    ("features", "message"),
    [(["x11"], "no feature 'x11'. Try x1"), (4, "no feature 4"), ([], "at least one")],
)
def test_unknown_features(features, message):
    with pytest.raises(ValueError, match=message):
        three_classes().select(features=features)


def test_a_group_has_columns_but_no_value():
    explanation = make(
        random_values(6, 3),
        CELLS,
        feature_names=["pair", "alone", "x3"],
        column_names=NAMES,
        feature_groups={"pair": ["x0", "x2"], "alone": ["x1"]},
    )
    assert explanation.feature_values("pair") is None
    assert_array_equal(explanation.feature_values("alone"), CELLS[:, 1])
    assert_array_equal(explanation.feature_values("x3"), CELLS[:, 3])
    assert_array_equal(explanation.select(features="pair").data, CELLS[:, [0, 2]])


def test_importance_is_the_sorted_mean_size():
    importance = make([[1, -4, 0], [-3, 2, 0]]).importance()
    assert list(importance.items()) == [("x1", 3.0), ("x0", 2.0), ("x2", 0.0)]
    several = three_classes()
    assert several.importance()["x2"] == pytest.approx(
        np.abs(several.values[:, 2]).mean()
    )


@pytest.mark.parametrize(
    ("task", "space", "output", "column", "unit"),
    [
        ("regression", "prediction", 0, "prediction", "prediction"),
        ("regression", "margin", 0, "explained_regression_margin", "margin"),
        ("classification", "margin", 1, "explained_class_margin", "margin of class 1"),
        (
            "classification",
            "probability",
            "bad",
            "explained_class_probability",
            "probability of class bad",
        ),
        ("anomaly", "margin", "path_length", "path_length", "path length"),
    ],
)
def test_table_and_unit_name_the_output(task, space, output, column, unit):
    report = replace(REPORT, task=task, output_space=space)
    data = pd.DataFrame({"a": [0], "b": [0]}, index=["row"])
    explanation = make([[2, 3]], data, report=report, output_names=[output])
    assert explanation.unit == unit
    assert list(explanation.to_frame().loc["row"].items()) == [
        (column, 6),
        ("base_value", 1),
        ("φ_a", 2),
        ("φ_b", 3),
    ]


def test_several_outputs_add_an_index_level(explanation):
    frame = explanation.to_frame()
    for label in explanation.output_names:
        expected = explanation.select(target=label).to_frame()
        pd.testing.assert_frame_equal(frame.xs(label, level="output"), expected)


def test_a_multiindex_keeps_its_levels():
    index = pd.MultiIndex.from_product([["u", "v"], [1, 2, 3]], names=["who", "when"])
    frame = three_classes(data=pd.DataFrame(CELLS, index=index)).to_frame()
    assert frame.index.names == ["who", "when", "output"]
    assert frame.index[4] == ("u", 2, "b")


def test_concat_undoes_slicing(explanation):
    joined = Explanation.concat(explanation[i : i + 4] for i in (0, 4))
    pd.testing.assert_frame_equal(joined.to_frame(), explanation.to_frame())
    assert_array_equal(joined.feature_values("x2"), CELLS[:, 2])
    assert_array_equal(joined.standard_errors, explanation.standard_errors)
    assert joined.report == explanation.report


def test_concat_claims_only_what_holds_for_all_parts():
    exact = make([[1.0]])
    report = replace(REPORT, method="kernel", exact=False, max_residual=1e-8)
    sampled = make([[2.0]], base=5.0, report=report, standard_errors=np.array([[0.1]]))
    joined = Explanation.concat([exact, sampled])
    assert joined.report == replace(report, method="tree, kernel")
    assert_array_equal(joined.base_values, [1, 5])
    assert_array_equal(joined.standard_errors, [[0], [0.1]])

    report = replace(REPORT, efficiency_passed=None, max_residual=None, tolerance=None)
    assert Explanation.concat([exact, replace(exact, report=report)]).report == report


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"feature_names": ["y"]}, "differ in feature_names"),
        ({"output_names": [1]}, "differ in output_names"),
        ({"report": replace(REPORT, output_space="margin")}, "differ in unit"),
        ({"data": pd.DataFrame({"x0": [1]})}, "numpy and pandas"),
    ],
)
def test_concat_refuses_unlike_parts(change, message):
    with pytest.raises(ValueError, match=message):
        Explanation.concat([make([[1.0]]), replace(make([[1.0]]), **change)])


def test_concat_refuses_nothing():
    with pytest.raises(ValueError, match="at least one"):
        Explanation.concat([])


def test_to_shap(explanation):
    pytest.importorskip("shap")
    converted = explanation.to_shap()
    assert_array_equal(converted.data, CELLS)
    assert_array_equal(converted[:, "x1", "c"].values, explanation.values[:, 1, 2])
    assert converted[3, :, 1].base_values == explanation.base_values[3, 1]


def test_to_shap_keeps_raw_values():
    pytest.importorskip("shap")
    frame = mixed_frame()
    data = make(random_values(*frame.shape), frame).to_shap().data
    assert list(data[0, :8]) == list(frame.iloc[0, :8])
    assert pd.isna(data[1, :9]).all()


def test_repr_is_the_report():
    assert repr(three_classes()).splitlines() == [
        "Explanation of 6 rows x 4 features x 3 outputs",
        "  model       Model (classification)",
        "  method      tree (exact)",
        "  output      probability of a, b, c",
        "  background  200 of 1,000 rows",
        "  efficiency  passed (largest residual 1.0e-12, tolerance 1.0e-06)",
    ]


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ({"exact": False}, "approximate"),
        ({"n_background": 0}, "path-dependent"),
        ({"efficiency_passed": None}, "not checked"),
        ({"efficiency_passed": False}, "FAILED"),
    ],
)
def test_report_in_words(change, words):
    report = replace(REPORT, **change)
    assert words in str(report)
    assert words in report._repr_html_()


def test_notebook_html_keeps_names_as_text():
    name = "<i>x</i>"
    report = replace(REPORT, task="classification", model_type=name)
    data = pd.DataFrame({name: [1]}, index=[name])
    explanation = make([[2.0]], data, report=report, output_names=[name])
    assert name not in explanation._repr_html_()
    assert explanation._repr_html_().count("&lt;i&gt;x") == 5
    assert "0 rows" in explanation[:0]._repr_html_()


def test_pickling(explanation):
    copy = pickle.loads(pickle.dumps(explanation))
    pd.testing.assert_frame_equal(copy.to_frame(), explanation.to_frame())


def test_display_needs_no_plotting_library_and_plots_name_the_extra():
    code = (
        "import sys; sys.modules['matplotlib'] = sys.modules['plotly'] = None\n"
        "from tests.explanation.made import make\n"
        "print(make([[1.0]])._repr_html_()); make([[1.0]]).plot"
    )
    run = subprocess.run(
        [sys.executable, "-X", "utf8", "-c", code], capture_output=True
    )
    assert b"Explanation of 1 row" in run.stdout
    assert b"pip install 'skshap[plot]'" in run.stderr

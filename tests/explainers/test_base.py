"""Targets, groups, the efficiency check and the errors that all explainers share."""

import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import load_iris
from sklearn.ensemble import RandomForestClassifier, StackingRegressor, VotingRegressor
from sklearn.exceptions import NotFittedError
from sklearn.frozen import FrozenEstimator
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.neural_network import MLPRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.tree import DecisionTreeRegressor

from skshap import (
    EfficiencyError,
    Explainer,
    LinearExplainer,
    TreeExplainer,
    UnsupportedModelError,
    _workers,
    available_methods,
)
from skshap.explainers import _base
from tests import naive


@pytest.fixture(scope="module")
def iris():
    X, y = load_iris(return_X_y=True, as_frame=True)
    return X.set_axis(list("abcd"), axis=1)[::5], y[::5].map({0: "x", 1: "y", 2: "z"})


@pytest.fixture(scope="module")
def forest(iris):
    return RandomForestClassifier(5, random_state=0).fit(*iris)


def test_target_selects_a_class_by_label(iris, forest):
    X = iris[0]
    explanation = Explainer(forest, target="y").fit(X).explain(X[:20:5])
    expected = naive.interventional(forest.predict_proba, X[:20:5], X)
    naive.assert_close(explanation.values, expected[..., 1])
    assert (explanation.report.target, explanation.report.output_space) == (
        "y",
        "probability",
    )


def test_a_binary_classifier_explains_its_positive_class(iris):
    X, y = iris
    model = LogisticRegression().fit(X, np.where(y == "y", "yes", "no"))
    expected = naive.interventional(model.decision_function, X[:3], X)
    naive.assert_close(Explainer(model).fit(X).transform(X[:3]), expected)
    naive.assert_close(Explainer(model, target="no").fit(X).transform(X[:3]), -expected)


def test_a_group_stands_at_its_earliest_column(iris):
    X, y = iris
    model = LogisticRegression().fit(X, y)
    explainer = LinearExplainer(model, feature_groups={"both": ["d", 1]}).fit(X)
    explanation = explainer.explain(X[:3])
    assert list(explanation.feature_names) == ["a", "both", "c"]
    groups = [[0], [1, 3], [2]]
    expected = naive.interventional(model.decision_function, X[:3], X, groups=groups)
    naive.assert_close(explanation.values, expected)


def test_chunks_join_up(iris, forest, monkeypatch):
    X = iris[0]
    explainer = TreeExplainer(forest).fit(X)
    whole = explainer.explain_interactions(X)
    monkeypatch.setattr(_base, "CHUNK_CELLS", 50)
    chunked = explainer.explain_interactions(X)
    naive.assert_close(chunked.values, whole.values, 1e-12)
    naive.assert_close(chunked.explanation.values, whole.values.sum(axis=2), 1e-12)
    naive.assert_close(chunked.explanation.predictions, forest.predict_proba(X))


@pytest.mark.parametrize(
    ("parameters", "message"),
    [
        ({"target": "w"}, r"target='w' is not a class.*\['x', 'y', 'z'\]"),
        ({"target": ["x"]}, "target must be one class"),
        ({"response_method": "margin"}, "response_method must be one of"),
        (
            {"response_method": "decision_function"},
            "no decision_function.*predict_proba",
        ),
        ({"max_background": 0}, "max_background must be 'auto', None or a positive"),
        ({"n_jobs": 0}, "n_jobs must be"),
        ({"random_state": -1}, "random_state must be"),
        ({"feature_groups": ["a"]}, "feature_groups must be"),
        ({"feature_groups": {"g": []}}, "is empty"),
        ({"feature_groups": {"g": [True, False]}}, "True is not a column"),
        ({"feature_groups": {"g": slice(2)}}, "is not a column"),
        ({"feature_groups": {"g": ["e"]}}, "'e' is not a column"),
        ({"feature_groups": {"g": ["a"], "h": ["a"]}}, "'a' is in both 'g' and 'h'"),
        ({"feature_groups": {"a": ["b", "c"]}}, "name of a column outside it"),
    ],
)
def test_a_failed_fit_names_the_cause_and_changes_nothing(
    iris, forest, parameters, message
):
    X = iris[0]
    explainer = Explainer(forest).fit(X)
    before = explainer.transform(X)
    with pytest.raises(ValueError, match=message):
        explainer.set_params(**parameters).fit(X[:2])
    naive.assert_close(explainer.set_params(n_jobs=1).transform(X), before, 1e-12)


def test_unfitted_explainer(iris, forest):
    with pytest.raises(NotFittedError, match="Call fit with the background"):
        Explainer(forest).explain(iris[0])


@pytest.mark.parametrize("thing", [Ridge, "ridge", StandardScaler()])
def test_things_that_are_no_model(iris, thing):
    with pytest.raises(UnsupportedModelError, match="Pass an estimator instance"):
        Explainer(thing).fit(iris[0])


def test_the_wrong_class_names_the_right_one(iris, forest):
    with pytest.raises(UnsupportedModelError, match="Use TreeExplainer"):
        LinearExplainer(forest).fit(iris[0])


def test_a_background_is_asked_for(iris, forest):
    with pytest.raises(ValueError, match=r"needs a background: call fit\(X\)"):
        TreeExplainer(forest, feature_perturbation="interventional").fit()
    with pytest.raises(ValueError, match=r"needs a background: call fit\(X\)"):
        Explainer(LogisticRegression().fit(*iris)).fit()


def test_a_model_that_changed_after_fit_fails_the_check(iris):
    X = iris[0]
    model = Ridge().fit(X, X.a)
    explainer = Explainer(model).fit(X)
    assert explainer.explain(X).report.max_residual < 1e-12
    model.intercept_ += 1e-4
    with pytest.raises(EfficiencyError, match=r"Row 0.*fit the explainer again"):
        explainer.transform(X)
    report = explainer.set_params(check_efficiency=False).explain(X).report
    assert report.efficiency_passed is None


@pytest.mark.parametrize("with_background", [True, False])
def test_a_misread_model_is_refused(iris, with_background):
    X = iris[0]
    model = DecisionTreeRegressor(random_state=0).fit(X, X.a * X.b)
    own = model.predict
    model.predict = lambda rows: own(rows) ** 2
    with pytest.raises(UnsupportedModelError, match="does not reproduce its output"):
        TreeExplainer(model).fit(X if with_background else None)
    expected = naive.interventional(model.predict, X[:2], X)
    naive.assert_close(Explainer(model).fit(X).transform(X[:2]), expected)


def test_interactions_too_large_for_memory_are_refused(iris, forest):
    rows = pd.DataFrame(
        np.broadcast_to(1.0, (20_000_000, 4)), columns=list("abcd"), copy=False
    )
    with pytest.raises(MemoryError, match=r"take 7.68 GB.*fewer rows"):
        TreeExplainer(forest).fit().explain_interactions(rows)


@pytest.mark.parametrize(
    ("progress", "seconds", "terminal", "shown"),
    [
        ("auto", 0, True, True),
        ("auto", 60, True, False),
        ("auto", 0, False, False),
        (True, 60, False, True),
        (False, 0, True, False),
    ],
)
def test_progress(
    iris, forest, capsys, monkeypatch, progress, seconds, terminal, shown
):
    monkeypatch.setattr(_workers, "QUIET_SECONDS", seconds)
    monkeypatch.setattr("sys.stderr.isatty", lambda: terminal)
    Explainer(forest, progress=progress).fit(iris[0]).transform(iris[0])
    assert ("30/30" in capsys.readouterr().err) == shown


def test_a_model_that_can_predict_only_once_it_is_fitted(iris):
    X = iris[0]
    explainer = Explainer(StackingRegressor([("ridge", Ridge())], cv=2)).fit(
        X, X.a * X.b
    )
    expected = naive.interventional(explainer.estimator_.predict, X[:2], X)
    naive.assert_close(explainer.transform(X[:2]), expected)


def test_a_series_cannot_train_a_model(iris):
    with pytest.raises(ValueError, match=r"A Series is one row.*to_frame"):
        Explainer(Ridge()).fit(iris[0].a, iris[0].b)


def test_float32_terms_that_cancel():
    Z = np.random.default_rng(0).normal(size=(300, 3))
    start = 2000 + 5 * Z[:, 0]
    X = np.column_stack([start, start + 3 + Z[:, 1], Z[:, 2]]).astype(np.float32)
    model = Ridge().fit(X, (Z[:, 1] + Z[:, 2]).astype(np.float32))
    wide = X.astype(np.float64)
    expected = naive.interventional(model.predict, wide[:3], wide)
    naive.assert_close(LinearExplainer(model).fit(X).transform(X)[:3], expected)


def test_float32_leaves_that_cancel():
    xgboost = pytest.importorskip("xgboost")
    X = np.random.default_rng(0).normal(size=(3000, 4))
    X = X[np.argsort(X[:, 0])]
    model = xgboost.XGBRegressor(base_score=0).fit(X, np.exp(4 * X[:, 0]))
    values = TreeExplainer(model).fit(X[:20]).transform(X)
    naive.assert_close(
        values[::600], naive.interventional(model.predict, X[::600], X[:20]), 1e-6
    )


def test_a_float32_network_on_unscaled_columns():
    Z = np.random.default_rng(0).normal(size=(300, 4))
    X = (Z * [1, 10, 100, 1] + [5, 50, 2000, 0]).astype(np.float32)
    model = MLPRegressor(hidden_layer_sizes=(50,), max_iter=100, random_state=0)
    model.fit(X, Z[:, 0] + Z[:, 1] * Z[:, 2])
    assert "deep" in available_methods(model, X)
    wide = X.astype(np.float64)
    expected = naive.interventional(model.predict, wide[:3], wide[:11])
    naive.assert_close(Explainer(model).fit(X[:11]).transform(X)[:3], expected)


def test_the_tolerance_behind_a_link_follows_the_output(iris):
    xgboost = pytest.importorskip("xgboost")
    X = iris[0]
    model = xgboost.XGBRegressor(objective="reg:gamma", n_estimators=3, base_score=5e-4)
    model.fit(X, 1e-4 * X.a)
    report = Explainer(model, response_method="predict").fit(X).explain(X).report
    assert report.tolerance < 1e-3 * model.predict(X).mean()


def test_a_model_that_looks_at_its_batch_is_refused(iris):
    with pytest.raises(UnsupportedModelError, match="depends on the other rows"):
        Explainer(lambda X: (X.a - X.a.mean()) * X.b).fit(iris[0])


def test_labels_are_no_numbers(iris, forest):
    with pytest.raises(ValueError, match=r"returned text.*probabilities"):
        Explainer(forest.predict).fit(iris[0])


def test_a_linear_member_needs_a_background(iris):
    model = VotingRegressor([("tree", DecisionTreeRegressor()), ("ridge", Ridge())])
    with pytest.raises(ValueError, match="linear part, which needs a background"):
        Explainer(model.fit(iris[0], iris[0].a)).fit()


def test_unfitted_steps_before_a_frozen_model(iris):
    X = iris[0]
    frozen = FrozenEstimator(Ridge().fit(X.to_numpy(), X.a))
    explainer = Explainer(make_pipeline(StandardScaler(), frozen)).fit(X, X.a)
    expected = naive.interventional(explainer.estimator_.predict, X[:2], X)
    naive.assert_close(explainer.transform(X[:2]), expected)

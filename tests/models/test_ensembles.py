import numpy as np
import pandas as pd
import pytest
from sklearn import ensemble
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.tree import DecisionTreeClassifier

from skshap import LinearExplainer, TreeExplainer
from tests import naive
from tests.models.checks import (
    assert_exact,
    assert_falls_back,
    assert_reads,
    assert_trees,
    numbers,
    targets,
)

X = numbers()
FRAME = pd.DataFrame(X, columns=[*"abcd"])
SMALL = {"n_estimators": 5, "random_state": 0}
SAMPLING = [{}, {"max_features": 3}, {"bootstrap_features": True}]


def mean_path_length(model, rows):
    def unsplit(n):
        return n - 1 if n < 3 else 2 * (np.log(n - 1) + np.euler_gamma - (n - 1) / n)

    lengths = []
    for tree, columns in zip(
        model.estimators_, model.estimators_features_, strict=True
    ):
        edges = np.ravel(tree.decision_path(rows[:, columns]).sum(axis=1)) - 1
        sizes = tree.tree_.n_node_samples[tree.apply(rows[:, columns])]
        lengths.append(edges + [unsplit(n) for n in sizes])
    return np.mean(lengths, axis=0)


@pytest.mark.parametrize("params", [{}, {"max_features": 3, "contamination": 0.1}])
def test_isolation_forest_is_explained_on_its_path_length(params):
    model = ensemble.IsolationForest(**SMALL, **params).fit(X)
    rows = numbers(seed=5)
    explanation = assert_trees(model, lambda X: mean_path_length(model, X), rows)
    assert explanation.output_names == ["path_length"]
    assert explanation.report.task == "anomaly"
    assert_reads(model, numbers(seed=5, gaps=0.2))


def test_isolation_forest_is_trained_without_a_target():
    explainer = TreeExplainer(ensemble.IsolationForest(**SMALL)).fit(X)
    expected = mean_path_length(explainer.estimator_, X)
    naive.assert_close(explainer.explain(X).predictions, expected)


@pytest.mark.parametrize("sampling", SAMPLING, ids=str)
def test_bagged_trees(sampling):
    model = ensemble.BaggingRegressor(**SMALL, **sampling).fit(FRAME, targets(X))
    assert_trees(model, model.predict, FRAME)
    distinct = X + np.linspace(0, 0.05, len(X))[:, None]
    model = ensemble.BaggingClassifier(**SMALL, **sampling)
    model.fit(distinct, targets(X, "three"))
    assert_trees(model, model.predict_proba, numbers(seed=2, gaps=0.1))


def test_bagged_members_may_lack_classes():
    member = make_pipeline(StandardScaler(), DecisionTreeClassifier())
    model = ensemble.BaggingClassifier(member, max_samples=4, **SMALL)
    model.fit(X, targets(X, "three"))
    assert min(len(member.classes_) for member in model.estimators_) < 3
    assert_trees(model, model.predict_proba, X)


@pytest.mark.parametrize(
    "member",
    [
        ensemble.RandomForestRegressor(2),
        ensemble.GradientBoostingRegressor(n_estimators=3),
        ensemble.HistGradientBoostingRegressor(max_iter=2),
    ],
    ids=str,
)
def test_bagged_ensembles(member):
    model = ensemble.BaggingRegressor(member, bootstrap_features=True, **SMALL)
    assert_trees(model.fit(FRAME, targets(X)), model.predict, FRAME)


def test_bagged_linear_models():
    model = ensemble.BaggingRegressor(Ridge(), bootstrap_features=True, **SMALL)
    model.fit(X, targets(X))
    assert_exact(LinearExplainer(model), model.predict, X[:3], X[3:9])
    model = ensemble.BaggingClassifier(LogisticRegression(), max_features=3, **SMALL)
    model.fit(X, targets(X, "words"))
    assert_exact(LinearExplainer(model), model.decision_function, X[:3], X[3:9])


@pytest.mark.parametrize("kind", ["words", "three"])
@pytest.mark.parametrize("depth", [1, 3, None])
def test_adaboost(depth, kind):
    member = DecisionTreeClassifier(max_depth=depth)
    model = ensemble.AdaBoostClassifier(member, **SMALL).fit(X, targets(X, kind))
    assert_trees(model, model.decision_function, X)


def test_adaboost_falls_back_where_it_is_no_sum():
    model = ensemble.AdaBoostClassifier(LogisticRegression(), **SMALL)
    model.fit(X, targets(X, "binary"))
    assert_falls_back(model, model.decision_function, X, "not sums")
    model = ensemble.AdaBoostRegressor(**SMALL).fit(X, targets(X))
    assert_falls_back(model, model.predict, X, "AdaBoostRegressor")

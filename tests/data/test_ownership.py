"""skshap changes none of the user's rows, and the user's later edits change nothing."""

import pickle

import numpy as np
import pandas as pd
import pytest
from sklearn.compose import TransformedTargetRegressor
from sklearn.ensemble import HistGradientBoostingRegressor
from sklearn.linear_model import LinearRegression, Ridge
from sklearn.neighbors import KNeighborsRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVR

from skshap import Explainer, cross_val_explain
from skshap.inspection import permutation_importance
from tests import naive


@pytest.fixture
def data():
    X = np.random.default_rng(0).normal(5, 3, size=(60, 3))
    return X, X[:, 0] * X[:, 1] + X[:, 2]


def in_place():
    return make_pipeline(StandardScaler(copy=False), Ridge())


@pytest.mark.parametrize(
    "model",
    [Ridge(), KNeighborsRegressor(), SVR(), HistGradientBoostingRegressor(max_iter=5)],
)
def test_later_edits(data, model):
    X, y = data
    model.fit(X, y)
    background, rows = X[:10].copy(), X[10:13].copy()
    expected = naive.interventional(model.predict, rows, background)
    explainer = Explainer(model).fit(background)
    background *= 3
    explanation = pickle.loads(pickle.dumps(explainer)).explain(rows)
    rows[:] = 0
    naive.assert_close(explanation.values, expected)
    np.testing.assert_array_equal(explanation.data, X[10:13])


@pytest.mark.parametrize(
    "model",
    [
        in_place(),
        LinearRegression(copy_X=False),
        TransformedTargetRegressor(in_place()),
    ],
)
def test_a_model_that_changes_its_input(data, model):
    X, y = data
    given = X.copy()
    explainer = Explainer(model).fit(given, y)
    expected = naive.interventional(explainer.estimator_.predict, X[:3], X)
    naive.assert_close(explainer.transform(given)[:3], expected)
    np.testing.assert_array_equal(given, X)


def test_a_callable_that_changes_its_frame(data):
    def predict(frame):
        frame["a"] = frame["a"].fillna(frame["b"])
        frame["product"] = frame["a"] * frame["c"]
        return frame["product"]

    X = pd.DataFrame(data[0], columns=list("abc")).assign(a=[np.nan, 1, 2] * 20)
    given = X.copy()
    values = Explainer(predict).fit(given).transform(given)
    naive.assert_close(values[:3], naive.interventional(predict, X[:3], X))
    pd.testing.assert_frame_equal(given, X)


def test_a_study_whose_scorer_changes_the_rows(data):
    X, y = data
    safe = make_pipeline(StandardScaler(), Ridge())
    studies = [
        cross_val_explain(Explainer(model), X, y, cv=2, scoring="r2")
        for model in (in_place(), safe)
    ]
    naive.assert_close(*(study.explanation.values for study in studies))


@pytest.mark.parametrize("scoring", [None, lambda model, X, y: model.score(X, y)])
def test_permutation_importance_of_a_model_that_changes_its_input(data, scoring):
    X, y = data
    given, safe = X.copy(), make_pipeline(StandardScaler(), Ridge())
    found = [
        permutation_importance(
            model.fit(X.copy(), y), given, y, scoring=scoring, random_state=0
        ).importances
        for model in (in_place(), safe)
    ]
    naive.assert_close(*found)
    np.testing.assert_array_equal(given, X)

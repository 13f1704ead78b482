"""Every explainer is a well-behaved scikit-learn transformer."""

import pickle

import numpy as np
import pandas as pd
import pytest
import sklearn
from sklearn.base import clone
from sklearn.datasets import load_iris
from sklearn.ensemble import IsolationForest, RandomForestRegressor
from sklearn.exceptions import NotFittedError
from sklearn.frozen import FrozenEstimator
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.model_selection import GridSearchCV
from sklearn.neighbors import KNeighborsRegressor
from sklearn.neural_network import MLPRegressor
from sklearn.pipeline import Pipeline
from sklearn.svm import SVR
from sklearn.utils import estimator_checks

import skshap
from tests import naive

FOREST = RandomForestRegressor(2, max_depth=3, random_state=0)
MLP = MLPRegressor(hidden_layer_sizes=(3,), max_iter=3, random_state=0)
EXPLAINERS = [
    skshap.Explainer(FOREST),
    skshap.LinearExplainer(Ridge()),
    skshap.TreeExplainer(FOREST),
    skshap.TreeExplainer(FOREST, feature_perturbation="tree_path_dependent"),
    skshap.RBFExplainer(SVR()),
    skshap.ExactExplainer(Ridge(), max_background=3),
    skshap.KernelExplainer(KNeighborsRegressor(1), n_coalitions=24, max_background=3),
    skshap.PermutationExplainer(MLP, n_permutations=2, max_background=3),
    skshap.DeepExplainer(MLP),
]
every_explainer = pytest.mark.parametrize(
    "explainer", EXPLAINERS, ids=lambda e: type(e).__name__
)


@pytest.fixture(scope="module")
def iris():
    X, y = load_iris(return_X_y=True, as_frame=True)
    return X.set_axis(list("abcd"), axis=1)[::3], y[::3]


@estimator_checks.parametrize_with_checks(EXPLAINERS)
def test_estimator_checks(estimator, check):
    check(estimator)


@every_explainer
@pytest.mark.parametrize(
    "check",
    [
        "check_set_output_transform",
        "check_set_output_transform_pandas",
        "check_global_output_transform_pandas",
        "check_set_output_transform_polars",
        "check_transformer_get_feature_names_out",
        "check_transformer_get_feature_names_out_pandas",
        "check_get_feature_names_out_error",
    ],
)
def test_checks_outside_the_default_suite(explainer, check):
    getattr(estimator_checks, check)(type(explainer).__name__, clone(explainer))


@every_explainer
def test_as_a_step_in_a_grid_search(explainer, iris):
    pipeline = Pipeline([("shap", explainer), ("last", Ridge())])
    grid = {"shap__max_background": [2, 5]}
    search = GridSearchCV(pipeline, grid, cv=2, error_score="raise").fit(*iris)
    assert np.isfinite(search.cv_results_["mean_test_score"]).all()
    assert list(search.best_estimator_[:1].get_feature_names_out()) == list("abcd")


@every_explainer
def test_values_depend_on_nothing_but_the_row(explainer, iris):
    X, y = iris
    fitted = clone(explainer).fit(X, y)
    state = np.random.get_state()[1].copy()  # noqa: NPY002
    values = fitted.transform(X)
    for same in (
        fitted.transform(X),
        fitted.transform(X[::-1])[::-1],
        np.vstack([fitted.transform(X[:1]), fitted.transform(X[1:])]),
        pickle.loads(pickle.dumps(fitted)).transform(X),
        clone(explainer).set_params(n_jobs=1).fit(X, y).transform(X),
        fitted.explain(X).values,
    ):
        naive.assert_close(same, values, 1e-12)
    np.testing.assert_array_equal(np.random.get_state()[1], state)  # noqa: NPY002


def test_a_fitted_model_is_used_and_a_clone_is_trained_anew(iris):
    X, y = iris
    model = Ridge().fit(X, y)
    before = pickle.dumps(model)
    explainer = skshap.Explainer(model).fit(X, -y)
    assert explainer.estimator_ is model
    naive.assert_close(
        clone(explainer).fit(X, -y).transform(X), -explainer.transform(X)
    )
    assert pickle.dumps(model) == before
    with pytest.raises(NotFittedError, match=r"fit\(X, y\).*FrozenEstimator"):
        clone(explainer).fit(X)


def test_an_unfitted_model_stays_unfitted(iris):
    model = Ridge()
    assert hasattr(skshap.Explainer(model).fit(*iris).estimator_, "coef_")
    assert not hasattr(model, "coef_")


def test_an_unsupervised_model_is_trained_without_y(iris):
    explainer = skshap.Explainer(IsolationForest(n_estimators=3)).fit(iris[0])
    assert explainer.method_ == "tree"


@pytest.mark.parametrize("wrap", [FrozenEstimator, lambda model: model.predict])
def test_frozen_models_and_callables_survive_clone(iris, wrap):
    X, y = iris
    model = Ridge().fit(X, y)
    explainer = clone(skshap.Explainer(wrap(model), n_jobs=1))
    assert explainer.n_jobs == 1
    expected = naive.interventional(model.predict, X[:3], X)
    naive.assert_close(explainer.fit(X, -y).transform(X[:3]), expected)


def test_fit_params_reach_the_model(iris):
    X, y = iris
    weights = np.arange(len(X)) ** 2.0
    expected = Ridge().fit(X, y, sample_weight=weights).coef_
    explainer = skshap.Explainer(Ridge()).fit(X, y, sample_weight=weights)
    naive.assert_close(explainer.estimator_.coef_, expected)
    with pytest.raises(ValueError, match=r"already fitted.*background_weight"):
        skshap.Explainer(explainer.estimator_).fit(X, sample_weight=weights)

    with sklearn.config_context(enable_metadata_routing=True):
        step = skshap.Explainer(Ridge().set_fit_request(sample_weight=True))
        step.set_fit_request(background_weight="mass")
        last = Ridge().set_fit_request(sample_weight=False)
        Pipeline([("shap", step), ("last", last)]).fit(
            X, y, sample_weight=weights, mass=weights + 1
        )
    naive.assert_close(step.estimator_.coef_, expected)
    naive.assert_close(step.background_weight_, (weights + 1) / (weights + 1).sum())


def test_columns_go_output_by_output(iris):
    X, y = iris
    model = LogisticRegression().fit(X, y.map({0: "x", 1: "y", 2: "z"}))
    explainer = skshap.Explainer(model).set_output(transform="pandas").fit(X)
    frame = explainer.transform(X[5:8])
    pd.testing.assert_index_equal(frame.index, X.index[5:8])
    assert list(frame.columns[3:6]) == ["d__x", "a__y", "b__y"]
    expected = naive.interventional(model.decision_function, X[5:8], X)
    naive.assert_close(frame["c__z"], expected[:, 2, 2])
    naive.assert_close(explainer.explain(X[5:8]).values, expected)

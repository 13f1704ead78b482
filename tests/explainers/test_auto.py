"""Explainer's choice, and available_methods."""

import pytest
from sklearn.base import clone
from sklearn.ensemble import GradientBoostingClassifier, RandomForestRegressor
from sklearn.exceptions import NotFittedError
from sklearn.kernel_ridge import KernelRidge
from sklearn.linear_model import LogisticRegression
from sklearn.neighbors import KNeighborsRegressor
from sklearn.neural_network import MLPRegressor
from sklearn.svm import SVC, SVR

from skshap import Explainer, TreeExplainer, available_methods
from tests import naive
from tests.games import curved, make_data

X, Y, _ = make_data(n_features=5)
ANY = ["exact", "kernel", "permutation"]


@pytest.mark.parametrize(
    ("model", "method", "expected"),
    [
        (LogisticRegression(), "decision_function", ["linear", *ANY]),
        (LogisticRegression(), "predict_proba", ANY),
        (
            GradientBoostingClassifier(n_estimators=9),
            "decision_function",
            ["tree", *ANY],
        ),
        (GradientBoostingClassifier(n_estimators=9), "predict_proba", ANY),
        (SVR(), "predict", ["rbf", *ANY]),
        (SVC(kernel="linear"), "decision_function", ["linear", *ANY]),
        (KernelRidge(), "predict", ["linear", *ANY]),
        (KNeighborsRegressor(), "predict", ANY),
        (MLPRegressor(max_iter=5), "predict", [*ANY, "deep"]),
    ],
)
def test_takes_the_first_available_method(model, method, expected):
    model = clone(model).fit(X, (Y > 0).astype(int))
    assert available_methods(model, response_method=method) == expected
    explainer = Explainer(model, response_method=method).fit(X[:6])
    assert explainer.method_ == expected[0]
    values = naive.interventional(getattr(model, method), X[6:8], X[:6])
    values = values[..., 1] if values.ndim == 3 else values
    naive.assert_close(explainer.transform(X[6:8]), values)


@pytest.mark.parametrize(
    ("n_features", "budget", "expected"),
    [(11, None, "exact"), (12, None, "kernel"), (12, 4094, "exact"), (5, 29, "kernel")],
)
def test_enumerates_within_the_budget(n_features, budget, expected):
    X, _, _ = make_data(n_features)
    assert Explainer(curved, n_coalitions=budget).fit(X).method_ == expected


def test_the_order_follows_the_number_of_features():
    assert available_methods(curved) == ["kernel", "permutation"]
    assert available_methods(curved, X) == ANY
    assert available_methods(curved, make_data(15)[0]) == [
        "kernel",
        "exact",
        "permutation",
    ]
    with pytest.raises(NotFittedError, match="SVR is not fitted"):
        available_methods(SVR())


def test_only_trees_do_without_a_background():
    forest = RandomForestRegressor(3, random_state=0).fit(X, Y)
    expected = TreeExplainer(forest).fit().transform(X[:4])
    naive.assert_close(Explainer(forest).fit().transform(X[:4]), expected)
    for model in (SVR(), KNeighborsRegressor()):
        with pytest.raises(ValueError, match="needs a background"):
            Explainer(model.fit(X, Y)).fit()

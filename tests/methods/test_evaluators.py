"""Every evaluator equals the model's own output on mixed rows."""

import numpy as np
import pytest
from scipy import sparse
from sklearn.base import clone
from sklearn.compose import make_column_transformer
from sklearn.ensemble import (
    GradientBoostingClassifier,
    HistGradientBoostingRegressor,
    RandomForestClassifier,
    RandomForestRegressor,
    StackingClassifier,
    VotingClassifier,
)
from sklearn.linear_model import LogisticRegression, PoissonRegressor
from sklearn.neighbors import KNeighborsClassifier, KNeighborsRegressor
from sklearn.neural_network import MLPClassifier, MLPRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler
from sklearn.svm import SVC, SVR

from skshap import ExactExplainer, KernelExplainer
from skshap._methods.evaluators.compiled import Compiled
from skshap._methods.evaluators.own import OwnOutput
from tests import naive
from tests.games import make_data, make_frame

MLP = {"hidden_layer_sizes": (9, 6), "max_iter": 15, "random_state": 0}


def check(
    model,
    X,
    method="auto",
    kind=Compiled,
    tolerance=1e-12,
    n_coalitions=75,
    mirrored=False,
):
    """Compare on random pairs, slots and coalitions; some players have no slot."""
    explainer = KernelExplainer(model, response_method=method).fit(X[:20])
    assert type(explainer._method.evaluator) is kind
    rng, n_slots = np.random.default_rng(0), X.shape[1] - 1
    row, other = rng.integers(10, size=12), rng.integers(20, size=12)
    slots = rng.integers(-1, n_slots, size=(12, X.shape[1]))
    known = rng.random((n_slots, n_coalitions)) < 0.5
    known[:, :2] = [True, False]
    if mirrored:
        known = np.hstack([known, ~known])
    rows = X[15:25]
    found = explainer._method.evaluator.bind(rows).evaluate(row, other, slots, known)
    for p in range(12):
        masks = known[slots[p]].T & (slots[p] >= 0)
        mixed = naive.hybrids(rows, row[p], X[other[p] : other[p] + 1], masks)
        expected = explainer._model.output(mixed).T
        naive.assert_close(found[:, p], expected, tolerance, 1 + np.abs(expected).max())


@pytest.mark.parametrize("activation", ["identity", "relu", "tanh", "logistic"])
@pytest.mark.parametrize("scale", [1, 300])
def test_networks(activation, scale):
    X, y, classes = make_data()
    regressor = MLPRegressor(activation=activation, **MLP)
    classifier = MLPClassifier(activation=activation, **MLP)
    for target in (y, np.c_[y, -y, y**2]):
        check(regressor.fit(X, target), X * scale)
    for target in (y > 0, classes, np.c_[y > 0, y > 1].astype(int)):
        for method in ("predict_proba", "predict"):
            check(classifier.fit(X, target), X * scale, method)


@pytest.mark.parametrize("layers", [(), (1,), (3, 40, 2)])
def test_network_shapes(layers):
    X, y, _ = make_data(n_features=70)
    check(MLPRegressor(**MLP | {"hidden_layer_sizes": layers}).fit(X, y), X)


@pytest.mark.parametrize("n_coalitions", [2, 16, 17, 31, 32, 33, 75])
def test_complements_share_the_first_layer(n_coalitions):
    X, y, _ = make_data()
    for model in (
        MLPRegressor(**MLP),
        MLPRegressor(activation="tanh", **MLP),
        PoissonRegressor(),
        SVR(),
    ):
        model.fit(X, np.abs(y))
        check(model, X, "predict", n_coalitions=n_coalitions, mirrored=True)


@pytest.mark.skipif(
    "loss" not in MLPRegressor().get_params(), reason="scikit-learn 1.7"
)
def test_poisson_network():
    X, y, _ = make_data()
    check(MLPRegressor(loss="poisson", **MLP).fit(X, np.abs(y)), X)


@pytest.mark.parametrize("integers", [False, True])
@pytest.mark.parametrize("weights", ["uniform", "distance"])
@pytest.mark.parametrize("algorithm", ["brute", "kd_tree"])
@pytest.mark.parametrize("p", [1, 2, 3])
def test_neighbors(integers, weights, algorithm, p):
    X, y, classes = make_data(integers=integers)
    settings = {"weights": weights, "algorithm": algorithm, "p": p}
    check(KNeighborsRegressor(3, **settings).fit(X, y), X, tolerance=1e-7)
    for method in ("predict_proba", "predict"):
        model = KNeighborsClassifier(4, **settings).fit(X, classes)
        check(model, X, method, tolerance=1e-7)


@pytest.mark.parametrize(
    "settings",
    [
        {"n_neighbors": 1},
        {"n_neighbors": 50},
        {"n_neighbors": 160},
        {"metric_params": {"w": np.arange(11.0)}},
        {"metric": "cityblock"},
    ],
)
def test_neighbor_settings(settings):
    X, y, _ = make_data(n_features=11)
    check(KNeighborsRegressor(**settings).fit(X, np.c_[y, y**2]), X)


@pytest.mark.parametrize("n_features", [2, 4, 12])
@pytest.mark.parametrize("p", [1, 2])
def test_many_neighbors_are_pruned_by_their_boxes(n_features, p):
    X, y, _ = make_data(n_features=12, n_rows=9001)
    X = X[:, :n_features]
    check(KNeighborsRegressor(7, p=p).fit(X, y), X * 1.5)


@pytest.mark.parametrize("dtype", [np.int64, np.float32])
def test_neighbor_ties_in_other_dtypes(dtype):
    X, y, _ = make_data(integers=True)
    X = X.astype(dtype)
    check(KNeighborsRegressor(algorithm="brute").fit(X, y), X)


def test_neighbors_far_from_the_origin_follow_the_models_rounding():
    X, y, _ = make_data()
    X = (X * 8).round() + 2.0**26
    check(KNeighborsRegressor(algorithm="brute").fit(X, y), X)


def test_only_ties_that_matter_reach_the_model(monkeypatch):
    X, y, _ = make_data()
    X, y = np.tile(X, (2, 1)), np.tile(y, 2)
    explainer = ExactExplainer(KNeighborsRegressor(3), check_efficiency=False).fit(X, y)
    monkeypatch.setattr(explainer.estimator_, "kneighbors", None)
    assert explainer.transform(X[:2]).any()


@pytest.mark.parametrize(
    "model",
    [
        KNeighborsRegressor(metric="chebyshev"),
        KNeighborsRegressor(metric="cosine"),
        KNeighborsRegressor(weights=np.exp),
        SVR(kernel="poly"),
    ],
)
@pytest.mark.parametrize("dtype", [np.float64, np.float32])
def test_models_without_a_kernel_are_called(model, dtype):
    X, y, _ = make_data()
    check(clone(model).fit(X, y), X.astype(dtype), kind=OwnOutput, tolerance=1e-6)


@pytest.mark.parametrize("integers", [False, True])
@pytest.mark.parametrize("method", ["predict_proba", "predict"])
@pytest.mark.parametrize(
    "model",
    [
        GradientBoostingClassifier(n_estimators=15, random_state=0),
        LogisticRegression(),
    ],
)
def test_sums_under_a_link(model, method, integers):
    X, y, classes = make_data(integers=integers)
    for target in (y > 0, classes):
        check(clone(model).fit(X, target), X, method)


def test_forests_with_tied_votes():
    X, _, classes = make_data()
    forest = RandomForestClassifier(8, random_state=0).fit(X, classes)
    check(forest, X, "predict")
    check(forest, X.round(), "predict_proba")


def test_the_edge_of_a_class_is_left_to_the_model():
    X, y, _ = make_data(integers=True)
    model = LogisticRegression(fit_intercept=False).fit(X, y > 0)
    # Many margins are zero but for rounding, which depends on the order of the sum.
    model.coef_ = np.array([[0.1, 0.2, 0.3, -0.1, -0.2, -0.3]])
    X = X[np.abs(model.decision_function(X)) > 0.01]
    explainer = ExactExplainer(model, response_method="predict").fit(X[:20])
    assert type(explainer._method.evaluator) is Compiled
    expected = naive.interventional(model.predict, X[20:30], X[:20])
    naive.assert_close(explainer.transform(X[20:30]), expected)


def test_means_under_a_log_link():
    X, y, _ = make_data()
    check(PoissonRegressor().fit(X, np.abs(y)), X, "predict")
    X[:, 3] = np.digitize(X[:, 3], [-1, 0, 1])
    X[::4, 1] = X[::7, 3] = np.nan
    model = HistGradientBoostingRegressor(
        loss="poisson", max_iter=20, categorical_features=[3], min_samples_leaf=4
    )
    check(model.fit(X, np.abs(y)), X, "predict")


def test_deep_trees_with_more_leaves_than_the_hash_table_holds():
    X, y, _ = make_data(n_features=80, n_rows=1500)
    X[:25] *= 5
    model = RandomForestRegressor(40, max_features=1, random_state=0).fit(X, y)
    check(model, X, n_coalitions=200)


def test_kernel_machines():
    X, y, _ = make_data()
    check(SVR().fit(X, y), X)
    check(SVR(gamma=30).fit(X, y), X)
    check(SVC().fit(X, y > 0), X, "predict")


def test_mixed_cores():
    X, _, classes = make_data(integers=True)
    members = [
        ("mlp", MLPClassifier(**MLP)),
        ("knn", KNeighborsClassifier()),
        ("forest", RandomForestClassifier(4, random_state=0)),
    ]
    check(VotingClassifier(members, voting="soft").fit(X, classes), X)
    check(StackingClassifier(members, cv=2).fit(X, classes), X, "predict_proba")


@pytest.mark.parametrize(
    ("model", "kind"),
    [
        (MLPRegressor(**MLP), Compiled),
        (KNeighborsRegressor(), Compiled),
        (SVR(kernel="poly"), OwnOutput),
    ],
)
def test_frames_through_a_pipeline_and_sparse_rows(model, kind):
    frame, y = make_frame()
    prepare = make_column_transformer(
        (OneHotEncoder(), ["colour", "town"]), remainder=StandardScaler()
    )
    check(make_pipeline(prepare, clone(model)).fit(frame, y), frame, kind=kind)
    X, y, _ = make_data()
    X = sparse.csr_matrix(X * (np.abs(X) > 0.4))
    check(clone(model).fit(X, y), X, kind=kind)

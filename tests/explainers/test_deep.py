import numpy as np
import pytest
from scipy.special import expit, softmax
from sklearn.neighbors import KNeighborsRegressor
from sklearn.neural_network import MLPClassifier, MLPRegressor

from skshap import DeepExplainer, UnsupportedModelError
from skshap._methods import deep
from tests import naive
from tests.games import make_data

X, Y, CLASSES = make_data()
SETTINGS = {"hidden_layer_sizes": (7, 5), "max_iter": 15, "random_state": 0}
FUNCTIONS = {
    "identity": lambda z: z,
    "relu": lambda z: np.maximum(z, 0),
    "tanh": np.tanh,
    "logistic": expit,
    "exp": np.exp,
}


def rescale(model, x, b):
    """Pass each feature's share of every unit's change forwards."""
    shares = np.diag(x - b)
    names = [model.activation] * (model.n_layers_ - 2) + [model.out_activation_]
    for weights, bias, name in zip(model.coefs_, model.intercepts_, names, strict=True):
        zx, zb, shares = x @ weights + bias, b @ weights + bias, shares @ weights
        if name == "softmax":
            return through_softmax(shares, softmax(zx), softmax(zb))
        x, b = FUNCTIONS[name](zx), FUNCTIONS[name](zb)
        shares = shares * (x - b) / np.where(zx == zb, 1, zx - zb)
    return shares


def through_softmax(shares, px, pb):
    values = np.zeros_like(shares)
    for k, c in np.argwhere(~np.eye(len(px), dtype=bool)):
        one, two = px[c] * pb[k], pb[c] * px[k]
        mean = one if one == two else (one - two) / np.log(one / two)
        values[:, k] += mean * (shares[:, k] - shares[:, c])
    return values


@pytest.mark.parametrize("activation", ["identity", "relu", "tanh", "logistic"])
@pytest.mark.parametrize(
    ("kind", "y", "loss"),
    [
        (MLPRegressor, Y, None),
        (MLPRegressor, np.c_[Y, Y**2], None),
        (MLPRegressor, np.abs(Y), "poisson"),
        (MLPClassifier, Y > 0, None),
        (MLPClassifier, CLASSES, None),
        (MLPClassifier, np.c_[Y > 0, Y > 1].astype(int), None),
    ],
)
def test_follows_the_rescale_rule(monkeypatch, activation, kind, y, loss):
    monkeypatch.setattr(deep, "TASK_CELLS", 1)
    if loss and "loss" not in kind().get_params():
        pytest.skip("scikit-learn 1.7")
    model = kind(activation=activation, **SETTINGS, **({"loss": loss} if loss else {}))
    found = DeepExplainer(model.fit(X, y)).fit(X[:20]).explain(X[20:23])
    expected = [np.mean([rescale(model, x, b) for b in X[:20]], 0) for x in X[20:23]]
    naive.assert_close(found.values, np.squeeze(expected))
    assert not found.report.exact


def test_a_linear_network_gets_its_shapley_values():
    model = MLPRegressor(activation="identity", **SETTINGS).fit(X, Y)
    found = (
        DeepExplainer(model, feature_groups={"g": [0, 5]}).fit(X[:5]).transform(X[:3])
    )
    groups = [[0, 5], [1], [2], [3], [4]]
    naive.assert_close(
        found, naive.interventional(model.predict, X[:3], X[:5], groups=groups)
    )


@pytest.mark.parametrize("activation", ["relu", "tanh", "logistic"])
@pytest.mark.parametrize("y", [Y > 0, CLASSES])
def test_tiny_gaps_take_the_derivative_and_huge_ones_add_up(activation, y):
    model = MLPClassifier(activation=activation, **SETTINGS).fit(X, y)
    explainer = DeepExplainer(model).fit(X[:1])
    tiny, small = (explainer.transform(X[:1] + gap) / gap for gap in (1e-11, 1e-5))
    naive.assert_close(tiny, small, 1e-3)
    assert explainer.explain(X * 1e5).report.max_residual < 1e-9


def test_other_models_are_refused():
    with pytest.raises(UnsupportedModelError, match=r"perceptron.*ExactExplainer"):
        DeepExplainer(KNeighborsRegressor()).fit(X, Y)

import numpy as np
import pytest
from scipy import sparse
from sklearn.base import clone
from sklearn.compose import make_column_transformer
from sklearn.ensemble import VotingRegressor
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.gaussian_process.kernels import RBF, Matern, WhiteKernel
from sklearn.kernel_ridge import KernelRidge
from sklearn.linear_model import Ridge
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler
from sklearn.svm import SVC, SVR, NuSVC, NuSVR, OneClassSVM
from sklearn.tree import DecisionTreeRegressor

from skshap import RBFExplainer, UnsupportedModelError
from skshap._methods import rbf
from tests import naive
from tests.games import make_data, make_frame

KERNEL = 2 * RBF(np.arange(1, 7)) * RBF(3) + RBF(0.7) + 0.5 + WhiteKernel(0.1)
X, Y, CLASSES = make_data(n_rows=70)


@pytest.mark.parametrize(
    ("model", "y"),
    [
        (SVR(), Y),
        (SVR(gamma=200), Y),
        (SVR(epsilon=100), Y),
        (NuSVR(gamma="auto"), Y),
        (SVC(), np.where(Y > 0, "yes", "no")),
        (NuSVC(), Y > 0),
        (OneClassSVM(), None),
        (KernelRidge(kernel="rbf"), np.c_[Y, Y**2]),
        (GaussianProcessRegressor(optimizer=None), Y),
        (
            GaussianProcessRegressor(KERNEL, optimizer=None, normalize_y=True),
            np.c_[Y, Y**2],
        ),
        (
            VotingRegressor(
                [("a", SVR()), ("b", Ridge()), ("c", DecisionTreeRegressor())]
            ),
            Y,
        ),
    ],
)
def test_equals_enumeration(model, y):
    model, weights = clone(model).fit(X, y), np.arange(1.0, 8)
    found = RBFExplainer(model).fit(X[:7], background_weight=weights).explain(X[5:9])
    own = getattr(model, "decision_function", model.predict)
    expected = naive.interventional(own, X[5:9], X[:7], weights=weights)
    naive.assert_close(found.values, expected, scale=1)
    assert found.report.exact


def test_a_group_or_an_encoded_column_is_one_player():
    frame, y = make_frame()
    prepare = make_column_transformer(
        (OneHotEncoder(), ["colour", "town"]), (StandardScaler(), ["size", "count"])
    )
    model = make_pipeline(prepare, SVR()).fit(frame, y)
    explainer = RBFExplainer(model, feature_groups={"both": ["size", "town"]})
    groups = [[0, 3], [1], [2], [4]]
    expected = naive.interventional(model.predict, frame[6:9], frame[:6], groups=groups)
    naive.assert_close(explainer.fit(frame[:6]).transform(frame[6:9]), expected)


def test_sparse_rows_and_many_tasks(monkeypatch):
    monkeypatch.setattr(rbf, "SIDE_CELLS", 1)
    monkeypatch.setattr(rbf, "TASK_FACTORS", 1)
    rows = sparse.csr_matrix(X * (X > 0))
    model = SVR().fit(rows, Y)
    expected = naive.interventional(model.predict, rows[20:30], rows[:20])
    naive.assert_close(
        RBFExplainer(model).fit(rows[:20]).transform(rows[20:30]), expected
    )


@pytest.mark.parametrize("gamma", ["scale", 0.05, 1.0])
def test_wide_data_needs_few_points(monkeypatch, gamma):
    X, y, _ = make_data(n_features=90, n_rows=30)
    explainer = RBFExplainer(SVR(gamma=gamma)).fit(X[:20], y[:20])
    found = explainer.transform(X[17:23])
    monkeypatch.setattr(rbf, "_count_points", lambda *_: 48)
    naive.assert_close(found, explainer.transform(X[17:23]), 1e-12)


@pytest.mark.parametrize(
    ("model", "y", "method"),
    [
        (SVR(kernel="poly"), Y, "auto"),
        (SVC(), CLASSES, "auto"),
        (SVC(), Y > 0, "predict"),
        (GaussianProcessRegressor(Matern(), optimizer=None), Y, "auto"),
    ],
)
def test_refusal_names_the_class_to_use(model, y, method):
    with pytest.raises(UnsupportedModelError, match="Use ExactExplainer"):
        RBFExplainer(model, response_method=method).fit(X, y)

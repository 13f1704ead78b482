import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn import linear_model as lm
from sklearn.base import clone
from sklearn.cross_decomposition import CCA, PLSRegression
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.svm import LinearSVC, LinearSVR

from skshap import LinearExplainer
from skshap.exceptions import UnsupportedModelError
from tests.models.checks import assert_exact, assert_reads, numbers, targets

X = numbers() + 1
ROWS, BACKGROUND = X[:3], X[3:20]

REGRESSORS = [
    (lm.LinearRegression(), "real"),
    (lm.LinearRegression(fit_intercept=False), "outputs"),
    (lm.Ridge(), "outputs"),
    (lm.RidgeCV(), "real"),
    (lm.Lasso(0.1), "real"),
    (lm.ElasticNet(0.1), "outputs"),
    (lm.MultiTaskLasso(0.1), "outputs"),
    (lm.Lars(), "real"),
    (lm.OrthogonalMatchingPursuit(), "real"),
    (lm.BayesianRidge(), "real"),
    (lm.ARDRegression(), "real"),
    (lm.HuberRegressor(), "real"),
    (lm.QuantileRegressor(alpha=0), "real"),
    (lm.SGDRegressor(random_state=0, average=True), "real"),
    (lm.RANSACRegressor(random_state=0), "real"),
    (lm.TweedieRegressor(power=0), "real"),
    (LinearSVR(random_state=0), "real"),
    (PLSRegression(), "real"),
    (PLSRegression(), "outputs"),
    (CCA(1), "outputs"),
]
CLASSIFIERS = [
    lm.LogisticRegression(),
    lm.RidgeClassifier(),
    lm.RidgeClassifierCV(),
    lm.Perceptron(),
    lm.SGDClassifier(random_state=0),
    lm.SGDClassifier(loss="log_loss", alpha=0.1, random_state=0),
    lm.SGDClassifier(loss="modified_huber", alpha=0.1, random_state=0),
    LinearSVC(),
    LinearDiscriminantAnalysis(),
]


@pytest.mark.parametrize(("model", "kind"), REGRESSORS, ids=str)
def test_regressors(model, kind):
    model = clone(model).fit(X, targets(X, kind))
    assert_reads(model, X)
    explanation = assert_exact(LinearExplainer(model), model.predict, ROWS, BACKGROUND)
    assert explanation.report.output_space == "prediction"


@pytest.mark.parametrize("kind", ["words", "three"])
@pytest.mark.parametrize("model", CLASSIFIERS, ids=str)
def test_classifiers_are_explained_on_the_margin(model, kind):
    model = clone(model).fit(X, targets(X - 1, kind))
    assert_reads(model, X)
    assert_exact(LinearExplainer(model), model.decision_function, ROWS, BACKGROUND)


@pytest.mark.skipif(
    not hasattr(lm.LogisticRegression(), "multi_class"), reason="multi_class is gone"
)
@pytest.mark.filterwarnings("ignore::FutureWarning")
@pytest.mark.parametrize("kind", ["binary", "three"])
@pytest.mark.parametrize(
    "params",
    [{"multi_class": "ovr"}, {"multi_class": "multinomial"}, {"solver": "liblinear"}],
)
def test_older_multiclass_schemes(params, kind):
    assert_reads(lm.LogisticRegression(**params).fit(X, targets(X - 1, kind)), X)


@pytest.mark.parametrize(
    "model",
    [
        lm.PoissonRegressor(),
        lm.GammaRegressor(),
        lm.TweedieRegressor(power=1.5),
        lm.TweedieRegressor(power=0, link="log"),
    ],
    ids=str,
)
def test_glms_are_explained_on_the_log_scale(model):
    model = clone(model).fit(X, targets(X, "positive"))
    assert_reads(model, X)
    explanation = assert_exact(
        LinearExplainer(model), lambda X: np.log(model.predict(X)), ROWS, BACKGROUND
    )
    assert explanation.report.output_space == "margin"
    with pytest.raises(UnsupportedModelError, match="not a linear function"):
        LinearExplainer(model, response_method="predict").fit(X)


def test_multilabel_ridge_explains_both_labels():
    model = lm.RidgeClassifier().fit(X, targets(X - 1, "labels"))
    assert_reads(model, X)
    assert_exact(LinearExplainer(model), model.decision_function, ROWS, BACKGROUND)


def test_one_class_svm():
    model = lm.SGDOneClassSVM(random_state=0).fit(X)
    assert_reads(model, X)
    assert LinearExplainer(model).fit(X).explain(ROWS).report.task == "anomaly"


def test_sparsified_coefficients_and_sparse_rows():
    rows = sparse.csr_matrix(X * (X > 1))
    model = lm.LogisticRegression().fit(rows, targets(X - 1, "three")).sparsify()
    assert_reads(model, rows)
    assert_exact(LinearExplainer(model), model.decision_function, rows[:3], rows[3:20])


def test_float32_frames():
    frame = pd.DataFrame(X, columns=[*"abcd"], dtype=np.float32)
    model = lm.Ridge().fit(frame, targets(X))
    assert_exact(LinearExplainer(model), model.predict, frame[:3], frame[3:20], 1e-6)


@pytest.mark.parametrize("value", [np.nan, np.inf])
def test_rejects_what_the_model_rejects(value):
    explainer = LinearExplainer(lm.Ridge(), check_efficiency=False).fit(X, targets(X))
    with pytest.raises(ValueError, match="Ridge rejects these rows"):
        explainer.transform([[0, value, 0, 0]])

import numpy as np
import pytest
from sklearn.ensemble import GradientBoostingRegressor, RandomForestClassifier
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.neural_network import MLPClassifier
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

from skshap import Explainer
from skshap._models import registry
from skshap.exceptions import UnsupportedModelError
from tests.models.checks import assert_exact, numbers, targets

X = numbers(80)
ROWS, BACKGROUND = X[:2], X[2:10]


@pytest.mark.parametrize(
    ("model", "method"),
    [
        (LogisticRegression(), "decision_function"),
        (SVC(), "decision_function"),
        (RandomForestClassifier(2), "predict_proba"),
        (GaussianNB(), "predict_proba"),
        (GradientBoostingRegressor(n_estimators=2), "predict"),
    ],
    ids=str,
)
def test_auto(model, method):
    assert registry.respond(model.fit(X, targets(X, "binary")), "auto").method == method


def test_a_missing_method_names_those_on_offer():
    model = RandomForestClassifier(2).fit(X, targets(X, "binary"))
    with pytest.raises(ValueError, match=r"no decision_function.*predict_proba"):
        Explainer(model, response_method="decision_function").fit(X)
    with pytest.raises(UnsupportedModelError, match="no decision_function"):
        registry.read(model, "decision_function")


def test_a_model_must_predict():
    with pytest.raises(UnsupportedModelError, match="StandardScaler has no predict"):
        registry.respond(StandardScaler().fit(X), "auto")


def test_pairs_of_classes_are_named_as_pairs():
    model = SVC(decision_function_shape="ovo").fit(X, targets(X, "three"))
    explanation = assert_exact(
        Explainer(model), model.decision_function, ROWS, BACKGROUND
    )
    assert explanation.output_names == ["0 vs 1", "0 vs 2", "1 vs 2"]


def test_two_labels_are_not_two_classes():
    model = MLPClassifier(4, max_iter=20, random_state=0).fit(X, targets(X, "labels"))
    assert_exact(Explainer(model), model.predict_proba, ROWS, BACKGROUND)


def test_an_output_index_selects_its_predicted_classes():
    model = KNeighborsClassifier().fit(X, targets(X, "mixed"))
    response = registry.respond(model, "predict")
    chosen = response.function(X)[:, response.targets[1]]
    np.testing.assert_array_equal(chosen, np.eye(3)[model.predict(X)[:, 1]])


@pytest.mark.parametrize("columns", [slice(None), 1])
def test_a_callable_that_gives_probabilities_explains_the_positive_class(columns):
    model = GaussianNB().fit(X, targets(X, "binary"))
    explainer = Explainer(
        lambda X: model.predict_proba(X)[:, columns], response_method="predict_proba"
    )
    explanation = explainer.fit(BACKGROUND).explain(ROWS)
    np.testing.assert_allclose(explanation.predictions, model.predict_proba(ROWS)[:, 1])
    assert explanation.report.output_space == "probability"


class Clipped(Ridge):
    def predict(self, X):
        return super().predict(X).clip(max=5)


class Renamed(Ridge):
    pass


@pytest.mark.parametrize(("cls", "method"), [(Clipped, "exact"), (Renamed, "linear")])
def test_a_subclass_is_read_unless_it_predicts_otherwise(cls, method):
    model = cls().fit(X, targets(X))
    explainer = Explainer(model)
    assert_exact(explainer, model.predict, 30 * ROWS, BACKGROUND)
    assert explainer.method_ == method


class Product:
    """A model that owes nothing to scikit-learn."""

    def predict(self, X):
        return X[:, 0] * X[:, 1]


class TrainedProduct(Product):
    def get_params(self, deep=True):
        return {}

    def fit(self, X, y):
        self.n_features_in_ = X.shape[1]
        return self


def test_models_without_tags():
    assert_exact(Explainer(Product()), Product().predict, ROWS, BACKGROUND)
    with pytest.raises(ValueError, match="not fitted"):
        Explainer(TrainedProduct()).fit(X)
    explainer = Explainer(TrainedProduct()).fit(X, targets(X))
    assert explainer.estimator_.n_features_in_ == 4

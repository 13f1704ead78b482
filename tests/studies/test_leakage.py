import numpy as np
import pytest
from sklearn import config_context
from sklearn.calibration import CalibratedClassifierCV
from sklearn.ensemble import RandomForestClassifier, RandomForestRegressor
from sklearn.feature_selection import SelectKBest
from sklearn.frozen import FrozenEstimator
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from xgboost import XGBClassifier

from skshap import Explainer, ShapFeatures, ShapSelector, cross_val_explain


def noise(n_rows, n_columns):
    rng = np.random.default_rng(0)
    return rng.normal(size=(n_rows, n_columns)), rng.permutation(n_rows) % 2


def forest():
    return RandomForestClassifier(10, random_state=0)


def score(step, X, y):
    return cross_val_score(make_pipeline(step, LogisticRegression()), X, y, cv=3).mean()


@pytest.mark.parametrize("fitted", [False, True])
def test_features_score_at_chance_on_shuffled_labels(fitted):
    X, y = noise(240, 5)
    model = forest().fit(X, y)
    assert score(Explainer(FrozenEstimator(model)), X, y) > 0.9, "the data can leak"
    step = ShapFeatures(Explainer(model if fitted else forest()), cv=3)
    assert score(step, X, y) < 0.6
    out_of_fold = step.fit_transform(X, y)
    assert ((out_of_fold.sum(axis=1) > 0) == y).mean() < 0.6


@pytest.mark.parametrize("wanted", ["auto", 20])
@pytest.mark.parametrize("fitted", [False, True])
def test_the_selector_scores_at_chance_on_shuffled_labels(fitted, wanted):
    X, y = noise(120, 500)
    model = LogisticRegression().fit(X, y)
    top = np.argsort(-np.abs(model.coef_[0]))[:20]
    assert score("passthrough", X[:, top], y) > 0.75, "the data can leak"
    explainer = Explainer(model if fitted else LogisticRegression())
    step = ShapSelector(explainer, cv=2, n_features_to_select=wanted, n_shuffles=2)
    assert score(step, X, y) < 0.62


@pytest.mark.parametrize("routing", [False, True])
@pytest.mark.parametrize("kind", [RandomForestClassifier, RandomForestRegressor])
def test_a_number_of_folds_keeps_groups_apart(kind, routing):
    X, y = noise(100, 5)
    groups = np.tile(np.arange(100), 3)
    X, y, explainer = X[groups], y[groups], Explainer(kind(5, random_state=0))

    def accuracy(**options):
        explanation = cross_val_explain(explainer, X, y, cv=3, **options).explanation
        return ((explanation.predictions > 0.5) == y).mean()

    assert accuracy() > 0.9, "the data can leak"
    with config_context(enable_metadata_routing=routing):
        assert accuracy(groups=groups) < 0.65


class OwnStep(StandardScaler):
    """Might use the target, for all that its tags say."""


def fixed_models(X, y):
    model = forest().fit(X, y)
    frozen = FrozenEstimator(model)
    yield frozen
    yield model.predict_proba
    yield XGBClassifier(n_estimators=2).fit(X, y).get_booster()
    yield make_pipeline(StandardScaler(), frozen)
    yield CalibratedClassifierCV(frozen)
    yield make_pipeline(FrozenEstimator(SelectKBest(k=2).fit(X, y)), forest())
    yield make_pipeline(FrozenEstimator(OwnStep().fit(X, y)), forest())
    yield make_pipeline(Explainer(model.predict_proba), forest())


@pytest.mark.parametrize(
    "study",
    [
        cross_val_explain,
        lambda explainer, X, y: ShapFeatures(explainer).fit(X, y),
        lambda explainer, X, y: ShapFeatures(explainer).fit_transform(X, y),
        lambda explainer, X, y: ShapSelector(explainer).fit(X, y),
    ],
)
def test_models_that_cannot_be_trained_anew_are_refused(study):
    X, y = noise(40, 3)
    for model in fixed_models(X, y):
        with pytest.raises(ValueError, match="cannot be trained anew"):
            study(Explainer(model), X, y)


def test_a_frozen_step_that_never_saw_a_target_is_allowed():
    X, y = noise(40, 3)
    model = make_pipeline(FrozenEstimator(StandardScaler().fit(X)), forest())
    assert len(cross_val_explain(Explainer(model), X, y).explanation) == 40


def test_the_users_model_is_left_as_it_was():
    X, y = noise(40, 3)
    model = LogisticRegression().fit(X[:20], y[:20])
    before = model.coef_.copy()
    features = ShapFeatures(Explainer(model)).fit(X, y)
    np.testing.assert_array_equal(model.coef_, before)
    retrained = LogisticRegression().fit(X, y).coef_
    np.testing.assert_array_equal(features.explainer_.estimator_.coef_, retrained)

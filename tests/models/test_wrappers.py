import numpy as np
import pytest
from lightgbm import LGBMRegressor
from sklearn import preprocessing as pre
from sklearn.base import clone
from sklearn.calibration import CalibratedClassifierCV
from sklearn.compose import TransformedTargetRegressor, make_column_transformer
from sklearn.ensemble import (
    GradientBoostingClassifier,
    RandomForestClassifier,
    RandomForestRegressor,
    StackingClassifier,
    StackingRegressor,
    VotingClassifier,
    VotingRegressor,
)
from sklearn.feature_selection import RFE
from sklearn.frozen import FrozenEstimator
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression, PoissonRegressor, Ridge
from sklearn.model_selection import FixedThresholdClassifier, GridSearchCV
from sklearn.multiclass import OneVsRestClassifier
from sklearn.multioutput import (
    MultiOutputClassifier,
    MultiOutputRegressor,
    RegressorChain,
)
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsRegressor
from sklearn.neural_network import MLPClassifier, MLPRegressor
from sklearn.pipeline import make_pipeline
from sklearn.svm import SVR, LinearSVC
from xgboost import XGBClassifier, XGBRegressor

from skshap import Explainer
from tests.models.whole import check, classes, numbers, positive, table

FOREST = RandomForestRegressor(3, max_depth=4, random_state=0)
VOTES = RandomForestClassifier(3, max_depth=4, random_state=0)
BOOSTED = GradientBoostingClassifier(n_estimators=4, random_state=0)
XGB = XGBClassifier(n_estimators=4, max_depth=3, n_jobs=1)
MLP = MLPRegressor(hidden_layer_sizes=(5,), max_iter=10, random_state=0)
SURE_MLP = MLPClassifier((3,), solver="lbfgs", max_iter=300, random_state=0)


def named(*members):
    return [(f"m{i}", member) for i, member in enumerate(members)]


def stack(*members, final=None, **options):
    return StackingRegressor(named(*members), final, cv=2, **options)


def target(regressor, *transformers):
    return TransformedTargetRegressor(
        regressor, transformer=make_pipeline(*transformers)
    )


def probabilities(model):
    return positive(model) if len(model.classes_) == 2 else model.predict_proba


SCALED_RIDGE = make_pipeline(pre.MinMaxScaler(), pre.StandardScaler(), Ridge())

#: The model, its method, and whether it is read.
REGRESSORS = {
    "search": (GridSearchCV(FOREST, {"max_depth": [1, 4]}, cv=2), "tree", True),
    "elimination": (RFE(FOREST, n_features_to_select=3), "tree", True),
    "vote": (
        VotingRegressor(named(FOREST, "drop", Ridge()), weights=[3, 5, 1]),
        "tree",
        True,
    ),
    "linear vote": (VotingRegressor(named(Ridge(), SCALED_RIDGE)), "linear", True),
    "rbf vote": (VotingRegressor(named(SVR(), SVR(gamma=2))), "rbf", True),
    "mixed vote": (
        VotingRegressor(named(FOREST, MLP, KNeighborsRegressor())),
        "exact",
        True,
    ),
    "stack": (stack(FOREST, "drop", Ridge()), "tree", True),
    "passthrough": (stack(FOREST, Ridge(), passthrough=True), "tree", True),
    "scaled final": (stack(FOREST, final=SCALED_RIDGE, passthrough=True), "tree", True),
    "forest final": (stack(FOREST, Ridge(), final=FOREST), "exact", False),
    "nested": (
        stack(VotingRegressor(named(FOREST, Ridge())), SCALED_RIDGE),
        "tree",
        True,
    ),
    "same target": (TransformedTargetRegressor(FOREST), "tree", True),
    "scaled target": (
        target(FOREST, pre.RobustScaler(), pre.MinMaxScaler()),
        "tree",
        True,
    ),
    "uncentred target": (
        target(Ridge(), pre.StandardScaler(with_mean=False), pre.MaxAbsScaler()),
        "linear",
        True,
    ),
    "bent target": (
        TransformedTargetRegressor(FOREST, func=np.arcsinh, inverse_func=np.sinh),
        "exact",
        True,
    ),
    "power target": (target(Ridge(), pre.PowerTransformer()), "exact", True),
}


@pytest.mark.parametrize("name", REGRESSORS)
def test_regressors(name):
    X, y = numbers()
    model, method, compiled = REGRESSORS[name]
    model = clone(model).fit(X, y + 10)
    check(model, X, model.predict, method, compiled=compiled)


@pytest.mark.parametrize(
    ("model", "method", "compiled"),
    [
        (MultiOutputRegressor(FOREST), "tree", True),
        (MultiOutputRegressor(SCALED_RIDGE), "linear", True),
        (MultiOutputRegressor(SVR()), "rbf", True),
        (MultiOutputRegressor(MLP), "exact", True),
        (target(FOREST, pre.StandardScaler()), "tree", True),
        (RegressorChain(FOREST), "exact", False),
    ],
)
def test_several_targets(model, method, compiled):
    X, y = numbers()
    model = clone(model).fit(X, np.column_stack([y, 5 + 3 * X.d * X.b]))
    check(model, X, model.predict, method, compiled=compiled)


def test_log_link_members_have_a_margin():
    X, y = numbers()
    counts = np.column_stack([y, X.d]) ** 2
    model = MultiOutputRegressor(PoissonRegressor()).fit(X, counts)
    check(model, X, lambda X: np.log(model.predict(X)), "linear")
    check(model, X, model.predict, "exact", response_method="predict")
    model = stack(FOREST, final=PoissonRegressor()).fit(X, y**2)
    check(model, X, lambda X: np.log(model.predict(X)), "tree")


def test_a_log_target_in_float32():
    X, y = numbers()
    booster = XGBRegressor(n_estimators=30, max_depth=3, n_jobs=1)
    model = TransformedTargetRegressor(booster, func=np.log, inverse_func=np.exp)
    model.fit(X, np.exp(12 + y / 5))
    check(model, X, model.predict, "exact", tolerance=1e-5)


def calibrated(model, **options):
    return CalibratedClassifierCV(model, cv=2, **options)


PROBABILITIES = {
    "search": (GridSearchCV(VOTES, {"max_depth": [1, 4]}, cv=2), "tree", True),
    "vote": (
        VotingClassifier(named(VOTES, VOTES), voting="soft", weights=[1, 2]),
        "tree",
        True,
    ),
    "vote of links": (
        VotingClassifier(named(VOTES, LogisticRegression(), BOOSTED), voting="soft"),
        "exact",
        True,
    ),
    "unknown voter": (
        VotingClassifier(named(VOTES, GaussianNB()), voting="soft"),
        "exact",
        False,
    ),
    "stack of links": (
        StackingClassifier(named(VOTES, BOOSTED), cv=2, passthrough=True),
        "exact",
        True,
    ),
    "calibrated margin": (calibrated(LinearSVC()), "exact", True),
    "calibrated booster": (calibrated(BOOSTED, ensemble=False), "exact", True),
    "calibrated forest": (calibrated(VOTES), "exact", True),
    "calibrated and saturated": (calibrated(SURE_MLP), "exact", True),
    "isotonic": (calibrated(LinearSVC(), method="isotonic"), "exact", True),
}


@pytest.mark.parametrize("n_classes", [2, 3])
@pytest.mark.parametrize("name", PROBABILITIES)
def test_probabilities(name, n_classes):
    X, y = numbers()
    model, method, compiled = PROBABILITIES[name]
    model = clone(model).fit(X, classes(y, n_classes))
    check(model, X, probabilities(model), method, compiled=compiled)


def test_calibration_of_a_frozen_or_float32_model():
    X, y = numbers()
    frozen = FrozenEstimator(clone(BOOSTED).fit(X, y > 0))
    model = CalibratedClassifierCV(frozen).fit(X, y > 0)
    check(model, X, positive(model), "exact")
    model = calibrated(XGB).fit(X, y > 0)
    check(model, X, positive(model), "exact", compiled=False, tolerance=1e-6)


@pytest.mark.parametrize("n_classes", [2, 3])
@pytest.mark.parametrize(
    ("model", "method"),
    [
        (StackingClassifier(named(VOTES, LinearSVC()), cv=2), "tree"),
        (OneVsRestClassifier(LogisticRegression()), "linear"),
        (OneVsRestClassifier(BOOSTED), "tree"),
    ],
)
def test_margins(model, method, n_classes):
    X, y = numbers()
    model = clone(model).fit(X, classes(y, n_classes))
    check(model, X, model.decision_function, method)
    check(model, X, probabilities(model), "exact", response_method="predict_proba")


@pytest.mark.parametrize(
    "model",
    [VotingClassifier(named(VOTES, BOOSTED, GaussianNB())), OneVsRestClassifier(VOTES)],
)
def test_a_predicted_class(model):
    X, y = numbers()
    model = clone(model).fit(X, classes(y, 3))
    options = {"compiled": False, "target": "q", "response_method": "predict"}
    check(model, X, lambda X: 1.0 * (model.predict(X) == "q"), "exact", **options)


@pytest.mark.parametrize("wrapper", [OneVsRestClassifier, MultiOutputClassifier])
def test_several_labels(wrapper):
    X, y = numbers()
    labels = np.column_stack([y > 0, X.d > 0]).astype(int)
    model = wrapper(VOTES).fit(X, labels)

    def each(output):
        return lambda X: np.column_stack([output(m, X) for m in model.estimators_])

    check(model, X, each(lambda m, X: m.predict_proba(X)[:, 1]), "tree")
    model = wrapper(XGB).fit(X, labels)
    margins = each(lambda m, X: m.predict(X, output_margin=True))
    check(model, X, margins, "tree", tolerance=1e-6)


def test_a_threshold_changes_only_the_predicted_class():
    X, y = numbers()
    model = FixedThresholdClassifier(VOTES, threshold=0.8).fit(X, y > 0)
    check(model, X, positive(model), "tree")
    options = {"compiled": False, "response_method": "predict"}
    check(model, X, lambda X: 1.0 * model.predict(X), "exact", **options)


def test_wrappers_around_pipelines_and_behind_them():
    X, y = table()
    steps = make_column_transformer(
        (pre.OneHotEncoder(handle_unknown="ignore"), ["job", "home"]),
        remainder=SimpleImputer(),
        sparse_threshold=0,
    )
    members = named(make_pipeline(steps, FOREST), make_pipeline(steps, Ridge()))
    for model in (
        GridSearchCV(VotingRegressor(members), {"weights": [[1, 2], [2, 1]]}, cv=2),
        make_pipeline(steps, stack(FOREST, Ridge(), passthrough=True)),
    ):
        model = clone(model).fit(X, y)
        check(model, X, model.predict, "tree")


def test_members_that_were_fitted_on_other_columns():
    X, y = numbers()
    pick = make_column_transformer(("passthrough", ["c", "a"]))
    narrow = make_pipeline(pick, clone(FOREST)).fit(X[["c", "a"]], y)
    members = named(narrow, Ridge().fit(X, y))
    model = StackingRegressor(members, cv="prefit").fit(X, y)
    check(model, X, model.predict, "exact", compiled=False)


def test_names_with_spaces_survive_lightgbm():
    X, y = numbers()
    X = X.add_prefix("column ")
    booster = LGBMRegressor(n_estimators=3, verbose=-1)
    model = VotingRegressor(named(booster, Ridge(), booster)).fit(X, y)
    check(model, X, model.predict, "tree")


def test_a_search_without_refit_is_refused():
    X, y = numbers()
    model = GridSearchCV(Ridge(), {"alpha": [1, 2]}, refit=False).fit(X, y)
    with pytest.raises(ValueError, match="predict"):
        Explainer(model).fit(X)

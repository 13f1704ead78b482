from functools import partial

import numpy as np
import pandas as pd
import pytest
import xgboost
from scipy import sparse
from sklearn.base import clone
from xgboost import Booster, DMatrix, XGBClassifier, XGBRegressor

from skshap import Explainer, LinearExplainer, TreeExplainer
from tests import naive
from tests.models.checks import (
    METHODS,
    assert_contributions,
    assert_exact,
    assert_reads,
    assert_rejects,
    assert_trees,
    numbers,
    reorder_levels,
    table,
    targets,
    with_unseen_level,
)

pytestmark = pytest.mark.filterwarnings("ignore:.*(booster=|XGBRF).* is deprecated")

X = numbers(gaps=0.15)
SMALL = {"n_estimators": 6, "max_depth": 3, "n_jobs": 1}
FLOAT32 = 1e-6
VERSION = tuple(map(int, xgboost.__version__.split(".")[:2]))
TASKS = [
    (XGBRegressor, "real"),
    (XGBRegressor, "outputs"),
    (XGBClassifier, "binary"),
    (XGBClassifier, "three"),
    (XGBClassifier, "labels"),
]


def check(model, rows=X):
    margin = partial(model.predict, output_margin=True)
    return assert_trees(model, margin, rows, FLOAT32)


def check_contributions(model, rows=X, **options):
    matrix = DMatrix(rows, missing=model.missing, enable_categorical=True)
    expected = model.get_booster().predict(matrix, pred_contribs=True, **options)
    assert_contributions(model, rows, expected, FLOAT32)


@pytest.mark.parametrize(("cls", "kind"), TASKS)
@pytest.mark.parametrize(
    "params",
    [
        {},
        {"booster": "dart", "rate_drop": 0.4},
        {"num_parallel_tree": 2, "subsample": 0.6},
        {"tree_method": "exact", "gamma": 3},
    ],
    ids=str,
)
def test_boosters(params, cls, kind):
    model = cls(**SMALL, **params).fit(X, targets(X, kind))
    check(model)
    check_contributions(model)
    assert_reads(model.get_booster(), X, ["auto", "predict"])


@pytest.mark.parametrize(("cls", "kind"), TASKS[1:2] + TASKS[3:])
def test_vector_leaves(cls, kind):
    check(cls(multi_strategy="multi_output_tree", **SMALL).fit(X, targets(X, kind)))


@pytest.mark.skipif(VERSION >= (3, 2), reason="newer versions store the covers")
def test_vector_leaves_without_covers_need_a_background():
    model = XGBRegressor(multi_strategy="multi_output_tree", **SMALL)
    with pytest.raises(ValueError, match="background"):
        TreeExplainer(model.fit(X, targets(X, "outputs"))).fit()


@pytest.mark.parametrize(("cls", "kind"), TASKS)
def test_gblinear(cls, kind):
    model = cls(booster="gblinear", n_estimators=4, n_jobs=1).fit(X, targets(X, kind))
    assert_reads(model, X)
    assert_reads(model.get_booster(), sparse.csr_matrix(X))
    margin = partial(model.predict, output_margin=True)
    assert_exact(LinearExplainer(model), margin, X[:3], X[3:15], FLOAT32)


@pytest.mark.parametrize(
    ("objective", "kind", "space"),
    [
        ("reg:squaredlogerror", "positive", "prediction"),
        ("reg:pseudohubererror", "real", "prediction"),
        ("reg:absoluteerror", "real", "prediction"),
        ("reg:logistic", "binary", "margin"),
        ("count:poisson", "positive", "margin"),
        ("reg:gamma", "positive", "margin"),
        ("reg:tweedie", "positive", "margin"),
        ("survival:cox", "positive", "margin"),
    ],
)
def test_regression_objectives(objective, kind, space):
    # Its hessians are so small that the default regularisation allows no split.
    loose = (
        {"min_child_weight": 0, "reg_lambda": 0.01} if "squaredlog" in objective else {}
    )
    model = XGBRegressor(objective=objective, **loose, **SMALL)
    model.fit(X, targets(X, kind))
    assert check(model).report.output_space == space
    assert_reads(model, X, ["decision_function"])


@pytest.mark.parametrize("levels", [0.3, [0.45, 0.5, 0.9]], ids=str)
@pytest.mark.parametrize("name", ["quantile", "expectile"])
def test_quantiles_and_expectiles(name, levels):
    if name == "expectile" and VERSION < (3, 4):
        pytest.skip("needs XGBoost 3.4")
    params = {"objective": f"reg:{name}error", f"{name}_alpha": levels}
    model = XGBRegressor(**SMALL, **params).fit(X, targets(X))
    margin = partial(model.predict, output_margin=True)
    assert_exact(TreeExplainer(model), margin, X[:3], X[3:15], FLOAT32)


@pytest.mark.parametrize(
    ("objective", "kind"),
    [
        ("binary:logitraw", "binary"),
        ("binary:hinge", "binary"),
        ("multi:softmax", "three"),
    ],
)
def test_classification_objectives(objective, kind):
    model = XGBClassifier(objective=objective, **SMALL).fit(X, targets(X, kind))
    check(model)
    assert_reads(model.get_booster(), X, ["auto", "predict"])


def test_probabilities_of_three_classes():
    model = XGBClassifier(**SMALL).fit(X, targets(X, "three"))
    explainer = Explainer(model, response_method="predict_proba")
    values = assert_exact(
        explainer, model.predict_proba, X[:3], X[3:15], FLOAT32
    ).values
    np.testing.assert_allclose(values.sum(axis=2), 0, atol=1e-6)


def test_ranker_forest_and_survival():
    y = targets(X, "three")
    check(xgboost.XGBRanker(**SMALL).fit(X, y, qid=np.arange(len(X)) // 20))
    check(xgboost.XGBRFClassifier(**SMALL).fit(X, y))
    times = DMatrix(X, label_lower_bound=y + 1.0, label_upper_bound=y + 2.0)
    booster = xgboost.train({"objective": "survival:aft", "nthread": 1}, times, 4)
    assert_reads(booster, X, ["auto", "predict"])


@pytest.mark.parametrize("suffix", ["json", "ubj"])
def test_booster_from_a_file(tmp_path, suffix):
    frame = pd.DataFrame(X, columns=[*"abcd"])
    model = XGBClassifier(**SMALL).fit(frame, targets(X, "binary"))
    model.get_booster().save_model(tmp_path / f"model.{suffix}")
    booster = Booster(model_file=tmp_path / f"model.{suffix}")
    assert_reads(booster, frame, METHODS)
    explanation = (
        clone(TreeExplainer(booster)).fit(frame[3:15]).explain(frame[[*"dcba"]])
    )
    naive.assert_close(explanation.values[:3], check(model, frame).values)
    assert (explanation.report.task, explanation.report.target) == ("classification", 1)


def test_only_the_wrapper_stops_early():
    y = targets(X, "three")
    model = XGBClassifier(n_estimators=50, learning_rate=1, early_stopping_rounds=3)
    model.fit(X[:120], y[:120], eval_set=[(X[120:], y[120:])], verbose=False)
    booster = model.get_booster()
    assert model.best_iteration + 1 < booster.num_boosted_rounds()
    check(model)
    check_contributions(model, iteration_range=(0, model.best_iteration + 1))
    margin = partial(booster.inplace_predict, predict_type="margin")
    assert_trees(booster, margin, X, FLOAT32)


@pytest.mark.parametrize("missing", [-999, 0.1])
def test_own_missing_value(missing):
    rows = np.nan_to_num(X, nan=missing)
    model = XGBRegressor(missing=missing, **SMALL).fit(rows, targets(X))
    check(model, rows)
    check_contributions(model, rows)
    assert_reads(model, X)


def test_absent_cells_are_missing_and_stored_zeros_are_not():
    rows = sparse.csr_matrix(np.nan_to_num(X))
    model = XGBRegressor(**SMALL).fit(rows, targets(X))
    check(model, rows)
    rows.data[::3] = 0
    assert_reads(model, rows)
    check_contributions(model, rows)


@pytest.mark.parametrize("one_hot", [1, 100])
def test_native_categories(one_hot):
    frame, y = table()
    model = XGBRegressor(enable_categorical=True, max_cat_to_onehot=one_hot, **SMALL)
    model.fit(frame, y)
    check_contributions(model, frame)
    check(model, reorder_levels(frame))
    explainer = TreeExplainer(model).fit(frame[3:15])
    expected = check(model, frame).values
    if VERSION < (3, 1):
        check(model, with_unseen_level(frame))
        with pytest.raises(ValueError, match="remembers only codes"):
            explainer.transform(reorder_levels(frame)[:3])
    else:
        naive.assert_close(explainer.transform(reorder_levels(frame)[:3]), expected)
        assert_rejects(model, frame, with_unseen_level(frame), "bb")


def test_category_codes_in_an_array():
    rows = np.c_[X[:, :2], np.arange(len(X)) % 40]
    model = XGBRegressor(feature_types=[*"qqc"], enable_categorical=True, **SMALL)
    model.fit(rows, rows[:, 2] % 3 + targets(X))
    rows[:6, 2] = [-1, -0.5, 1.5, 77, 1e9, np.nan]
    check(model, rows)


def test_rounding_covers_trees_too_small_for_float32():
    model = XGBRegressor(n_estimators=1500, max_depth=1, learning_rate=0.01, n_jobs=1)
    assert_reads(model.fit(X, 1.7e9 + 3000 * targets(X)), X)

from functools import partial

import lightgbm
import numpy as np
import polars as pl
import pytest
from lightgbm import LGBMClassifier, LGBMRegressor
from scipy import sparse

from skshap import TreeExplainer
from tests import naive
from tests.models.checks import (
    assert_contributions,
    assert_falls_back,
    assert_reads,
    assert_rejects,
    assert_trees,
    numbers,
    open_model,
    reorder_levels,
    table,
    targets,
    with_unseen_level,
)

pytestmark = pytest.mark.filterwarnings("ignore:X does not have valid feature names")

X = numbers(gaps=0.15)
SMALL = {
    "n_estimators": 6,
    "learning_rate": 0.4,
    "num_leaves": 8,
    "min_child_samples": 5,
    "min_data_per_group": 5,
    "n_jobs": 1,
    "verbose": -1,
}
FOREST = {"boosting_type": "rf", "subsample": 0.6, "subsample_freq": 1}


def check(model, rows=X):
    assert_contributions(model, rows, contributions(model, rows))
    label = getattr(model, "classes_", [None])[0]
    expected = model.predict(rows) if label is None else model.predict(rows) == label
    own = open_model(model, rows, "predict", label).output(rows)
    naive.assert_close(own[:, 0], expected.astype(float))
    return assert_trees(model, partial(model.predict, raw_score=True), rows)


def contributions(model, rows):
    values = model.predict(rows, pred_contrib=True)
    return values.reshape(len(values), -1, rows.shape[1] + 1).squeeze()


@pytest.mark.parametrize(
    "params",
    [
        {},
        {"boosting_type": "dart"},
        {"zero_as_missing": True},
        {"use_missing": False},
        {"reg_sqrt": True},
        *({"objective": name} for name in ("l1", "huber", "quantile", "mape")),
        *({"objective": name} for name in ("poisson", "gamma", "tweedie")),
    ],
    ids=str,
)
def test_regressors(params):
    check(LGBMRegressor(**SMALL, **params).fit(X, targets(X, "positive")))


@pytest.mark.parametrize(
    ("kind", "params"),
    [
        ("words", {}),
        ("words", {"sigmoid": 2}),
        ("words", FOREST),
        ("binary", {"objective": "cross_entropy"}),
        ("binary", {"objective": "cross_entropy_lambda"}),
        ("three", {}),
        ("three", FOREST),
        ("three", {"objective": "multiclassova", "sigmoid": 2}),
    ],
    ids=str,
)
def test_classifiers(kind, params):
    model = LGBMClassifier(**SMALL, **params).fit(X, targets(X, kind))
    check(model)
    assert_reads(model.booster_, X, ["auto", "predict"])
    own = open_model(model, X, "predict_proba", model.classes_[1]).output(X)
    naive.assert_close(own[:, 0], model.predict_proba(X)[:, 1])


def test_a_forest_predicts_the_mean_of_its_trees():
    model = LGBMRegressor(**SMALL, **FOREST).fit(X, targets(X))
    assert_trees(model, model.predict, X)


def test_custom_objective():
    def squared(y, raw):
        return raw - y, np.ones_like(y)

    model = LGBMRegressor(objective=squared, **SMALL).fit(X, targets(X))
    assert_contributions(model, X, contributions(model, X))


def test_nan_first_seen_in_the_query_is_a_zero():
    check(LGBMRegressor(**SMALL).fit(numbers(), targets(numbers())))


@pytest.mark.parametrize("zero_as_missing", [False, True])
def test_values_taken_for_zero(zero_as_missing):
    model = LGBMRegressor(zero_as_missing=zero_as_missing, **SMALL)
    model.fit(np.sign(X), targets(X))
    zero = float(np.float32(1e-35))
    edges = [0, zero, -zero, 2 * zero, -2 * zero, zero / 2, -zero / 2, np.inf, np.nan]
    assert_reads(model, np.random.default_rng(0).choice(edges, (300, 4)))


@pytest.mark.parametrize("dtype", [np.float64, np.int64])
def test_timestamps(dtype):
    rows = (1.7e9 + 100 * numbers()).round().astype(dtype)
    model = LGBMRegressor(**SMALL).fit(rows.astype(float), targets(numbers()))
    check(model, rows)


def test_sparse_rows():
    rows = sparse.csr_matrix(np.nan_to_num(X))
    model = LGBMRegressor(**SMALL).fit(rows, targets(X))
    assert_trees(model, model.predict, rows)


def test_trees_without_splits():
    model = LGBMClassifier(min_split_gain=12, **SMALL).fit(X, targets(X, "three"))
    sizes = [tree["num_leaves"] for tree in model.booster_.dump_model()["tree_info"]]
    assert min(sizes) == 1 < max(sizes)
    check(model)
    constant = LGBMRegressor(**SMALL).fit(X, np.ones(len(X)))
    assert not TreeExplainer(constant).fit().transform(X).any()


def test_early_stopping_and_a_booster_from_a_file(tmp_path):
    y = targets(X, "binary")
    booster = lightgbm.train(
        {"objective": "binary", "learning_rate": 1, "verbose": -1, "num_threads": 1},
        lightgbm.Dataset(X[:120], y[:120]),
        valid_sets=[lightgbm.Dataset(X[120:], y[120:])],
        callbacks=[lightgbm.early_stopping(3, verbose=False)],
        keep_training_booster=True,
    )
    assert booster.best_iteration < booster.num_trees()
    assert_contributions(booster, X, contributions(booster, X))
    booster.save_model(tmp_path / "model.txt")
    loaded = lightgbm.Booster(model_file=tmp_path / "model.txt")
    assert_trees(loaded, partial(booster.predict, raw_score=True), X)


@pytest.mark.parametrize("ordered", [False, True])
def test_native_categories(ordered):
    frame, y = table()
    frame["shop"] = frame["shop"].cat.as_ordered() if ordered else frame["shop"]
    model = LGBMRegressor(**SMALL).fit(frame, y)
    for rows in (frame, reorder_levels(frame), with_unseen_level(frame)):
        check(model, rows)
    explainer = TreeExplainer(model).fit(frame)
    assert list(explainer.feature_names_in_) == list(frame.columns)
    reverse = frame[frame.columns[::-1]]
    naive.assert_close(explainer.transform(reverse), explainer.transform(frame))
    assert_rejects(model, None, frame.astype({"job": object}))


def test_polars_categories_and_sparse_arrays():
    frame, y = table()
    frame = frame.drop(columns="shop")
    model = LGBMRegressor(**SMALL).fit(frame, y)
    expected = TreeExplainer(model).fit(frame).transform(frame)
    other = pl.from_pandas(frame)
    naive.assert_close(TreeExplainer(model).fit(other).transform(other), expected)
    assert_reads(model.fit(X, targets(X)), sparse.csc_array(X))


def test_category_codes_in_an_array():
    rows = np.c_[X[:, :2], np.arange(len(X)) % 20 * 5]
    model = LGBMRegressor(**SMALL)
    model.fit(rows, 3 * (rows[:, 2] % 3 == 0) + targets(X), categorical_feature=[2])
    rows[:6, 2] = [-1, -0.5, 15.5, 777, 1e9, np.nan]
    check(model, rows)


def test_linear_trees_fall_back():
    model = LGBMRegressor(linear_tree=True, **SMALL).fit(X, targets(X))
    assert_falls_back(model, model.predict, X, "linear_tree")

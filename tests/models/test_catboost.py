import json
from functools import partial

import numpy as np
import pytest
from catboost import (
    CatBoost,
    CatBoostClassifier,
    CatBoostRanker,
    CatBoostRegressor,
    Pool,
    sum_models,
)
from scipy import sparse
from sklearn.base import clone

from skshap import TreeExplainer
from tests import naive
from tests.models.checks import (
    METHODS,
    assert_contributions,
    assert_falls_back,
    assert_reads,
    assert_rejects,
    assert_trees,
    numbers,
    table,
    targets,
    with_unseen_level,
)

X = numbers(gaps=0.15)
SMALL = {
    "iterations": 6,
    "depth": 4,
    "learning_rate": 0.3,
    "thread_count": 1,
    "verbose": 0,
    "allow_writing_files": False,
}
POLICIES = ["SymmetricTree", "Depthwise", "Lossguide"]


def check(model, rows=X):
    # CatBoost's own values for other trees are not those of enumeration.
    symmetric = model.get_all_params()["grow_policy"] == "SymmetricTree"
    if symmetric and model.get_param("loss_function") != "RMSEWithUncertainty":
        pool = Pool(rows, cat_features=model.get_cat_feature_indices())
        expected = model.get_feature_importance(pool, type="ShapValues", thread_count=1)
        assert_contributions(model, rows, expected)
    margin = partial(CatBoost.predict, model, prediction_type="RawFormulaVal")
    return assert_trees(model, margin, rows)


def categories():
    frame, y = table()
    return frame.assign(job=frame["job"].fillna("a")), y


@pytest.mark.parametrize("policy", POLICIES)
@pytest.mark.parametrize("nan_mode", ["Min", "Max"])
def test_growth_and_missing_values(nan_mode, policy):
    params = {"nan_mode": nan_mode, "grow_policy": policy, **SMALL}
    check(CatBoostRegressor(**params).fit(X, 5 + targets(X)))
    check(CatBoostClassifier(**params).fit(X, targets(X, "three")))
    check(CatBoostRegressor(**params).fit(numbers(), targets(numbers())))


@pytest.mark.parametrize(
    ("loss", "kind", "space"),
    [
        ("MAE", "real", "prediction"),
        ("MultiRMSE", "outputs", "prediction"),
        ("Poisson", "positive", "margin"),
        ("Tweedie:variance_power=1.5", "positive", "margin"),
        ("RMSEWithUncertainty", "real", "margin"),
    ],
)
def test_regression_losses(loss, kind, space):
    model = CatBoostRegressor(loss_function=loss, **SMALL).fit(X, targets(X, kind))
    assert check(model).report.output_space == space


@pytest.mark.parametrize(
    ("loss", "kind"),
    [
        ("Logloss", "words"),
        ("CrossEntropy", "binary"),
        ("MultiClassOneVsAll", "three"),
        ("MultiLogloss", "labels"),
    ],
)
def test_classification_losses(loss, kind):
    check(CatBoostClassifier(loss_function=loss, **SMALL).fit(X, targets(X, kind)))


def exported_weight(node):
    if "value" in node:
        return node["weight"]
    return exported_weight(node["left"]) + exported_weight(node["right"])


def exported_tree(node):
    if "value" in node:
        return node["value"]
    split, children = node["split"], (node["left"], node["right"])
    return (
        split["float_feature_index"],
        lambda x: not np.float32(x) > np.float32(split["border"]),
        *map(exported_weight, children),
        *map(exported_tree, children),
    )


@pytest.mark.parametrize("policy", POLICIES[1:])
def test_path_dependent_values_of_asymmetric_trees(tmp_path, policy):
    model = CatBoostRegressor(grow_policy=policy, **SMALL).fit(X, targets(X))
    model.save_model(str(tmp_path / "model.json"), format="json")
    trees = json.loads((tmp_path / "model.json").read_text())["trees"]
    expected = naive.path_dependent([exported_tree(tree) for tree in trees], X[:10])
    naive.assert_close(TreeExplainer(model).fit().transform(X[:10]), expected)


def test_own_probability_threshold():
    model = CatBoostClassifier(**SMALL).fit(X, targets(X, "binary"))
    model.set_probability_threshold(0.7)
    assert_reads(model, X)


def test_ranker():
    model = CatBoostRanker(**SMALL)
    model.fit(X, targets(X, "binary"), group_id=np.arange(len(X)) // 20)
    assert_trees(model, model.predict, X)


def test_scale_bias_sums_and_trees_without_splits():
    model = CatBoostRegressor(**SMALL).fit(X, targets(X))
    stump = CatBoostRegressor(**SMALL | {"depth": 0}).fit(X, targets(X))
    assert not TreeExplainer(stump).fit().transform(X).any()
    summed = sum_models([stump, model], [1, 2])
    summed.set_scale_and_bias(0.5, [3.0])
    assert_trees(summed, summed.predict, X)


def test_native_model_from_a_file_survives_cloning(tmp_path):
    model = CatBoostClassifier(**SMALL).fit(X, targets(X, "words"))
    model.save_model(str(tmp_path / "model.cbm"))
    native = CatBoost().load_model(str(tmp_path / "model.cbm"))
    assert_reads(native, X, METHODS)
    explanation = clone(TreeExplainer(native)).fit(X[3:15]).explain(X[:3])
    naive.assert_close(explanation.values, check(model).values)
    assert explanation.report.target == "yes"


def test_unfitted_model_is_trained():
    explainer = TreeExplainer(CatBoostRegressor(**SMALL))
    with pytest.raises(ValueError, match="not fitted"):
        explainer.fit(X)
    assert not hasattr(explainer.fit(X, targets(X)), "feature_names_in_")


def test_sparse_rows():
    rows = sparse.csr_matrix(np.nan_to_num(X))
    check(CatBoostRegressor(**SMALL).fit(rows, targets(X)), rows)


def test_the_users_array_stays_writable():
    model = CatBoostRegressor(**SMALL).fit(X, targets(X))
    rows = np.asfortranarray(X, np.float32)
    TreeExplainer(model).fit().transform(rows)
    assert rows.flags.writeable


@pytest.mark.parametrize("policy", POLICIES[:2])
def test_one_hot_categories(policy):
    frame, y = categories()
    model = CatBoostRegressor(one_hot_max_size=50, grow_policy=policy, **SMALL)
    model.fit(frame, y, cat_features=["job", "shop"])
    check(model, frame)
    check(model, with_unseen_level(frame).astype({"job": object, "shop": int}))
    assert_rejects(model, frame, table()[0])


def test_target_statistics_fall_back():
    frame, y = categories()
    model = CatBoostRegressor(**SMALL).fit(frame, y, cat_features=["job", "shop"])
    assert_falls_back(model, model.predict, frame, "target statistics")

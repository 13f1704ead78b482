import numpy as np
import pandas as pd
import polars as pl
import pytest
from scipy import sparse
from sklearn import config_context
from sklearn.ensemble import RandomForestRegressor
from sklearn.linear_model import Ridge
from sklearn.model_selection import GroupKFold
from sklearn.pipeline import make_pipeline
from xgboost import XGBRegressor

from skshap import Explainer, ShapSelector, cross_val_explain
from tests import naive
from tests.inspection.models import FOREST, behind_steps
from tests.models.whole import numbers, table


def planted(seed):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(300, 50))
    informative = rng.choice(50, 5, replace=False)
    return X, X[:, informative].sum(axis=1) + rng.normal(size=300), informative


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize(
    "model",
    [Ridge(), XGBRegressor(n_estimators=25, max_depth=2, max_bin=16, n_jobs=1)],
    ids=["linear", "trees"],
)
def test_keeps_five_planted_features_and_at_most_two_of_45_others(model, seed):
    X, y, informative = planted(seed)
    support = ShapSelector(Explainer(model)).fit(X, y).get_support()
    assert support[informative].all()
    assert support.sum() <= 7


def test_keeps_all_features_when_all_matter():
    X = numbers(4, 300)[0]
    y = X @ [4, 3, 2, 1]
    assert ShapSelector(Explainer(Ridge())).fit(X, y).get_support().all()


def test_many_distinct_values_do_not_make_noise_important():
    rng = np.random.default_rng(0)
    X = np.column_stack([rng.integers(2, size=(300, 3)), rng.normal(size=300)])
    y = 3 * X[:, 0] + rng.normal(size=300)
    selector = ShapSelector(Explainer(RandomForestRegressor(8, random_state=0)), cv=3)
    assert selector.fit(X, y).get_support(indices=True).tolist() == [0]
    assert selector.importances_["x3"] > selector.thresholds_["x1"]


@pytest.mark.parametrize("wanted", [2, 0.5])
def test_a_number_or_share_keeps_the_top_held_out_importances(wanted):
    X, y = numbers()
    selector = ShapSelector(Explainer(FOREST), n_features_to_select=wanted).fit(X, y)
    expected = cross_val_explain(Explainer(FOREST), X, y).importances.mean()
    naive.assert_close(selector.importances_, expected)
    assert set(selector.get_feature_names_out()) == set(expected.nlargest(2).index)


@pytest.mark.parametrize("library", [pd.DataFrame, pl.from_pandas], ids=["pd", "pl"])
def test_strings_gaps_and_groups(library):
    X, y = table()
    X = X.fillna({"job": "none"})
    explainer = Explainer(behind_steps(Ridge()), feature_groups={"ab": ["a", "b"]})
    selector = ShapSelector(explainer, cv=2, n_shuffles=2).fit(library(X), y)
    assert list(selector.importances_.index) == ["ab", "c", "job", "home"]
    assert selector.support_[:3].tolist() == [True, True, False]
    assert selector.transform(library(X)).shape == (150, selector.support_.sum())


def test_sparse_rows_give_the_dense_result():
    X, y = numbers(8)
    explainer = Explainer(XGBRegressor(n_estimators=3, n_jobs=1))
    selector = ShapSelector(explainer, cv=2, n_shuffles=1)
    expected = selector.fit(X, y).thresholds_.to_numpy()
    naive.assert_close(selector.fit(sparse.csr_matrix(X), y).thresholds_, expected)


def test_routing_and_explaining_through_the_selector():
    X, y = numbers()
    groups = np.arange(150) % 3
    selector = ShapSelector(
        Explainer(Ridge()), cv=GroupKFold(3), n_features_to_select=2
    )
    with config_context(enable_metadata_routing=True):
        model = make_pipeline(selector, Ridge()).fit(X, y, groups=groups)
    study = cross_val_explain(Explainer(Ridge()), X, y, cv=GroupKFold(3), groups=groups)
    naive.assert_close(selector.importances_, study.importances.mean())
    assert Explainer(model).fit(X).method_ == "linear"


@pytest.mark.parametrize("wanted", [0, 5, 1.5, "best", None])
def test_a_bad_number_raises_and_changes_nothing(wanted):
    selector = ShapSelector(Explainer(Ridge()), n_features_to_select=wanted)
    with pytest.raises(ValueError, match="n_features_to_select must be"):
        selector.fit(*numbers())
    assert not hasattr(selector, "n_features_in_")

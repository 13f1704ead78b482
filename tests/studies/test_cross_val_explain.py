import pickle

import numpy as np
import pandas as pd
import polars as pl
import pytest
from joblib import parallel_config
from matplotlib.figure import Figure
from scipy import sparse, stats
from sklearn import config_context
from sklearn import model_selection as ms
from sklearn.base import clone
from sklearn.ensemble import IsolationForest, RandomForestClassifier
from sklearn.linear_model import Ridge
from sklearn.metrics import get_scorer
from sklearn.neighbors import KNeighborsRegressor
from xgboost import XGBRegressor

from skshap import Explainer, KernelExplainer, cross_val_explain
from tests import naive
from tests.inspection.models import FOREST, behind_steps
from tests.models.whole import classes, numbers, table

GROUPS = np.arange(30) % 5


@pytest.mark.parametrize(
    "cv",
    [
        ms.KFold(3, shuffle=True, random_state=0),
        ms.GroupKFold(2),
        ms.RepeatedKFold(n_splits=2, n_repeats=2, random_state=0),
        ms.ShuffleSplit(4, test_size=0.3, random_state=0),
        ms.TimeSeriesSplit(2),
    ],
    ids=lambda cv: type(cv).__name__,
)
def test_values_equal_a_loop_of_enumerations(cv):
    X, y = numbers(3, 30)
    X.index = 100 - X.index // 2
    groups = GROUPS if isinstance(cv, ms.GroupKFold) else None
    fitted = clone(FOREST).fit(X, y)
    study = cross_val_explain(Explainer(fitted), X, y, cv=cv, groups=groups)

    records, importances, scores = [], [], []
    for train, test in cv.split(X, y, groups):
        model = clone(FOREST).fit(X.iloc[train], y.iloc[train])
        values = naive.interventional(model.predict, X.iloc[test], X.iloc[train])
        record = pd.DataFrame(values, test)
        base = model.predict(X.iloc[train]).mean()
        records.append(record.assign(base=base, own=model.predict(X.iloc[test])))
        importances.append(np.abs(values).mean(axis=0))
        scores.append(model.score(X.iloc[test], y.iloc[test]))
    expected = pd.concat(records).groupby(level=0).mean()

    np.testing.assert_array_equal(study.rows, expected.index)
    pd.testing.assert_frame_equal(study.explanation.data, X.iloc[study.rows])
    naive.assert_close(study.explanation.values, expected[[0, 1, 2]].to_numpy())
    naive.assert_close(study.explanation.base_values, expected.base)
    naive.assert_close(study.explanation.predictions, expected.own)
    naive.assert_close(study.importances, importances)
    naive.assert_close(study.scores, scores)


def test_stability():
    X, y = numbers(6, 60)
    study = cross_val_explain(Explainer(FOREST), X, y)
    importances, table = study.importances.to_numpy(), study.stability()
    assert table["mean"].is_monotonic_decreasing
    table = table.loc[X.columns]
    ranks = stats.rankdata(-importances, axis=1)
    expected = [
        importances.mean(0),
        importances.std(0, ddof=1),
        ranks.min(0),
        ranks.max(0),
    ]
    naive.assert_close(table.T, expected)
    agreement = stats.spearmanr(importances, axis=1).statistic[np.triu_indices(5, 1)]
    assert study.rank_agreement == pytest.approx(agreement.mean())
    assert study.stability().attrs["rank_agreement"] == study.rank_agreement < 1
    assert f"rank agreement {agreement.mean():.2f}" in repr(study)


def test_one_fold_has_no_agreement_and_names_stay_text():
    X, y = numbers()
    cv = [(np.arange(150) < 100, np.arange(150) >= 100)]
    study = cross_val_explain(Explainer(Ridge()), X.add_prefix("<b>"), y, cv=cv)
    assert np.isnan(study.rank_agreement)
    assert "<b>" not in pickle.loads(pickle.dumps(study))._repr_html_()


def test_plots():
    X, y = numbers()
    study = cross_val_explain(Explainer(Ridge()), X, y)
    for draw in (study.plot, study.plot.stability, study.plot.beeswarm):
        labels = draw(ax=Figure().subplots()).get_yticklabels()
        assert {label.get_text() for label in labels} == set(X)


@pytest.mark.parametrize("library", [pd.DataFrame, pl.from_pandas], ids=["pd", "pl"])
def test_a_level_that_occurs_once_leaves_the_columns_alike(library):
    X, y = table()
    X = X.fillna({"job": "none"})
    X.loc[3, "home"] = "boat"
    study = cross_val_explain(Explainer(behind_steps(FOREST)), library(X), y)
    assert list(study.importances) == study.explanation.feature_names == list(X)
    assert study.importances.home.gt(0).all()
    assert study.explanation.report.method == "tree"
    assert type(study.explanation.data) is type(library(X))


@pytest.mark.parametrize(
    "form", [np.asarray, sparse.coo_matrix, lambda X: X.values.tolist()]
)
def test_arrays_sparse_matrices_and_lists(form):
    X, y = numbers()
    explainer = Explainer(XGBRegressor(n_estimators=3, n_jobs=1))
    expected = cross_val_explain(explainer, X, y).explanation.values
    study = cross_val_explain(explainer, form(X), list(y))
    naive.assert_close(study.explanation.values, expected)


def test_classes_are_stratified_and_an_absent_one_is_named():
    X, y = numbers()
    order = np.argsort(y)
    X, y = X.iloc[order], classes(y, 3)[order]
    model = RandomForestClassifier(3, random_state=0)
    scoring = ["accuracy", "neg_log_loss"]
    study = cross_val_explain(Explainer(model), X, y, cv=3, scoring=scoring)
    expected = ms.cross_validate(model, X, y, cv=3, scoring=scoring)
    assert study.explanation.values.shape == (150, 4, 3)
    naive.assert_close(study.scores.neg_log_loss, expected["test_neg_log_loss"])
    with pytest.raises(ValueError, match=r"fold 0 lack the classes \['p'\]"):
        cross_val_explain(Explainer(model), X, y, cv=ms.KFold(3))


def test_repeats_of_a_sampled_method_keep_errors_and_add_up():
    X, y = numbers(8, 24)
    explainer = KernelExplainer(KNeighborsRegressor(), n_coalitions=40)
    cv = ms.RepeatedKFold(n_splits=2, n_repeats=2, random_state=0)
    explanation = cross_val_explain(explainer, X, y, cv=cv).explanation
    assert explanation.standard_errors.shape == (24, 8)
    total = explanation.base_values + explanation.values.sum(axis=1)
    naive.assert_close(total, explanation.predictions)


def test_an_unsupervised_model_has_no_scores():
    model = IsolationForest(n_estimators=3, random_state=0)
    study = cross_val_explain(Explainer(model), numbers()[0])
    assert study.scores is None
    assert len(study.explanation) == 150


def test_parameters_are_cut_to_the_fold_with_and_without_routing():
    X, y = numbers(3, 30)
    weights = np.arange(1.0, 31)
    params = {"sample_weight": weights, "background_weight": list(weights[::-1])}
    options = {"cv": ms.GroupKFold(2), "groups": GROUPS, "params": params}
    plain = cross_val_explain(Explainer(Ridge()), X, y, **options)
    with config_context(enable_metadata_routing=True):
        explainer = Explainer(Ridge().set_fit_request(sample_weight=True))
        explainer.set_fit_request(background_weight=True)
        scorer = get_scorer("r2").set_score_request(sample_weight=True)
        routed = cross_val_explain(explainer, X, y, scoring=scorer, **options)

    train, test = next(options["cv"].split(X, y, GROUPS))
    # Models are trained on a copy, whose memory order decides the last bit.
    model = Ridge().fit(X.iloc[train].copy(), y[train], weights[train])
    expected = naive.interventional(
        model.predict, X.iloc[test], X.iloc[train], weights=weights[::-1][train]
    )
    naive.assert_close(plain.explanation.values[test], expected)
    naive.assert_close(routed.explanation.values[test], expected)
    assert routed.scores[0] == model.score(X.iloc[test], y[test], weights[test])


class Counting(Explainer):
    """Notes how many threads each fold may use."""

    threads: list = []  # noqa: RUF012

    def explain(self, X):
        self.threads.append(self.n_jobs)
        return super().explain(X)


def test_parallel_folds_share_the_threads_and_give_the_same_values(monkeypatch):
    X, y = numbers()
    monkeypatch.setattr("numba.config.NUMBA_NUM_THREADS", 8)
    monkeypatch.setattr(Counting, "threads", [])
    explainer = Counting(FOREST)
    alone = cross_val_explain(explainer, X, y, cv=2)
    with parallel_config(backend="threading"):
        together = cross_val_explain(explainer, X, y, cv=2, n_jobs=4)
    assert Counting.threads == [-1, -1, 4, 4]
    assert explainer.n_jobs == -1
    naive.assert_close(together.explanation.values, alone.explanation.values, 1e-12)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"explainer": Ridge()}, r"Explainer\(model\)"),
        ({"y": None}, "requires y"),
        ({"y": [1, 2]}, "150 rows"),
        ({"cv": []}, "no folds"),
        ({"cv": [([0, 1, 2], [2, 3])]}, "rows that are both"),
    ],
)
def test_bad_arguments_raise(options, message):
    X, y = numbers()
    with pytest.raises(ValueError, match=message):
        cross_val_explain(**{"explainer": Explainer(Ridge()), "X": X, "y": y} | options)

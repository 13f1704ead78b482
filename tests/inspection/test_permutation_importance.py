from unittest.mock import patch

import numpy as np
import pandas as pd
import polars as pl
import pytest
from joblib import parallel_config
from matplotlib.figure import Figure
from scipy import sparse
from sklearn import inspection
from sklearn.base import clone
from sklearn.linear_model import Ridge
from sklearn.metrics import make_scorer, recall_score, roc_auc_score
from sklearn.neighbors import KNeighborsRegressor
from xgboost import XGBClassifier

from skshap.inspection import _permutation_importance, _shuffled, permutation_importance
from tests import naive
from tests.inspection.models import CLASSIFIERS, FOREST, REGRESSORS, behind_steps, name
from tests.models.whole import classes, numbers, table


@pytest.fixture(autouse=True)
def read_however_few_the_features(monkeypatch):
    monkeypatch.setattr(_shuffled, "_LEAST_PLAYERS", {})


def check(model, X, y, compiled, tolerance=1e-9, **options):
    """Compare with scikit-learn, whose shuffles are the same."""
    options |= {"n_repeats": 3, "random_state": 1}
    read = _permutation_importance._score_read
    with patch.object(_permutation_importance, "_score_read", wraps=read) as reading:
        ours = permutation_importance(model, X, y, **options)
    theirs = inspection.permutation_importance(model, X, y, **options)
    assert reading.called == compiled
    if "importances" in theirs:
        ours, theirs = {"": ours}, {"": theirs}
    for metric, expected in theirs.items():
        for key, values in expected.items():
            naive.assert_close(ours[metric][key], values, tolerance, scale=1)


@pytest.mark.parametrize("frame", [True, False])
@pytest.mark.parametrize(("model", "compiled"), REGRESSORS, ids=name)
def test_regressors(model, compiled, frame):
    X, y = numbers()
    X["d"] = X.d.round().clip(0, 1)
    X, y = X if frame else X.to_numpy(), np.abs(y)
    model = clone(model).fit(X[:100], y[:100])
    check(model, X, y, compiled, scoring="neg_mean_absolute_error")
    check(model, X, y, compiled, scoring="r2", sample_weight=np.arange(len(y)))


@pytest.mark.parametrize("n_classes", [2, 3])
@pytest.mark.parametrize(("model", "compiled"), CLASSIFIERS, ids=name)
def test_classifiers(model, compiled, n_classes):
    X, y = numbers()
    is_xgboost = isinstance(model, XGBClassifier)
    y = pd.qcut(y, n_classes, labels=False) if is_xgboost else classes(y, n_classes)
    model = clone(model).fit(X[:100], y[:100])
    scoring = {"recall": make_scorer(recall_score, average="macro", pos_label=None)}
    if hasattr(model, "predict_proba"):
        scoring["loss"] = "neg_log_loss"
    check(model, X, y, compiled)
    check(model, X, y, compiled, 1e-6 if is_xgboost else 1e-9, scoring=scoring)


@pytest.mark.parametrize("model", [model for model, _ in CLASSIFIERS[:4]], ids=name)
def test_tied_scores_stay_tied(model):
    X, y = numbers()
    y = y > y.median()
    model = clone(model).fit(X[:100], y[:100])

    def auc(model, X, y):
        # The model's own rounding parts a few scores that are equal on paper.
        return roc_auc_score(y, model.predict_proba(X)[:, 1].round(12))

    ours = permutation_importance(model, X, y, scoring="roc_auc")
    theirs = inspection.permutation_importance(model, X, y, scoring=auc, random_state=0)
    naive.assert_close(ours.importances, theirs.importances)


@pytest.mark.parametrize("last", [FOREST, Ridge(), KNeighborsRegressor()], ids=name)
def test_pipelines_on_strings_and_gaps(last):
    X, y = table()
    X.index = X.index // 2
    model = clone(behind_steps(last)).fit(X, y)
    check(model, X, y, not isinstance(last, KNeighborsRegressor))
    assert not permutation_importance(model, X, y).importances[2].any()


def test_a_quick_model_with_few_features_is_called_directly(monkeypatch):
    monkeypatch.undo()
    X, y = numbers()
    check(Ridge().fit(X, y), X, y, compiled=False)


def test_a_scorer_that_reads_the_rows_and_several_targets():
    X, y = numbers()
    y = np.column_stack([y, y**2])
    model = clone(FOREST).fit(X, y)
    check(model, X, y, True)
    check(model, X, y, False, scoring=lambda m, X, y: (m.predict(X)[:, 0] * X.d).mean())


def test_batches_and_workers_change_nothing(monkeypatch):
    X, y = numbers()
    monkeypatch.setattr(_shuffled, "CHUNK_CELLS", 120)
    monkeypatch.setattr(_shuffled, "_CALL_STEPS", 2000)
    check(clone(FOREST).fit(X, y), X, y, True)
    model = KNeighborsRegressor().fit(X, y)
    with parallel_config(backend="threading"):
        check(model, X, y, False, n_jobs=2)


@pytest.mark.parametrize("model", [FOREST, Ridge(), KNeighborsRegressor()], ids=name)
def test_a_group_is_shuffled_as_a_whole(model):
    X, y = numbers()
    model = clone(model).fit(X, y)
    seen = []
    groups = {"pair": ["c", "a"]}
    result = permutation_importance(model, X, y, feature_groups=groups, n_repeats=1)
    permutation_importance(
        model, X, y, scoring=lambda m, X, y: seen.append(X.copy()) or 0, n_repeats=1
    )
    shuffled = X.assign(a=seen[1].a, c=seen[3].c)
    drop = model.score(X, y) - model.score(shuffled, y)
    assert result.feature_names == ["pair", "b", "d"]
    assert result.importances_mean[0] == pytest.approx(drop, rel=1e-9)


@pytest.mark.parametrize("model", [FOREST, KNeighborsRegressor()], ids=name)
def test_results_follow_the_columns_as_given(model):
    X, y = numbers()
    model = clone(model).fit(X, y)
    expected = np.vstack([permutation_importance(model, X, y).importances, np.zeros(5)])
    messy = X.assign(target=y).iloc[:, ::-1]
    for rows in (messy, pl.from_pandas(messy)):
        result = permutation_importance(model, rows, y)
        assert result.feature_names == list(messy)
        naive.assert_close(result.importances, expected[::-1])


@pytest.mark.parametrize("model", [FOREST, KNeighborsRegressor()], ids=name)
def test_sparse_and_read_only_rows(model):
    X, y = numbers()
    X = X.where(X > -1, 0).to_numpy()
    X.flags.writeable = False
    model = clone(model).fit(sparse.csr_matrix(X), y)
    naive.assert_close(
        permutation_importance(model, sparse.csr_matrix(X), y).importances,
        permutation_importance(model, X, y).importances,
    )


def test_a_sample_of_the_rows_agrees_within_its_error():
    X, y = numbers(n_rows=2000)
    model = Ridge().fit(X, y)
    whole = permutation_importance(model, X, y)
    sample = permutation_importance(model, X, y, max_samples=0.5)
    assert not np.array_equal(whole.importances, sample.importances)
    naive.assert_close(sample.importances_mean, whole.importances_mean, 0.1)


def test_the_global_generator_is_left_alone_and_the_plot_is_labelled():
    X, y = numbers()
    before = np.random.get_state()[1].copy(), np.random.get_state()[2]  # noqa: NPY002
    result = permutation_importance(Ridge().fit(X, y), X, y, random_state=None)
    np.testing.assert_equal(np.random.get_state()[1:3], before)  # noqa: NPY002
    labels = result.plot(ax=Figure().subplots()).get_yticklabels()
    assert {label.get_text() for label in labels} == set(X)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"y": [1, 2]}, "y has shape"),
        ({"n_repeats": 0}, "n_repeats"),
        ({"max_samples": 1000}, "max_samples"),
        ({"sample_weight": [1]}, "sample_weight"),
        ({"scoring": "best"}, "scoring"),
        ({"feature_groups": {"g": ["z"]}}, "not a column"),
    ],
)
def test_bad_arguments_raise(options, message):
    X, y = numbers()
    with pytest.raises(ValueError, match=message):
        permutation_importance(Ridge().fit(X, y), X, **{"y": y} | options)

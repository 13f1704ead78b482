from itertools import product
from unittest.mock import patch

import numpy as np
import pandas as pd
import polars as pl
import pytest
import sklearn
from matplotlib.figure import Figure
from scipy import sparse
from sklearn import inspection
from sklearn.base import clone
from sklearn.ensemble import HistGradientBoostingRegressor
from sklearn.exceptions import NotFittedError
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.neighbors import KNeighborsRegressor
from xgboost import XGBClassifier, XGBRegressor

from skshap.inspection import _curves, _partial_dependence, partial_dependence
from tests import naive
from tests.inspection.models import CLASSIFIERS, FOREST, REGRESSORS, behind_steps, name
from tests.models.whole import numbers, table

# Before, scikit-learn placed the ends of a numeric grid by another quantile rule.
SAME_GRID = tuple(map(int, sklearn.__version__.split(".")[:2])) >= (1, 10)


def brute(predict, X, features, result):
    """Set the features to each point of the result's grid, and predict."""
    outputs = []
    for point in product(*result.grid_values):
        rows = X.copy()
        for feature, value in zip(features, point, strict=True):
            keeps_dtype = rows[feature].dtype.kind == "O"
            dtype = rows[feature].dtype if keeps_dtype else None
            rows[feature] = pd.Series([value] * len(X), X.index, dtype)
        outputs.append(np.reshape(predict(rows), (len(X), -1)))
    shape = [len(values) for values in result.grid_values]
    return np.transpose(outputs).reshape(-1, len(X), *shape).astype(float)


def check(model, predict, X, features, compiled=True, tolerance=1e-9, **options):
    with patch.object(_curves, "_by_mixing", wraps=_curves._by_mixing) as mixing:
        result = partial_dependence(
            model, X, features, kind="both", grid_resolution=7, **options
        )
    assert mixing.called != compiled
    expected = brute(predict, X, features, result)
    scale = np.abs(expected).max()
    naive.assert_close(result.individual, expected, tolerance)
    naive.assert_close(result.average, expected.mean(axis=1), tolerance, scale)
    naive.assert_close(result.std, expected.std(axis=1), tolerance, scale)
    return result


@pytest.mark.parametrize("features", [["a"], ["b", "a"], ["c", "a", "d"]], ids="".join)
@pytest.mark.parametrize(("model", "compiled"), REGRESSORS, ids=name)
def test_regressors(model, compiled, features):
    X, y = numbers()
    model = clone(model).fit(X, np.abs(y))
    check(model, model.predict, X[:40], features, compiled)


@pytest.mark.parametrize("n_classes", [2, 3])
@pytest.mark.parametrize(("model", "compiled"), CLASSIFIERS, ids=name)
def test_classifiers_equal_scikit_learn(model, compiled, n_classes):
    X, y = numbers()
    X = X.round().clip(-2, 2)
    model = clone(model).fit(X, pd.qcut(y, n_classes, labels=False))
    tolerance = 1e-6 if isinstance(model, XGBClassifier) else 1e-9
    options = {"kind": "both", "method": "brute", "sample_weight": np.arange(len(X))}
    with patch.object(_curves, "_by_mixing", wraps=_curves._by_mixing) as mixing:
        ours = partial_dependence(model, X, ["c", "a"], **options)
    theirs = inspection.partial_dependence(model, X, ["c", "a"], **options)
    assert mixing.called != compiled
    np.testing.assert_array_equal(ours.grid_values, theirs.grid_values)
    naive.assert_close(ours.average, theirs.average, tolerance)
    naive.assert_close(ours.individual, theirs.individual, tolerance)


@pytest.mark.skipif(not SAME_GRID, reason="scikit-learn's quantile rule differs")
@pytest.mark.parametrize("dtype", [np.float64, np.float32])
def test_the_default_grid_is_scikit_learns(dtype):
    X, y = numbers()
    X = X.to_numpy(dtype)
    model = clone(FOREST).fit(X, np.column_stack([y, y**2]))
    ours = partial_dependence(model, X, 1)
    theirs = inspection.partial_dependence(model, X, [1], method="brute")
    naive.assert_close(ours.grid_values, theirs.grid_values, 1e-15)
    naive.assert_close(ours.average, theirs.average)


@pytest.mark.parametrize(
    "features", [["job"], ["b"], ["c"], ["b", "job"], ["job", "home"]]
)
@pytest.mark.parametrize("last", [FOREST, Ridge(), KNeighborsRegressor()], ids=name)
def test_pipelines_on_strings_and_gaps(last, features):
    X, y = table()
    model = clone(behind_steps(last)).fit(X, y)
    compiled = not isinstance(last, KNeighborsRegressor)
    result = check(model, model.predict, X[:60], features, compiled)
    if features == ["job"]:
        assert result.grid_values[0][:-1].tolist() == ["rare", "x", "y", "z"]
        assert pd.isna(result.grid_values[0][-1])


def test_native_categories_and_missing_values():
    X, y = table()
    X = X.astype({"job": "category", "home": "category"})
    model = HistGradientBoostingRegressor(max_iter=10, min_samples_leaf=4).fit(X, y)
    custom = {"b": [1.0, np.nan, -1.0, 0.0]}
    check(model, model.predict, X, ["job", "b"], custom_values=custom)
    check(model, model.predict, X, ["a"])


def test_integers_are_not_truncated():
    X, y = numbers()
    X = (10 * X).astype(int)
    for model in (Ridge().fit(X, y), KNeighborsRegressor(algorithm="brute").fit(X, y)):
        check(model, model.predict, X[:20], ["a"], isinstance(model, Ridge))
    array = partial_dependence(Ridge().fit(X.to_numpy(), y), X.to_numpy(), 0)
    naive.assert_close(
        array.average, partial_dependence(Ridge().fit(X, y), X, 0).average
    )


def test_dates_and_callables():
    X = pd.DataFrame({"when": pd.date_range("2020", periods=50), "x": np.arange(50.0)})

    def model(X):
        return X.when.dt.day_of_year * X.x

    result = check(model, model, X, ["when"], compiled=False)
    assert len(result.grid_values[0]) == 7


def test_a_native_booster_and_sparse_rows():
    X, y = numbers()
    X = sparse.csr_matrix(X.where(X > 0, 0))
    model = XGBRegressor(n_estimators=8, n_jobs=1).fit(X, y)
    gaps = np.where(X.toarray() == 0, np.nan, X.toarray())
    result = partial_dependence(
        model.get_booster(), X, 0, custom_values={0: [0.0, 1.0]}
    )
    expected = [model.predict(np.c_[[v] * len(y), gaps[:, 1:]]).mean() for v in (0, 1)]
    naive.assert_close(result.average, [expected], 1e-6)


def test_blocks_and_threads_change_nothing(monkeypatch):
    X, y = numbers()
    model = clone(FOREST).fit(X, y)
    monkeypatch.setattr(_curves, "_BLOCK_ROWS", 16)
    monkeypatch.setattr(_curves, "_CALL_STEPS", 1)
    monkeypatch.setattr(_curves, "CHUNK_CELLS", 200)
    monkeypatch.setattr(_partial_dependence, "_POINTS_AT_ONCE", 10)
    check(model, model.predict, X, ["a", "b"], n_jobs=2)
    check(model.predict, model.predict, X[:9], ["a", "b"], compiled=False)


def test_a_group_is_set_as_a_whole():
    X, y = table()
    dummies = pd.get_dummies(X[["a", "home"]], dtype=float)
    model = clone(FOREST).fit(dummies, y)
    groups = {"home": list(dummies.columns[1:])}
    result = partial_dependence(model, dummies, "home", feature_groups=groups)
    assert result.grid_values[0].tolist() == [(0, 0, 1), (0, 1, 0), (1, 0, 0)]
    for point, mean in zip(result.grid_values[0], result.average[0], strict=True):
        rows = dummies.assign(**dict(zip(groups["home"], point, strict=True)))
        assert mean == pytest.approx(model.predict(rows).mean(), rel=1e-9)
    assert len(result.plot(ax=Figure().subplots()).get_xticklabels()) == 3


def test_columns_are_matched_by_name_and_counted_as_given():
    X, y = numbers()
    model = clone(FOREST).fit(X, y)
    expected = partial_dependence(model, X, "a").average
    messy = X.assign(target=y)[["target", "d", "c", "b", "a"]]
    for rows, feature in ((messy, 4), (messy, "a"), (pl.from_pandas(messy), "a")):
        naive.assert_close(partial_dependence(model, rows, feature).average, expected)
    with pytest.raises(ValueError, match="not trained on 'target'"):
        partial_dependence(model, messy, "target")


def test_categorical_features_by_name_position_or_mask():
    X, y = numbers()
    X = X.to_numpy().round(1)
    model = Ridge().fit(X, y)
    for chosen in (["v"], [1], [False, True, False, False]):
        result = partial_dependence(
            model,
            X,
            "v",
            feature_names="uvwx",
            categorical_features=chosen,
            grid_resolution=5,
        )
        np.testing.assert_array_equal(result.grid_values, [np.unique(X[:, 1])])


def test_plots_name_the_feature_and_the_class():
    X, y = numbers()
    model = LogisticRegression().fit(X, pd.qcut(y, 3, labels=list("pqr")))
    result = partial_dependence(model, X, "a", kind="both")
    ax = result.plot(target="q", ax=Figure().subplots())
    assert (ax.get_xlabel(), ax.get_ylabel()) == ("a", "probability of q")
    with pytest.raises(ValueError, match="Pass target="):
        result.plot()
    two_way = partial_dependence(model, X, ["a", "b"], target="r")
    assert two_way.plot(ax=Figure().subplots()).get_ylabel() == "b"


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"features": "z"}, "not a column"),
        ({"features": ["a", 0]}, "none twice"),
        ({"features": []}, "at least one"),
        ({"kind": "ice"}, "kind must be"),
        ({"method": "recursion"}, "method must be"),
        ({"percentiles": (0.9, 0.1)}, "two rising"),
        ({"grid_resolution": 1}, "2 or more"),
        ({"sample_weight": [1, 2]}, "sample_weight"),
        ({"custom_values": {"a": []}}, "custom_values"),
        ({"custom_values": {"a": [np.nan]}}, "rejects these rows"),
        ({"categorical_features": [True]}, "mask of 1"),
        ({"response_method": "predict_proba"}, "no predict_proba"),
        ({"features": list("abcd")}, "100,000,000 points"),
    ],
)
def test_bad_arguments_raise(options, message):
    X, y = numbers()
    with pytest.raises(ValueError, match=message):
        partial_dependence(Ridge().fit(X, y), X, **{"features": "a"} | options)


def test_an_unfitted_model_raises():
    with pytest.raises(NotFittedError):
        partial_dependence(Ridge(), numbers()[0], "a")

"""Data and assertions that the tests of every tree and linear reader share."""

import pickle

import numpy as np
import pandas as pd
import pytest

import skshap
from skshap import TreeExplainer
from skshap._data.schema import Schema
from skshap._data.table import take
from skshap._models import registry
from skshap._models.model import Model
from skshap.exceptions import UnsupportedModelError
from tests import naive

METHODS = ("predict", "predict_proba", "decision_function")


def numbers(n_rows=200, n_columns=4, *, seed=0, gaps=0.0):
    """Rounded to one decimal, so that many values lie exactly on thresholds."""
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(n_rows, n_columns)).round(1)
    X[rng.random(X.shape) < gaps] = np.nan
    return X


def targets(X, kind="real"):
    X = np.nan_to_num(X, nan=0.7)
    noise = np.random.default_rng(1).normal(scale=0.3, size=len(X))
    y = X[:, 0] * X[:, 1] + X[:, 2] - 0.5 * X[:, -1] + noise + 0.3
    three = np.digitize(y, [-0.8, 0.0])
    return {
        "real": y,
        "positive": np.exp(y / 2) + 3,
        "binary": (y > 0).astype(int),
        "words": np.where(y > 0, "yes", "no"),
        "three": three,
        "outputs": np.c_[y, X[:, 1] + 2],
        "labels": np.c_[y > 0, X[:, 1] > 0].astype(int),
        "mixed": np.c_[y > 0, three],
    }[kind]


def table(n_rows=400, *, seed=0):
    """A frame with categories after its first column, and a target that needs them."""
    rng = np.random.default_rng(seed)
    job = pd.Categorical(rng.choice([*"dbca", None], n_rows), categories=[*"dbca"])
    shop = pd.Categorical(rng.integers(40, size=n_rows) * 3, range(0, 120, 3))
    age, size = numbers(n_rows, 2, seed=seed, gaps=0.05).T
    X = pd.DataFrame({"age": age, "job": job, "floor size": size, "shop": shop})
    y = np.isin(job.codes, [0, 2]) * (2 + np.nan_to_num(age)) + (shop.codes % 3 == 1)
    return X, y + 0.3 * np.nan_to_num(size) + (job.codes < 0)


def reorder_levels(X):
    return X.assign(job=X["job"].cat.reorder_categories([*"acdb"]))


def with_unseen_level(X):
    job = X["job"].cat.add_categories(["bb"])
    return X.assign(job=job.mask(np.arange(len(X)) % 2 == 0, "bb"))


def open_model(estimator, X, method="auto", target=None):
    schema = Schema.infer(registry.columns(estimator), X)
    return Model(estimator, schema, method, target)


def assert_reads(estimator, X, methods=None):
    """On each scale, the pickled reading gives the model's own output."""
    offered = [method for method in METHODS if hasattr(estimator, method)]
    for method in methods or ["auto", *offered]:
        model = open_model(estimator, X, method)
        assert model.reading is not None, model.refusal
        assert method != "auto" or model.reading.link is None
        reading, _ = pickle.loads(pickle.dumps((model.reading, model.response)))
        rows = model.schema.match(X)
        own = model.output(rows)
        scale = np.abs(own).max()
        tolerance = model.tolerance(scale) if model.rounding else 1e-12 * scale
        naive.assert_close(reading.predict(rows), own, tolerance, scale=1)


def assert_exact(explainer, predict, X, background, tolerance=1e-9):
    """The explainer's values are those of enumeration over ``predict``."""
    explainer = pickle.loads(pickle.dumps(explainer.fit(background)))
    explanation = explainer.explain(X)
    assert explanation.report.exact
    expected = naive.interventional(predict, X, background)
    assert np.abs(expected).max() > 0
    scale = np.abs(predict(background)).max()
    naive.assert_close(explanation.values, expected, tolerance, scale)
    return explanation


def assert_trees(estimator, predict, X, tolerance=1e-9):
    """Every scale is read, and ``TreeExplainer`` equals enumeration."""
    assert_reads(estimator, X)
    rows, background = take(X, slice(0, 3)), take(X, slice(3, 15))
    explainer = TreeExplainer(estimator)
    explanation = assert_exact(explainer, predict, rows, background, tolerance)
    assert explainer.method_ == "tree"
    return explanation


def assert_contributions(estimator, X, contributions, tolerance=1e-9):
    """Path-dependent values equal a library's (rows[, outputs], features + 1)."""
    explanation = TreeExplainer(estimator).fit().explain(X)
    expected = np.moveaxis(np.asarray(contributions, float), -1, 1)
    scale = np.abs(expected).max()
    naive.assert_close(explanation.values, expected[:, :-1], tolerance, scale)
    naive.assert_close(explanation.base_values, expected[:, -1], tolerance, scale)


def assert_rejects(estimator, background, rows, match="rejects these rows"):
    explainer = TreeExplainer(estimator, check_efficiency=False).fit(background)
    with pytest.raises((ValueError, TypeError), match=match):
        explainer.transform(rows)


def assert_falls_back(estimator, predict, X, reason):
    """``TreeExplainer`` refuses, and ``Explainer`` asks the model itself."""
    rows, background = take(X, slice(0, 2)), take(X, slice(3, 12))
    with pytest.raises(UnsupportedModelError, match=reason):
        TreeExplainer(estimator).fit(background)
    explainer = skshap.Explainer(estimator)
    assert_exact(explainer, predict, rows, background)
    assert explainer.method_ == "exact"

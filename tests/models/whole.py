"""Tables, and the comparison with enumeration over a whole model's own output."""

import pickle

import numpy as np
import pandas as pd

from skshap import Explainer
from tests import naive


def numbers(n_columns=4, n_rows=150, seed=0):
    """Give a frame, and a target with interactions."""
    rng = np.random.default_rng(seed)
    X = pd.DataFrame(
        rng.normal(size=(n_rows, n_columns)), columns=list("abcdefgh")[:n_columns]
    )
    return X, X.a * X.b + 2 * X.a - X.c + 0.3 * rng.normal(size=n_rows)


def classes(y, n_classes):
    return pd.qcut(y, n_classes, labels=False).map(dict(enumerate("pqrs"))).to_numpy()


def table(n_rows=150, seed=0):
    """Give a frame with gaps, strings and a rare level, and a target."""
    X, y = numbers(3, n_rows, seed)
    rng = np.random.default_rng(seed + 1)
    X["job"] = rng.choice(["x", "y", "z", "rare"], n_rows, p=[0.4, 0.3, 0.25, 0.05])
    X["home"] = rng.choice(["own", "rent", "other"], n_rows)
    y = y + (X.job == "x") * (1 + X.a) - 2 * (X.home == "own") * (X.job == "y")
    X.loc[::7, "b"] = np.nan
    X.loc[1::9, "job"] = np.nan
    return X, y


def check(model, X, own, method, *, compiled=True, tolerance=1e-9, **parameters):
    """Assert the method and the values, also of a pickled copy, and give the values.

    ``compiled`` says whether the model is read. A wrong reading is dropped at ``fit``,
    and the values alone would not show that.
    """
    rows, background = X[:4], X[4:12]
    explainer = Explainer(model, **parameters).fit(background)
    read = explainer._model.reading is not None
    assert (explainer.method_, read) == (method, compiled), explainer._model.refusal
    values = explainer.explain(rows).values
    scale = np.abs(own(X)).max()
    expected = naive.interventional(own, rows, background)
    naive.assert_close(values, expected, tolerance, scale)
    copied = pickle.loads(pickle.dumps(explainer))
    naive.assert_close(copied.explain(rows).values, values, 1e-12, scale)
    return values


def positive(model):
    return lambda X: model.predict_proba(X)[:, 1]

"""Explanations made by hand, whose every number is known."""

from dataclasses import replace

import numpy as np
import pandas as pd

from skshap.explanation import Explanation, Interactions, Report

REPORT = Report(
    method="tree",
    model_type="Model",
    task="regression",
    target=None,
    output_space="prediction",
    exact=True,
    n_background=200,
    n_background_given=1000,
    efficiency_passed=True,
    max_residual=1e-12,
    tolerance=1e-6,
)
PROBABILITY = replace(REPORT, task="classification", output_space="probability")


def make(values, data=None, *, base=1.0, **fields):
    """Return an explanation that adds up; features are named as `data` or x0, x1..."""
    values = np.asarray(values, dtype=float)
    if data is None:
        data = np.arange(np.prod(values.shape[:2]), dtype=float).reshape(
            values.shape[:2]
        )
    names = getattr(data, "columns", [f"x{j}" for j in range(values.shape[1])])
    totals = values.sum(axis=1)
    defaults = {
        "base_values": np.full(totals.shape, base),
        "predictions": base + totals,
        "feature_names": [str(name) for name in names],
        "output_names": [0],
        "report": REPORT,
    }
    return Explanation(values=values, data=data, **(defaults | fields))


def random_values(*shape):
    """Return values whose features shrink from the first to the last."""
    sizes = 0.6 ** np.arange(shape[1]).reshape(-1, *[1] * (len(shape) - 2))
    rng = np.random.default_rng(0)
    return sizes * rng.uniform(0.9, 1.1, shape) * rng.choice([-1, 1], shape)


def three_classes(n_rows=6, data=None):
    values = random_values(n_rows, 4, 3) / 10
    return make(
        values,
        data,
        base=1 / 3,
        output_names=["a", "b", "c"],
        report=PROBABILITY,
        standard_errors=np.abs(values) / 10,
    )


def interactions(values, **fields):
    values = values + values.swapaxes(1, 2)
    return Interactions(values=values, explanation=make(values.sum(axis=2), **fields))


def mixed_frame(n_rows=40):
    """Return a column of every kind, most with missing cells, and a repeated index."""
    rng = np.random.default_rng(0)
    days = pd.to_timedelta(rng.integers(0, 900, n_rows), unit="D")
    frame = pd.DataFrame(
        {
            "number": rng.normal(size=n_rows),
            "word": rng.choice(["fixed", "freelance", "_other"], n_rows),
            "level": pd.Categorical(
                rng.choice(list("abcdefgh"), n_rows), list("hgfedcbaz")
            ),
            "flag": pd.array(rng.random(n_rows) < 0.5, dtype="boolean"),
            "count": pd.array(rng.integers(0, 5, n_rows), dtype="Int64"),
            "date": pd.Timestamp("2020-01-01", tz="Europe/Paris") + days,
            "wait": days,
            "mixed": pd.Series([1, "a", 2.5, [3]] * n_rows, dtype=object)[:n_rows],
            "empty": np.nan,
        }
    )
    frame.iloc[1::7] = None
    frame["constant"] = 3
    frame["endless"] = np.r_[np.inf, -np.inf, np.arange(n_rows - 2)]
    return frame.set_axis(np.arange(n_rows) // 2 + 100)

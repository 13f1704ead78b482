"""First calls, memory, growth, Ctrl-C and the automatic background.

Run ``python -m benchmarks.resources [name ...]``, on Linux: it reads ``/proc``.
"""

import ctypes
import os
import pickle
import re
import signal
import subprocess
import sys
import tempfile
import threading
from collections.abc import Callable
from functools import partial
from pathlib import Path
from time import perf_counter
from typing import Any

import numpy as np
from sklearn.base import clone
from sklearn.datasets import load_diabetes
from sklearn.ensemble import RandomForestRegressor
from sklearn.linear_model import Ridge
from sklearn.neighbors import KNeighborsRegressor
from sklearn.neural_network import MLPRegressor
from sklearn.svm import SVR
from xgboost import XGBRegressor

from benchmarks.data import hotel_rates
from benchmarks.timing import best_of
from benchmarks.trees import trained
from skshap import Explainer

SCRIPTS = {
    "skshap": "import skshap; skshap.Explainer(model).fit({}).transform(X[:100])",
    "shap": "import shap; shap.TreeExplainer(model, {})"
    ".shap_values(X[:100], check_additivity=False)",
}


def first_call() -> None:
    """Import, fit and explain 100 rows of a 100-tree forest, in a new process."""
    X, y = load_diabetes(return_X_y=True)
    model = RandomForestRegressor(random_state=0).fit(X, y)
    for given in ("None", "X[:100]", "X"):
        with tempfile.TemporaryDirectory() as folder:
            Path(folder, "job").write_bytes(pickle.dumps((model, X)))
            load = f"import pickle; model, X = pickle.load(open('{folder}/job', 'rb'))"

            def run(library: str, load: str = load, rows: str = given) -> None:
                command = [
                    sys.executable,
                    "-c",
                    f"{load}; {SCRIPTS[library].format(rows)}",
                ]
                environment = os.environ | {"NUMBA_CACHE_DIR": folder}
                subprocess.run(
                    command, env=environment, check=True, capture_output=True
                )

            cold = best_of(lambda: run("skshap"), 1e-9)
            warm, peer = (best_of(partial(run, library), 4) for library in SCRIPTS)
        print(
            f"background {given:8} first {cold:.1f} s, then {warm:.2f} s; "
            f"shap {peer:.2f} s"
        )


def _megabytes(field: str) -> float:
    return (
        int(re.findall(rf"{field}:\s+(\d+)", Path("/proc/self/status").read_text())[0])
        / 1024
    )


def _measure(job: Callable[[], np.ndarray]) -> tuple[float, float]:
    """Give a job's seconds, and its peak memory in MB beyond its input and output."""
    ctypes.CDLL(None).malloc_trim(0)
    Path("/proc/self/clear_refs").write_text("5")
    before, start = _megabytes("VmRSS"), perf_counter()
    output = job()
    return perf_counter() - start, _megabytes("VmHWM") - before - output.nbytes / 2**20


def memory() -> None:
    """A million rows of 26 features, and the deep trees' working memory."""
    for name, n_rows in (
        ("depth 6", 10**6),
        ("depth 10", 10**6),
        ("full forest", 10**4),
    ):
        model, X = trained(name)
        rows = X[np.arange(n_rows) % len(X)]
        for given in (None, X):
            Explainer(model).fit(given).transform(rows[:3000])
            seconds, peak = _measure(partial(_explain, model, given, rows))
            mode = "path-dependent" if given is None else "default background"
            print(f"{name}, {n_rows:,} rows, {mode}: {seconds:.1f} s, {peak:.0f} MB")


def _explain(model: Any, background: Any, rows: Any, **options: Any) -> np.ndarray:
    return Explainer(model, **options).fit(background).transform(rows)


def growth() -> None:
    """Ten times the rows, trees, features or background, on synthetic data."""
    rng = np.random.default_rng(0)
    kinds = {
        "XGBoost": (
            XGBRegressor(),
            {"rows": 10_000, "trees": 100, "features": 50, "background": 1000},
        ),
        "full forest": (
            RandomForestRegressor(max_features=5, n_jobs=-1),
            {"rows": 500, "trees": 10, "features": 50, "background": 100},
        ),
    }
    for kind, (estimator, base) in kinds.items():
        for grown in (None, *base):
            size = {
                key: value * (10 if key == grown else 1) for key, value in base.items()
            }
            X = rng.normal(
                size=(max(size["rows"], size["background"], 5000), size["features"])
            )
            model = clone(estimator).set_params(n_estimators=size["trees"])
            model.fit(X[:5000], np.sin(X[:5000, :20]).sum(axis=1))
            job = partial(
                _explain,
                model,
                X[: size["background"]],
                X[: size["rows"]],
                max_background=None,
            )
            job()
            seconds, peak = _measure(job)
            print(
                f"{kind}, {f'10x {grown}' if grown else base}: "
                f"{seconds:.2f} s, {peak:.0f} MB"
            )


def interrupt() -> None:
    """The time from Ctrl-C to the exception, at three moments of long work."""
    X, y = hotel_rates()
    models = {name: trained(name)[0] for name in ("depth 10", "full forest")}
    for model in (MLPRegressor(tol=1e9), KNeighborsRegressor(), SVR()):
        models[type(model).__name__] = model.fit(X[:3000], y[:3000])
    models["callable"] = Ridge().fit(X, y).predict
    rows = np.tile(X, (60, 1))
    for name, model in models.items():
        explainer = Explainer(model).fit(X)
        explainer.transform(X[: 3000 if explainer.method_ == "tree" else 1])
        delays = []
        for wait in (1.0, 1.7, 2.4):
            threading.Timer(wait, os.kill, (os.getpid(), signal.SIGINT)).start()
            start = perf_counter()
            try:
                explainer.transform(rows)
            except KeyboardInterrupt:
                delays.append(perf_counter() - start - wait)
        print(f"{name}: at most {max(delays):.2f} s")


def background() -> None:
    """Relative L2 distance from the values under all 15,402 rows, on a full forest."""
    model, X = trained("full forest")
    whole = _explain(model, X, X[:30], max_background=None)

    def distance(rows: np.ndarray) -> float:
        return np.linalg.norm(_explain(model, rows, X[:30]) - whole) / np.linalg.norm(
            whole
        )

    rng = np.random.default_rng(0)
    random = np.mean([distance(rng.choice(X, 200, replace=False)) for _ in range(10)])
    print(f"automatic {distance(X):.1%}, mean of ten random draws {random:.1%}")


if __name__ == "__main__":
    parts = {
        part.__name__: part
        for part in (first_call, memory, growth, interrupt, background)
    }
    for name in sys.argv[1:] or parts:
        print(f"== {parts[name].__doc__}")
        parts[name]()

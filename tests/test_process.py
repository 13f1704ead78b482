"""Imports, threads, forks, Ctrl-C and installs where nothing can be written."""

import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from textwrap import dedent

import numpy as np
import pytest
from sklearn.ensemble import RandomForestRegressor

from skshap import Explainer
from skshap._workers import Workers, count_threads
from tests import naive


def run(script, **environment):
    command = [sys.executable, "-c", dedent(script)]
    result = subprocess.run(
        command,
        env=os.environ | environment,
        capture_output=True,
        text=True,
        timeout=300,
    )
    assert result.returncode == 0, result.stderr
    return result.stdout.strip()


def test_import_compiles_nothing_and_loads_no_extra():
    script = """
        import sys
        from numba.core import event
        with event.install_recorder("numba:run_pass") as recorder:
            import skshap, skshap.inspection
        extras = "xgboost lightgbm catboost matplotlib plotly dask polars shap".split()
        print(len(recorder.buffer), [name for name in extras if name in sys.modules])
    """
    assert run(script) == "0 []"


def test_concurrent_callers():
    X = np.random.default_rng(0).normal(size=(3000, 6))
    model = RandomForestRegressor(10, max_depth=7, random_state=0).fit(
        X, X.prod(axis=1)
    )
    expected = Explainer(model, n_jobs=1).fit(X[:50]).transform(X)
    shared = Explainer(model).fit(X[:50])
    sizes = [3000, 5, 3000, 700, 1, 3000]
    with ThreadPoolExecutor(6) as pool:
        results = list(pool.map(lambda n: shared.transform(X[:n]), sizes))
    for n, values in zip(sizes, results, strict=True):
        naive.assert_close(values, expected[:n], 1e-12)


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
def test_a_forked_child_of_a_process_that_used_threads():
    script = """
        import multiprocessing, numpy as np
        from sklearn.ensemble import RandomForestRegressor
        from skshap import Explainer
        X = np.random.default_rng(0).normal(size=(3000, 6))
        model = RandomForestRegressor(10, random_state=0).fit(X, X.prod(axis=1))
        explainer = Explainer(model).fit()
        def work(_):
            return explainer.transform(X)
        expected = work(0)
        with multiprocessing.get_context("fork").Pool(2) as pool:
            print([np.allclose(values, expected) for values in pool.map(work, [0, 1])])
    """
    assert run(script) == "[True, True]"


def test_no_folder_is_writable():
    # Permissions do not bind root, so Numba's own test for a folder is made to fail.
    script = """
        import tempfile
        def refuse(*args, **kwargs):
            raise PermissionError
        tempfile.TemporaryFile = refuse
        from sklearn.tree import DecisionTreeRegressor
        from skshap import Explainer
        from skshap._kernels.tree_layout import flatten
        model = DecisionTreeRegressor().fit([[0], [1]], [0, 4])
        values = Explainer(model).fit().transform([[1]])
        print(values.round(9), flatten.stats.cache_path)
    """
    assert run(script) == "[[2.]] None"


def test_an_interrupt_drops_the_waiting_tasks():
    started = []

    def interrupted():
        with Workers(-1) as workers:
            for _ in workers.map(started.append, range(10_000)):
                raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        interrupted()
    assert 1 <= len(started) <= 2 * count_threads(-1) + 1


def test_threads_are_capped(monkeypatch):
    monkeypatch.setattr("numba.config.NUMBA_NUM_THREADS", 4)
    assert [count_threads(n) for n in (-1, -2, -9, None, 3, 64)] == [4, 3, 1, 1, 3, 4]

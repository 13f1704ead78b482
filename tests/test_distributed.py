"""Dask, on a cluster of worker processes on this machine."""

import os

import numpy as np
import pandas as pd
import pytest
from joblib import parallel_config
from sklearn import config_context
from sklearn.ensemble import RandomForestClassifier
from sklearn.exceptions import NotFittedError
from sklearn.linear_model import Ridge

from skshap import Explainer, ShapFeatures, cross_val_explain
from tests import naive
from tests.inspection.models import FOREST, behind_steps
from tests.models.whole import classes, numbers, table

distributed = pytest.importorskip("distributed")
da = pytest.importorskip("dask.array")
dd = pytest.importorskip("dask.dataframe")


class Logged:
    """A model that notes in a folder each process that unpickles or calls it."""

    def __init__(self, folder):
        self.folder = folder

    def __setstate__(self, state):
        vars(self).update(state)
        self.note("loaded")

    def __call__(self, X):
        self.note("called")
        if (X[:, 0] == 99).any() and (self.folder / "trap").exists():
            (self.folder / "trap").unlink()
            os._exit(1)
        return X[:, 0] * X[:, 1] + X[:, 2]

    def note(self, event):
        with open(self.folder / f"{event}-{os.getpid()}", "a") as log:
            log.write("x")


@pytest.fixture(scope="module")
def client():
    with (
        distributed.LocalCluster(
            n_workers=2,
            threads_per_worker=1,
            host="127.0.0.1",
            dashboard_address=None,
            scheduler_kwargs={"dashboard": False, "dashboard_address": "127.0.0.1:0"},
            worker_dashboard_address="127.0.0.1:0",
        ) as cluster,
        distributed.Client(cluster) as client,
    ):
        yield client


@pytest.mark.parametrize("output", ["default", "pandas"])
def test_a_frame_gives_a_lazy_frame_of_the_local_values(client, output):
    X, y = table()
    X.index = X.index * 2
    explainer = Explainer(behind_steps(FOREST)).fit(X, y)
    expected = pd.DataFrame(explainer.transform(X), X.index, X.columns)
    rows = dd.from_pandas(X.assign(id=X.index).iloc[:, ::-1], npartitions=5)
    # The filter leaves the first partitions empty.
    lazy = explainer.set_output(transform=output).transform(rows[rows.id >= 150])
    explainer.fit(X[:20], y[:20])
    assert isinstance(lazy, dd.DataFrame)
    assert list(lazy.columns) == list(X)
    pd.testing.assert_frame_equal(
        lazy.compute(), expected.loc[150:], rtol=0, atol=1e-12
    )


def test_an_array_gives_a_lazy_array_of_the_local_values(client):
    X, y = numbers()
    X = X.to_numpy()
    model = RandomForestClassifier(3, random_state=0)
    explainer = Explainer(model).fit(X, classes(y, 3))
    with config_context(transform_output="pandas"):
        lazy = explainer.transform(da.from_array(X, chunks=(40, 3)))
    assert isinstance(lazy, da.Array)
    assert lazy.shape == (150, 12)
    naive.assert_close(lazy.compute(), explainer.transform(X), 1e-12)


@pytest.mark.parametrize("frame", [False, True])
def test_nothing_runs_early_and_each_worker_gets_the_explainer_once(
    client, tmp_path, frame
):
    X = numbers(3, 200)[0].to_numpy()
    explainer = Explainer(Logged(tmp_path)).fit(X[:5])
    rows = da.from_array(X, chunks=(10, 3))
    lazy = explainer.transform(dd.from_dask_array(rows) if frame else rows)
    assert [path.name for path in tmp_path.iterdir()] == [f"called-{os.getpid()}"]
    naive.assert_close(np.asarray(lazy.compute()), explainer.transform(X), 1e-12)
    loads = [tmp_path / f"loaded-{pid}" for pid in client.run(os.getpid).values()]
    assert {path.read_text() for path in loads if path.exists()} == {"x"}


def test_shap_features_are_lazy_too(client):
    X, y = numbers()
    features = ShapFeatures(Explainer(Ridge())).set_output(transform="pandas").fit(X, y)
    lazy = features.transform(dd.from_pandas(X, npartitions=2))
    pd.testing.assert_frame_equal(lazy.compute(), features.transform(X))


def test_folds_run_on_the_cluster(client):
    X, y = numbers()
    local = cross_val_explain(Explainer(FOREST), X, y)
    with parallel_config(backend="dask"):
        remote = cross_val_explain(
            Explainer(FOREST), X, y, scoring=lambda *_: os.getpid(), n_jobs=-1
        )
    naive.assert_close(remote.explanation.values, local.explanation.values, 1e-12)
    assert set(remote.scores) <= set(client.run(os.getpid).values())


def test_bad_input_is_reported_before_computing():
    X, y = numbers()
    rows = dd.from_pandas(X.drop(columns="b"), npartitions=2)
    with pytest.raises(NotFittedError):
        Explainer(Ridge()).transform(rows)
    explainer = Explainer(Ridge()).fit(X, y)
    with pytest.raises(ValueError, match=r"lacks the model's columns \['b'\]"):
        explainer.transform(rows)
    with pytest.raises(ValueError, match="X has 3 features"):
        explainer.transform(da.zeros((5, 3)))
    with pytest.raises(ValueError, match="1 dimensions"):
        explainer.transform(rows.a)


def test_the_values_survive_a_worker_that_dies_midway(client, tmp_path):
    X = numbers(3, 200)[0].to_numpy(copy=True)
    X[105, 0] = 99
    explainer = Explainer(Logged(tmp_path)).fit(X[:5])
    expected = explainer.transform(X)
    before = set(client.run(os.getpid).values())
    (tmp_path / "trap").touch()
    values = explainer.transform(da.from_array(X, chunks=(10, 3))).compute()
    naive.assert_close(values, expected, 1e-12)
    client.wait_for_workers(2, timeout=60)
    assert len(before - set(client.run(os.getpid).values())) == 1

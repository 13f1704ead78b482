import numpy as np
import polars as pl
import pytest
from scipy import sparse
from sklearn.ensemble import (
    HistGradientBoostingClassifier,
    HistGradientBoostingRegressor,
)

from skshap import TreeExplainer
from tests import naive
from tests.models.checks import (
    assert_rejects,
    assert_trees,
    numbers,
    reorder_levels,
    table,
    targets,
    with_unseen_level,
)

X = numbers(gaps=0.2)
SMALL = {"max_iter": 6, "learning_rate": 0.3, "min_samples_leaf": 5, "random_state": 0}


@pytest.mark.parametrize("params", [{}, {"early_stopping": True}], ids=str)
def test_regressor(params):
    model = HistGradientBoostingRegressor(**SMALL, **params).fit(X, targets(X))
    assert_trees(model, model.predict, np.where(X > 1.5, np.inf, X))


@pytest.mark.parametrize("loss", ["poisson", "gamma"])
def test_log_links(loss):
    model = HistGradientBoostingRegressor(loss=loss, **SMALL)
    model.fit(X, targets(X, "positive"))
    assert_trees(model, lambda X: np.log(model.predict(X)), X)


@pytest.mark.parametrize("kind", ["words", "three"])
def test_classifier(kind):
    model = HistGradientBoostingClassifier(**SMALL).fit(X, targets(X, kind))
    assert_trees(model, model.decision_function, X)


def test_timestamps_keep_their_precision():
    rows = 1.7e9 + 100 * X
    model = HistGradientBoostingRegressor(**SMALL).fit(rows, targets(X))
    assert_trees(model, model.predict, rows)


def test_native_categories():
    frame, y = table()
    model = HistGradientBoostingRegressor(**SMALL).fit(frame, y)
    for rows in (frame, reorder_levels(frame), with_unseen_level(frame)):
        assert_trees(model, model.predict, rows)


def test_a_null_in_polars_is_routed_as_the_model_routes_it():
    frame, y = table()
    frame = pl.from_pandas(frame.drop(columns="shop"))
    model = HistGradientBoostingRegressor(**SMALL).fit(frame, y)
    explanation = TreeExplainer(model).fit(frame).explain(frame)
    total = explanation.base_values + explanation.values.sum(axis=1)
    naive.assert_close(total, model.predict(frame))


def test_path_dependent_values_follow_the_training_counts():
    """On a full grid the columns are independent, so both games are the same."""
    grid = np.indices((3, 5, 4)).reshape(3, -1).T * 10.0
    y = grid[:, 0] * np.isin(grid[:, 1], [10, 30]) + grid[:, 2]
    rows, y = np.tile(grid, (4, 1)), np.tile(y, 4)
    model = HistGradientBoostingRegressor(categorical_features=[1], **SMALL).fit(
        rows, y
    )
    expected = naive.interventional(model.predict, grid[::7], grid)
    naive.assert_close(TreeExplainer(model).fit().transform(grid[::7]), expected)


def test_rejects_sparse_rows_as_the_model_does():
    model = HistGradientBoostingRegressor(**SMALL).fit(X, targets(X))
    assert_rejects(model, X, sparse.csr_matrix(np.nan_to_num(X)), "[Ss]parse")

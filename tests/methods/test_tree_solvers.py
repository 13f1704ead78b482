"""Each tree solver against enumeration, whichever one the cost model would pick."""

from math import comb

import numpy as np
import pytest
from sklearn.ensemble import GradientBoostingRegressor, RandomForestRegressor
from sklearn.tree import DecisionTreeRegressor

from skshap import TreeExplainer
from skshap._methods.tree import sweep, tables, tier
from tests import naive


@pytest.fixture(
    params=[
        "direct",
        "kept tables",
        "row by row",
        "batched tables",
        "both",
        "small tasks",
    ]
)
def solver(request, monkeypatch):
    def tables_pay(self, n_rows):
        return request.param != "direct" and self.can_tabulate

    monkeypatch.setattr(tier.Tier, "_tables_pay", tables_pay)
    monkeypatch.setattr(tables, "FEW_ROWS", 200 if request.param == "row by row" else 0)
    if request.param == "batched tables":
        monkeypatch.setattr(tier, "KEPT_BYTES", 0)
        monkeypatch.setattr(tier, "BATCH_BYTES", 20_000)
    if request.param in ("both", "small tasks"):
        monkeypatch.setattr(tier, "WIDTHS", (2, 4))
    if request.param == "small tasks":
        monkeypatch.setattr(sweep, "LEAST_TASK", 100)
        monkeypatch.setattr(sweep, "MOST_TASK", 5e4)


def random_forest(seed):
    """Rounded data, so that many values lie on thresholds; NaN; several outputs."""
    rng = np.random.default_rng(seed)
    n_features = rng.integers(2, 8)
    X = rng.normal(size=(300, n_features)).round(1)
    y = np.column_stack([X[:, 0] * X[:, 1] * X[:, -1], rng.normal(size=300)])
    X[rng.random(X.shape) < rng.choice([0, 0.2])] = np.nan
    depth = [None, 2, 5, None, 3, 8][seed % 6]
    model = RandomForestRegressor(
        4, max_depth=depth, max_features=0.7, random_state=seed
    )
    model.fit(X, y if seed % 2 else y[:, 0])
    on_thresholds = X + rng.choice([0, 0.05], X.shape)
    return model, on_thresholds, rng


@pytest.mark.parametrize("seed", range(6))
def test_interventional(solver, seed):
    model, X, rng = random_forest(seed)
    background = X[-rng.choice([1, 9, 140]) :]
    weights = rng.random(len(background))
    explainer = TreeExplainer(model).fit(background, background_weight=weights)
    result = explainer.explain_interactions(X[:3])
    for actual, solve in [
        (explainer.explain(X[:3]).values, naive.shapley),
        (result.values, naive.interactions),
    ]:
        expected = naive.interventional(
            model.predict, X[:3], background, weights=weights, solve=solve
        )
        naive.assert_close(actual, expected)


@pytest.mark.parametrize("seed", range(6))
def test_path_dependent(solver, seed):
    model, X, _ = random_forest(seed)
    trees = [naive.sklearn_tree(tree, 1 / 4) for tree in model.estimators_]
    explainer = TreeExplainer(model).fit()
    naive.assert_close(
        explainer.explain(X[:3]).values, naive.path_dependent(trees, X[:3])
    )
    naive.assert_close(
        explainer.explain_interactions(X[:3]).values,
        naive.path_dependent(trees, X[:3], solve=naive.interactions),
    )


def test_groups_are_single_players(solver):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(200, 6))
    model = GradientBoostingRegressor(n_estimators=5, max_depth=5, random_state=0)
    model.fit(X, X.prod(axis=1) + X[:, 0] * X[:, 1] * X[:, 2])
    named, groups = {"a": [0, 3], "b": [2, 4, 5]}, [[0, 3], [1], [2, 4, 5]]
    explainer = TreeExplainer(model, feature_groups=named)
    expected = naive.interventional(model.predict, X[:4], X[:20], groups=groups)
    naive.assert_close(explainer.fit(X[:20]).transform(X[:4]), expected)
    trees = [naive.sklearn_tree(tree, 0.1) for tree in model.estimators_[:, 0]]
    expected = naive.path_dependent(
        trees, X[:4], groups=groups, solve=naive.interactions
    )
    naive.assert_close(explainer.fit().explain_interactions(X[:4]).values, expected)


@pytest.mark.parametrize("background", [None, 30])
def test_rows_do_not_depend_on_their_block(solver, background):
    rng = np.random.default_rng(1)
    X = rng.normal(size=(2201, 11))
    model = RandomForestRegressor(3, max_depth=9, random_state=0).fit(X, X.sum(axis=1))
    explainer = TreeExplainer(model).fit(background and X[:background])
    together = explainer.transform(X)
    for rows in ([0], [2200], range(1020, 1093), range(2200, 0, -7)):
        naive.assert_close(explainer.transform(X[rows]), together[rows], 1e-12)


def test_more_than_eight_players_in_a_table(solver):
    X = np.vstack([np.eye(11), np.zeros((5, 11))])
    model = DecisionTreeRegressor(random_state=0).fit(X, X @ np.arange(1, 12) ** 2)
    rows = np.random.default_rng(0).integers(0, 2, (2, 11)).astype(float)
    assert model.get_depth() == 11
    naive.assert_close(
        TreeExplainer(model).fit(X).explain_interactions(rows).values,
        naive.interventional(model.predict, rows, X, solve=naive.interactions),
    )
    naive.assert_close(
        TreeExplainer(model).fit().transform(rows),
        naive.path_dependent([naive.sklearn_tree(model)], rows),
    )


@pytest.fixture(scope="module")
def chain():
    """One path that tests 200 features in turn: 1 if any is set, else 0."""
    X = np.vstack([np.eye(200), np.zeros((200, 200))])
    model = DecisionTreeRegressor(random_state=0).fit(X, X.sum(axis=1))
    assert model.get_depth() == 200
    return model


def test_two_hundred_players_with_a_background(chain):
    # Only the eight features in which two rows differ are players of their game.
    rng = np.random.default_rng(0)
    rows = np.zeros((4, 200))
    varied = rng.choice(200, 8, replace=False)
    rows[:, varied] = rng.integers(0, 2, (4, 8))
    groups = [[j] for j in varied] + [np.setdiff1d(range(200), varied)]
    explainer = TreeExplainer(chain).fit(rows[2:])
    expected = np.zeros((2, 200, 200))
    expected[:, varied[:, None], varied] = naive.interventional(
        chain.predict, rows[:2], rows[2:], groups=groups, solve=naive.interactions
    )[:, :8, :8]
    naive.assert_close(explainer.explain_interactions(rows[:2]).values, expected)
    naive.assert_close(explainer.transform(rows[:2]), expected.sum(axis=2))


def test_two_hundred_players_path_dependent(chain):
    # The output is 1 minus a product over features, whose values need only the
    # coefficients of a polynomial; all are positive, so nothing cancels.
    tree, node, shares = chain.tree_, 0, np.empty(200)
    while (left := tree.children_left[node]) >= 0:
        shares[tree.feature[node]] = (
            tree.n_node_samples[left] / tree.n_node_samples[node]
        )
        node = left
    x = np.zeros(200)
    x[[3, 150]] = 1
    weights = np.array([1 / (200 * comb(199, size)) for size in range(200)])
    expected = np.empty(200)
    for i in range(200):
        by_size = np.ones(1)
        for j in np.delete(np.arange(200), i):
            by_size = np.convolve(by_size, [shares[j], 1 - x[j]])
        expected[i] = -(1 - x[i] - shares[i]) * (by_size @ weights)
    naive.assert_close(TreeExplainer(chain).fit().transform([x])[0], expected)


def test_the_widest_tables(solver, monkeypatch):
    monkeypatch.setattr(tier, "TREE_LINES", 2**22)
    X = np.vstack([np.eye(15), np.zeros((2, 15))])
    # A last split on a player of the path makes the longest key.
    X = np.vstack([X, 0.2 * X[:1]])
    model = DecisionTreeRegressor(random_state=0).fit(
        X, X @ 3.0 ** np.arange(15)[::-1] ** 0.5
    )
    row = np.random.default_rng(0).random((1, 15)) * 0.7
    explainer = TreeExplainer(model).fit(X[-4:])
    assert explainer._method.solvers[0].layout.width == 15
    expected = naive.interventional(model.predict, row, X[-4:])
    naive.assert_close(explainer.transform(row), expected)
    naive.assert_close(explainer.explain_interactions(row).values.sum(axis=2), expected)


def test_few_of_many_features_are_used(solver):
    X = np.random.default_rng(0).normal(size=(1200, 9))
    X[:, [0, 1, 3, 4, 6, 8]] = 0
    model = DecisionTreeRegressor(max_depth=4).fit(X, X[:, 2] * X[:, 5] + X[:, 7])
    explainer = TreeExplainer(model).fit(X)
    assert explainer.base_value_ == pytest.approx(model.predict(X).mean(), abs=1e-12)
    expected = naive.interventional(model.predict, X[:1], X, solve=naive.interactions)
    naive.assert_close(explainer.explain_interactions(X[:1]).values, expected)
    naive.assert_close(explainer.transform(X[:1]), expected.sum(axis=2))

import warnings

import numpy as np
import pytest
from scipy import sparse
from sklearn import ensemble, tree
from sklearn.base import clone
from sklearn.linear_model import LinearRegression

from skshap import Explainer, TreeExplainer
from tests import naive
from tests.models.checks import (
    assert_exact,
    assert_falls_back,
    assert_reads,
    assert_rejects,
    assert_trees,
    numbers,
    reorder_levels,
    table,
    targets,
    with_unseen_level,
)

X, GAPS = numbers(), numbers(gaps=0.2)
SMALL = {"n_estimators": 5, "random_state": 0}
REGRESSORS = [
    tree.DecisionTreeRegressor(max_leaf_nodes=20, random_state=0),
    tree.ExtraTreeRegressor(random_state=0),
    ensemble.RandomForestRegressor(**SMALL),
    ensemble.ExtraTreesRegressor(**SMALL),
]
CLASSIFIERS = [
    tree.DecisionTreeClassifier(max_depth=4, random_state=0),
    tree.ExtraTreeClassifier(random_state=0),
    ensemble.RandomForestClassifier(6, class_weight="balanced", random_state=0),
    ensemble.ExtraTreesClassifier(**SMALL),
]
native_categories = pytest.mark.skipif(
    not hasattr(ensemble.RandomForestRegressor(), "categorical_features"),
    reason="needs scikit-learn 1.10",
)


def assert_path_dependent(model, members, scale, rows):
    trees = [naive.sklearn_tree(member, scale) for member in members]
    values = TreeExplainer(model).fit().explain(rows).values
    naive.assert_close(values, naive.path_dependent(trees, rows))


@pytest.mark.parametrize("kind", ["real", "outputs"])
@pytest.mark.parametrize("training", [X, GAPS], ids=["nan_is_new", "nan_is_known"])
@pytest.mark.parametrize("model", REGRESSORS, ids=str)
def test_regressors(model, training, kind):
    model = clone(model).fit(training, targets(training, kind))
    assert_trees(model, model.predict, GAPS)
    members = getattr(model, "estimators_", [model])
    assert_path_dependent(model, members, 1 / len(members), GAPS[:3])


@pytest.mark.parametrize("model", CLASSIFIERS, ids=str)
def test_classifiers_are_explained_on_probabilities(model):
    model = clone(model).fit(X, targets(X, "three"))
    assert_trees(model, model.predict_proba, numbers(seed=2))
    model.fit(X, targets(X, "words"))
    explanation = assert_trees(model, lambda X: model.predict_proba(X)[:, 1], X)
    assert explanation.report.target == "yes"


def test_ties_between_fractional_votes_are_left_to_the_model():
    model = ensemble.ExtraTreesClassifier(min_samples_leaf=3, **SMALL)
    model.fit(X, targets(X, "three"))
    rows = numbers(seed=2)
    assert_reads(model, rows, ["auto"])
    explainer = Explainer(model, response_method="predict", target=2)
    assert_exact(explainer, lambda X: model.predict(X) == 2, rows[58:62], rows[:20])


def test_one_tree_is_a_sum_on_its_predicted_class():
    model = clone(CLASSIFIERS[0]).fit(X, targets(X, "words"))
    explainer = TreeExplainer(model, response_method="predict", target="no")
    assert_exact(explainer, lambda X: model.predict(X) == "no", X[:5], X[5:20])


@pytest.mark.parametrize("model", CLASSIFIERS[::2], ids=str)
def test_several_outputs_have_a_column_for_each_class(model):
    model = clone(model).fit(X, targets(X, "mixed"))
    explanation = assert_trees(model, lambda X: np.hstack(model.predict_proba(X)), X)
    assert explanation.output_names == ["y0=0", "y0=1", "y1=0", "y1=1", "y1=2"]
    second = TreeExplainer(model, target=1)
    assert_exact(second, lambda X: model.predict_proba(X)[1], X[:3], X[3:9])
    named = TreeExplainer(model, target="y1=2")
    assert_exact(named, lambda X: model.predict_proba(X)[1][:, 2], X[:3], X[3:9])


def test_multilabel_explains_each_positive_class():
    model = clone(CLASSIFIERS[2]).fit(X, targets(X, "labels"))
    explanation = assert_trees(
        model, lambda X: np.array(model.predict_proba(X)).T[1], X
    )
    assert explanation.output_names == ["y0=1", "y1=1"]


@pytest.mark.parametrize(
    "params",
    [{}, {"loss": "absolute_error"}, {"loss": "quantile"}, {"init": "zero"}],
    ids=str,
)
def test_boosted_regressors(params):
    model = ensemble.GradientBoostingRegressor(subsample=0.7, **SMALL, **params)
    assert_trees(model.fit(X, targets(X)), model.predict, X)
    assert_path_dependent(model, model.estimators_[:, 0], 0.1, X[:3])


@pytest.mark.parametrize(
    ("kind", "loss"),
    [("words", "log_loss"), ("binary", "exponential"), ("three", "log_loss")],
)
def test_boosted_classifiers_are_explained_on_the_margin(kind, loss):
    model = ensemble.GradientBoostingClassifier(loss=loss, learning_rate=0.5, **SMALL)
    assert_trees(model.fit(X, targets(X, kind)), model.decision_function, X)


def test_boosting_from_another_model_falls_back():
    model = ensemble.GradientBoostingRegressor(init=LinearRegression(), **SMALL)
    assert_falls_back(model.fit(X, targets(X)), model.predict, X, "init estimator")


def test_rows_are_rounded_to_float32_as_the_tree_does():
    model = tree.DecisionTreeRegressor().fit([[0.2], [0.4]], [0, 1])
    values = TreeExplainer(model).fit([[0.2]]).transform([[0.3]])
    assert values[0] == model.predict([[0.3]])


@pytest.mark.parametrize("n_columns", [3, 100])
def test_no_split_gives_zeros(n_columns):
    rows = numbers(20, n_columns)
    model = ensemble.RandomForestRegressor(**SMALL).fit(rows, np.full(20, 2.0))
    for background in (rows, None):
        explanation = TreeExplainer(model).fit(background).explain(rows)
        assert not explanation.values.any()
        naive.assert_close(explanation.base_values, np.full(20, 2.0))


def test_two_hundred_features_on_one_path():
    rows = np.vstack([np.eye(200), np.zeros((200, 200))])
    model = tree.DecisionTreeRegressor(random_state=0).fit(rows, np.repeat([1, 0], 200))
    assert model.get_depth() == 200
    # The tree asks whether any column is set, so the set ones share the change.
    query = np.vstack([np.ones(200), np.arange(200) % 50 == 0])
    values = TreeExplainer(model).fit(rows[-1:]).transform(query)
    naive.assert_close(values, query / query.sum(axis=1, keepdims=True))
    # The last leaf alone decides; a split that is not known passes on a share to it.
    splits = np.flatnonzero(model.tree_.children_left >= 0)
    share = 1 - 1 / model.tree_.n_node_samples[splits]
    t, weights = np.polynomial.legendre.leggauss(101)
    factors = share + np.outer((t + 1) / 2, 1 - share)
    expected = np.zeros((1, 200))
    expected[0, model.tree_.feature[splits]] = (share - 1) * (
        weights / 2 @ (factors.prod(axis=1, keepdims=True) / factors)
    )
    naive.assert_close(TreeExplainer(model).fit().transform(rows[-1:]), expected)


def test_more_nodes_than_sixteen_bits_count():
    rng = np.random.default_rng(0)
    rows = rng.normal(size=(33_000, 3))
    model = tree.ExtraTreeRegressor(random_state=0).fit(rows, rng.normal(size=33_000))
    assert model.tree_.node_count > 2**16
    assert_exact(TreeExplainer(model), model.predict, rows[:5], rows[5:25])
    assert_path_dependent(model, [model], 1, rows[:1])


def test_wide_sparse_rows_equal_their_few_useful_columns():
    narrow, places = X * (X > -0.5), [7, 70, 150, 299]
    wide = np.zeros((len(X), 300))
    wide[:, places] = narrow
    model = ensemble.RandomForestRegressor(**SMALL).fit(wide, targets(narrow))

    def predict(rows):
        return model.predict(rows @ np.eye(300)[places])

    expected = np.zeros((3, 300))
    expected[:, places] = naive.interventional(predict, narrow[:3], narrow[3:15])
    for rows in (wide, sparse.csr_matrix(wide)):
        values = TreeExplainer(model).fit(rows[3:15]).transform(rows[:3])
        naive.assert_close(values, expected)


@pytest.mark.parametrize("n_columns", [4, 100])
@pytest.mark.parametrize("value", [np.nan, np.inf, 1e39])
@pytest.mark.filterwarnings("ignore:overflow encountered in cast")
def test_rejects_what_the_model_rejects_even_in_an_unused_column(value, n_columns):
    rows = numbers(50, n_columns)
    rows[:, 3] = 0
    model = ensemble.GradientBoostingRegressor(**SMALL).fit(rows, targets(rows))
    assert_rejects(model, rows, np.where(np.arange(n_columns) == 3, value, rows))


@native_categories
@pytest.mark.parametrize("model", REGRESSORS, ids=str)
def test_native_categories(model):
    frame, y = table()
    model = clone(model).set_params(categorical_features="from_dtype")
    # A forest warns that the array it has made of the frame has no names.
    with warnings.catch_warnings(action="ignore", category=UserWarning):
        model.fit(frame, y)
    for rows in (frame, reorder_levels(frame), with_unseen_level(frame)):
        assert_trees(model, model.predict, rows)
    covers = TreeExplainer(model).fit()
    naive.assert_close(covers.transform(reorder_levels(frame)), covers.transform(frame))


@native_categories
def test_hashed_splits_of_many_levels_in_an_array():
    rows = np.c_[numbers(900, 2), np.arange(900) % 400 * 2.5]
    model = ensemble.ExtraTreesClassifier(categorical_features=[2], **SMALL)
    model.fit(rows, np.arange(900) % 400 % 3)
    assert_trees(model, model.predict_proba, rows + np.array([0.05, 0, 2.5]))


@native_categories
@pytest.mark.parametrize("gap", [None, np.nan])
def test_categories_as_strings(gap):
    frame, y = table()
    frame["job"] = frame["job"].astype(object).where(frame["job"].notna(), gap)
    model = tree.DecisionTreeRegressor(categorical_features=["job"], max_depth=5)
    assert_reads(model.fit(frame, y), frame)

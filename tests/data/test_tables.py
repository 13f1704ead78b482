"""Tables as users have them give the values of the clean table, or a clear error."""

import io

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from scipy import sparse
from sklearn.compose import make_column_transformer
from sklearn.ensemble import RandomForestRegressor
from sklearn.impute import SimpleImputer
from sklearn.linear_model import Ridge
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, OneHotEncoder

from skshap import Explainer
from tests import naive


@pytest.fixture(scope="module")
def numbers():
    rng = np.random.default_rng(0)
    X = pd.DataFrame(rng.integers(0, 5, (80, 4)).astype(float), columns=list("abcd"))
    return X, X.a * X.b - 2 * X.c + X.d


@pytest.fixture(params=["forest", "linear", "callable"])
def fitted(request, numbers):
    """An explainer, rows, and their values by enumeration."""
    X, y = numbers
    linear = request.param == "linear"
    model = (Ridge() if linear else RandomForestRegressor(5, random_state=0)).fit(X, y)
    explainer = Explainer(model.predict if request.param == "callable" else model)
    return (
        explainer.fit(X[:10]),
        X[10:15],
        naive.interventional(model.predict, X[10:15], X[:10]),
    )


def read_only(X):
    array = X.to_numpy(copy=True)
    array.setflags(write=False)
    return array


FORMS = {
    "reversed": lambda X: X[X.columns[::-1]],
    "extra columns": lambda X: X.assign(target=1.0, id="text"),
    "duplicate index": lambda X: X.set_axis([7] * len(X)),
    "integers": lambda X: X.astype("int8"),
    "float32": lambda X: X.astype("float32"),
    "nullable": lambda X: X.astype("Int64"),
    "arrow": lambda X: X.astype("double[pyarrow]"),
    "objects": lambda X: X.astype(object),
    "numbers as text": lambda X: X.astype(str),
    "categories": lambda X: X.astype("category"),
    "unlabelled frame": lambda X: pd.DataFrame(X.to_numpy()),
    "polars": lambda X: pl.from_pandas(X[X.columns[::-1]].assign(id=1)),
    "arrow table": lambda X: pa.Table.from_pandas(X[X.columns[::-1]]),
    "lazy polars": lambda X: pl.from_pandas(X).lazy(),
    "list": lambda X: X.to_numpy().tolist(),
    "fortran": lambda X: np.asfortranarray(X),
    "big-endian": lambda X: X.to_numpy().astype(">f8"),
    "read-only": read_only,
}


@pytest.mark.parametrize("form", FORMS)
def test_forms_of_the_rows(fitted, form):
    explainer, X, expected = fitted
    naive.assert_close(explainer.transform(FORMS[form](X)), expected)
    naive.assert_close(explainer.explain(FORMS[form](X)).values, expected)


@pytest.mark.parametrize(
    "form",
    ["reversed", "extra columns", "integers", "nullable", "arrow", "polars", "list"],
)
def test_forms_of_the_background(numbers, form):
    X, y = numbers
    model = RandomForestRegressor(5, random_state=0).fit(X, y)
    fractional = X[10:15] + 0.75
    expected = naive.interventional(model.predict, fractional, X[:10])
    explainer = Explainer(model).fit(FORMS[form](X[:10]))
    naive.assert_close(explainer.transform(fractional), expected)


def test_a_series_is_one_row(fitted):
    explainer, X, expected = fitted
    naive.assert_close(explainer.transform(X.iloc[2][::-1]), expected[2:3])
    frame = explainer.set_output(transform="pandas").transform(X.iloc[2])
    assert list(frame.index) == [12]


def test_memory_mapped(fitted, tmp_path):
    explainer, X, expected = fitted
    np.save(tmp_path / "X.npy", X)
    naive.assert_close(explainer.transform(np.load(tmp_path / "X.npy", "r")), expected)


@pytest.mark.parametrize(
    "container", [sparse.csr_matrix, sparse.csc_matrix, sparse.coo_array]
)
@pytest.mark.parametrize("model", [Ridge(), RandomForestRegressor(3, random_state=0)])
def test_sparse_background(numbers, model, container):
    X, y = numbers[0].to_numpy(), numbers[1]
    explainer = Explainer(model).fit(container(X), y)
    expected = naive.interventional(explainer.estimator_.predict, X[:3], X)
    naive.assert_close(explainer.transform(container(X[:3])), expected)
    naive.assert_close(explainer.transform(X[:3]), expected)


def test_a_frame_for_a_model_trained_on_an_array(numbers):
    X, y = numbers
    model = Ridge().fit(X.to_numpy(), y)
    expected = naive.interventional(model.predict, X.to_numpy()[:3], X.to_numpy())
    named = Explainer(model).fit(X)
    naive.assert_close(named.transform(X[:3][list("dcba")]), expected)
    explanation = Explainer(model).fit(X.to_numpy()).explain(X[:3])
    naive.assert_close(explanation.values, expected)
    assert list(explanation.feature_names) == list("abcd")


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda X: X.drop(columns="c"), r"lacks the model's columns \['c'\]. Add"),
        (lambda X: X[list("abcdd")], r"duplicate column names: \['d'\]. Rename"),
        (
            lambda X: X.to_numpy()[:, :3],
            "has 3 features.*expecting 4.*Pass the columns",
        ),
        (lambda X: X[:0], "no rows.*Pass at least one"),
        (lambda X: X.to_numpy()[0], "Reshape your data"),
        (lambda X: X.assign(b="1,5"), "Column 'b' holds numbers.*1,5.*Convert"),
        (lambda X: X.assign(b=np.inf), "(?s)rejects these rows.*infinity.*Pass rows"),
    ],
)
@pytest.mark.parametrize("check", [True, False])
def test_bad_rows(fitted, change, message, check):
    explainer, X, expected = fitted
    explainer.set_params(check_efficiency=check)
    with pytest.raises(ValueError, match=message):
        explainer.transform(change(X))
    naive.assert_close(explainer.transform(X), expected)


def day(frame):
    return frame.apply(lambda column: column.dt.day)


@pytest.fixture(scope="module")
def mixed():
    rng = np.random.default_rng(0)
    X = pd.DataFrame(
        {
            "job": rng.choice(["fixed", "free", "part"], 60),
            "home": pd.Categorical(rng.choice(["rent", "own"], 60), ["rent", "own"]),
            "flag": rng.random(60) < 0.5,
            "debt": np.where(rng.random(60) < 0.3, np.nan, rng.integers(0, 9, 60)),
            "when": pd.Timestamp("2020-01-01")
            + pd.to_timedelta(rng.integers(0, 28, 60), "D"),
        }
    )
    X.loc[[1, 7, 21], "job"] = np.nan
    steps = make_column_transformer(
        (OneHotEncoder(handle_unknown="ignore"), ["job", "home", "flag"]),
        (SimpleImputer(add_indicator=True), ["debt"]),
        (FunctionTransformer(day), ["when"]),
    )
    model = make_pipeline(steps, RandomForestRegressor(5, random_state=0))
    return model.fit(X, rng.normal(size=60)), X


MIXED_FORMS = {
    "same": lambda X: X,
    "nullable": lambda X: X.convert_dtypes(),
    "arrow": lambda X: X.convert_dtypes(dtype_backend="pyarrow"),
    "other levels": lambda X: X.assign(
        job=X.job.astype("category"),
        home=X.home.cat.set_categories(["x", "own", "rent"]),
    ),
    "polars": pl.from_pandas,
    "through CSV": lambda X: pd.read_csv(io.StringIO(X.to_csv())),
    "list": lambda X: X.to_numpy().tolist(),
}


@pytest.mark.parametrize("form", MIXED_FORMS)
@pytest.mark.parametrize("black_box", [False, True])
def test_mixed_dtypes(mixed, form, black_box):
    model, X = mixed
    expected = naive.interventional(model.predict, X[20:24], X[:8])
    explainer = Explainer(model.predict if black_box else model).fit(X[:8])
    assert explainer.method_ == ("exact" if black_box else "tree")
    naive.assert_close(explainer.transform(MIXED_FORMS[form](X[20:24])), expected)
    naive.assert_close(explainer.transform(X.iloc[21]), expected[1:2])


def test_ambiguous_dates_are_refused(mixed):
    model, X = mixed
    with pytest.raises(ValueError, match=r"'when' holds dates.*to_datetime"):
        Explainer(model).fit(X[:8]).transform(X[:2].assign(when="01/02/2020"))


def test_unseen_level(mixed):
    model, X = mixed
    rows = X[20:23].assign(home=["own", "boat", "rent"])
    expected = naive.interventional(model.predict, rows, X[:8].astype({"home": object}))
    naive.assert_close(Explainer(model).fit(X[:8]).transform(rows), expected)


def test_a_callable_gets_the_backgrounds_columns_and_dtypes(mixed):
    model, X = mixed

    def strict(frame):
        pd.testing.assert_series_equal(frame.dtypes, X.dtypes)
        assert list(frame.home.cat.categories) == ["rent", "own"]
        return model.predict(frame)

    rows = X[20:24].convert_dtypes().astype({"home": str})[X.columns[::-1]]
    expected = naive.interventional(model.predict, X[20:24], X[:8])
    naive.assert_close(Explainer(strict).fit(X[:8]).transform(rows), expected)


def test_a_polars_callable_gets_polars():
    X = pl.DataFrame(
        {"n": [1, None, 3, 4], "kind": ["a", "b", None, "a"]},
        schema={"n": pl.Int32, "kind": pl.Enum(["b", "a"])},
    )

    def strict(frame):
        assert frame.schema == X.schema
        return (
            frame["n"].fill_null(0) * (frame["kind"] == "a").fill_null(False)
        ).to_numpy()

    explanation = Explainer(strict).fit(X[1:3]).explain(X[3:])
    naive.assert_close(explanation.values, [[1.25, 2.75]])
    assert explanation.data.equals(X[3:])


@pytest.mark.parametrize(
    "form",
    [
        lambda X: X.to_numpy(),
        lambda X: X.iloc[0],
        lambda X: pl.from_pandas(X.astype("string")),
    ],
)
def test_none_stays_none(form):
    X = pd.DataFrame({"a": [None, "x", "y"] * 4, "b": ["u", "v"] * 6}, dtype=object)
    model = make_pipeline(OneHotEncoder(handle_unknown="ignore"), Ridge())
    model.fit(X, np.tile([9, 0, 1], 4))
    explanation = Explainer(model).fit(X).explain(form(X[:1]))
    naive.assert_close(explanation.predictions, model.predict(X[:1]))


def test_integer_levels_are_not_taken_for_codes():
    xgboost = pytest.importorskip("xgboost", "3.1", "earlier versions store no levels")
    rng = np.random.default_rng(0)
    X = pd.DataFrame(
        {
            "x": rng.random(80),
            "c": pd.Categorical(rng.choice([3, 1, 2], 80).astype("i1")),
        }
    )
    model = xgboost.XGBRegressor(n_estimators=5, enable_categorical=True)
    model.fit(X, X.x + 5 * (X.c == 2))
    plain = X.astype({"c": int})
    for explainer in (Explainer(model).fit(), Explainer(model).fit(plain)):
        naive.assert_close(explainer.explain(plain).predictions, model.predict(X))
        naive.assert_close(explainer.transform(X.iloc[4]), explainer.transform(X[4:5]))
    codes = np.column_stack([X.x, X.c.cat.codes])
    for explainer in (Explainer(model).fit(), Explainer(model).fit(codes)):
        naive.assert_close(explainer.explain(codes).predictions, model.predict(X))
    with pytest.raises(ValueError, match=r"levels or codes. Pass a frame"):
        Explainer(model).fit(X).transform(codes)


def test_columns_with_two_levels(numbers):
    xgboost = pytest.importorskip("xgboost")
    X = numbers[0].set_axis(
        pd.MultiIndex.from_product([["u", "v"], ["a", "b"]]), axis=1
    )
    model = xgboost.XGBRegressor(n_estimators=5).fit(X, numbers[1])
    values = Explainer(model).fit(X[:5]).transform(X.iloc[:3, ::-1])
    array = X.to_numpy()
    naive.assert_close(
        values, naive.interventional(model.predict, array[:3], array[:5]), 1e-6
    )


def test_a_column_of_lists_in_a_large_background():
    X = pd.DataFrame({"tags": [["a"] * (i % 4) for i in range(300)], "x": range(300)})
    explainer = Explainer(
        lambda frame: frame.tags.map(len) + frame.x, max_background=20
    )
    values = explainer.fit(X).transform(X[3:4])
    mean = explainer.background_weight_ @ explainer.background_.tags.map(len)
    assert values[0, 0] == pytest.approx(3 - mean)


def test_levels_in_two_orders_are_right_or_refused():
    xgboost = pytest.importorskip("xgboost")
    X = pd.DataFrame(
        {"c": pd.Categorical(["lo", "mid", "hi"] * 9, ["lo", "mid", "hi"])}
    )
    model = xgboost.XGBRegressor(n_estimators=5, enable_categorical=True)
    model.fit(X, X.c.cat.codes)
    explainer = Explainer(model).fit(X.astype(str).astype("category"))
    if tuple(map(int, xgboost.__version__.split(".")[:2])) >= (3, 1):
        naive.assert_close(explainer.explain(X).predictions, model.predict(X))
    else:
        with pytest.raises(ValueError, match="remembers only codes"):
            explainer.explain(X)

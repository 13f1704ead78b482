from itertools import permutations

import numpy as np
import pytest
from sklearn.compose import make_column_transformer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder
from sklearn.svm import SVR

from skshap import trace_path
from tests import naive
from tests.games import curved, make_data, make_frame

X, _, CLASSES = make_data(n_features=4)


def test_the_mean_over_all_orders_is_the_shapley_value():
    paths = [trace_path(curved, X[0], X[1], order=o) for o in permutations(range(4))]
    gains = [path[1:].sort_values("changed")["contribution"] for path in paths]
    naive.assert_close(
        np.mean(gains, 0), naive.interventional(curved, X[:1], X[1:2])[0]
    )


def test_frames_keep_their_values_and_are_matched_by_name():
    frame, y = make_frame()
    prepare = make_column_transformer(
        (OneHotEncoder(), ["colour", "town"]), remainder="passthrough"
    )
    model = make_pipeline(prepare, SVR()).fit(frame, y)
    path = trace_path(model, frame.iloc[3, ::-1], frame[:1])
    assert list(path) == ["step", "changed", *frame, "prediction", "contribution"]
    assert sorted(path["changed"][1:]) == sorted(frame)
    assert path[list(frame)].iloc[-1].tolist() == frame.iloc[3].tolist()
    naive.assert_close(path["prediction"], model.predict(path[list(frame)]))
    start, end = model.predict(frame.iloc[[0, 3]])
    assert path["contribution"].sum() == pytest.approx(end - start)
    assert path.equals(
        trace_path(model, frame.iloc[3], frame.iloc[0]).astype(path.dtypes)
    )


def test_a_feature_named_like_a_column_is_kept():
    frame = make_frame()[0][["size"]].set_axis(["step"], axis=1)
    path = trace_path(lambda X: X["step"], frame[:1], frame[1:2])
    assert path["step_"].tolist() == path["prediction"].tolist()


def test_several_outputs_need_a_target():
    model = LogisticRegression().fit(X, CLASSES)
    with pytest.raises(ValueError, match="Set target"):
        trace_path(model, X[0], X[1])
    path = trace_path(model, X[0], X[1], target=2, response_method="predict_proba")
    assert path["prediction"].iloc[-1] == pytest.approx(model.predict_proba(X)[0, 2])
    assert path.attrs["unit"] == "probability of class 2"


def test_bad_input():
    with pytest.raises(ValueError, match=r"lacks or repeats \['x1', 'x3'\]"):
        trace_path(curved, X[0], X[1], order=[0, 1, 1, 2])
    with pytest.raises(ValueError, match="background_row has 2 rows"):
        trace_path(curved, X[0], X[:2])

"""A study trains on the columns of the model that it was given, and on no others."""

import numpy as np
import pandas as pd
import polars as pl
import pytest
from sklearn.linear_model import Ridge
from sklearn.model_selection import GridSearchCV, GroupKFold

from skshap import Explainer, ShapFeatures, ShapSelector, cross_val_explain
from tests import naive


@pytest.fixture
def data():
    rng = np.random.default_rng(0)
    X = pd.DataFrame(rng.normal(size=(60, 3)), columns=list("abc"))
    return X, X.b + rng.normal(size=60)


@pytest.mark.parametrize("container", [pd.DataFrame, pl.from_pandas])
def test_the_target_in_the_frame_does_not_leak(data, container):
    X, y = data
    explainer = Explainer(Ridge().fit(X, y))
    wider = container(X.assign(y=y)[list("ycba")])
    clean, study = (cross_val_explain(explainer, rows, y, cv=2) for rows in (X, wider))
    naive.assert_close(study.explanation.values, clean.explanation.values)
    features = ShapFeatures(explainer, cv=2).fit_transform(wider, y)
    naive.assert_close(features, clean.explanation.values)
    selector = ShapSelector(explainer, n_features_to_select=1).fit(wider, y)
    assert list(selector.get_feature_names_out()) == ["b"]


def test_groups_reach_an_inner_search(data):
    X, y = data
    groups = np.arange(60) % 6
    search = GridSearchCV(Ridge(), {"alpha": [1, 100]}, cv=GroupKFold(2))
    study = cross_val_explain(
        Explainer(search), X, y, cv=2, groups=groups, params={"groups": groups}
    )
    train, test = next(GroupKFold(2).split(X, y, groups))
    search.fit(X.iloc[train], y[train], groups=groups[train])
    naive.assert_close(
        study.explanation.predictions[test], search.predict(X.iloc[test])
    )

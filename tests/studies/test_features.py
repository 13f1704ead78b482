import numpy as np
import pytest
from sklearn import config_context
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import Ridge
from sklearn.model_selection import GroupKFold, StratifiedKFold, TimeSeriesSplit
from sklearn.pipeline import make_pipeline

from skshap import Explainer, ShapFeatures
from tests import naive
from tests.inspection.models import FOREST, behind_steps
from tests.models.whole import classes, numbers, table


def test_fit_transform_is_out_of_fold_and_transform_uses_all_rows():
    X, y = numbers()
    y = classes(y, 3)
    model = RandomForestClassifier(3, random_state=0)
    features = ShapFeatures(Explainer(model), cv=3)
    values = features.fit_transform(X, y)
    for train, test in StratifiedKFold(3).split(X, y):
        fold = Explainer(model).fit(X.iloc[train], y[train])
        naive.assert_close(values[test], fold.transform(X.iloc[test]))
    naive.assert_close(features.transform(X), Explainer(model).fit(X, y).transform(X))
    assert list(features.get_feature_names_out()[3:5]) == ["d__p", "a__q"]


def test_frames_keep_their_index_and_columns():
    X, y = table()
    X.index += 1000
    features = ShapFeatures(Explainer(behind_steps(FOREST))).set_output(
        transform="pandas"
    )
    for values in (features.fit_transform(X, y), features.transform(X.iloc[:, ::-1])):
        assert values.index.equals(X.index)
        assert list(values) == list(features.feature_names_in_) == list(X)


def test_groups_and_weights_arrive_through_a_pipeline():
    X, y = numbers()
    groups, weights = np.arange(150) % 4, np.arange(1.0, 151)
    expected = np.zeros(X.shape)
    for train, test in GroupKFold(2).split(X, y, groups):
        fold = Explainer(Ridge().fit(X.iloc[train], y[train], weights[train]))
        expected[test] = fold.fit(X.iloc[train]).transform(X.iloc[test])

    plain = make_pipeline(ShapFeatures(Explainer(Ridge()), cv=GroupKFold(2)))
    params = {"shapfeatures__groups": groups, "shapfeatures__sample_weight": weights}
    naive.assert_close(plain.fit_transform(X, y, **params), expected)
    with config_context(enable_metadata_routing=True):
        explainer = Explainer(Ridge().set_fit_request(sample_weight=True))
        last = Ridge().set_fit_request(sample_weight=False)
        model = make_pipeline(ShapFeatures(explainer, cv=GroupKFold(2)), last)
        model.fit(X, y, groups=groups, sample_weight=weights)
    naive.assert_close(last.coef_, Ridge().fit(expected, y).coef_)


def test_folds_that_leave_rows_untested_raise_and_change_nothing():
    X, y = numbers()
    features = ShapFeatures(Explainer(Ridge()), cv=TimeSeriesSplit(2))
    with pytest.raises(ValueError, match="never tests 50 of the 150 rows"):
        features.fit_transform(X, y)
    assert not hasattr(features, "explainer_")

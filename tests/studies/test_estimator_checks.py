import pytest
from sklearn.linear_model import Ridge
from sklearn.tree import DecisionTreeRegressor
from sklearn.utils import estimator_checks

from skshap import Explainer, ShapFeatures, ShapSelector

ESTIMATORS = [
    ShapFeatures(Explainer(DecisionTreeRegressor(max_depth=3, random_state=0)), cv=2),
    ShapSelector(Explainer(Ridge()), cv=2, n_shuffles=1),
]
OUT_OF_FOLD = ["check_transformer_general", "check_transformer_data_not_an_array"]


def expected_failures(estimator):
    names = OUT_OF_FOLD if isinstance(estimator, ShapFeatures) else []
    return dict.fromkeys(names, "fit_transform is out of fold, and transform is not")


def all_checks():
    """List them: pytest warns of the generator that scikit-learn 1.6 passes it."""
    mark = estimator_checks.parametrize_with_checks(
        ESTIMATORS, expected_failed_checks=expected_failures
    )
    return pytest.mark.parametrize(mark.args[0], list(mark.args[1]), **mark.kwargs)


@all_checks()
def test_estimator_checks(estimator, check):
    check(estimator)


@pytest.mark.filterwarnings("ignore:X (has|does not have valid) feature names")
@pytest.mark.parametrize(
    "check",
    [
        estimator_checks.check_get_feature_names_out_error,
        estimator_checks.check_transformer_get_feature_names_out,
        estimator_checks.check_transformer_get_feature_names_out_pandas,
        estimator_checks.check_set_output_transform,
        estimator_checks.check_set_output_transform_pandas,
        estimator_checks.check_global_output_transform_pandas,
        estimator_checks.check_set_output_transform_polars,
    ],
)
@pytest.mark.parametrize("estimator", ESTIMATORS, ids=lambda e: type(e).__name__)
def test_feature_names_and_output(estimator, check):
    check(type(estimator).__name__, estimator)

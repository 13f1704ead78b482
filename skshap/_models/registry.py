"""Which reader knows a model."""

from functools import lru_cache
from importlib import import_module
from typing import Any

from sklearn.base import BaseEstimator
from sklearn.exceptions import NotFittedError
from sklearn.frozen import FrozenEstimator
from sklearn.utils import get_tags
from sklearn.utils.validation import check_is_fitted

from skshap._data.schema import Columns
from skshap._models import response
from skshap._models.reading import Reading
from skshap._models.response import Response
from skshap.exceptions import UnsupportedModelError

#: "package.Class", for the class or a base of it, and its module under ``readers``.
READERS = {
    "sklearn.BaseDecisionTree": "sklearn_trees",
    "sklearn.ForestClassifier": "sklearn_trees",
    "sklearn.ForestRegressor": "sklearn_trees",
    "sklearn.BaseGradientBoosting": "sklearn_boosting",
    "sklearn.BaseHistGradientBoosting": "hist_boosting",
    "sklearn.IsolationForest": "isolation",
    "sklearn.BaseBagging": "bagging",
    "sklearn.AdaBoostClassifier": "adaboost",
    "catboost.CatBoost": "catboost",
    "lightgbm.LGBMModel": "lightgbm",
    "lightgbm.Booster": "lightgbm",
    "xgboost.XGBModel": "xgboost",
    "xgboost.Booster": "xgboost",
    "sklearn.LinearModel": "linear",
    "sklearn.LinearClassifierMixin": "linear",
    "sklearn.BaseSGD": "linear",
    "sklearn._GeneralizedLinearRegressor": "linear",
    "sklearn._PLS": "linear",
    "sklearn.RANSACRegressor": "ransac",
    "sklearn.BaseMultilayerPerceptron": "mlp",
    "sklearn.KNeighborsClassifier": "neighbors",
    "sklearn.KNeighborsRegressor": "neighbors",
    "sklearn.BaseLibSVM": "kernel_machines",
    "sklearn.KernelRidge": "kernel_machines",
    "sklearn.GaussianProcessRegressor": "kernel_machines",
    "sklearn.Pipeline": "pipeline",
    "sklearn.BaseSearchCV": "search",
    "sklearn.VotingClassifier": "voting",
    "sklearn.VotingRegressor": "voting",
    "sklearn.StackingClassifier": "stacking",
    "sklearn.StackingRegressor": "stacking",
    "sklearn.CalibratedClassifierCV": "calibration",
    "sklearn.MultiOutputRegressor": "multioutput",
    "sklearn.MultiOutputClassifier": "multioutput",
    "sklearn.OneVsRestClassifier": "multioutput",
    "sklearn.TransformedTargetRegressor": "transformed_target",
    "sklearn.BaseThresholdClassifier": "threshold",
    "sklearn.RFE": "elimination",
}


def unwrap(estimator: Any) -> Any:
    """Take a model out of ``FrozenEstimator``."""
    while isinstance(estimator, FrozenEstimator):
        estimator = estimator.estimator
    return estimator


def _package(cls: type) -> str:
    return cls.__module__.partition(".")[0]


@lru_cache(maxsize=256)
def _find(cls: type) -> tuple[str | None, bool]:
    """Give a class's reader, and whether a foreign subclass overrides its output."""
    for place, base in enumerate(cls.__mro__):
        if module := READERS.get(f"{_package(base)}.{base.__name__}"):
            foreign = [c for c in cls.__mro__[:place] if _package(c) != _package(base)]
            return module, any(m in vars(c) for c in foreign for m in response.SPACES)
    return None, False


def _hook(estimator: Any, name: str) -> Any:
    module, overridden = _find(estimator.__class__)
    if module is None or (overridden and name in ("read", "respond")):
        return None
    return getattr(import_module(f"skshap._models.readers.{module}"), name, None)


def respond(estimator: Any, method: str) -> Response:
    """Give the model's own output for a ``response_method``, "auto" included."""
    estimator = unwrap(estimator)
    return (_hook(estimator, "respond") or response.respond)(estimator, method)


def read(estimator: Any, method: str) -> Reading:
    """Read the arrays behind every column of the response whose method this is."""
    estimator = unwrap(estimator)
    name, reader = type(estimator).__name__, _hook(estimator, "read")
    if _find(estimator.__class__)[1]:
        raise UnsupportedModelError(f"{name} overrides how its base class predicts")
    if reader is None:
        raise UnsupportedModelError(f"skshap cannot see inside a {name}")
    if not hasattr(estimator, method):
        try:
            respond(estimator, method)
        except ValueError:
            raise UnsupportedModelError(f"{name} has no {method}") from None
    return reader(estimator, method)


def columns(estimator: Any) -> Columns:
    """Give the names and the number of the columns that the model was trained on."""
    estimator = unwrap(estimator)
    if own := _hook(estimator, "columns"):
        return own(estimator)
    names = getattr(estimator, "feature_names_in_", None)
    count = getattr(estimator, "n_features_in_", None)
    return Columns(None if names is None else list(names), count)


def is_trainable(estimator: Any) -> bool:
    """Whether ``clone`` resets the model; native boosters and callables are kept."""
    if own := _hook(estimator, "is_trainable"):
        return own(estimator)
    clones = hasattr(estimator, "fit") and hasattr(estimator, "get_params")
    return clones and not isinstance(estimator, FrozenEstimator)


def is_fitted(estimator: Any) -> bool:
    """Whether the model can predict."""
    estimator = unwrap(estimator)
    if own := _hook(estimator, "is_fitted"):
        return own(estimator)
    if not is_trainable(estimator):
        return True
    if not isinstance(estimator, BaseEstimator):
        # check_is_fitted needs tags, which such a model lacks.
        return any(n.endswith("_") and not n.startswith("__") for n in vars(estimator))
    try:
        check_is_fitted(estimator)
    except NotFittedError:
        return False
    return True


def needs_y(estimator: Any) -> bool:
    """Whether training takes a target."""
    if own := _hook(estimator, "needs_y"):
        return own(estimator)
    if not isinstance(estimator, BaseEstimator):
        return True
    tags = get_tags(estimator)
    # A Pipeline or search passes on its model's type, but not what it requires.
    supervised = tags.estimator_type in ("classifier", "regressor")
    return supervised or tags.target_tags.required

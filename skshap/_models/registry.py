"""Which reader knows a model."""

from importlib import import_module
from typing import Any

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
    "sklearn.LinearModel": "linear",
    "sklearn.BaseMultilayerPerceptron": "mlp",
    "sklearn.KNeighborsClassifier": "neighbors",
    "sklearn.KNeighborsRegressor": "neighbors",
    "sklearn.BaseLibSVM": "kernel_machines",
    "sklearn.KernelRidge": "kernel_machines",
    "sklearn.GaussianProcessRegressor": "kernel_machines",
    "sklearn.Pipeline": "pipeline",
}


def unwrap(estimator: Any) -> Any:
    """Take a model out of ``FrozenEstimator``."""
    while isinstance(estimator, FrozenEstimator):
        estimator = estimator.estimator
    return estimator


def _hook(estimator: Any, name: str) -> Any:
    for base in type(estimator).__mro__:
        module = READERS.get(f"{base.__module__.partition('.')[0]}.{base.__name__}")
        if module is not None:
            return getattr(
                import_module(f"skshap._models.readers.{module}"), name, None
            )
    return None


def respond(estimator: Any, method: str) -> Response:
    """Give the model's own output for a ``response_method``, "auto" included."""
    estimator = unwrap(estimator)
    return (_hook(estimator, "respond") or response.respond)(estimator, method)


def read(estimator: Any, method: str) -> Reading:
    """Read the arrays behind every column of the response whose method this is."""
    estimator = unwrap(estimator)
    if reader := _hook(estimator, "read"):
        return reader(estimator, method)
    raise UnsupportedModelError(
        f"skshap cannot see inside a {type(estimator).__name__}"
    )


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
    return hasattr(estimator, "fit") and not isinstance(estimator, FrozenEstimator)


def is_fitted(estimator: Any) -> bool:
    """Whether the model can predict."""
    estimator = unwrap(estimator)
    if own := _hook(estimator, "is_fitted"):
        return own(estimator)
    if not is_trainable(estimator):
        return True
    try:
        check_is_fitted(estimator)
    except NotFittedError:
        return False
    return True


def needs_y(estimator: Any) -> bool:
    """Whether training takes a target."""
    return get_tags(estimator).target_tags.required

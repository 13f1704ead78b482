"""A fitted model for the functions that take one without an explainer."""

from collections.abc import Hashable
from typing import Any

from sklearn.exceptions import NotFittedError

from skshap._data.schema import Schema
from skshap._data.table import take
from skshap._models import registry
from skshap._models.model import Model
from skshap.explainers._parameters import check_is_model


def check_fitted_model(estimator: Any) -> None:
    """Raise unless the model can predict now."""
    check_is_model(estimator)
    if not registry.is_fitted(estimator):
        name = type(registry.unwrap(estimator)).__name__
        raise NotFittedError(f"This {name} is not fitted yet. Call its fit first.")


def model_for(estimator: Any, X: Any, response_method: str, target: Hashable) -> Model:
    """Open a model that takes rows like ``X``. Its reading is not verified."""
    schema = Schema.infer(registry.columns(estimator), X)
    sample = take(schema.match(X), slice(0, 2))
    return Model(estimator, schema, response_method, target, sample)

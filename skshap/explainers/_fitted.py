"""A fitted model for the functions that take one without an explainer."""

from collections.abc import Hashable
from typing import Any

from sklearn.exceptions import NotFittedError

from skshap._data.schema import Schema
from skshap._data.table import take
from skshap._models import registry
from skshap._models.model import Model
from skshap._models.verify import verify
from skshap.explainers._parameters import check_is_model


def check_fitted_model(estimator: Any) -> None:
    """Raise unless the model can predict now."""
    check_is_model(estimator)
    if not registry.is_fitted(estimator):
        name = type(registry.unwrap(estimator)).__name__
        raise NotFittedError(f"This {name} is not fitted yet. Call its fit first.")


def model_for(estimator: Any, X: Any, response_method: str, target: Hashable) -> Model:
    """Open the model, and check its reading on the rows ``X``."""
    schema = Schema.infer(registry.columns(estimator), X)
    rows = schema.match(X)
    model = Model(estimator, schema, response_method, target, take(rows, slice(0, 2)))
    verify(model, rows)
    return model

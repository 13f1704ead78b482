"""Searches over parameters, which predict with the best model that they found."""

from typing import Any

from skshap._data.schema import Columns
from skshap._models import registry
from skshap._models.reading import Reading
from skshap._models.response import Response
from skshap.exceptions import UnsupportedModelError


def respond(estimator: Any, method: str) -> Response:
    return registry.respond(_best(estimator), method)


def read(estimator: Any, method: str) -> Reading:
    return registry.read(_best(estimator), method)


def columns(estimator: Any) -> Columns:
    return registry.columns(_best(estimator))


def _best(search: Any) -> Any:
    if not search.refit:
        raise UnsupportedModelError(
            f"A {type(search).__name__} with refit=False cannot predict. Fit it with "
            "refit=True."
        )
    return search.best_estimator_

"""Searches over parameters, which predict with the best model that they found."""

from typing import Any

from skshap._data.schema import Columns
from skshap._models import registry
from skshap._models.reading import Reading
from skshap._models.response import Response


def respond(estimator: Any, method: str) -> Response:
    return registry.respond(estimator.best_estimator_, method)


def read(estimator: Any, method: str) -> Reading:
    return registry.read(estimator.best_estimator_, method)


def columns(estimator: Any) -> Columns:
    return registry.columns(estimator.best_estimator_)

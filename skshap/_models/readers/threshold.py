"""Classifiers with their own decision threshold, which changes no score."""

from typing import Any

from skshap._data.schema import Columns
from skshap._models import registry, response
from skshap._models.reading import Reading
from skshap._models.response import Response
from skshap.exceptions import UnsupportedModelError


def respond(estimator: Any, method: str) -> Response:
    if method == "predict":
        return response.respond(estimator, method)
    return registry.respond(_inner(estimator), method)


def read(estimator: Any, method: str) -> Reading:
    if method == "predict":
        raise UnsupportedModelError("its predicted class is not a sum")
    return registry.read(_inner(estimator), method)


def columns(estimator: Any) -> Columns:
    return registry.columns(_inner(estimator))


def _inner(estimator: Any) -> Any:
    # FixedThresholdClassifier needs no fit if it is given a fitted model.
    return getattr(estimator, "estimator_", estimator.estimator)

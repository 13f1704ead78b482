"""Recursive feature elimination: a selector and a model in one."""

from typing import Any

from sklearn.pipeline import Pipeline

from skshap._models.readers import pipeline
from skshap._models.reading import Reading
from skshap._models.response import Response


def respond(estimator: Any, method: str) -> Response:
    return pipeline.respond(_as_pipeline(estimator), method)


def read(estimator: Any, method: str) -> Reading:
    return pipeline.read(_as_pipeline(estimator), method)


def _as_pipeline(estimator: Any) -> Pipeline:
    return Pipeline([("selector", estimator), ("model", estimator.estimator_)])

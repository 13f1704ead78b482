"""Pipelines. Behind column-wise steps, the last step keeps its reading."""

from dataclasses import replace
from typing import Any

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.pipeline import FeatureUnion, Pipeline

from skshap._data.schema import Columns
from skshap._models import registry
from skshap._models.members import shared_columns
from skshap._models.reading import Reading
from skshap._models.response import Response
from skshap._models.steps.chain import Behind, active, read_behind
from skshap._models.steps.sources import keeps_columns, trace
from skshap.exceptions import UnsupportedModelError


def respond(estimator: Any, method: str) -> Response:
    # The last step may have a scale that the Pipeline lacks: a booster's margin.
    own = registry.respond(estimator.steps[-1][1], method)
    steps = active(estimator.steps[:-1])
    return replace(own, function=Behind(steps, own.function)) if steps else own


def read(estimator: Any, method: str) -> Reading:
    steps, last = active(estimator.steps[:-1]), estimator.steps[-1][1]
    if not steps:
        return registry.read(last, method)
    count = columns(estimator).count
    if count is None:
        raise UnsupportedModelError(
            f"its step {type(steps[0]).__name__} may mix columns"
        )
    sources = trace(steps, np.arange(count), registry.columns(last).count)
    return read_behind(steps, sources, registry.read(last, method))


def columns(estimator: Any) -> Columns:
    for step in active(estimator.steps):
        remembered = _columns_of_step(step)
        # An unfitted step knows nothing; if it keeps the columns, the next does.
        if remembered.count is not None or not keeps_columns(step):
            return remembered
    return Columns()


def is_fitted(estimator: Any) -> bool:
    # As in scikit-learn, the last step decides: the others may need no fitting. But a
    # frozen one survives cloning, and says nothing of those before it.
    last = estimator.steps[-1][1]
    if registry.is_trainable(last):
        return registry.is_fitted(last)
    own = [step for step in active(estimator.steps) if isinstance(step, BaseEstimator)]
    return all(map(registry.is_fitted, own))


def _columns_of_step(step: Any) -> Columns:
    if isinstance(step, Pipeline):
        return columns(step)
    if isinstance(step, FeatureUnion):
        return shared_columns(map(_columns_of_step, active(step.transformer_list)))
    return registry.columns(step)

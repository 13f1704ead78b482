"""One model for each output, label or class: MultiOutput and OneVsRest wrappers."""

from functools import partial
from types import SimpleNamespace
from typing import Any

import numpy as np
from sklearn.multiclass import OneVsRestClassifier

from skshap._data.schema import Columns
from skshap._models import links, registry, response
from skshap._models.members import columns_of, positive, read_members, side_by_side
from skshap._models.reading import Reading
from skshap._models.response import Response
from skshap._typing import Array
from skshap.exceptions import UnsupportedModelError

_MARGIN = "decision_function"


def respond(estimator: Any, method: str) -> Response:
    members = estimator.estimators_
    if method == "auto" and all(
        registry.respond(member, method).method == _MARGIN for member in members
    ):
        method = _MARGIN
    if method != _MARGIN or hasattr(estimator, method):
        return response.respond(estimator, method)
    # The wrapper hides its members' margins, so this stands in for it.
    margins = [registry.respond(member, method).function for member in members]
    return response.respond(
        SimpleNamespace(
            decision_function=partial(_join_margins, estimator, margins),
            classes_=getattr(estimator, "classes_", None),
            multilabel_=getattr(estimator, "multilabel_", False),
        ),
        method,
    )


def read(estimator: Any, method: str) -> Reading:
    members = estimator.estimators_
    if not isinstance(estimator, OneVsRestClassifier):
        return side_by_side(read_members(members, [method] * len(members)))
    if method == "predict":
        raise UnsupportedModelError("its predicted class is not a sum")
    readings = read_members(members, [method] * len(members))
    if len(readings) == 1:
        return readings[0]
    scores = side_by_side(list(map(positive, readings)))
    as_they_are = method == _MARGIN or estimator.multilabel_
    return scores if as_they_are else scores.then(_normalize)


def columns(estimator: Any) -> Columns:
    return columns_of(estimator.estimators_)


def _join_margins(estimator: Any, functions: list[Any], X: Any) -> Array | list[Array]:
    margins = [np.asarray(function(X)) for function in functions]
    if not isinstance(estimator, OneVsRestClassifier):
        return margins if hasattr(estimator, "classes_") else np.column_stack(margins)
    if len(margins) == 1:
        return margins[0]
    return np.column_stack([margin[:, 1] for margin in margins])


def _normalize(scores: Array) -> Array:
    """Make rows add up to 1, but for those that no class claims."""
    return links.normalize(scores) * scores.any(axis=1, keepdims=True)

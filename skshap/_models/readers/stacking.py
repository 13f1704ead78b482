"""Stacking, where the final estimator is linear in the members' outputs."""

from dataclasses import replace
from typing import Any

import numpy as np
from sklearn.base import is_classifier
from sklearn.pipeline import Pipeline

from skshap._data.schema import Columns
from skshap._models import registry, response
from skshap._models.encoding import Numeric
from skshap._models.linear import Linear
from skshap._models.members import columns_of, positive, read_members, side_by_side
from skshap._models.reading import Reading, Term
from skshap._models.response import Response
from skshap._models.steps.chain import Behind, active
from skshap._models.steps.scaling import scaling_of
from skshap._typing import Array
from skshap.exceptions import UnsupportedModelError


def respond(estimator: Any, method: str) -> Response:
    if method == "auto":
        method = _auto(estimator)
    if method == "decision_function" and not hasattr(estimator, method):
        final = registry.respond(estimator.final_estimator_, method)
        labels = estimator.classes_.tolist() if is_classifier(estimator) else None
        return replace(
            final, function=Behind((estimator,), final.function), labels=labels
        )
    return response.respond(estimator, method)


def read(estimator: Any, method: str) -> Reading:
    if _is_multilabel(estimator):
        raise UnsupportedModelError("it stacks several labels")
    final, coef = _read_final(estimator.final_estimator_, method)
    parts = _read_parts(estimator)
    if estimator.passthrough:
        count = columns(estimator).count or 0
        cells = Term(Linear(coef[-count:]), Numeric(), np.arange(count))
        stacked = side_by_side([side_by_side(parts), Reading((cells,), 0 * coef[0])])
        stacked = stacked.project(
            np.vstack([coef[:-count], np.eye(coef.shape[1])]), final.offset
        )
    else:
        stacked = side_by_side(parts).project(coef, final.offset)
    stacked = replace(stacked, rounding=max(stacked.rounding, final.rounding))
    return stacked if final.link is None else stacked.then(final.link)


def columns(estimator: Any) -> Columns:
    return columns_of(estimator.estimators_)


def _is_multilabel(estimator: Any) -> bool:
    return isinstance(getattr(estimator, "classes_", None), list)


def _auto(estimator: Any) -> str:
    """Choose the final estimator's margin only where the whole is a sum on it."""
    try:
        is_sum = read(estimator, "decision_function").link is None
    except UnsupportedModelError:
        return "auto"
    own = registry.respond(estimator.final_estimator_, "auto").method
    return own if is_sum else "auto"


def _read_parts(estimator: Any) -> list[Reading]:
    """Read the columns that the members give to the final estimator."""
    members, methods = estimator.estimators_, estimator.stack_method_
    if "predict" in [
        m for e, m in zip(members, methods, strict=True) if is_classifier(e)
    ]:
        raise UnsupportedModelError("it stacks predicted classes")
    pairs = zip(members, read_members(members, methods), strict=True)
    return [positive(part) if _is_binary(member) else part for member, part in pairs]


def _is_binary(member: Any) -> bool:
    return is_classifier(member) and len(member.classes_) == 2


def _read_final(final: Any, method: str) -> tuple[Reading, Array]:
    """Give a linear model's reading and coefficients, with any scalers folded in."""
    *steps, last = active(final.steps) if type(final) is Pipeline else [final]
    scaling, reading = scaling_of(*steps), registry.read(last, method)
    match reading.terms:
        case (Term(Linear(coef), Numeric()),) if scaling is not None:
            coef = (coef.T / scaling.unit).T
            shift = np.broadcast_to(scaling.centre, len(coef)) @ coef
            return replace(reading, offset=reading.offset - shift), coef
    raise UnsupportedModelError("its final estimator is not linear")

"""Voting: a weighted mean of the members' predictions or probabilities."""

from typing import Any

from sklearn.base import is_classifier

from skshap._data.schema import Columns
from skshap._models.members import average, columns_of, read_members
from skshap._models.reading import Reading
from skshap.exceptions import UnsupportedModelError


def read(estimator: Any, method: str) -> Reading:
    if is_classifier(estimator) and method == "predict":
        raise UnsupportedModelError("its predicted class is the result of a vote")
    weights = estimator.weights
    if weights is not None:
        pairs = zip(weights, estimator.estimators, strict=True)
        weights = [weight for weight, (_, member) in pairs if member != "drop"]
    members = estimator.estimators_
    return average(read_members(members, [method] * len(members)), weights)


def columns(estimator: Any) -> Columns:
    return columns_of(estimator.estimators_)

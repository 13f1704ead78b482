"""Bagging, of any models whose output is a sum."""

from typing import Any

import numpy as np

from skshap._models import links, registry, response
from skshap._models.forest import Forest
from skshap._models.readers._ensembles import add_members
from skshap._models.readers._forests import require_whole_votes
from skshap._models.reading import Reading
from skshap._models.response import Response
from skshap.exceptions import UnsupportedModelError


def respond(estimator: Any, method: str) -> Response:
    """The mean of margins is a sum where the mean of their probabilities is not."""
    if registry.respond(estimator.estimators_[0], "auto").method == "decision_function":
        return response.respond_on_margin(estimator, method)
    return response.respond(estimator, method)


def read(estimator: Any, method: str) -> Reading:
    if hasattr(estimator, "classes_") and method == "predict":
        shares = read(estimator, "predict_proba")
        for term in shares.terms:
            if isinstance(term.core, Forest):
                require_whole_votes(term.core)
        return shares.then(links.predicted_class)
    members = (_share(estimator, member, method) for member in estimator.estimators_)
    pairs = zip(members, estimator.estimators_features_, strict=True)
    return add_members(pairs, estimator.n_features_in_)


def _share(estimator: Any, member: Any, method: str) -> Reading:
    # Members without probabilities cast votes.
    reading = registry.read(member, method if hasattr(member, method) else "predict")
    spread = np.eye(reading.n_outputs)
    if method == "predict_proba":
        spread = np.eye(estimator.n_classes_)[member.classes_]
    elif method != "predict" and len(member.classes_) < estimator.n_classes_:
        raise UnsupportedModelError("its members' margins are for different classes")
    return reading.project(spread / len(estimator.estimators_))

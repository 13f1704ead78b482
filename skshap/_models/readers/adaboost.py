"""AdaBoostClassifier, whose margin is a weighted sum of its trees' votes."""

from typing import Any

import numpy as np

from skshap._models import links, registry, response
from skshap._models.readers._ensembles import add_members
from skshap._models.reading import Reading
from skshap._models.response import Response
from skshap.exceptions import UnsupportedModelError


def respond(estimator: Any, method: str) -> Response:
    return response.respond_on_margin(estimator, method)


def read(estimator: Any, method: str) -> Reading:
    n_classes, n_columns = estimator.n_classes_, estimator.n_features_in_
    if n_classes == 1:
        raise UnsupportedModelError("it was trained on one class")
    scores = np.where(np.eye(n_classes), 1, -1 / (n_classes - 1))
    if n_classes == 2:
        scores = scores @ response.BOTH_SIGNS.T
    weights = estimator.estimator_weights_ / estimator.estimator_weights_.sum()
    columns = np.arange(n_columns)
    # Boosting may stop early, which leaves weights without a member.
    members = (
        (registry.read(member, "predict").project(weight * scores), columns)
        for member, weight in zip(estimator.estimators_, weights, strict=False)
    )
    margin = add_members(members, n_columns)
    if method == "predict_proba" and n_classes > 2:
        margin = margin.project(np.eye(n_classes) / (n_classes - 1))
    return links.from_margin(margin, method)

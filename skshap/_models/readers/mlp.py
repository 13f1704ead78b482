"""MLPRegressor and MLPClassifier."""

from typing import Any

import numpy as np

from skshap._models import links
from skshap._models.encoding import Numeric
from skshap._models.model import FLOAT32_ROUNDING
from skshap._models.network import Network
from skshap._models.reading import Reading, Term
from skshap._models.response import BOTH_SIGNS


def read(estimator: Any, method: str) -> Reading:
    n_outputs, output = estimator.n_outputs_, estimator.out_activation_
    picks_class = hasattr(estimator, "classes_") and method == "predict"
    network = Network(
        tuple(np.array(weights, np.float64) for weights in estimator.coefs_),
        tuple(np.array(bias, np.float64) for bias in estimator.intercepts_),
        estimator.activation,
        "identity" if picks_class else output,
        np.eye(n_outputs),
    )
    term = Term(network, Numeric(), np.arange(estimator.n_features_in_))
    rounding = FLOAT32_ROUNDING if estimator.coefs_[0].dtype == np.float32 else 0.0
    reading = Reading((term,), np.zeros(n_outputs), rounding=rounding)
    if picks_class and output == "logistic" and n_outputs > 1:
        return reading.then(links.is_positive)
    if picks_class:
        return links.from_margin(reading, method)
    if output == "logistic" and n_outputs == 1:
        return reading.project(BOTH_SIGNS, np.array([1.0, 0.0]))
    return reading

"""scikit-learn's linear models, GLMs and partial least squares."""

from typing import Any

import numpy as np
from sklearn.cross_decomposition import CCA, PLSCanonical, PLSRegression
from sklearn.linear_model import (
    GammaRegressor,
    LogisticRegression,
    PoissonRegressor,
    SGDClassifier,
    SGDOneClassSVM,
    TweedieRegressor,
)

from skshap._data.table import dense
from skshap._models import links, response
from skshap._models.encoding import Numeric
from skshap._models.linear import Linear
from skshap._models.reading import Link, Reading, Term
from skshap._models.response import Response
from skshap._typing import Array


def linear_reading(coef: Any, intercept: Any) -> Reading:
    """Read ``X @ coef.T + intercept``; ``coef`` may be 1-D or sparse."""
    coef = np.atleast_2d(dense(coef)).T.copy()
    term = Term(Linear(coef), Numeric(), np.arange(len(coef)))
    return Reading((term,), np.zeros(coef.shape[1]) + np.ravel(intercept))


def respond(estimator: Any, method: str) -> Response:
    if _is_multilabel(estimator):
        method = response.choose(estimator, method, response.offered_methods(estimator))
        function = getattr(estimator, method)
        return response.of_labels(function, method, len(estimator.classes_))
    if hasattr(estimator, "decision_function"):
        return response.respond_on_margin(estimator, method)
    has_link = _has_log_link(estimator)
    margin = estimator._linear_predictor if has_link else estimator.predict
    return response.of_regressor(
        estimator, method, estimator.predict, margin, has_link=has_link
    )


def read(estimator: Any, method: str) -> Reading:
    if isinstance(estimator, SGDOneClassSVM):
        margin = linear_reading(estimator.coef_, -estimator.offset_)
        return margin.then(links.inlier_sign) if method == "predict" else margin
    intercept = estimator.intercept_
    if isinstance(estimator, PLSRegression | PLSCanonical | CCA):
        intercept = intercept - estimator.coef_ @ estimator._x_mean
    margin = linear_reading(estimator.coef_, intercept)
    if _is_multilabel(estimator):
        return margin.then(links.is_positive) if method == "predict" else margin
    if hasattr(estimator, "classes_"):
        return links.from_margin(margin, method, _probability_link(estimator))
    if method == "predict" and _has_log_link(estimator):
        return margin.then(links.exp)
    return margin


def _is_multilabel(estimator: Any) -> bool:
    binarizer = getattr(estimator, "_label_binarizer", None)
    return binarizer is not None and binarizer.y_type_.startswith("multilabel")


def _has_log_link(estimator: Any) -> bool:
    if isinstance(estimator, TweedieRegressor):
        return (
            estimator.power > 0 if estimator.link == "auto" else estimator.link == "log"
        )
    return isinstance(estimator, PoissonRegressor | GammaRegressor)


def _probability_link(estimator: Any) -> Link:
    binary = len(estimator.classes_) == 2
    one_versus_rest = isinstance(estimator, SGDClassifier)
    if one_versus_rest and estimator.loss == "modified_huber":
        return _modified_huber
    if isinstance(estimator, LogisticRegression):
        # multi_class, and liblinear for several classes, went in scikit-learn 1.8.
        scheme = getattr(estimator, "multi_class", "auto")
        if binary and scheme == "multinomial":
            return _softmax_of_both_signs
        one_versus_rest = scheme == "ovr" or estimator.solver == "liblinear"
    if one_versus_rest and not binary:
        return links.normalized_sigmoid
    return links.probability


def _softmax_of_both_signs(margin: Array) -> Array:
    return links.binary_sigmoid(2 * margin)


def _modified_huber(margin: Array) -> Array:
    scores = (margin.clip(-1, 1) + 1) / 2
    return (
        links.both_classes(scores) if margin.shape[1] == 1 else links.normalize(scores)
    )

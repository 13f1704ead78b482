"""scikit-learn's GradientBoosting models."""

from dataclasses import replace
from typing import Any

import numpy as np
from sklearn.dummy import DummyClassifier, DummyRegressor

from skshap._models import links, response
from skshap._models.readers._forests import forest_term
from skshap._models.readers.sklearn_trees import stack_trees
from skshap._models.reading import Reading
from skshap._models.response import Response
from skshap._typing import Array
from skshap.exceptions import UnsupportedModelError


def respond(estimator: Any, method: str) -> Response:
    if hasattr(estimator, "classes_"):
        return response.respond_on_margin(estimator, method)
    predict = estimator.predict
    return response.of_regressor(estimator, method, predict, predict, has_link=False)


def read(estimator: Any, method: str) -> Reading:
    n_stages, n_outputs = estimator.estimators_.shape
    forest = replace(
        stack_trees(estimator.estimators_.ravel(), {}),
        first_output=np.tile(np.arange(n_outputs), n_stages),
        mix=estimator.learning_rate * np.eye(n_outputs),
    )
    term = forest_term(forest, estimator.n_features_in_)
    margin = Reading((term,), _initial_margin(estimator))
    if not hasattr(estimator, "classes_"):
        return margin
    if method == "predict" and n_outputs == 1:
        return margin.then(_is_not_negative)
    if method == "predict_proba" and estimator.loss == "exponential":
        margin = margin.project(np.array([[2.0]]))
    return links.from_margin(margin, method)


def _initial_margin(estimator: Any) -> Array:
    init = estimator.init_
    constant = isinstance(init, str | DummyRegressor) or (
        isinstance(init, DummyClassifier) and init.strategy != "stratified"
    )
    if not constant:
        raise UnsupportedModelError(
            f"its init estimator, a {type(init).__name__}, depends on the row"
        )
    return estimator._raw_predict_init(np.zeros((1, estimator.n_features_in_)))[0]


def _is_not_negative(margin: Array) -> Array:
    return links.both_classes((margin >= 0).astype(np.float64))

"""Calibrated classifiers: the mean over folds of a function of each one's scores."""

import copy
from dataclasses import dataclass
from typing import Any

import numpy as np
import sklearn
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.metaestimators import available_if

from skshap._data.schema import Columns
from skshap._models.forest import Forest
from skshap._models.members import average, columns_of, read_members
from skshap._models.neighbors import Neighbors
from skshap._models.reading import Reading
from skshap._typing import Array
from skshap.exceptions import UnsupportedModelError

#: The scores that get calibrated are from the first of these that the model has.
_SCORES = ["decision_function", "predict_proba"]
if tuple(map(int, sklearn.__version__.split(".")[:2])) >= (1, 10):
    _SCORES.reverse()

#: Far above what the order of a float64 sum can change.
_NOISE = 1e-12


def read(estimator: Any, method: str) -> Reading:
    if method != "predict_proba":
        raise UnsupportedModelError("its predicted class is not a sum")
    folds = estimator.calibrated_classifiers_
    members = [fold.estimator for fold in folds]
    methods = [next(m for m in _SCORES if hasattr(member, m)) for member in members]
    readings = read_members(members, methods)
    return average(list(map(_calibrate, folds, methods, readings)))


def columns(estimator: Any) -> Columns:
    return columns_of(fold.estimator for fold in estimator.calibrated_classifiers_)


def _calibrate(fold: Any, method: str, reading: Reading) -> Reading:
    if reading.rounding or any(map(_jumps, fold.calibrators)):
        raise UnsupportedModelError("its calibration magnifies rounding errors")
    calibrator = copy.copy(fold)
    calibrator.estimator = _Given(method, fold.estimator.classes_)
    is_mean = method == "predict_proba" and reading.is_sum_of(Forest, Neighbors)
    return reading.then(_Calibration(calibrator, is_mean))


def _jumps(calibrator: Any) -> bool:
    """Whether an isotonic fit has a step between scores that differ by rounding."""
    if not hasattr(calibrator, "X_thresholds_"):
        return False
    rise, run = np.diff(calibrator.y_thresholds_), np.diff(calibrator.X_thresholds_)
    return bool((rise > 1e7 * run).any())


@dataclass(frozen=True)
class _Calibration:
    """scikit-learn's own calibration, of scores that we computed."""

    calibrator: Any
    is_mean: bool

    def __call__(self, scores: Array) -> Array:
        if self.is_mean:
            # A unanimous vote gives exactly 0 or 1, and the logit can tell.
            scores = np.where(np.abs(scores - 0.5) > 0.5 - _NOISE, scores > 0.5, scores)
        return self.calibrator.predict_proba(scores)


class _Given(ClassifierMixin, BaseEstimator):
    """Stands in for a classifier, and takes its scores as the input."""

    def __init__(self, method: str, classes_: Array) -> None:
        self.method = method
        self.classes_ = classes_

    @available_if(lambda self: self.method == "predict_proba")
    def predict_proba(self, scores: Array) -> Array:
        return scores

    @available_if(lambda self: self.method == "decision_function")
    def decision_function(self, scores: Array) -> Array:
        return scores[:, 1] if len(self.classes_) == 2 else scores

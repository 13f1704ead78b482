"""Support vector machines, KernelRidge and GaussianProcessRegressor."""

from typing import Any

import numpy as np
from sklearn.gaussian_process import GaussianProcessRegressor, kernels
from sklearn.kernel_ridge import KernelRidge
from sklearn.svm import OneClassSVM

from skshap._data.table import dense
from skshap._models import links
from skshap._models.encoding import Numeric
from skshap._models.model import FLOAT32_ROUNDING
from skshap._models.radial import Radial
from skshap._models.readers.linear import linear_reading
from skshap._models.reading import Reading, Term
from skshap._models.training_rows import training_rows
from skshap._typing import Array, Matrix
from skshap.exceptions import UnsupportedModelError


def read(estimator: Any, method: str) -> Reading:
    if isinstance(estimator, GaussianProcessRegressor):
        return _read_process(estimator)
    if estimator.kernel not in ("rbf", "linear"):
        raise UnsupportedModelError(f"its kernel is {estimator.kernel!r}")
    if isinstance(estimator, KernelRidge):
        return _read_ridge(estimator)
    if method == "predict_proba":
        raise UnsupportedModelError("libsvm finds its probabilities by iteration")
    if len(getattr(estimator, "classes_", ())) > 2:
        raise UnsupportedModelError("it combines a machine for each pair of classes")
    margin = _read_margin(estimator)
    if hasattr(estimator, "classes_"):
        return links.from_margin(margin, method)
    if isinstance(estimator, OneClassSVM) and method == "predict":
        return margin.then(links.inlier_sign)
    return margin


def _read_margin(svm: Any) -> Reading:
    if svm.kernel == "linear":
        return linear_reading(svm.coef_, svm.intercept_)
    term = _term(svm.support_vectors_, svm._gamma, dense(svm.dual_coef_).T)
    return Reading((term,), np.array(svm.intercept_, np.float64))


def _read_ridge(ridge: Any) -> Reading:
    coef = dense(ridge.dual_coef_).reshape(ridge.X_fit_.shape[0], -1)
    if ridge.kernel == "linear":
        reading = linear_reading(coef.T @ ridge.X_fit_, 0.0)
    else:
        gamma = 1 / ridge.n_features_in_ if ridge.gamma is None else ridge.gamma
        reading = Reading((_term(ridge.X_fit_, gamma, coef),), np.zeros(coef.shape[1]))
    rounding = FLOAT32_ROUNDING if ridge.X_fit_.dtype == np.float32 else 0.0
    return Reading(reading.terms, reading.offset, rounding=rounding)


def _read_process(process: Any) -> Reading:
    if not hasattr(process, "X_train_"):
        raise UnsupportedModelError("it has no training data")
    coef = process.alpha_.reshape(len(process.X_train_), -1) * process._y_train_std
    offset = np.zeros(coef.shape[1]) + process._y_train_mean
    terms = []
    for factor, gamma in _expand(process.kernel_):
        if np.any(gamma):
            terms.append(_term(process.X_train_, gamma, factor * coef))
        else:
            offset += factor * coef.sum(axis=0)
    return Reading(tuple(terms), offset)


def _expand(kernel: Any) -> list[tuple[float, Array | float]]:
    """Write a kernel as a sum of ``factor * RBF(gamma)``; a constant has gamma 0."""
    match type(kernel):
        case kernels.Sum:
            return _expand(kernel.k1) + _expand(kernel.k2)
        case kernels.Product:
            first, second = _expand(kernel.k1), _expand(kernel.k2)
            return [(a * b, g + h) for a, g in first for b, h in second]
        case kernels.ConstantKernel:
            return [(kernel.constant_value, 0.0)]
        case kernels.RBF:
            return [(1.0, 0.5 / np.square(kernel.length_scale))]
        case kernels.WhiteKernel:
            return []
    raise UnsupportedModelError(f"its kernel has a {type(kernel).__name__} in it")


def _term(centres: Matrix, gamma: Array | float, coef: Array) -> Term:
    n_columns = centres.shape[1]
    if not len(coef):  # An SVR whose tube holds every row is a constant.
        centres, coef = np.zeros((1, n_columns)), np.zeros((1, 1))
    core = Radial(training_rows(centres), np.ones(n_columns) * gamma, coef)
    return Term(core, Numeric(), np.arange(n_columns))

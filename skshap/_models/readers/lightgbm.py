"""LightGBM's scikit-learn wrappers and its ``Booster``."""

from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from skshap._data.dtypes import categorical_columns
from skshap._data.schema import Columns
from skshap._data.table import as_table
from skshap._models import links, response
from skshap._models.encoding import (
    Coded,
    Codes,
    Numeric,
    number_levels,
)
from skshap._models.forest import Forest
from skshap._models.readers._forests import used_columns
from skshap._models.readers._lightgbm_text import ZERO, ModelText, parse_forest
from skshap._models.reading import Link, Reading, Term
from skshap._models.response import Response
from skshap._typing import Array, Matrix


def _softplus(raw: Array) -> Array:
    return np.logaddexp(0, raw)


def _signed_square(raw: Array) -> Array:
    return raw * np.abs(raw)


_CLASSIFYING = ("binary", "multiclass", "multiclassova")
_LINKS: dict[str, Link] = {
    "binary": links.sigmoid,
    "cross_entropy": links.sigmoid,
    "cross_entropy_lambda": _softplus,
    "gamma": links.exp,
    "multiclass": links.softmax,
    "multiclassova": links.sigmoid,
    "poisson": links.exp,
    "tweedie": links.exp,
}


def columns(estimator: Any) -> Columns:
    names = _booster(estimator).feature_name()
    made_up = all(name == f"Column_{j}" for j, name in enumerate(names))
    return Columns(None if made_up else names, len(names))


def is_fitted(estimator: Any) -> bool:
    return _is_native(estimator) or estimator.__sklearn_is_fitted__()


def needs_y(estimator: Any) -> bool:
    return True


def respond(estimator: Any, method: str) -> Response:
    """Ask the booster: its wrapper is slower, and warns of names that it made up."""
    booster = _booster(estimator)
    text = ModelText(booster.model_to_string(num_iteration=1))
    n_threads = max(getattr(estimator, "n_jobs", 0) or 0, 0)
    predict = partial(_predict, booster, num_threads=n_threads)
    margin = partial(predict, raw_score=True)
    classes = _classes(estimator, text)
    if classes is None:
        has_link = _link(text) is not None
        return response.of_regressor(
            estimator, method, predict, margin, has_link=has_link
        )
    functions = {"decision_function": margin}
    if text.objective:
        functions["predict_proba"] = predict
        functions["predict"] = partial(_predict_class, predict)
    if _is_native(estimator) and method == "predict":
        method = "predict_proba"
    method = response.choose(estimator, method, functions)
    return response.of_classes(functions[method], method, classes)


def read(estimator: Any, method: str) -> Reading:
    booster = _booster(estimator)
    text = ModelText(booster.model_to_string())
    forest, zero_missing = parse_forest(text)
    reading = Reading((_term(booster, forest, zero_missing),), np.zeros(text.width))
    classifies = _classes(estimator, text) is not None
    if method == "decision_function":
        return links.from_margin(reading, method) if classifies else reading
    options = dict(option.partition(":")[::2] for option in text.options)
    scale = float(options.get("sigmoid", 1))
    if text.is_averaged:
        scale /= len(forest.roots) // text.width
    reading = reading.project(scale * np.eye(text.width))
    if link := _link(text):
        reading = reading.then(link)
    return links.from_probability(reading, method) if classifies else reading


def _is_native(estimator: Any) -> bool:
    return not hasattr(estimator, "fit")


def _booster(estimator: Any) -> Any:
    return estimator if _is_native(estimator) else estimator.booster_


def _classes(estimator: Any, text: ModelText) -> Any:
    if _is_native(estimator) and text.objective in _CLASSIFYING:
        return range(max(2, text.width))
    return getattr(estimator, "classes_", None)


def _link(text: ModelText) -> Link | None:
    return _signed_square if "sqrt" in text.options else _LINKS.get(text.objective)


def _predict(booster: Any, X: Any, **options: Any) -> Array:
    # LightGBM aborts the process on a polars frame with categories.
    X = as_table(X)
    if sparse.issparse(X):
        X = sparse.csr_matrix(X)
    elif isinstance(X, np.ndarray) and X.dtype == object:
        X = X.astype(np.float64)
    return booster.predict(X, **options)


def _predict_class(predict: Any, X: Any) -> Array:
    scores = predict(X)
    if scores.ndim == 1:
        scores = links.both_classes(scores[:, None])
    return scores.argmax(axis=1)[:, None] == np.arange(scores.shape[1])


def _term(booster: Any, forest: Forest, zero_missing: Array) -> Term:
    forest, used = used_columns(forest, booster.num_feature())
    numeric = _Numbers(np.float64, used)
    levels = booster.pandas_categorical
    if not (levels or len(forest.category_nodes) or zero_missing.any()):
        return Term(forest, numeric, used)
    # A column that some nodes treat differently is encoded once more for them.
    feature, picked = forest.feature.copy(), [np.arange(len(used))]
    for nodes in (forest.category_nodes, np.flatnonzero(zero_missing)):
        again, places = np.unique(feature[nodes], return_inverse=True)
        feature[nodes] = sum(map(len, picked)) + places
        picked.append(again)
    codes = None if levels is None else [number_levels(own) for own in levels]
    encode = _Input(numeric, codes, whole=picked[1], zero_missing=picked[2])
    return Term(replace(forest, feature=feature), encode, used[np.concatenate(picked)])


class _Numbers(Numeric):
    """LightGBM rounds an array of integers to float32, and nothing else."""

    def __call__(self, X: Any) -> Matrix:
        if isinstance(X, np.ndarray) and X.dtype.kind in "iu":
            X = X.astype(np.float32)
        return super().__call__(X)


@dataclass(frozen=True)
class _Input:
    """The columns, then those in ``whole`` truncated, then those without zeros."""

    numeric: Numeric
    #: For each column of dtype ``category``, in order; None if trained on an array.
    codes: list[Codes] | None
    whole: Array
    zero_missing: Array

    def __call__(self, X: Any) -> Array:
        X = as_table(X)
        codes = self._codes_of(X) if isinstance(X, pd.DataFrame) else {}
        values = (Coded(self.numeric, codes) if codes else self.numeric)(X)
        nonzero = values[:, self.zero_missing]
        nonzero[np.abs(nonzero) <= ZERO] = np.nan
        return np.hstack([values, np.trunc(values[:, self.whole]), nonzero])

    def _codes_of(self, frame: pd.DataFrame) -> dict[int, Codes]:
        columns = categorical_columns(frame.dtypes)
        if self.codes is None:
            return {j: number_levels(frame.dtypes.iloc[j].categories) for j in columns}
        return dict(zip(columns, self.codes, strict=True))

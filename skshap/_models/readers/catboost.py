"""CatBoost's models."""

from dataclasses import dataclass, replace
from functools import partial
from numbers import Integral
from typing import Any

import catboost
import numpy as np

from skshap._data.schema import Columns
from skshap._data.table import as_table
from skshap._models import links, response
from skshap._models.encoding import Coded, Numeric, column_values
from skshap._models.readers._catboost_binary import parse_forest
from skshap._models.readers._forests import used_columns
from skshap._models.reading import Link, Reading, Term
from skshap._models.response import Response
from skshap._typing import Array


def _mean_and_variance(raw: Array) -> Array:
    return np.column_stack([raw[:, 0], np.exp(2 * raw[:, 1])])


_MULTILABEL = ("MultiLogloss", "MultiCrossEntropy")
_CLASSIFYING = ("Logloss", "CrossEntropy", "Focal", "MultiClass", *_MULTILABEL)
_LOG_LINKED = ("Poisson", "Tweedie")
_LINKS: dict[str, Link] = {
    "Exponent": links.exp,
    "RMSEWithUncertainty": _mean_and_variance,
}


def columns(estimator: Any) -> Columns:
    names = estimator.feature_names_
    made_up = all(name in (str(j), "") for j, name in enumerate(names))
    return Columns(None if made_up else names, len(names))


def is_fitted(estimator: Any) -> bool:
    return estimator.is_fitted()


def is_trainable(estimator: Any) -> bool:
    return not _is_native(estimator)


def needs_y(estimator: Any) -> bool:
    return True


def respond(estimator: Any, method: str) -> Response:
    predict = partial(_predict, estimator)
    margin = partial(predict, prediction_type="RawFormulaVal")
    loss = _loss(estimator)
    if not _classifies(estimator):
        has_link = _link(estimator) is not None or loss.startswith(_LOG_LINKED)
        own = partial(_call, estimator.predict)
        return response.of_regressor(estimator, method, own, margin, has_link=has_link)
    functions = {
        "decision_function": margin,
        "predict_proba": partial(predict, prediction_type="Probability"),
        "predict": partial(predict, prediction_type="Class"),
    }
    if _is_native(estimator) and method == "predict":
        method = "decision_function"
    method = response.choose(estimator, method, functions)
    width = len(estimator.get_leaf_values()) // int(
        estimator.get_tree_leaf_counts().sum()
    )
    if loss in _MULTILABEL:
        return response.of_labels(functions[method], method, width)
    classes = estimator.classes_ if len(estimator.classes_) else range(max(2, width))
    return response.of_classes(functions[method], method, classes)


def read(estimator: Any, method: str) -> Reading:
    forest = parse_forest(bytes(estimator._serialize_model()))
    scale, bias = estimator.get_scale_and_bias()
    forest = replace(forest, mix=scale * forest.mix)
    forest, used = used_columns(forest, len(estimator.feature_names_))
    encode: Any = Numeric(np.float32, used)
    if categorical := estimator.get_cat_feature_indices():
        encode = _Input(encode, estimator, categorical)
    margin = Reading((Term(forest, encode, used),), np.zeros(len(forest.mix)) + bias)
    if _classifies(estimator):
        return _classify(estimator, margin, method)
    link = _link(estimator) if method == "predict" else None
    return margin if link is None else margin.then(link)


def _classify(estimator: Any, margin: Reading, method: str) -> Reading:
    loss = _loss(estimator)
    if loss in _MULTILABEL:
        link = {"predict": links.is_positive, "predict_proba": links.sigmoid}.get(
            method
        )
        return margin if link is None else margin.then(link)
    if method == "predict" and len(margin.offset) == 1:
        threshold = estimator._object._get_binclass_probability_threshold()
        margin = margin.then(links.sigmoid).project(np.eye(1), -threshold)
    link = links.sigmoid if loss == "MultiClassOneVsAll" else links.probability
    return links.from_margin(margin, method, link)


def _is_native(estimator: Any) -> bool:
    return type(estimator) is catboost.CatBoost


def _loss(estimator: Any) -> str:
    return estimator._object._get_loss_function_name()


def _classifies(estimator: Any) -> bool:
    if _is_native(estimator):
        return _loss(estimator).startswith(_CLASSIFYING)
    return isinstance(estimator, catboost.CatBoostClassifier)


def _link(estimator: Any) -> Link | None:
    if isinstance(estimator, catboost.CatBoostRegressor):
        return _LINKS.get(estimator._get_default_prediction_type())
    return None


def _predict(estimator: Any, X: Any, prediction_type: str) -> Array:
    # A ranker's own predict has no prediction_type.
    predict = partial(catboost.CatBoost.predict, estimator)
    return _call(predict, X, prediction_type=prediction_type)


def _call(predict: Any, X: Any, **options: Any) -> Array:
    # CatBoost can crash the process on a polars frame.
    X = as_table(X)
    try:
        # CatBoost makes the array that it is given read-only.
        return predict(X.view() if isinstance(X, np.ndarray) else X, **options)
    except catboost.CatBoostError as error:
        raise ValueError(str(error)) from error


@dataclass(frozen=True)
class _Input:
    """A model keeps only the hashes of its levels, so it is asked for their codes."""

    numeric: Numeric
    estimator: Any
    categorical: list[int]

    def __call__(self, X: Any) -> Array:
        table, codes = as_table(X), {}
        for index, j in enumerate(self.categorical):
            levels = set(column_values(table, j).tolist())
            codes[j] = {level: self._code(level, index) for level in levels}
        return Coded(self.numeric, codes)(table)

    def _code(self, level: Any, index: int) -> float:
        if isinstance(level, Integral):
            level = str(int(level))
        if not isinstance(level, str | bytes):
            raise ValueError(
                f"CatBoost takes integers or strings as categories, not {level!r}. "
                "Convert the column, with a string for missing values."
            )
        return self.estimator._object._calc_cat_feature_perfect_hash(level, index)

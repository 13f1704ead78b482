"""Split the rows, and explain each fold's test rows with a model of the others."""

from collections.abc import Mapping
from dataclasses import replace
from numbers import Integral
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from joblib import effective_n_jobs
from scipy import sparse
from sklearn.base import BaseEstimator, clone, is_classifier
from sklearn.model_selection import (
    GroupKFold,
    StratifiedGroupKFold,
    StratifiedKFold,
    check_cv,
)
from sklearn.utils.parallel import Parallel, delayed

from skshap._data.schema import Schema
from skshap._data.table import as_table, library_of
from skshap._models import registry
from skshap._typing import Array
from skshap._workers import count_threads
from skshap.explanation import Explanation
from skshap.studies._routing import Routed

Split = tuple[Array, Array]


class Fold(NamedTuple):
    """The test rows' positions, their explanation, and the model's score on them."""

    rows: Array
    explanation: Explanation
    score: Any


def check_data(explainer: Any, X: Any, y: Any) -> tuple[Any, Any]:
    """Give ``X`` and ``y`` in forms whose rows can be picked, keeping frames."""
    if y is None and registry.needs_y(explainer.estimator):
        raise ValueError(
            f"Training a {type(explainer.estimator).__name__} requires y to be passed, "
            "but the target y is None."
        )
    X = X.lazy().collect() if library_of(X) == "polars" else as_table(X)
    if y is not None and library_of(y) not in ("pandas", "polars", "scipy"):
        y = np.asarray(y)
    if y is not None and y.shape[:1] != X.shape[:1]:
        raise ValueError(
            f"X has {X.shape[0]} rows, but y has shape {y.shape}. Pass a target for "
            "each row."
        )
    return _model_columns(explainer, X), y


def _model_columns(explainer: Any, X: Any) -> Any:
    """Keep the columns that a fitted model knows: the others may hold the target."""
    model = explainer.estimator
    if library_of(X) not in ("pandas", "polars") or not registry.is_fitted(model):
        return X
    if (columns := registry.columns(model)).names is None:
        return X
    table = Schema.infer(columns, None).select(X)
    return table if isinstance(X, pd.DataFrame) else X.select(list(table.columns))


def split(explainer: Any, X: Any, y: Any, cv: Any, routed: Routed) -> list[Split]:
    """List each fold's training and test rows, which must be apart."""
    splitter = check_cv(cv, y, classifier=_classifies(explainer))
    if isinstance(cv, Integral | None) and routed.split.get("groups") is not None:
        # scikit-learn would ignore the groups, and so train on each one that it tests.
        stratified = isinstance(splitter, StratifiedKFold)
        splitter = (StratifiedGroupKFold if stratified else GroupKFold)(
            splitter.n_splits
        )
    rows = np.arange(X.shape[0])
    splits = [(rows[a], rows[b]) for a, b in splitter.split(X, y, **routed.split)]
    if not splits:
        raise ValueError("cv gives no folds. Pass a splitter, or a list of splits.")
    for number, (train, test) in enumerate(splits):
        if not (len(train) and len(test)) or np.isin(test, train).any():
            raise ValueError(
                f"Fold {number} of cv has no training rows, no test rows, or rows "
                "that are both. Pass splits that hold their test rows out."
            )
    return splits


def check_classes(explainer: Any, y: Any, splits: list[Split]) -> None:
    """Raise if the folds' models would differ in their outputs."""
    if not _classifies(explainer) or np.ndim(y) != 1:
        return
    codes, classes = pd.factorize(np.asarray(y))
    for number, (train, _) in enumerate(splits):
        if len(absent := np.setdiff1d(codes, codes[train])):
            raise ValueError(
                f"The training rows of fold {number} lack the classes "
                f"{classes[absent].tolist()}, so its values would not be comparable "
                "with the other folds'. Use StratifiedKFold, or merge or drop classes "
                "that are too rare."
            )


def run_folds(
    explainer: Any,
    X: Any,
    y: Any,
    splits: list[Split],
    routed: Routed,
    n_jobs: int | None,
    scorer: Any = None,
) -> list[Fold]:
    """Train, explain and score every fold."""
    explainer = clone(explainer)
    if (at_once := min(effective_n_jobs(n_jobs), len(splits))) > 1:
        share = max(1, count_threads(explainer.n_jobs) // at_once)
        explainer.set_params(n_jobs=share, progress=False)
    return Parallel(n_jobs)(
        delayed(_run_fold)(clone(explainer), X, y, train, test, routed, scorer)
        for train, test in splits
    )


def importances_of(folds: list[Fold]) -> pd.DataFrame:
    """Give each fold's mean absolute values, with the features in their order."""
    names = folds[0].explanation.feature_names
    table = pd.DataFrame([fold.explanation.importance()[names] for fold in folds])
    return table.set_axis(pd.RangeIndex(len(folds), name="fold"))


def join(folds: list[Fold]) -> tuple[Array, Explanation]:
    """Give the tested rows in order, each with its mean over the folds that had it."""
    joined = Explanation.concat(fold.explanation for fold in folds)
    tested = np.concatenate([fold.rows for fold in folds])
    rows, first, which, counts = np.unique(tested, True, True, True)
    if len(rows) == len(tested):
        return rows, joined[first]
    shares = sparse.csr_array((1 / counts[which], (which, np.arange(len(tested)))))

    def mean(array: Array) -> Array:
        return (shares @ array.reshape(len(tested), -1)).reshape(-1, *array.shape[1:])

    # The folds sample with one seed, so their errors are taken to add up in full.
    names = ("values", "base_values", "predictions", "standard_errors")
    arrays = {name: getattr(joined, name) for name in names}
    means = {name: mean(a) for name, a in arrays.items() if a is not None}
    return rows, replace(joined[first], **means)  # type: ignore[arg-type]


def _run_fold(
    explainer: Any,
    X: Any,
    y: Any,
    train: Array,
    test: Array,
    routed: Routed,
    scorer: Any,
) -> Fold:
    n_rows = X.shape[0]
    fit_params = _pick_params(routed.fit, train, n_rows)
    explainer.fit(_pick(X, train), _pick(y, train), **fit_params)
    explanation, score = explainer.explain(_pick(X, test)), None
    if scorer is not None:
        score_params = _pick_params(routed.score, test, n_rows)
        score = scorer(
            explainer.estimator_, _pick(X, test), _pick(y, test), **score_params
        )
    return Fold(test, explanation, score)


def _pick(value: Any, rows: Array) -> Any:
    if isinstance(value, list | tuple):
        return [value[row] for row in rows]
    return None if value is None else getattr(value, "iloc", value)[rows]


def _pick_params(params: Mapping[str, Any], rows: Array, n_rows: int) -> dict[str, Any]:
    """Pick the rows of those parameters that have an entry for each row."""

    def is_by_row(value: Any) -> bool:
        if isinstance(value, list | tuple):
            return len(value) == n_rows
        return getattr(value, "shape", ())[:1] == (n_rows,)

    return {k: _pick(v, rows) if is_by_row(v) else v for k, v in params.items()}


def _classifies(explainer: Any) -> bool:
    model = explainer.estimator
    if isinstance(model, BaseEstimator):
        return is_classifier(model)
    return hasattr(model, "predict_proba")

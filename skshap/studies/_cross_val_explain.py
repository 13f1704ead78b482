"""Explain every row with a model that was not trained on it."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
from sklearn.metrics import check_scoring

from skshap.studies import _folds
from skshap.studies._leakage import check_retrainable
from skshap.studies._routing import route
from skshap.studies._study import Study


def cross_val_explain(
    explainer: Any,
    X: Any,
    y: Any = None,
    *,
    cv: Any = 5,
    groups: Any = None,
    scoring: Any = None,
    params: Mapping[str, Any] | None = None,
    n_jobs: int | None = None,
) -> Study:
    """Explain each row out of fold, and see how far the folds agree.

    Each fold trains a clone of the model, even of a fitted one, takes its background
    from its training rows, and explains its test rows. Frozen models, native boosters
    and callables cannot be trained anew, and are refused.

    Parameters
    ----------
    explainer : explainer
        Such as ``Explainer(model)``. It is not changed.
    X : frame, array or sparse matrix of shape (n_rows, n_features)
        The rows.
    y : array-like, default=None
        The target.
    cv : int, splitter or iterable of splits, default=5
        As in ``cross_validate``: an integer gives unshuffled folds, stratified for a
        classifier. Rows may be tested several times, or never.
    groups : array-like of shape (n_rows,), default=None
        The rows' groups, for a splitter such as ``GroupKFold``. An integer ``cv`` then
        keeps each group within one fold.
    scoring : str, callable, list or dict, default=None
        One scorer or several. By default, the model's ``score``.
    params : dict, default=None
        Passed to the explainer's ``fit``, such as ``sample_weight`` or
        ``background_weight``; values for each row are cut to the fold. With metadata
        routing enabled, they go to whichever of model, splitter and scorer asks.
    n_jobs : int, default=None
        How many folds run at once, on joblib's current backend. They share the
        explainer's threads.

    Returns
    -------
    Study
        ``explanation``, ``rows``, ``importances``, ``scores``, ``stability()`` and
        ``plot``.

    Examples
    --------
    >>> from sklearn.datasets import load_diabetes
    >>> from sklearn.linear_model import Ridge
    >>> from skshap import Explainer, cross_val_explain
    >>> X, y = load_diabetes(return_X_y=True, as_frame=True)
    >>> study = cross_val_explain(Explainer(Ridge()), X, y)
    >>> study.explanation.values.shape, study.importances.shape
    ((442, 10), (5, 10))
    >>> list(study.stability().index[:2])
    ['bmi', 's5']
    """
    check_retrainable(explainer)
    X, y = _folds.check_data(explainer, X, y)
    scorer = check_scoring(explainer.estimator, scoring, allow_none=True)
    routed = route("cross_val_explain", params or {}, explainer, cv, scorer, groups)
    splits = _folds.split(explainer, X, y, cv, routed)
    _folds.check_classes(explainer, y, splits)
    folds = _folds.run_folds(explainer, X, y, splits, routed, n_jobs, scorer)
    rows, explanation = _folds.join(folds)
    scores = None if scorer is None else _tabulate([fold.score for fold in folds])
    return Study(explanation, rows, _folds.importances_of(folds), scores)


def _tabulate(scores: list[Any]) -> Any:
    if isinstance(scores[0], dict):
        return pd.DataFrame(scores).rename_axis("fold")
    return np.array(scores, dtype=np.float64)

"""Select features by their SHAP importance on held-out rows."""

from collections.abc import Callable
from itertools import compress
from numbers import Integral, Real
from typing import Any, Self

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.feature_selection import SelectorMixin
from sklearn.utils.validation import check_is_fitted, validate_data

from skshap._data.mixing import mix
from skshap._data.players import Players
from skshap._data.schema import Columns, Schema
from skshap._typing import Array
from skshap.inspection._checks import check_count, check_seed
from skshap.studies import _folds
from skshap.studies._base import CrossValidated


class ShapSelector(SelectorMixin, CrossValidated):
    """Keep the features with the largest mean absolute SHAP values on held-out rows.

    A model gives some importance to pure noise. "auto" measures how much: it runs the
    folds again with the weaker features replaced by shuffled copies, and once with
    the others. A feature is kept if it beats every copy of a weaker feature, and its
    own. The copies take their columns' places, so any Pipeline can be the model.

    Parameters
    ----------
    explainer : explainer
        Such as ``Explainer(model)``. Clones of the model are trained, even if it is
        fitted. Frozen models, native boosters and callables are refused. Each of its
        ``feature_groups`` counts as one feature, and is kept or dropped whole.
    cv : int, splitter or iterable of splits, default=5
        The folds.
    n_features_to_select : "auto", int or float, default="auto"
        The number or share of the features to keep. "auto" keeps those that beat the
        shuffled copies, or the top one if none does.
    n_shuffles : int, default=5
        How often "auto" shuffles the weaker features. More shuffles let less noise
        through. The folds are run ``n_shuffles + 2`` times in all.
    n_jobs : int, default=None
        How many folds run at once.
    random_state : int, RandomState or None, default=0
        Seeds the shuffles.

    Attributes
    ----------
    support_ : ndarray of bool, of shape (n_features,)
        Which columns are kept.
    importances_ : Series
        Each feature's mean absolute value, averaged over the folds.
    thresholds_ : Series or None
        The importance that each feature had to beat, with "auto".
    n_features_in_ : int
        The number of columns.
    feature_names_in_ : ndarray of str
        Their names, if they have any.

    Examples
    --------
    >>> from sklearn.datasets import make_regression
    >>> from sklearn.linear_model import Ridge
    >>> from skshap import Explainer, ShapSelector
    >>> X, y = make_regression(200, 20, n_informative=3, shuffle=False, random_state=0)
    >>> ShapSelector(Explainer(Ridge())).fit(X, y).get_support(indices=True)
    array([0, 1, 2])
    """

    def __init__(
        self,
        explainer: Any,
        *,
        cv: Any = 5,
        n_features_to_select: int | float | str = "auto",
        n_shuffles: int = 5,
        n_jobs: int | None = None,
        random_state: Any = 0,
    ) -> None:
        self.explainer = explainer
        self.cv = cv
        self.n_features_to_select = n_features_to_select
        self.n_shuffles = n_shuffles
        self.n_jobs = n_jobs
        self.random_state = random_state

    def fit(self, X: Any, y: Any = None, **params: Any) -> Self:
        """Measure the importances, and choose the features.

        Parameters
        ----------
        X : frame, array or sparse matrix of shape (n_rows, n_features)
            The training rows.
        y : array-like, default=None
            The target.
        **params : dict
            ``groups`` for the splitter, and anything for the explainer's ``fit``.

        Returns
        -------
        self : object
            The fitted selector.
        """
        given = X
        X, y, routed = self._prepare(given, y, params)
        schema = Schema.infer(Columns(), X)
        players = Players.group(schema.names, self.explainer.feature_groups)
        count = _count_kept(self.n_features_to_select, len(players))
        n_shuffles = check_count("n_shuffles", self.n_shuffles)
        splits = _folds.split(self.explainer, X, y, self.cv, routed)
        table, rng = schema.match(X), check_seed(self.random_state)

        def measure(rows: Any) -> Array:
            folds = _folds.run_folds(
                self.explainer, rows, y, splits, routed, self.n_jobs
            )
            return _folds.importances_of(folds).mean().to_numpy()

        def measure_copies(shuffled: Array) -> Array:
            # One order for all folds, as a chance link to the target spans them too.
            order, own = rng.permutation(X.shape[0]), np.arange(X.shape[0])
            mask = np.broadcast_to(shuffled[players.of_column], X.shape)
            mixed = mix(table, order, own, mask)
            if sparse.issparse(mixed):
                # SciPy 1.13 leaves them unsorted, and training XGBoost 2 then crashes.
                mixed.sort_indices()
            return measure(schema.native(mixed)) * shuffled

        importances, thresholds = measure(X), None
        ranks = np.argsort(np.argsort(-importances, kind="stable"))
        if count is None:
            thresholds = _thresholds(importances, ranks, measure_copies, n_shuffles)
            kept = importances > thresholds
            kept = kept if kept.any() else ranks == 0
        else:
            kept = ranks < count

        support = kept[players.of_column]
        if hasattr(given, "columns"):
            # A fitted model may know only some of the frame's columns.
            chosen = set(compress(X.columns, support))
            X, support = given, np.array([name in chosen for name in given.columns])
        validate_data(self, X, skip_check_array=True)
        self.support_ = support
        self.importances_ = pd.Series(importances, players.names, name="importance")
        self.thresholds_ = None if count else pd.Series(thresholds, players.names)
        return self

    def _get_support_mask(self) -> Array:
        check_is_fitted(self)
        return self.support_


def _count_kept(wanted: Any, n_features: int) -> int | None:
    if isinstance(wanted, Integral) and not isinstance(wanted, bool):
        if 1 <= int(wanted) <= n_features:
            return int(wanted)
    elif isinstance(wanted, Real) and 0 < float(wanted) <= 1:
        return max(1, int(float(wanted) * n_features))
    elif wanted == "auto":
        return None
    raise ValueError(
        "n_features_to_select must be 'auto', a share up to 1.0, or a number up to "
        f"n_features={n_features}; got {wanted!r}."
    )


def _thresholds(
    importances: Array,
    ranks: Array,
    measure_copies: Callable[[Array], Array],
    n_shuffles: int,
) -> Array:
    """Give the importance that each feature must beat.

    Without its strong features a model fits more noise, so they stay in place while
    the noise level is measured. Their own copies then catch a column that owes its
    importance to having many distinct values.
    """
    weaker, level = ranks >= len(ranks) // 2, 0.0
    for _ in range(n_shuffles):
        level = max(level, measure_copies(weaker | (importances <= level)).max())
    candidates = ~weaker & (importances > level)
    if not candidates.any():
        return np.full(len(ranks), level)
    return np.maximum(level, measure_copies(candidates))

"""SHAP values as features."""

from typing import Any, Self

import numpy as np
from sklearn.base import TransformerMixin, clone
from sklearn.utils.validation import check_is_fitted

from skshap._typing import Array
from skshap.explainers._dask import accepts_dask
from skshap.studies import _folds
from skshap.studies._base import CrossValidated
from skshap.studies._routing import Routed


@accepts_dask
class ShapFeatures(TransformerMixin, CrossValidated):
    """Give the next step SHAP values as its features, without leaking the target.

    A model's values for its own training rows carry their targets. So, as with
    ``TargetEncoder``, ``fit_transform`` explains each row with a model of the other
    folds, and differs from ``fit`` followed by ``transform``, which uses a model of
    all rows.

    Parameters
    ----------
    explainer : explainer
        Such as ``Explainer(model)``. Clones of the model are trained, even if it is
        fitted. Frozen models, native boosters and callables are refused.
    cv : int, splitter or iterable of splits, default=5
        The folds of ``fit_transform``. They must test every row; a row that is tested
        several times gets the mean.
    n_jobs : int, default=None
        How many folds run at once.

    Attributes
    ----------
    explainer_ : explainer
        The explainer of the model that was trained on all rows.
    n_features_in_ : int
        The number of columns.
    feature_names_in_ : ndarray of str
        Their names, if they have any.

    Examples
    --------
    >>> from sklearn.datasets import load_diabetes
    >>> from sklearn.ensemble import RandomForestRegressor
    >>> from sklearn.linear_model import Ridge
    >>> from sklearn.pipeline import make_pipeline
    >>> from skshap import Explainer, ShapFeatures
    >>> X, y = load_diabetes(return_X_y=True, as_frame=True)
    >>> forest = RandomForestRegressor(10, max_depth=3, random_state=0)
    >>> model = make_pipeline(ShapFeatures(Explainer(forest)), Ridge()).fit(X, y)
    >>> model[0].transform(X[:2]).shape
    (2, 10)
    """

    def __init__(
        self, explainer: Any, *, cv: Any = 5, n_jobs: int | None = None
    ) -> None:
        self.explainer = explainer
        self.cv = cv
        self.n_jobs = n_jobs

    def fit(self, X: Any, y: Any = None, **params: Any) -> Self:
        """Train a clone of the model on all rows, which are also its background.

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
            The fitted transformer.
        """
        return self._fit(*self._prepare(X, y, params))

    def fit_transform(self, X: Any, y: Any = None, **params: Any) -> Any:
        """Fit, and give each row's values from a model that was not trained on it.

        Parameters
        ----------
        X : frame, array or sparse matrix of shape (n_rows, n_features)
            The training rows.
        y : array-like, default=None
            The target.
        **params : dict
            As for ``fit``.

        Returns
        -------
        values : ndarray of shape (n_rows, n_features * n_outputs)
            The out-of-fold values, laid out as by ``transform``.
        """
        X, y, routed = self._prepare(X, y, params)
        splits = _folds.split(self.explainer, X, y, self.cv, routed)
        tested = np.unique(np.concatenate([test for _, test in splits]))
        if len(tested) < X.shape[0]:
            raise ValueError(
                f"cv never tests {X.shape[0] - len(tested)} of the {X.shape[0]} rows, "
                "so they have no out-of-fold values. Use a splitter that tests every "
                "row, such as KFold or GroupKFold."
            )
        _folds.check_classes(self.explainer, y, splits)
        folds = _folds.run_folds(self.explainer, X, y, splits, routed, self.n_jobs)
        values = _folds.join(folds)[1].values
        self._fit(X, y, routed)
        return np.moveaxis(values, 1, -1).reshape(len(values), -1)

    def transform(self, X: Any) -> Any:
        """Compute the SHAP values of the model that was trained on all rows.

        Parameters
        ----------
        X : frame, array or sparse matrix of shape (n_rows, n_features)
            New rows. A Dask DataFrame or array gives a lazy one.

        Returns
        -------
        values : ndarray of shape (n_rows, n_features * n_outputs)
            All features of the first output, then those of the next.
        """
        check_is_fitted(self)
        return self.explainer_.transform(X)

    def get_feature_names_out(self, input_features: Any = None) -> Array:
        """Name the columns of ``transform``.

        Parameters
        ----------
        input_features : array-like of str, default=None
            The names of the input columns, if the training rows had none.

        Returns
        -------
        names : ndarray of str
            ``feature`` for one output, ``feature__output`` for several.
        """
        check_is_fitted(self)
        return self.explainer_.get_feature_names_out(input_features)

    @property
    def n_features_in_(self) -> int:
        """The number of columns."""
        return self.explainer_.n_features_in_

    @property
    def feature_names_in_(self) -> Array:
        """The names of the columns."""
        return self.explainer_.feature_names_in_

    def _fit(self, X: Any, y: Any, routed: Routed) -> Self:
        explainer = clone(self.explainer).set_output(transform="default")
        self.explainer_ = explainer.fit(X, y, **routed.fit)
        return self

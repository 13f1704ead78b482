"""The explainer of trees and their ensembles."""

import math
from collections.abc import Hashable, Mapping
from typing import Any

import numpy as np

from skshap._methods.base import Game, Method
from skshap._methods.tree import TreeMethod
from skshap._typing import Array, Table
from skshap._workers import Workers
from skshap.explainers._base import BaseExplainer
from skshap.explainers._choice import require
from skshap.explainers._parameters import shared_docs
from skshap.explanation import Interactions


@shared_docs
class TreeExplainer(BaseExplainer):
    """Exact SHAP values of trees, forests and boosters.

    Parameters
    ----------
    estimator : estimator, Pipeline or native booster
        A model whose output is a sum of trees, alone or behind column-wise steps.
    feature_perturbation : {"auto", "interventional", "tree_path_dependent"}, \
default="auto"
        What stands in for an unknown feature: the background's values
        ("interventional"), or the shares of the training rows that the trees
        stored. "auto" is interventional if ``fit`` gets a background.
    {parameters}

    Attributes
    ----------
    {attributes}

    Examples
    --------
    >>> from sklearn.tree import DecisionTreeRegressor
    >>> from skshap import TreeExplainer
    >>> X = [[0, 0], [0, 1], [1, 0], [1, 1]]
    >>> model = DecisionTreeRegressor().fit(X, [0, 0, 0, 8])
    >>> explainer = TreeExplainer(model).fit(X)
    >>> explainer.transform([[1, 1]])
    array([[3., 3.]])
    >>> explainer.explain_interactions([[1, 1]]).values
    array([[[2., 1.],
            [1., 2.]]])
    """

    def __init__(
        self,
        estimator: Any,
        *,
        feature_perturbation: str = "auto",
        response_method: str = "auto",
        target: Hashable = None,
        feature_groups: Mapping[str, Any] | None = None,
        max_background: int | str | None = "auto",
        check_efficiency: bool = True,
        n_jobs: int | None = -1,
        random_state: Any = 0,
        progress: bool | str = "auto",
    ) -> None:
        super().__init__(
            estimator,
            response_method=response_method,
            target=target,
            feature_groups=feature_groups,
            max_background=max_background,
            check_efficiency=check_efficiency,
            n_jobs=n_jobs,
            random_state=random_state,
            progress=progress,
        )
        self.feature_perturbation = feature_perturbation

    def _make_method(self, game: Game, workers: Workers) -> Method:
        require(TreeMethod, game)
        marginal = self.feature_perturbation == "interventional"
        if self.feature_perturbation == "auto":
            marginal = game.given is not None
        return TreeMethod(game, workers, marginal=marginal)

    def explain_interactions(self, X: Any, *, max_bytes: float = 4e9) -> Interactions:
        """Split each SHAP value into a main effect and its interactions.

        Parameters
        ----------
        X : frame, array or sparse matrix of shape (n_rows, n_features)
            The rows to explain, as for ``transform``.
        max_bytes : float, default=4e9
            A larger result is refused before any work is done.

        Returns
        -------
        interactions : Interactions
            Its ``values`` are symmetric, of shape ``(n, M, M[, K])``, with half of
            each pair's Shapley interaction index off the diagonal. Each row of a
            matrix sums to that feature's SHAP value.
        """
        table, method = self._select(X), self._method
        assert isinstance(method, TreeMethod)
        n_players = len(self._players)
        shape = (*self._shape(table), n_players)
        if (size := 8 * math.prod(shape)) > max_bytes:
            raise MemoryError(
                f"The interactions of {shape[0]:,} rows, {n_players:,} features and "
                f"{shape[1]} outputs take {size / 1e9:,.3g} GB, above max_bytes "
                f"({max_bytes / 1e9:,.3g} GB). Pass fewer rows, use feature_groups or "
                "target, or raise max_bytes."
            )
        matrices = np.empty(shape)

        def solve(span: slice, rows: Table, values: Array, workers: Workers) -> None:
            matrices[span] = 0
            values[:] = method.interact(rows, matrices[span], workers)

        explanation = self._explanation(X, table, solve)
        return Interactions(
            values=self._outputs_last(matrices), explanation=explanation
        )

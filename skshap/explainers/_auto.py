"""The explainer that picks the best method for a model."""

from collections.abc import Hashable, Mapping
from typing import Any

from skshap._methods.additive import Additive
from skshap._methods.base import Game, Method
from skshap._methods.exact import ExactMethod
from skshap._methods.kernel import KernelMethod
from skshap._methods.tree import TreeMethod
from skshap._workers import Workers
from skshap.explainers._base import BaseExplainer
from skshap.explainers._choice import applicable
from skshap.explainers._parameters import shared_docs


@shared_docs
class Explainer(BaseExplainer):
    """SHAP values of any model, by the best method that applies.

    That is the first of "linear", "tree", "rbf", "exact" (if the budget covers all
    ``2**M - 2`` coalitions of M features) and "kernel". All but the last are exact.
    Only trees can be explained without a background.

    Parameters
    ----------
    estimator : estimator, Pipeline, native booster or callable
        Any model. A callable takes rows and returns ``(n,)`` or ``(n, K)`` numbers.
    n_coalitions : int, default=None
        The most coalitions to evaluate for each row and background row, where the
        model has no method of its own. None means ``2 * M + 2048``.
    {parameters}

    Attributes
    ----------
    {attributes}

    Examples
    --------
    >>> from sklearn.datasets import load_iris
    >>> from sklearn.neighbors import KNeighborsClassifier
    >>> from skshap import Explainer
    >>> X, y = load_iris(return_X_y=True, as_frame=True)
    >>> explainer = Explainer(KNeighborsClassifier(), target=2).fit(X, y)
    >>> explainer.method_
    'exact'
    >>> explainer.explain(X).importance().idxmax()
    'petal length (cm)'
    """

    def __init__(
        self,
        estimator: Any,
        *,
        n_coalitions: int | None = None,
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
        self.n_coalitions = n_coalitions

    def _make_method(self, game: Game, workers: Workers) -> Method:
        best = applicable(game.model, len(game.players), self.n_coalitions)[0]
        if best is TreeMethod:
            return TreeMethod(game, workers, marginal=game.given is not None)
        if issubclass(best, Additive):
            return best(game, workers)
        if best is ExactMethod:
            return ExactMethod(game)
        return KernelMethod(game, self.n_coalitions)

"""The explainer that fits a regression to sampled coalitions."""

from collections.abc import Hashable, Mapping
from typing import Any

from skshap._methods.base import Game, Method
from skshap._methods.kernel import KernelMethod
from skshap._workers import Workers
from skshap.explainers._base import BaseExplainer
from skshap.explainers._parameters import shared_docs


@shared_docs
class KernelExplainer(BaseExplainer):
    """Sampled SHAP values of any model, with standard errors.

    Coalitions are evaluated with their complements, and a regression weighted by the
    Shapley kernel turns them into values that add up exactly. Each background row
    gets its own coalitions, so their errors cancel. No feature is dropped, and the
    result is exact at any budget where no three features interact.

    Features in which a row equals a background row cost nothing for that pair, which
    is solved exactly if the budget covers all coalitions of the others. If they differ
    in more than 2,048, the budget goes to orderings, as in ``PermutationExplainer``.

    Parameters
    ----------
    estimator : estimator, Pipeline, native booster or callable
        Any model. A callable takes rows and returns ``(n,)`` or ``(n, K)`` numbers.
    n_coalitions : int, default=None
        The most coalitions to evaluate for each row and background row, not counting
        the empty and the full one. For M features, None means ``2 * M + 2048``, the
        least is ``2 * M``, and ``2**M - 2`` is exact. Near the least, nothing is left
        to estimate the standard errors from, and they are NaN.
    {parameters}

    Attributes
    ----------
    {attributes}

    Examples
    --------
    >>> import numpy as np
    >>> from skshap import KernelExplainer
    >>> explainer = KernelExplainer(lambda X: X[:, 0] * X[:, 1] + X.sum(axis=1))
    >>> explainer.fit(np.zeros((1, 30))).transform(np.full((1, 30), 2))[:, :4].round(6)
    array([[4., 4., 2., 2.]])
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
        return KernelMethod(game, self.n_coalitions)

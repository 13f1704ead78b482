"""The explainer that averages over random orderings of the features."""

from collections.abc import Hashable, Mapping
from typing import Any

from skshap._methods.base import Game, Method
from skshap._methods.permutation import PermutationMethod
from skshap._workers import Workers
from skshap.explainers._base import BaseExplainer
from skshap.explainers._parameters import shared_docs


@shared_docs
class PermutationExplainer(BaseExplainer):
    """Sampled SHAP values of any model, from orderings of the features.

    The features change from the background row's to the explained row's one at a
    time, and each gets the change in output that it brings. Every background row has
    its own orderings, each also walked in reverse, which makes the values exact
    where no three features interact. They are unbiased and have standard errors.

    Parameters
    ----------
    estimator : estimator, Pipeline, native booster or callable
        Any model. A callable takes rows and returns ``(n,)`` or ``(n, K)`` numbers.
    n_permutations : int, default=32
        Orderings for each row and background row. With its reverse, one takes up to
        ``2 * (M - 1)`` evaluations for M features. With 1, standard errors are NaN.
    {parameters}

    Attributes
    ----------
    {attributes}

    Examples
    --------
    >>> from skshap import PermutationExplainer
    >>> explainer = PermutationExplainer(lambda X: X[:, 0] * X[:, 1] + X[:, 2])
    >>> explainer.fit([[0, 0, 0]]).transform([[2, 3, 1]]).round(6)
    array([[3., 3., 1.]])
    """

    def __init__(
        self,
        estimator: Any,
        *,
        n_permutations: int = 32,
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
        self.n_permutations = n_permutations

    def _make_method(self, game: Game, workers: Workers) -> Method:
        return PermutationMethod(game, self.n_permutations)

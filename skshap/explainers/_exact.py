"""The explainer that enumerates all coalitions."""

from skshap._methods.base import Game, Method
from skshap._methods.exact import ExactMethod
from skshap._workers import Workers
from skshap.explainers._base import BaseExplainer
from skshap.explainers._choice import require
from skshap.explainers._parameters import shared_docs


@shared_docs
class ExactExplainer(BaseExplainer):
    """Exact SHAP values of any model with up to 20 features or groups.

    A row and a background row that differ in m features take ``2**m - 2``
    evaluations of the model, so each further feature doubles the time.

    Parameters
    ----------
    estimator : estimator, Pipeline, native booster or callable
        Any model. A callable takes rows and returns ``(n,)`` or ``(n, K)`` numbers.
    {parameters}

    Attributes
    ----------
    {attributes}

    Examples
    --------
    >>> from skshap import ExactExplainer
    >>> explainer = ExactExplainer(lambda X: X[:, 0] * X[:, 1] + X[:, 2])
    >>> explainer.fit([[0, 0, 0]]).transform([[2, 3, 1]]).round(6)
    array([[3., 3., 1.]])
    """

    def _make_method(self, game: Game, workers: Workers) -> Method:
        require(ExactMethod, game)
        return ExactMethod(game)

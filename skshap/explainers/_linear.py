"""The explainer of linear models."""

from skshap._methods.base import Game, Method
from skshap._methods.linear import LinearMethod
from skshap._workers import Workers
from skshap.explainers._base import BaseExplainer
from skshap.explainers._choice import require
from skshap.explainers._parameters import shared_docs


@shared_docs
class LinearExplainer(BaseExplainer):
    """Exact SHAP values of a linear model or GLM, on its margin.

    A feature's value is its coefficient times its distance from the mean of the
    whole background.

    Parameters
    ----------
    estimator : estimator or Pipeline
        A linear model, alone or behind column-wise steps.
    {parameters}

    Attributes
    ----------
    {attributes}

    Examples
    --------
    >>> from sklearn.linear_model import LinearRegression
    >>> from skshap import LinearExplainer
    >>> X = [[0, 0], [2, 0], [0, 2], [2, 2]]
    >>> model = LinearRegression().fit(X, [0, 6, -2, 4])
    >>> LinearExplainer(model).fit(X).transform([[2, 3]]).round(6)
    array([[ 3., -2.]])
    """

    def _make_method(self, game: Game, workers: Workers) -> Method:
        require(LinearMethod, game)
        return LinearMethod(game, workers)

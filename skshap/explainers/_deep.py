"""The quick, approximate explainer of multilayer perceptrons."""

from skshap._methods.base import Game, Method
from skshap._methods.deep import DeepMethod
from skshap._workers import Workers
from skshap.explainers._base import BaseExplainer
from skshap.explainers._choice import require
from skshap.explainers._parameters import shared_docs


@shared_docs
class DeepExplainer(BaseExplainer):
    """Deep SHAP for MLPRegressor and MLPClassifier: quick, but not Shapley values.

    The rescale rule passes the change in output back through the layers, once for
    each row and background row. The values add up exactly, but are often tens of
    percent from the Shapley values; the benchmarks page has the measurements.
    ``Explainer`` never chooses this method.

    Parameters
    ----------
    estimator : estimator or Pipeline
        A multilayer perceptron, alone or behind column-wise steps.
    {parameters}

    Attributes
    ----------
    {attributes}

    Examples
    --------
    >>> from sklearn.datasets import load_iris
    >>> from sklearn.neural_network import MLPClassifier
    >>> from skshap import DeepExplainer
    >>> X, y = load_iris(return_X_y=True)
    >>> model = MLPClassifier(max_iter=1000, random_state=0).fit(X, y)
    >>> explanation = DeepExplainer(model).fit(X).explain(X)
    >>> explanation.values.shape, explanation.report.exact
    ((150, 4, 3), False)
    """

    def _make_method(self, game: Game, workers: Workers) -> Method:
        require(DeepMethod, game)
        return DeepMethod(game, workers)

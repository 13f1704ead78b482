"""The explainer of kernel machines with an RBF kernel."""

from skshap._methods.base import Game, Method
from skshap._methods.rbf import RBFMethod
from skshap._workers import Workers
from skshap.explainers._base import BaseExplainer
from skshap.explainers._choice import require
from skshap.explainers._parameters import shared_docs


@shared_docs
class RBFExplainer(BaseExplainer):
    """Exact SHAP values of a sum of RBF kernels, for any number of features.

    The time grows with the rows, the background and the support vectors, and no
    coalition is evaluated.

    Parameters
    ----------
    estimator : estimator or Pipeline
        SVR, NuSVR, a binary SVC or NuSVC (its margin), OneClassSVM, KernelRidge or
        GaussianProcessRegressor, alone or behind column-wise steps. A Gaussian
        process may have sums and products of RBF, constant and white kernels.
    {parameters}

    Attributes
    ----------
    {attributes}

    Examples
    --------
    >>> from sklearn.datasets import load_diabetes
    >>> from sklearn.svm import SVR
    >>> from skshap import RBFExplainer
    >>> X, y = load_diabetes(return_X_y=True, as_frame=True)
    >>> explanation = RBFExplainer(SVR(C=100)).fit(X, y).explain(X[:50])
    >>> sorted(explanation.importance().nlargest(2).index), explanation.report.exact
    (['bmi', 's5'], True)
    """

    def _make_method(self, game: Game, workers: Workers) -> Method:
        require(RBFMethod, game)
        return RBFMethod(game, workers)

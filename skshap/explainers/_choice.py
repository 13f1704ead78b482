"""Which methods apply to a model, best first."""

from collections.abc import Hashable
from typing import Any

from skshap._data.schema import Schema
from skshap._methods.base import Game, Method
from skshap._methods.deep import DeepMethod
from skshap._methods.exact import MOST_PLAYERS, ExactMethod
from skshap._methods.kernel import KernelMethod, default_budget
from skshap._methods.linear import LinearMethod
from skshap._methods.permutation import PermutationMethod
from skshap._methods.rbf import RBFMethod
from skshap._methods.tree import TreeMethod
from skshap._models import registry
from skshap._models.model import Model
from skshap._models.verify import verify
from skshap.exceptions import UnsupportedModelError
from skshap.explainers._fitted import check_fitted_model, model_for

#: Each method, and the class that runs it.
EXPLAINERS: dict[type[Method], str] = {
    LinearMethod: "LinearExplainer",
    TreeMethod: "TreeExplainer",
    RBFMethod: "RBFExplainer",
    ExactMethod: "ExactExplainer",
    KernelMethod: "KernelExplainer",
    PermutationMethod: "PermutationExplainer",
    DeepMethod: "DeepExplainer",
}


def applicable(
    model: Model, n_players: int, budget: int | None = None
) -> list[type[Method]]:
    """List the methods that can explain a model, best first."""
    methods = [method for method in EXPLAINERS if not method.refusal(model, n_players)]
    if ExactMethod in methods and 2**n_players - 2 > (
        budget or default_budget(n_players)
    ):
        at = methods.index(ExactMethod)
        methods[at : at + 2] = KernelMethod, ExactMethod
    return methods


def require(method: type[Method], game: Game) -> None:
    """Raise if a method does not apply, naming the class to use."""
    model, n_players = game.model, len(game.players)
    if reason := method.refusal(model, n_players):
        best = EXPLAINERS[applicable(model, n_players)[0]]
        raise UnsupportedModelError(
            f"{EXPLAINERS[method]} cannot explain this {model.name}: {reason}. Use "
            f"{best} or Explainer, with a background."
        )


def available_methods(
    estimator: Any,
    X: Any = None,
    *,
    response_method: str = "auto",
    target: Hashable = None,
) -> list[str]:
    """List the methods that can explain a fitted model, best first.

    Parameters
    ----------
    estimator : estimator, Pipeline, native booster or callable
        The fitted model.
    X : frame, array or sparse matrix, default=None
        Rows that the model takes. With them, what skshap reads in the model is
        checked as at ``fit``, and a callable's features can be counted.
    response_method : str, default="auto"
        The scale to explain, as for ``Explainer``.
    target : class label or int, default=None
        The class or output to explain, as for ``Explainer``.

    Returns
    -------
    methods : list of str
        Values of ``method_``. The first is the one that ``Explainer`` takes by
        default. "exact" is left out if the number of features is unknown.

    Examples
    --------
    >>> from sklearn.datasets import load_iris
    >>> from sklearn.linear_model import LogisticRegression
    >>> from skshap import available_methods
    >>> model = LogisticRegression(max_iter=500).fit(*load_iris(return_X_y=True))
    >>> available_methods(model)
    ['linear', 'exact', 'kernel', 'permutation']
    >>> available_methods(model, response_method="predict_proba")
    ['exact', 'kernel', 'permutation']
    """
    check_fitted_model(estimator)
    if X is None:
        count = registry.columns(estimator).count or MOST_PLAYERS + 1
        model = Model(estimator, Schema(count, None, False), response_method, target)
    else:
        model = model_for(estimator, X, response_method, target)
        verify(model, model.schema.match(X))
    return [method.name for method in applicable(model, model.schema.n_columns)]

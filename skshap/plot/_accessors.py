"""The objects behind ``explanation.plot`` and ``interactions.plot``."""

from __future__ import annotations

from collections.abc import Callable
from functools import wraps
from typing import TYPE_CHECKING, Any, Concatenate, ParamSpec

from matplotlib.axes import Axes

from skshap.plot._bar import bar
from skshap.plot._beeswarm import beeswarm
from skshap.plot._decision import decision
from skshap.plot._force import force
from skshap.plot._heatmap import heatmap
from skshap.plot._interaction_matrix import matrix
from skshap.plot._scatter import scatter
from skshap.plot._waterfall import waterfall

if TYPE_CHECKING:
    from skshap.explanation import Explanation, Interactions

_Options = ParamSpec("_Options")


def _method(
    draw: Callable[Concatenate[Any, _Options], Axes],
) -> Callable[Concatenate[Any, _Options], Axes]:
    """Turn a function of a result into a method of the object that holds it."""

    @wraps(draw)
    def method(self: Any, /, *args: _Options.args, **kwargs: _Options.kwargs) -> Axes:
        return draw(self._result, *args, **kwargs)

    return method


class ExplanationPlots:
    """The plots of an explanation, reached as ``explanation.plot``.

    Parameters
    ----------
    explanation : Explanation
        What to draw.

    Examples
    --------
    >>> from matplotlib.figure import Figure
    >>> from sklearn.datasets import load_diabetes
    >>> from sklearn.linear_model import Ridge
    >>> from skshap import Explainer
    >>> X, y = load_diabetes(return_X_y=True, as_frame=True)
    >>> explanation = Explainer(Ridge()).fit(X, y).explain(X)
    >>> left, right = Figure(figsize=(12, 5), layout="constrained").subplots(1, 2)
    >>> explanation.plot.beeswarm(ax=left).get_xlabel()
    'SHAP value (prediction)'
    >>> explanation.plot.waterfall(0, ax=right) is right
    True
    """

    def __init__(self, explanation: Explanation) -> None:
        self._result = explanation

    bar = _method(bar)
    beeswarm = _method(beeswarm)
    decision = _method(decision)
    force = _method(force)
    heatmap = _method(heatmap)
    scatter = _method(scatter)
    waterfall = _method(waterfall)


class InteractionPlots:
    """The plot of interaction values: ``interactions.plot.matrix()``, or ``.plot()``.

    Parameters
    ----------
    interactions : Interactions
        What to draw.

    Examples
    --------
    >>> from matplotlib.figure import Figure
    >>> from sklearn.datasets import load_diabetes
    >>> from sklearn.tree import DecisionTreeRegressor
    >>> from skshap import TreeExplainer
    >>> X, y = load_diabetes(return_X_y=True, as_frame=True)
    >>> explainer = TreeExplainer(DecisionTreeRegressor(max_depth=3)).fit(X, y)
    >>> interactions = explainer.explain_interactions(X)
    >>> ax = interactions.plot.matrix(max_display=2, ax=Figure().subplots())
    >>> [label.get_text() for label in ax.get_yticklabels()]
    ['bmi', 's5']
    """

    def __init__(self, interactions: Interactions) -> None:
        self._result = interactions

    matrix = _method(matrix)
    __call__ = matrix

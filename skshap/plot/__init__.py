"""Plots of explanations and studies. They need the extra ``skshap[plot]``.

Each takes ``ax=`` and returns the Axes. None shows or resizes a figure or changes
matplotlib's settings; without ``ax`` it makes a new figure of a fitting size.
"""

try:
    import matplotlib  # noqa: F401
except ModuleNotFoundError as error:
    raise ImportError(
        "Plots need matplotlib and plotly. Install both: pip install 'skshap[plot]'"
    ) from error

from skshap.plot._accessors import ExplanationPlots, InteractionPlots
from skshap.plot._html import html_page
from skshap.plot._importance_spread import fold_importance, permutation_importance
from skshap.plot._partial_dependence import partial_dependence
from skshap.plot._path import path

__all__ = [
    "ExplanationPlots",
    "InteractionPlots",
    "fold_importance",
    "html_page",
    "partial_dependence",
    "path",
    "permutation_importance",
]

"""SHAP explanations as scikit-learn transformers."""

from skshap.exceptions import EfficiencyError, UnsupportedModelError
from skshap.explainers._linear import LinearExplainer
from skshap.explainers._tree import TreeExplainer
from skshap.explanation import Explanation, Interactions, Report

__version__ = "0.1.0"

__all__ = [
    "EfficiencyError",
    "Explanation",
    "Interactions",
    "LinearExplainer",
    "Report",
    "TreeExplainer",
    "UnsupportedModelError",
]

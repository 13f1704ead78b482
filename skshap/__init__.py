"""SHAP explanations as scikit-learn transformers."""

from skshap.exceptions import EfficiencyError, UnsupportedModelError
from skshap.explainers._auto import Explainer
from skshap.explainers._choice import available_methods
from skshap.explainers._deep import DeepExplainer
from skshap.explainers._exact import ExactExplainer
from skshap.explainers._kernel import KernelExplainer
from skshap.explainers._linear import LinearExplainer
from skshap.explainers._permutation import PermutationExplainer
from skshap.explainers._rbf import RBFExplainer
from skshap.explainers._trace import trace_path
from skshap.explainers._tree import TreeExplainer
from skshap.explanation import Explanation, Interactions, Report
from skshap.studies import ShapFeatures, ShapSelector, Study, cross_val_explain

__version__ = "0.1.0"

__all__ = [
    "DeepExplainer",
    "EfficiencyError",
    "ExactExplainer",
    "Explainer",
    "Explanation",
    "Interactions",
    "KernelExplainer",
    "LinearExplainer",
    "PermutationExplainer",
    "RBFExplainer",
    "Report",
    "ShapFeatures",
    "ShapSelector",
    "Study",
    "TreeExplainer",
    "UnsupportedModelError",
    "available_methods",
    "cross_val_explain",
    "trace_path",
]

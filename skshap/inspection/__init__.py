"""Permutation importance and partial dependence, and the arithmetic behind them."""

from skshap.inspection._from_predictions import (
    partial_dependence_grid,
    permutation_importance_from_preds,
)
from skshap.inspection._kernel_weights import (
    kernel_shap_weight,
    shapley_sampling_weights,
)
from skshap.inspection._partial_dependence import PartialDependence, partial_dependence
from skshap.inspection._permutation_importance import (
    PermutationImportance,
    permutation_importance,
)

__all__ = [
    "PartialDependence",
    "PermutationImportance",
    "kernel_shap_weight",
    "partial_dependence",
    "partial_dependence_grid",
    "permutation_importance",
    "permutation_importance_from_preds",
    "shapley_sampling_weights",
]

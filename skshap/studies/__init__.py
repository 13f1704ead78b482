"""Explanations under cross-validation."""

from skshap.studies._cross_val_explain import cross_val_explain
from skshap.studies._features import ShapFeatures
from skshap.studies._selector import ShapSelector
from skshap.studies._study import Study

__all__ = ["ShapFeatures", "ShapSelector", "Study", "cross_val_explain"]

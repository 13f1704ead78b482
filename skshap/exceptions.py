"""The errors that are skshap's own."""

__all__ = ["EfficiencyError", "UnsupportedModelError"]


class UnsupportedModelError(ValueError):
    """The explainer cannot give the true Shapley values of this model."""


class EfficiencyError(ValueError):
    """The base value and the SHAP values do not add up to the model's own output."""

"""The algorithms: from a game and rows to SHAP values."""

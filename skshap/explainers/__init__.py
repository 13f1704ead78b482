"""The scikit-learn transformers, one for each method."""

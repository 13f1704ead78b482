"""What fitted transformers do to columns."""

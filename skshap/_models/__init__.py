"""Fitted models as plain arrays, and their own output to check those against."""

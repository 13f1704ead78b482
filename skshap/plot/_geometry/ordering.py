"""Rows in an order that shows their patterns."""

from __future__ import annotations

import numpy as np

_MAX_DEPTH = 9


def by_similarity(values: np.ndarray, depth: int = _MAX_DEPTH) -> np.ndarray:
    """Order rows so that similar ones are neighbours, and lower totals come first.

    The rows are split in two along their first principal component, again and again.
    Unlike hierarchical clustering, this needs no distances between all pairs.
    """
    if depth == 0 or len(values) < 3:
        return np.argsort(values.sum(axis=1), kind="stable")
    centred = values - values.mean(axis=0)
    upper = centred @ np.linalg.eigh(centred.T @ centred)[1][:, -1] > 0
    if upper.all() or not upper.any():
        return np.arange(len(values))
    halves = [np.flatnonzero(upper), np.flatnonzero(~upper)]
    halves.sort(key=lambda half: values[half].mean())
    return np.concatenate(
        [half[by_similarity(values[half], depth - 1)] for half in halves]
    )


def pooled(values: np.ndarray, max_rows: int) -> np.ndarray:
    """Average runs of neighbouring rows until at most `max_rows` are left."""
    edges = (
        np.linspace(0, len(values), min(len(values), max_rows) + 1).round().astype(int)
    )
    return np.add.reduceat(values, edges[:-1]) / np.diff(edges)[:, None]

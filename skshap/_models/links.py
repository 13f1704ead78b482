"""Picklable functions from a model's ``(n, K)`` sum to its output, row by row."""

import numpy as np

from skshap._models.reading import Link, Reading
from skshap._models.response import BOTH_SIGNS
from skshap._typing import Array

_TIE = 1e-13


def sigmoid(raw: Array) -> Array:
    """Give an independent probability for each column."""
    # Faster than SciPy's expit, which is not vectorised.
    return 1 / (1 + np.exp(-np.maximum(raw, -700)))


def exp(raw: Array) -> Array:
    """Undo a log link."""
    return np.exp(raw)


def both_classes(positive: Array) -> Array:
    """Turn one column ``p`` into ``(1 - p, p)``."""
    return np.vstack([1 - positive.T, positive.T]).T


def binary_sigmoid(raw: Array) -> Array:
    """Turn one margin into the probabilities of two classes."""
    return both_classes(sigmoid(raw))


def normalize(scores: Array) -> Array:
    """Make each row add up to 1; a row of zeros becomes uniform."""
    totals = scores @ np.ones((scores.shape[1], 1))
    uniform = np.full(scores.shape, 1 / scores.shape[1])
    return np.divide(scores, totals, out=uniform, where=totals != 0)


def softmax(raw: Array) -> Array:
    """Turn a margin for each class into probabilities."""
    return normalize(np.exp(raw - _row_max(raw)))


def normalized_sigmoid(raw: Array) -> Array:
    """Turn one-versus-rest margins into probabilities."""
    return normalize(sigmoid(raw))


def probability(raw: Array) -> Array:
    """Apply the sigmoid to one margin, and the softmax to several."""
    return binary_sigmoid(raw) if raw.shape[1] == 1 else softmax(raw)


def is_positive(raw: Array) -> Array:
    """Give 1 for each margin above 0, as a multilabel classifier predicts."""
    return (raw > 0).astype(np.float64)


def inlier_sign(raw: Array) -> Array:
    """Give -1 for an outlier's negative margin and 1 otherwise."""
    return np.where(raw < 0, -1.0, 1.0)


def predicted_class(scores: Array) -> Array:
    """Give 1 for the first class with the top score, and 0 for the others."""
    top = _row_max(scores)
    # A forest's tied votes stay tied, in whatever order they were added.
    winner = np.argmax(scores >= top - _TIE * np.abs(top), axis=1)
    return (winner[:, None] == np.arange(scores.shape[1])).astype(np.float64)


def from_margin(margin: Reading, method: str, link: Link = probability) -> Reading:
    """Give a classifier's columns from its margin, which is one column if binary.

    ``link`` takes that margin to the probability of every class.
    """
    if method == "predict_proba":
        return margin.then(link)
    if margin.n_outputs == 1:
        margin = margin.project(BOTH_SIGNS)
    return margin.then(predicted_class) if method == "predict" else margin


def from_probability(reading: Reading, method: str) -> Reading:
    """Give a classifier's columns from its probabilities, one column if binary."""
    if reading.n_outputs == 1:
        reading = reading.project(BOTH_SIGNS, np.array([1.0, 0.0]))
    return reading.then(predicted_class) if method == "predict" else reading


def _row_max(values: Array) -> Array:
    # NumPy reduces short rows several times slower than long ones.
    return np.ascontiguousarray(values.T).max(axis=0)[:, None]

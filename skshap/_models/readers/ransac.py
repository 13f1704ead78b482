"""RANSAC, which predicts with the model that it fitted to the inliers."""

from typing import Any

from skshap._models import registry
from skshap._models.reading import Reading


def read(estimator: Any, method: str) -> Reading:
    return registry.read(estimator.estimator_, method)

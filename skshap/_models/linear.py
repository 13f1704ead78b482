"""The core of linear models."""

from dataclasses import dataclass

import numpy as np

from skshap._typing import Array, Matrix


@dataclass(frozen=True)
class Linear:
    """``X @ coef``, with ``coef`` of shape (columns, outputs). X may be sparse."""

    coef: Array

    def predict(self, X: Matrix) -> Array:
        return np.asarray(X @ self.coef)

    def project(self, matrix: Array) -> "Linear":
        return Linear(self.coef @ matrix)

"""The core of kernel machines with an RBF kernel."""

from dataclasses import dataclass, replace

import numpy as np
from scipy.spatial.distance import cdist

from skshap._data.table import dense
from skshap._typing import Array, Matrix


@dataclass(frozen=True)
class Radial:
    """``sum_r coef[r] exp(-sum_j gamma[j] (x[j] - centres[r, j]) ** 2)``."""

    centres: Array
    gamma: Array
    coef: Array

    def predict(self, X: Matrix) -> Array:
        squares = cdist(dense(X), self.centres, "sqeuclidean", w=self.gamma)
        return np.exp(-squares) @ self.coef

    def project(self, matrix: Array) -> "Radial":
        return replace(self, coef=self.coef @ matrix)

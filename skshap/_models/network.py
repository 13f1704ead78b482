"""The core of multilayer perceptrons."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
from scipy.special import softmax

from skshap._models.links import sigmoid
from skshap._typing import Array, Matrix

#: Each activation, for units along the last axis.
ACTIVATIONS: dict[str, Callable[[Array], Array]] = {
    "identity": np.asarray,
    "relu": partial(np.maximum, 0.0),
    "tanh": np.tanh,
    "logistic": sigmoid,
    "exp": np.exp,
    "softmax": partial(softmax, axis=-1),
}


@dataclass(frozen=True)
class Network:
    """Dense layers, then ``output`` as the last one's activation, then ``@ mix``."""

    weights: tuple[Array, ...]
    biases: tuple[Array, ...]
    activation: str
    output: str
    mix: Array

    def layers(self, X: Matrix) -> list[tuple[Array, Array]]:
        """Give each layer's units before and after its activation."""
        names = [self.activation] * (len(self.weights) - 1) + [self.output]
        layers = []
        for weights, bias, name in zip(self.weights, self.biases, names, strict=True):
            before = X @ weights + bias
            X = ACTIVATIONS[name](before)
            layers.append((before, X))
        return layers

    def predict(self, X: Matrix) -> Array:
        return self.layers(X)[-1][1] @ self.mix

    def project(self, matrix: Array) -> "Network":
        return replace(self, mix=self.mix @ matrix)

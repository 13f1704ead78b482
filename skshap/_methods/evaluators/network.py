"""Cores whose first layer is linear in the coalition."""

import numpy as np

from skshap._kernels import network
from skshap._kernels.blocks import aligned, padded
from skshap._methods.evaluators.base import CoreKernel, combine, pack
from skshap._models.linear import Linear
from skshap._models.network import ACTIVATIONS, Network
from skshap._models.radial import Radial
from skshap._typing import Array

_CODES = {
    "identity": network.IDENTITY,
    "relu": network.RELU,
    "tanh": network.TANH,
    "logistic": network.LOGISTIC,
}


class _Layers(CoreKernel):
    """Layers as (inputs + 1, units) matrices whose last row is the bias."""

    def _set_layers(self, layers: list[Array], activation: int) -> None:
        self.first = np.ascontiguousarray(layers[0])
        self.rest = np.concatenate([np.zeros(0), *(w.ravel() for w in layers[1:])])
        self.widths = np.array([layer.shape[1] for layer in layers], np.int64)
        self.activation = activation
        self.scales = np.zeros(0)

    def cost(self, n_slots: int) -> int:
        return (n_slots + 8) * int(self.widths[0]) + len(self.rest)

    def evaluate(self, X: Array, B: Array, slots: Array, known: Array) -> Array:
        n_slots, n_coalitions = known.shape
        half = n_coalitions // 2
        mirrored = np.array_equal(known[:, :half], ~known[:, half:])
        count = half if mirrored and n_coalitions > network.BLOCK else n_coalitions
        room = n_coalitions - count + padded(count, network.BLOCK)
        out = np.empty((self.widths[-1], len(X), room))
        steps = np.empty((n_slots + 1) * self.widths[0])
        units = aligned(3 * max(n_slots, *self.widths) * network.BLOCK)
        network.forward(
            X, B, slots, pack(known[:, :count]), count, n_coalitions // count,
            self.first, self.scales, self.rest, self.widths, self.activation,
            steps, np.empty(self.widths[0]), units, out,
        )  # fmt: skip
        return out[:, :, :n_coalitions]


def _without_bias(weights: Array) -> Array:
    return np.vstack([weights, np.zeros(weights.shape[1])])


class NetworkKernel(_Layers):
    """A multilayer perceptron."""

    def __init__(self, core: Network) -> None:
        layers = list(map(np.vstack, zip(core.weights, core.biases, strict=True)))
        self._set_layers(layers, _CODES[core.activation])
        self.output, self.mix = core.output, core.mix

    def evaluate(self, X: Array, B: Array, slots: Array, known: Array) -> Array:
        logits = np.moveaxis(super().evaluate(X, B, slots, known), 0, -1)
        return combine(self.mix, np.moveaxis(ACTIVATIONS[self.output](logits), -1, 0))


class LinearKernel(_Layers):
    """A linear model is a network of one layer."""

    def __init__(self, core: Linear) -> None:
        self._set_layers([_without_bias(core.coef)], network.IDENTITY)
        self.used = core.coef.any(axis=1)

    def differ(self, X: Array, B: Array) -> Array:
        return (X != B) & self.used


class RadialKernel(_Layers):
    """A sum of RBF kernels is a network whose hidden units are squared distances."""

    def __init__(self, core: Radial) -> None:
        layers = [_without_bias(core.centres.T), _without_bias(core.coef)]
        self._set_layers(layers, network.EXP)
        self.scales = -core.gamma

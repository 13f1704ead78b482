"""Deep SHAP: the rescale rule, for each pair of a row and a background row."""

from collections.abc import Callable
from functools import partial

import numpy as np
from scipy import sparse
from scipy.special import exprel, log_softmax

from skshap._data.background import Background
from skshap._data.table import dense
from skshap._methods.additive import Additive, Part
from skshap._methods.base import Game
from skshap._methods.blas import one_blas_thread
from skshap._methods.linear import LinearPart
from skshap._models.linear import Linear
from skshap._models.network import ACTIVATIONS, Network
from skshap._models.reading import Term
from skshap._typing import Array, Matrix
from skshap._workers import Workers, spans

Layer = tuple[Array, Array]

TASK_CELLS = 2**17
#: Below this gap between a unit's two inputs, their quotient is mostly rounding.
TINY = 1e-6

#: Each activation's derivative, as a function of its output.
_DERIVATIVES: dict[str, Callable[[Array], Array]] = {
    "identity": np.ones_like,
    "relu": np.sign,
    "tanh": lambda a: 1 - a * a,
    "logistic": lambda a: a * (1 - a),
    "exp": np.asarray,
}


def _slopes(activation: str, ours: Layer, theirs: Layer) -> Array:
    """Give each unit's change in output over its change in input, for all pairs."""
    gaps = ours[0][:, None] - theirs[0]
    # The quotient of a ReLU suffers no rounding.
    close = gaps == 0 if activation == "relu" else np.abs(gaps) < TINY
    i, b, unit = np.unravel_index(np.flatnonzero(close), gaps.shape)
    middle = theirs[0][b, unit] + gaps[i, b, unit] / 2
    gaps[i, b, unit] = 1.0
    slopes = np.divide(ours[1][:, None] - theirs[1], gaps, out=gaps)
    outputs = ACTIVATIONS[activation](middle)
    slopes[i, b, unit] = _DERIVATIVES[activation](outputs)
    return slopes


def _softmax_slopes(ours: Array, theirs: Array) -> Array:
    """Split each probability's change among the logits: (rows, others, K, K).

    The change of ``p_k`` is the sum over ``c`` of the logarithmic mean of
    ``p_c(x) p_k(b)`` and ``p_c(b) p_k(x)``, times the change of ``z_k - z_c``.
    """
    logs = log_softmax(ours, 1)[:, None, :, None] + log_softmax(theirs, 1)[:, None, :]
    mirrored = logs.swapaxes(2, 3)
    means = np.exp(np.maximum(logs, mirrored)) * exprel(-np.abs(logs - mirrored))
    return means.sum(axis=3, keepdims=True) * np.eye(ours.shape[1]) - means


class NetworkPart(Part):
    """The values of one multilayer perceptron."""

    def __init__(self, game: Game, term: Term) -> None:
        super().__init__(game, term)
        assert isinstance(term.core, Network)
        self.core = term.core
        n_columns = len(self.players)
        self.gather = sparse.csr_array(
            (np.ones(n_columns), self.players, np.arange(n_columns + 1)),
            shape=(n_columns, len(game.players)),
        )

    def fit(self, background: Background | None, workers: Workers) -> Array:
        assert background is not None
        self.others = self.model.encode(self.term, background.rows)
        self.weights = background.weights
        self.layers = self.core.layers(self.others)
        return self.weights @ self.layers[-1][1] @ self.core.mix

    def add(self, X: Matrix, values: Array, workers: Workers, rows: float) -> None:
        widest = max(max(weights.shape) for weights in self.core.weights)
        n_pairs = max(16, TASK_CELLS // (widest * values.shape[1]))
        tasks = spans(len(values), n_pairs // len(self.weights))
        with one_blas_thread():
            for others in spans(len(self.weights), n_pairs):
                share = rows * (others.stop - others.start) / len(self.weights)
                workers.run(partial(self._add, X, values, others), tasks, rows=share)

    def _add(self, X: Matrix, values: Array, others: slice, span: slice) -> None:
        core, X = self.core, dense(X[span])
        ours = core.layers(X)
        theirs = [(before[others], after[others]) for before, after in self.layers]
        # (rows, background rows, outputs, units): what a change of each unit is worth.
        if core.output == "softmax":
            worth = core.mix.T @ _softmax_slopes(ours[-1][0], theirs[-1][0])
        else:
            worth = core.mix.T * _slopes(core.output, ours[-1], theirs[-1])[:, :, None]
        for depth in reversed(range(len(core.weights))):
            flat = worth.reshape(-1, worth.shape[3]) @ core.weights[depth].T
            worth = flat.reshape(*worth.shape[:3], -1)
            if depth:
                slopes = _slopes(core.activation, ours[depth - 1], theirs[depth - 1])
                worth *= slopes[:, :, None]
        gaps = (X[:, None] - dense(self.others[others])) * self.weights[others, None]
        by_column = np.einsum("nbkc,nbc->nkc", worth, gaps).reshape(-1, X.shape[1])
        values[span] += (by_column @ self.gather).reshape(values[span].shape)


class DeepMethod(Additive):
    """For multilayer perceptrons. The values add up, but are not Shapley values."""

    name = "deep"
    exact = False
    description = "the output of a multilayer perceptron"
    parts = ((Network, NetworkPart), (Linear, LinearPart))

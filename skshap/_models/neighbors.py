"""The core of nearest-neighbour models."""

from collections.abc import Callable
from dataclasses import dataclass, replace

from skshap._typing import Array, Matrix


@dataclass(frozen=True)
class Neighbors:
    """The mean of the ``k`` nearest points' ``targets``, then ``@ mix``.

    A distance is ``(sum_j scales[j] |x[j] - point[j]| ** power) ** (1 / power)``.
    """

    points: Array
    targets: Array
    #: An order in which consecutive points lie close together, if one is known.
    order: Array
    k: int
    power: float
    scales: Array
    #: Whether a neighbour weighs 1 / distance. Those at 0 then share all the weight.
    by_distance: bool
    #: Whether the largest mean becomes 1 and the others 0.
    votes: bool
    #: The relative error of the model's own distances, to the ``power``.
    rounding: float
    #: Whether the model expands squares, so that its error grows with the rows' norms.
    expands: bool
    #: The model's own method, since ties follow no rule that could be written down.
    own: Callable[[Matrix], Array]
    mix: Array

    def predict(self, X: Matrix) -> Array:
        return self.own(X).reshape(X.shape[0], -1) @ self.mix

    def project(self, matrix: Array) -> "Neighbors":
        return replace(self, mix=self.mix @ matrix)

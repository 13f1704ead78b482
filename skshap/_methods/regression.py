"""The Shapley-kernel regression on one design.

The response is a coalition's value minus its complement's, in which all terms of
even order cancel. The regressors are the slots' signs (+1 if known), and products of
three of them. Each is centred by the mean sign, which makes it zero for the empty and
the full coalition: that builds the efficiency constraint in.

The third-order terms take up most of the residual. Single slots show which players
interact most; those are moved to the first slots, whose products are shrunk least.
The regression is linear in the response, so it is one matrix for all pairs.
"""

from functools import lru_cache
from itertools import combinations

import numpy as np

from skshap._methods.design import Design, draw
from skshap._methods.pairs import Estimate, Pairs
from skshap._typing import Array

#: The most third-order terms, and cells that they may add to the regressors.
MOST_TRIPLES = 192
TRIPLE_CELLS = 2**20
#: A larger SVD takes seconds, during which Ctrl-C is not heard.
MOST_FOR_SVD = 1024
#: The ridge penalty of the strongest triple, in units of a mean coalition's weight.
PENALTY = 5.0
#: A player's interactions are expected to fall as ``1 / (rank + LEAD)``.
LEAD = 4.0
#: Ranks are blurred by up to this factor. Otherwise similar background rows would get
#: the same coalitions, and their errors would not cancel.
JITTER = 2.1


class Regression:
    """Kernel SHAP for ``n_pairs`` complementary pairs, at least one for each slot."""

    def __init__(
        self, n_slots: int, n_pairs: int, seed: int, ranks: bool = True
    ) -> None:
        # All single slots make the rank full, but would crowd a wide, short design.
        singles = n_slots <= 32 or not n_slots + 16 <= n_pairs < 4 * n_slots
        design = draw(n_slots, n_pairs, singles, np.random.default_rng([seed, n_slots]))
        n_pairs = len(design.known)
        self.n_coalitions = 2 * n_pairs
        self.known = np.ascontiguousarray(design.known.T)
        self.tilt = 2 * design.known.mean(axis=1) - 1
        # Unless every size is drawn, the residuals say too little.
        self.has_errors = design.known[-1].sum() == n_slots // 2
        self.ranks = ranks and singles and self.has_errors
        n_triples = min(MOST_TRIPLES, n_pairs, TRIPLE_CELLS // n_pairs) * self.ranks
        self._fit(design, *(part[:n_triples] for part in _triples(min(n_slots, 32))))

    @property
    def n_bytes(self) -> int:
        return 2 * self.operator.nbytes + self.regressors.nbytes + self.inverse.nbytes

    def _fit(self, design: Design, triples: Array, penalties: Array) -> None:
        (n_pairs, n_slots), self.weights = design.known.shape, design.weights
        odd = np.bitwise_xor.reduce(self.known[triples], axis=1)
        X = self.regressors = (
            2.0 * np.vstack([self.known, odd]).T - (1 + self.tilt)[:, None]
        )
        scaled = X * np.sqrt(self.weights)[:, None]
        gram = scaled.T @ scaled
        linear = np.trace(gram[:n_slots, :n_slots])
        shrunk = np.arange(n_slots, len(gram))
        gram[shrunk, shrunk] += PENALTY * penalties * linear / (n_slots * n_pairs)
        self.inverse = _invert(gram, n_slots)

        # Row j holds the coefficients that a unit response of coalition j gives.
        fits = np.matmul(X, self.inverse, out=scaled)
        fits *= self.weights[:, None]
        free = np.maximum(1 - np.einsum("np,np->n", X, fits), 1e-9)
        shares = np.zeros((len(triples), n_slots))
        np.put_along_axis(shares, triples, 1 / 3, axis=1)
        self.operator = fits[:, :n_slots] + fits[:, n_slots:] @ shares
        if len(triples):
            # Shrinking biases the values. Shapley's own formula, applied to the
            # leave-one-out residuals, estimates what the fit has missed.
            factors = self.weights * (1 + design.undrawn * (1 / free - 1))
            formula = X[:, :n_slots] * factors[:, None] * (n_slots - 1) / linear
            self.operator += formula - fits @ (X.T @ formula)
        self.operator -= self.operator.mean(axis=1, keepdims=True)
        # Residuals are smaller than errors. The power 1 mends that for least squares;
        # the ridge needs more, which was set so that 95% intervals cover 95%.
        inflation = free ** (-1.75 if len(triples) else -1.0)
        self.spread = self.operator**2 * (design.undrawn * inflation)[:, None]

    def solve(self, pairs: Pairs, with_errors: bool) -> Estimate:
        if self.ranks:
            pairs, response = self._rank_and_evaluate(pairs)
        else:
            response = pairs.contrasts(self.known)
        # One product for all outputs and pairs is several times faster than a stack.
        gap, shape = pairs.gap.reshape(-1, 1), (*pairs.gap.shape, -1)
        response = response.reshape(len(gap), -1) - gap * self.tilt
        values = (response @ self.operator + gap / len(self.known)).reshape(shape)
        if not with_errors:
            return Estimate(pairs.players, values)
        if not self.has_errors:
            return Estimate(pairs.players, values, np.full(values.shape, np.nan))
        coefficients = (response * self.weights) @ self.regressors @ self.inverse
        response -= coefficients @ self.regressors.T
        variances = np.square(response, out=response) @ self.spread
        return Estimate(pairs.players, values, variances.reshape(shape))

    def _rank_and_evaluate(self, pairs: Pairs) -> tuple[Pairs, Array]:
        """Seat first the players whose effect depends most on the others."""
        n_slots = len(self.known)
        singles = self.known[:, :n_slots]
        alone, without = pairs.with_complements(singles)
        contrasts = alone - without
        strengths = np.square(alone + without - pairs.ends[..., None]).sum(axis=0)
        # The floor and the jitter keep rounding from deciding a rank.
        floor = 1e-9 * (np.square(contrasts).sum(axis=0) + strengths).max(axis=1)
        jitter = JITTER ** np.linspace(0, 1, n_slots)
        keys = (strengths + floor[:, None]) / jitter
        ranks = np.argsort(np.argsort(-keys, axis=1, kind="stable"), axis=1)
        order = np.argsort((ranks + LEAD) * jitter, axis=1)
        pairs = pairs.rearranged(order)
        first = np.take_along_axis(contrasts, order[None], axis=2)
        return pairs, np.dstack([first, pairs.contrasts(self.known[:, n_slots:])])


def _invert(gram: Array, n_slots: int) -> Array:
    """Eliminate the penalised terms, and invert the singular rest by SVD."""
    cross = gram[n_slots:, :n_slots]
    penalised = np.linalg.inv(gram[n_slots:, n_slots:])
    carried = penalised @ cross
    rest = gram[:n_slots, :n_slots] - cross.T @ carried
    if n_slots <= MOST_FOR_SVD:
        linear = np.linalg.pinv(rest, 1e-12, hermitian=True)
    else:
        # The one null direction is all ones, on which no regressor has any weight.
        linear = np.linalg.inv(rest + np.trace(rest) / n_slots**2)
    mixed = -carried @ linear
    return np.block([[linear, mixed.T], [mixed, penalised - mixed @ carried.T]])


@lru_cache(maxsize=32)
def _triples(n_slots: int) -> tuple[Array, Array]:
    """Give the triples of slots, the likeliest to matter first, and their penalties."""
    triples = np.array(list(combinations(range(n_slots), 3)))
    weakness = (triples + LEAD).prod(axis=1)
    order = np.argsort(weakness, kind="stable")[:MOST_TRIPLES]
    return triples[order], np.square(weakness[order] / weakness.min())

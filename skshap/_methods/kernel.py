"""Kernel SHAP."""

from itertools import combinations

import numpy as np

from skshap._methods.base import Game
from skshap._methods.coalitional import Coalitional
from skshap._methods.design import draw
from skshap._methods.exact import Enumeration
from skshap._methods.pairs import Estimate, Estimator, Pairs
from skshap._typing import Array

K = dict(
    frac=0.25,
    a=1.0,
    loo=0.0,
    ridge=0.0,
    singles=3,
    step=2.0,
    most=300,
    pilot=True,
    wexp=0,
)


def default_budget(n_players):
    return 2 * n_players + 2048


class Regression:
    def __init__(self, m, budget, seed):
        n = budget // 2
        self.n_coalitions = 2 * n
        self.pilot = n >= K["singles"] * m
        d = draw(m, n, self.pilot or n < 1.4 * m, np.random.default_rng([seed, m]))
        self.known = d.known.T.copy()
        n = len(d.known)
        signs = 2.0 * d.known - 1
        self.tilt = signs.mean(axis=1)
        p = min(K["most"], int(K["frac"] * (n - 2 * m))) if self.pilot else 0
        T = np.array(list(combinations(range(min(m, 32)), 3)))
        T = T[np.argsort((T + K["a"]).prod(axis=1), kind="stable")[: max(0, p)]]
        X = np.hstack([signs, signs[:, T].prod(axis=2)]) - self.tilt[:, None]
        L = np.zeros((X.shape[1], m))
        L[:m] = np.eye(m)
        np.put_along_axis(L[m:], T, 1 / 3, axis=1)
        L -= 1 / m
        w = d.weights
        G = X.T @ (X * w[:, None])
        lam = K["ridge"] * np.trace(G[:m, :m]) / m / n
        G[m:, m:] += np.diag(lam * np.ones(len(T)))
        P = np.linalg.pinv(G, 1e-10, hermitian=True) @ (X * w[:, None]).T
        A = L.T @ P
        h = np.einsum("np,pn->n", X, P)
        if K["loo"]:
            # control variate form: the plain estimator on leave-one-out residuals
            HT = X[:, :m].T * (w * (m - 1)) / (m - 1)
            HT = HT * (m - 1) / np.einsum("mn,nm->", HT, X[:, :m])
            C = K["loo"] * HT * d.undrawn * (1 / (1 - h) - 1) + HT
            A = A + C - (C @ X) @ P
        self.A, self.X, self.P = A.T.copy(), X, P
        self.V = (A**2 * d.undrawn / np.maximum(1 - h, 1e-9) ** 2).T
        self.m = m

    def solve(self, pairs: Pairs, with_errors: bool) -> Estimate:
        m = self.m
        if self.pilot and K["pilot"]:
            eye = np.eye(m, dtype=bool)
            alone, without = pairs.with_complements(eye)
            s = np.square(alone + without - pairs.ends[..., None]).sum(axis=0)
            level = np.floor(
                np.log2(s / (s.max(axis=1, keepdims=True) + 1e-300) + 1e-9) / K["step"]
                + 0.37
            )
            order = np.argsort(-level, axis=1, kind="stable")
            pairs = pairs.rearranged(order)
            first = np.take_along_axis(alone - without, order[None], 2)[
                ..., self.known[:, :m].argmax(axis=0)
            ]
            y = np.concatenate([first, pairs.contrasts(self.known[:, m:])], axis=2)
        else:
            y = pairs.contrasts(self.known)
        y -= pairs.gap[..., None] * self.tilt
        values = y @ self.A + pairs.gap[..., None] / m
        if not with_errors:
            return Estimate(pairs.players, values)
        r = y - (y @ self.P.T) @ self.X.T
        return Estimate(pairs.players, values, r**2 @ self.V)


class KernelMethod(Coalitional):
    name = "kernel"
    sampled = True

    def __init__(self, game: Game, n_coalitions: int | None) -> None:
        super().__init__(game)
        self.budget = n_coalitions or default_budget(self.n_players)
        self.exact = 2**self.n_players - 2 <= self.budget
        self._designs = {}

    def estimator(self, n_slots: int) -> Estimator:
        if 2**n_slots - 2 <= self.budget:
            return Enumeration(n_slots)
        if n_slots not in self._designs:
            self._designs[n_slots] = Regression(n_slots, self.budget, self.seed)
        return self._designs[n_slots]

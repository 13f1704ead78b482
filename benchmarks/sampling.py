"""The model-agnostic, RBF and Deep explainers beside shap and shapiq.

Run ``python -m benchmarks.sampling [case ...]``; without a case, all run. Every
background has 100 rows. An error is the squared error over the squared true values.
Times are for each explained row, with ``fit`` and without compilation. skshap gets 20
rows in a call; the peers, which start anew for each row, get one. For the SVR, skshap's
time is that of the exact method, which ignores the budget.
"""

import logging
import subprocess
import sys
import warnings
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, cached_property, partial
from typing import Any

import numpy as np
import pandas as pd
import shap
from shapiq.approximator import OddSHAP
from sklearn.neighbors import KNeighborsClassifier
from sklearn.neural_network import MLPClassifier, MLPRegressor
from sklearn.svm import SVR
from xgboost import XGBClassifier, XGBRegressor

import skshap
from benchmarks.data import credit, hotel_rates
from benchmarks.timing import best_of

N_BACKGROUND = 100
#: The rows that errors are measured on.
N_ROWS = 10
#: Time for a second run: the first to touch much new memory is several times slower.
PEER_SECONDS = 2.0
BUDGETS = [round(32 * 2 ** (step / 2)) * 2 for step in range(15)]


@dataclass
class Workload:
    model: Any
    method: str
    X: np.ndarray
    n_rows: int = N_ROWS

    @property
    def background(self) -> np.ndarray:
        return self.X[:N_BACKGROUND]

    @property
    def rows(self) -> np.ndarray:
        return self.X[-self.n_rows :]

    def predict(self, X: np.ndarray) -> np.ndarray:
        output = getattr(self.model, self.method, self.model)(X)
        return output[:, 1] if output.ndim == 2 else output

    def explainer(self, kind: type = skshap.Explainer, **settings: Any) -> Any:
        explainer = kind(self.model, response_method=self.method, **settings)
        return explainer.fit(self.background)

    @cached_property
    def truth(self) -> np.ndarray:
        """Exact, but for XGBoost's probability where more than 15 features differ."""
        return self.explainer(n_coalitions=2**15).transform(self.rows)

    def error(self, values: np.ndarray) -> float:
        return np.square(values - self.truth).sum() / np.square(self.truth).sum()

    @cached_property
    def evaluator(self) -> Any:
        method = self.explainer(skshap.KernelExplainer)._method
        return method.evaluator.bind(self.rows)

    def quick_game(self, row: int, known: np.ndarray) -> np.ndarray:
        """The values of ``game``, from skshap's kernels: errors need many calls."""
        other = np.arange(N_BACKGROUND)
        slots = np.tile(np.arange(self.X.shape[1]), (N_BACKGROUND, 1))
        outputs = self.evaluator.evaluate(0 * other + row, other, slots, known.T > 0)
        return outputs[0].mean(axis=0)

    def game(self, known: np.ndarray) -> np.ndarray:
        mixed = np.where(known[:, None], self.rows[0], self.background)
        outputs = self.predict(mixed.reshape(-1, self.X.shape[1]))
        return outputs.reshape(len(known), -1).mean(axis=1)


@cache
def workload(name: str) -> Workload:
    X, y = hotel_rates() if name.startswith("xgboost") else credit()
    trees = {"n_estimators": 300, "max_depth": 6, "learning_rate": 0.1}
    match name:
        case "mlp":
            model = MLPClassifier((100, 50), max_iter=60, random_state=0)
            return Workload(model.fit(X[:3000], y[:3000]), "predict_proba", X)
        case "knn":
            model = KNeighborsClassifier().fit(X[:3000], y[:3000])
            return Workload(model, "predict_proba", X)
        case "xgboost":
            model = XGBRegressor(**trees).fit(X[:10_000], y[:10_000])
            return Workload(model, "predict", X)
        case "xgboost-probability":
            model = XGBClassifier(**trees).fit(X[:10_000], y[:10_000] > np.median(y))
            return Workload(model, "predict_proba", X)
        case "svr":
            return Workload(SVR().fit(X[:2000], y[:2000]), "predict", X, 3)
    inner = workload("mlp")
    return Workload(lambda X: inner.predict(X), "predict", X)


def skshap_values(work: Workload, budget: int) -> np.ndarray:
    explainer = work.explainer(skshap.KernelExplainer, n_coalitions=budget)
    return explainer.transform(work.rows)


def shap_values(work: Workload, budget: int) -> np.ndarray:
    values = []
    for i, row in enumerate(work.rows):
        # As on the rows themselves, shap leaves out the features that never vary.
        varies = (row != work.background).any(axis=0).astype(float)
        explainer = shap.KernelExplainer(partial(work.quick_game, i), 0 * row[None])
        values.append(explainer.shap_values(varies, nsamples=budget, l1_reg=0))
    return np.array(values)


def odd_shap(game: Callable, n_features: int, budget: int, seed: int = 0) -> np.ndarray:
    result = OddSHAP(n=n_features, random_state=seed).approximate(budget + 2, game)
    return np.array([result[(j,)] for j in range(n_features)])


def odd_shap_values(work: Workload, budget: int) -> np.ndarray:
    games = [partial(work.quick_game, i) for i in range(work.n_rows)]
    n_features = work.X.shape[1]
    return np.array([odd_shap(g, n_features, budget, i) for i, g in enumerate(games)])


def skshap_time(work: Workload, budget: int, n_rows: int = 20) -> float:
    def run() -> None:
        work.explainer(n_coalitions=budget).transform(work.X[-n_rows:])

    work.explainer(n_coalitions=budget).transform(work.rows[:1])
    return best_of(run) / n_rows


def shap_time(work: Workload, budget: int) -> float:
    def run() -> None:
        explainer = shap.KernelExplainer(work.predict, work.background)
        explainer.shap_values(work.rows[0], nsamples=budget, l1_reg=0)

    return best_of(run, PEER_SECONDS)


def odd_shap_time(work: Workload, budget: int) -> float:
    return best_of(lambda: odd_shap(work.game, work.X.shape[1], budget), PEER_SECONDS)


METHODS = {
    "skshap": (skshap_values, skshap_time),
    "shap": (shap_values, shap_time),
    "OddSHAP": (odd_shap_values, odd_shap_time),
}


def accuracy() -> pd.DataFrame:
    """Errors at equal budgets."""
    table = pd.DataFrame(
        {
            (name, budget): {
                label: workload(name).error(values(workload(name), budget))
                for label, (values, _) in METHODS.items()
            }
            for name in ("mlp", "knn", "xgboost")
            for budget in (256, 1024)
        }
    ).T
    for peer in ("shap", "OddSHAP"):
        table[f"{peer} / skshap"] = table[peer] / table["skshap"]
    table.loc[("geometric mean", ""), :] = np.exp(np.log(table).mean())
    return table


def coverage() -> pd.DataFrame:
    """The share of sampled values within 1.96 standard errors of the truth."""
    settings = {
        "kernel, 256": (skshap.KernelExplainer, {"n_coalitions": 256}),
        "kernel, 1024": (skshap.KernelExplainer, {"n_coalitions": 1024}),
        "permutation, 32": (skshap.PermutationExplainer, {}),
    }

    def covered(work: Workload, kind: type, options: dict[str, int]) -> float:
        hits = []
        for seed in range(3):
            found = work.explainer(kind, random_state=seed, **options).explain(
                work.rows
            )
            within = np.abs(found.values - work.truth) <= 1.96 * found.standard_errors
            hits.extend(within[found.standard_errors > 1e-12])
        return np.mean(hits)

    return pd.DataFrame(
        {
            label: {n: covered(workload(n), *how) for n in ("mlp", "knn", "xgboost")}
            for label, how in settings.items()
        }
    )


def speed(*names: str) -> pd.DataFrame:
    """Milliseconds at the default budget: 20 rows in one call, and one row alone."""
    rows = {}
    for name in names:
        work = workload(name)
        budget = 2 * work.X.shape[1] + 2048
        ours, alone = skshap_time(work, budget), skshap_time(work, budget, 1)
        theirs = shap_time(work, budget)
        rows[name] = {
            "shap": 1e3 * theirs,
            "skshap": 1e3 * ours,
            "ratio": theirs / ours,
            "skshap, one row": 1e3 * alone,
            "ratio, one row": theirs / alone,
        }
    return pd.DataFrame(rows).T


def to_one_percent(name: str) -> pd.DataFrame:
    """The first budget, in steps of 1.41, whose relative L2 error is at most 1%."""
    work, rows = workload(name), {}
    # A callable has the values of the model that it calls.
    same = workload("mlp") if name == "callable" else work
    for label, (values, time) in METHODS.items():
        budgets = [b for b in BUDGETS if b >= 8 * work.X.shape[1]]
        budget = next(
            (b for b in budgets if same.error(values(same, b)) <= 1e-4), budgets[-1]
        )
        rows[label] = {"budget": budget, "ms": 1e3 * time(work, budget)}
    table = pd.DataFrame(rows).T
    table["/ skshap"] = table["ms"] / table["ms"]["skshap"]
    return table


_WIDE = """
import resource, sys, time, warnings
import numpy as np, skshap
from sklearn.neural_network import MLPRegressor
warnings.simplefilter("ignore")
X = np.random.default_rng(0).normal(size=(500, 1000))
model = MLPRegressor(max_iter=5, random_state=0).fit(X, X[:, 0] * X[:, 1])
model = model.predict if sys.argv[1] == "callable" else model
start = time.perf_counter()
skshap.Explainer(model).fit(X).explain(X[:1])
peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
print(time.perf_counter() - start, peak / 1024)
"""


def memory() -> pd.DataFrame:
    """One row of an MLP with 1,000 features, by default, in a new Linux process."""
    # A child starts with its parent's peak, but a grandchild does not.
    command = ["sh", "-c", '"$@" & wait', "sh", sys.executable, "-c", _WIDE]
    rows = {
        kind: map(float, subprocess.check_output([*command, kind]).split())
        for kind in ("mlp", "callable")
    }
    return pd.DataFrame(map(list, rows.values()), list(rows), ["seconds", "peak MB"])


def deep() -> pd.DataFrame:
    """Deep SHAP's relative L2 distance from the Shapley values, on the credit data."""
    X, y = credit()
    rows: dict[str, dict[str, float]] = {}
    for activation in ("relu", "tanh", "logistic"):
        settings = {"hidden_layer_sizes": (64, 32), "activation": activation}
        settings |= {"max_iter": 100, "random_state": 0}
        for label, model, data, target in (
            ("regression", MLPRegressor(**settings), X[:, :-1], X[:, -1]),
            ("two classes", MLPClassifier(**settings), X, y),
            ("three classes", MLPClassifier(**settings), X[:, :-1], _thirds(X[:, -1])),
        ):
            model.fit(data[:2000], target[:2000])
            true, found = (
                kind(model).fit(data[:N_BACKGROUND]).transform(data[-N_ROWS:])
                for kind in (skshap.ExactExplainer, skshap.DeepExplainer)
            )
            distance = np.linalg.norm(found - true) / np.linalg.norm(true)
            rows.setdefault(label, {})[activation] = distance
    return pd.DataFrame(rows)


def _thirds(values: np.ndarray) -> np.ndarray:
    return np.digitize(values, np.quantile(values, [1 / 3, 2 / 3]))


TIMED = ("mlp", "knn", "xgboost-probability", "svr", "callable")
CASES: dict[str, Callable[[], pd.DataFrame]] = {
    "accuracy": accuracy,
    "coverage": coverage,
    "speed": partial(speed, *TIMED),
    **{f"1%-{name}": partial(to_one_percent, name) for name in TIMED},
    "memory": memory,
    "deep": deep,
}


def main(names: list[str]) -> None:
    if unknown := set(names) - set(CASES):
        sys.exit(f"Unknown cases {sorted(unknown)}. Choose from {list(CASES)}.")
    warnings.simplefilter("ignore")
    logging.disable(logging.WARNING)
    for name in names or CASES:
        case = CASES[name]
        np.random.seed(0)  # noqa: NPY002 (shap samples from the global generator)
        print(f"## {name}: {getattr(case, 'func', case).__doc__}")
        print(case().to_string(float_format="{:.4g}".format), end="\n\n", flush=True)


if __name__ == "__main__":
    main(sys.argv[1:])

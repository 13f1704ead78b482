"""Studies and inspection beside shap and scikit-learn.

Run ``python -m benchmarks.studies [study|loops|dependence|importance] [model ...]``.
"""

import sys
from functools import partial
from time import perf_counter

import numpy as np
import shap
from catboost import CatBoostRegressor
from lightgbm import LGBMRegressor
from sklearn import ensemble, inspection
from sklearn.base import clone
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.model_selection import KFold
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.neural_network import MLPClassifier
from xgboost import XGBClassifier, XGBRegressor

from benchmarks import families, grid
from benchmarks.data import credit, hotel_rates
from benchmarks.race import rows_of, time_peers
from benchmarks.timing import best_of
from skshap import Explainer, cross_val_explain
from skshap.inspection import partial_dependence, permutation_importance

N_BACKGROUND = 100
#: shap's time is in proportion to the rows, so it explains only so many of a fold.
SHAP_ROWS = 300

#: Each model, its data, and the column of its partial dependence.
TREES = {
    "forest": (ensemble.RandomForestClassifier(random_state=0), credit, 8),
    "gradient": (ensemble.GradientBoostingClassifier(random_state=0), credit, 8),
    "histogram": (ensemble.HistGradientBoostingRegressor(), hotel_rates, 0),
    "xgboost": (XGBRegressor(n_estimators=300), hotel_rates, 0),
    "xgboost-class": (XGBClassifier(), credit, 8),
    "lightgbm": (LGBMRegressor(verbose=-1), hotel_rates, 0),
    "catboost": (
        CatBoostRegressor(iterations=300, verbose=0, allow_writing_files=False),
        hotel_rates,
        0,
    ),
}
OTHERS = {
    "ridge": (Ridge(), hotel_rates, 0),
    "logistic": (LogisticRegression(), credit, 8),
    "bayes": (GaussianNB(), credit, 8),
    "mlp": (MLPClassifier(early_stopping=True, random_state=0), credit, 8),
    "knn": (KNeighborsClassifier(), credit, 8),
}

#: Where each study's model comes from, its data and model, and its rows.
LOOPS = [
    (grid, "diamonds", "ridge", 50_000),
    (grid, "diamonds", "XGBoost", 100),
    (grid, "raw diamonds", "XGBoost Pipeline", 10_000),
    (grid, "ames frame", "LightGBM", 2500),
    (grid, "ames frame", "forest", 2500),
    (grid, "digits", "pruned classes", 1500),
    (grid, "digits", "logistic", 1500),
    (grid, "sparse words", "XGBoost", 1000),
    (families, "5 columns", "MLP", 1000),
    (families, "5 columns", "SVR", 1000),
    (families, "cells", "Bayes", 100),
]


class TimedXGBRegressor(XGBRegressor):
    """Keeps every fold's model, and the time that training it took."""

    trained: list = []  # noqa: RUF012

    def fit(self, X, y):
        start = perf_counter()
        super().fit(X, y)
        self.trained.append((self, perf_counter() - start))
        return self


def report(name, ours, theirs, difference):
    print(
        f"  {name:<14}{ours:>8.3f} s  peer {theirs:>7.3f} s {theirs / ours:>7.1f}x"
        f"   largest difference {difference:.1e}"
    )


def study(_names):
    print(
        f"Five folds of XGBoost (300 x depth 6) on hotel_rates, background of "
        f"{N_BACKGROUND}, without training; shap scaled up from {SHAP_ROWS} rows a fold"
    )
    X, y = hotel_rates()
    model = TimedXGBRegressor(n_estimators=300)
    explainer = Explainer(model, max_background=N_BACKGROUND, progress=False)
    cross_val_explain(explainer, X[:1000], y[:1000], cv=2)
    model.trained.clear()
    start = perf_counter()
    values = cross_val_explain(explainer, X, y).explanation.values
    ours = perf_counter() - start - sum(seconds for _, seconds in model.trained)

    theirs = difference = 0.0
    for (fitted, _), (train, test) in zip(model.trained, KFold().split(X), strict=True):
        explainer.set_params(estimator=fitted).fit(X[train])
        # shap takes no weights, so a row that was chosen twice is repeated.
        counts = np.rint(N_BACKGROUND * explainer.background_weight_).astype(int)
        rows = explainer.background_.repeat(counts, axis=0)
        start = perf_counter()
        masker = shap.maskers.Independent(rows, max_samples=len(rows))
        peer = shap.TreeExplainer(fitted.get_booster(), masker)
        ready = perf_counter()
        some = peer.shap_values(X[test[:SHAP_ROWS]], check_additivity=False)
        theirs += ready - start + (perf_counter() - ready) * len(test) / SHAP_ROWS
        difference = max(difference, np.abs(some - values[test[:SHAP_ROWS]]).max())
    report("xgboost", ours, theirs, difference)


def loops(names):
    print(
        "Five folds with training and scoring, background of 100, against five times "
        "a loop's first fold with the fastest peer"
    )
    for source, data, name, n_rows in LOOPS:
        if not names or name in names:
            (case,) = source.cases(data, name, (n_rows // 5, N_BACKGROUND))
            X, y = (rows_of(part, np.arange(n_rows)) for part in grid.DATA[data]())
            ours, theirs = _loop(case, source.MODELS[name], X, y)
            print(
                f"  {f'{data}, {name}, {n_rows:,} rows':<46}{ours:>8.3f} s"
                f"  peer {theirs:>8.3f} s {theirs / ours:>7.1f}x"
            )


def _loop(case, model, X, y):
    # A linear model takes every row, which is quicker than choosing some.
    most = None if isinstance(model, Ridge | LogisticRegression) else N_BACKGROUND
    explainer = case.explainer(model, max_background=most, progress=False)
    study = partial(cross_val_explain, explainer, X, y, cv=KFold())
    study()
    train, test = next(KFold().split(X))

    def train_and_score():
        fitted = clone(model).fit(rows_of(X, train), rows_of(y, train))
        fitted.score(rows_of(X, test), rows_of(y, test))
        return fitted

    background = rows_of(X, train[:N_BACKGROUND])
    peers, _ = time_peers(case, train_and_score(), background, rows_of(X, test))
    fold = best_of(train_and_score) + min(seconds for seconds, _ in peers.values())
    return best_of(study), 5 * fold


def compare(models, names, pair, key):
    """Time ``pair(model, X, y, column)``: our call and scikit-learn's."""
    for name in names or models:
        model, load, column = models[name]
        X, y = load()
        ours, theirs = pair(model.fit(X, y), X, y, column)
        results = []
        peer = best_of(lambda f=theirs, r=results: r.append(f()), budget=1)
        difference = np.abs(ours()[key] - results[0][key]).max()
        report(name, best_of(ours, budget=1), peer, difference)


def dependence(names):
    print("Partial dependence on 100 points, all rows, against method='brute'")

    def pair(model, X, y, column):
        functions = partial_dependence, inspection.partial_dependence
        return [partial(f, model, X, [column], method="brute") for f in functions]

    compare(TREES, names, pair, "average")


def importance(names):
    print("Permutation importance, 5 repeats, all rows, against scikit-learn")

    def pair(model, X, y, column):
        functions = permutation_importance, inspection.permutation_importance
        return [partial(f, model, X, y, random_state=0) for f in functions]

    compare(TREES | OTHERS, names, pair, "importances")


if __name__ == "__main__":
    sections = {f.__name__: f for f in (study, loops, dependence, importance)}
    for section in sys.argv[1:2] or sections:
        sections[section](sys.argv[2:])

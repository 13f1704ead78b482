"""Every other explainer and model family, beside shap's method at the same budget.

Run ``python -m benchmarks.families [word ...]``. Times include ``fit``, except
that one row is served, as in ``grid``.
"""

import logging
import warnings
from functools import cache, partial
from typing import Any

import numpy as np
import shap
from sklearn.base import clone
from sklearn.calibration import CalibratedClassifierCV
from sklearn.decomposition import PCA
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier, KNeighborsRegressor
from sklearn.neural_network import MLPClassifier, MLPRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVR
from xgboost import XGBClassifier

import skshap
from benchmarks.grid import DATA
from benchmarks.peers import Explain
from benchmarks.race import Case, at_sizes, main


def _scaled(*steps: Any) -> Any:
    return make_pipeline(StandardScaler(), *steps)


MODELS = {
    "MLP": _scaled(MLPRegressor(max_iter=20, random_state=0)),
    "MLP classes": MLPClassifier(max_iter=50, random_state=0),
    "neighbours": KNeighborsRegressor(),
    "neighbours classes": KNeighborsClassifier(),
    "SVR": _scaled(SVR(max_iter=1000)),
    "logistic": LogisticRegression(tol=0.1),
    "XGBoost": XGBClassifier(n_estimators=50),
    "calibrated": CalibratedClassifierCV(LogisticRegression(tol=0.1)),
    "Bayes": GaussianNB(),
    "PCA": _scaled(PCA(3), Ridge()),
    "callable": Ridge(),
}


@cache
def trained(data: str, model: str) -> tuple[Any, Any]:
    X, y = DATA[data]()
    fitted = clone(MODELS[model]).fit(X, y)
    if model == "callable":
        coef = fitted.coef_ / (10 * y.std())
        return (lambda rows: np.tanh(rows @ coef)), X
    return fitted, X


def _output(model: Any) -> Explain:
    if not hasattr(model, "predict_proba"):
        # Given a bound method, shap tries to change its Pipeline's column names.
        return partial(getattr(model, "predict", model))
    columns = 1 if len(model.classes_) == 2 else slice(None)
    return lambda X: model.predict_proba(X)[:, columns]


def _masker(background: Any) -> Any:
    return shap.maskers.Independent(background, max_samples=len(background))


def kernel(model: Any, background: Any, pairs: bool) -> Explain:
    explainer = shap.KernelExplainer(_output(model), background)
    return partial(explainer.shap_values, l1_reg=0, silent=True)


def exact(model: Any, background: Any, pairs: bool) -> Explain | None:
    if background.shape[1] > 11:
        return None
    explainer = shap.ExactExplainer(_output(model), _masker(background))
    return lambda X: explainer(X, silent=True).values


def walks(count: int, model: Any, background: Any, pairs: bool) -> Explain:
    explainer = shap.PermutationExplainer(_output(model), _masker(background), seed=0)
    budget = count * (2 * background.shape[1] + 1)
    return lambda X: explainer(X, max_evals=budget, silent=True).values


#: shap has no Deep or RBF method for these models, so its quickest estimate stands in.
PEERS = {
    "Explainer": {"kernel": kernel, "exact": exact},
    "ExactExplainer": {"kernel": kernel, "exact": exact},
    "KernelExplainer": {"kernel": kernel, "exact": exact},
    "PermutationExplainer": {"permutation": partial(walks, 32)},
    "DeepExplainer": {"one walk": partial(walks, 1)},
    "RBFExplainer": {"one walk": partial(walks, 1)},
}


def cases(
    data: str, model: str, *sizes: tuple[int, int], kind: str = "Explainer"
) -> list[Case]:
    """Classifiers give probabilities."""
    scale = "predict_proba" if hasattr(MODELS[model], "predict_proba") else "auto"
    return at_sizes(
        f"{data}, {model}, {kind}",
        partial(trained, data, model),
        sizes,
        explainer=partial(getattr(skshap, kind), response_method=scale),
        peers=PEERS[kind],
        agreement=1e-4 if kind == "ExactExplainer" else 0.3,
        confirmed=kind != "DeepExplainer",
    )


USUAL = (1, 100), (100, 100)
CASES = [
    *cases("5 columns", "MLP", (1, 1), *USUAL, (10_000, 100), kind="ExactExplainer"),
    *cases("5 columns", "callable", (1, 1), *USUAL, (10**6, 1), kind="ExactExplainer"),
    *cases("5 columns", "neighbours", *USUAL, (1, 10_000)),
    *cases("5 columns", "PCA", *USUAL, (10_000, 100)),
    *cases("5 columns", "SVR", *USUAL, (10_000, 100), kind="RBFExplainer"),
    *cases("diamonds", "callable", *USUAL, kind="ExactExplainer"),
    *cases(
        "diamonds", "MLP", *USUAL, (10_000, 100), (1, 100_000), kind="DeepExplainer"
    ),
    *cases("ames frame", "MLP", (1, 1), *USUAL, kind="KernelExplainer"),
    *cases("ames frame", "PCA", *USUAL, kind="PermutationExplainer"),
    *cases("cells", "logistic", (1, 1), *USUAL),
    *cases("cells", "calibrated", *USUAL),
    *cases("cells", "XGBoost", *USUAL, kind="PermutationExplainer"),
    *cases("cells", "Bayes", (1, 1), (1, 100), (100, 10), kind="KernelExplainer"),
    *cases("digits", "MLP classes", *USUAL),
    *cases("digits", "MLP classes", *USUAL, kind="DeepExplainer"),
    *cases("digits", "XGBoost", (1, 100), (100, 10)),
    *cases("digits", "neighbours classes", (1, 1), (1, 100)),
    *cases("qsar", "MLP", (1, 1), (1, 100), (100, 10)),
    *cases("qsar", "SVR", *USUAL, kind="RBFExplainer"),
    *cases("qsar", "callable", (1, 10), kind="PermutationExplainer"),
    *cases("sparse words", "callable", (1, 100), (100, 10), kind="KernelExplainer"),
    *cases("sparse words", "neighbours", (1, 10)),
]

if __name__ == "__main__":
    warnings.simplefilter("ignore")
    logging.disable(logging.WARNING)
    model, X = trained("5 columns", "callable")
    for compiling in (exact, partial(walks, 1)):
        compiling(model, X[:5], False)(X[5:7])
    main(CASES)

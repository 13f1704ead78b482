"""The other implementations of tree and linear SHAP, behind one interface.

A peer takes a model, a background or None, and whether interactions are wanted. It
returns a function from rows to values, shaped like skshap's, or None if it does not
apply. Their own additivity checks are off, which favours them.
"""

from collections.abc import Callable
from typing import Any

import catboost
import numpy as np
import pandas as pd
import shap
import shapiq
import xgboost
from scipy import sparse
from woodelf import WoodelfExplainer

Explain = Callable[[Any], np.ndarray]
Peer = Callable[[Any, Any, bool], Explain | None]


def _library(model: Any) -> str:
    return type(model).__module__.partition(".")[0]


def _is_linear(model: Any) -> bool:
    return hasattr(model, "coef_")


def _dense(X: Any) -> Any:
    return X.toarray() if sparse.issparse(X) else X


def _without_bias(values: Any, X: Any, pairs: bool) -> np.ndarray:
    """Bring (rows, [outputs,] M + 1[, M + 1]) to skshap's shape."""
    if isinstance(values, list):
        values = sparse.hstack(values)
    size = [X.shape[1] + 1] * (1 + pairs)
    values = _dense(values).reshape(X.shape[0], -1, *size)[..., :-1]
    return np.moveaxis(values[..., :-1, :] if pairs else values, 1, -1)


def own(model: Any, background: Any, pairs: bool) -> Explain | None:
    """The booster's own path-dependent values."""
    library = _library(model)

    def contributions(X: Any) -> Any:
        if library == "xgboost":
            option = "pred_interactions" if pairs else "pred_contribs"
            return model.get_booster().predict(xgboost.DMatrix(X), **{option: True})
        if library == "lightgbm":
            return model.booster_.predict(X, pred_contrib=True)
        return model.get_feature_importance(catboost.Pool(X), type="ShapValues")

    if (
        background is not None
        or library == "sklearn"
        or (pairs and library != "xgboost")
    ):
        return None
    return lambda X: _without_bias(contributions(X), X, pairs)


def with_shap(model: Any, background: Any, pairs: bool) -> Explain | None:
    """shap, which hands boosters without a background to their own code."""
    if own(model, background, pairs) or (pairs and background is not None):
        return None
    masker = None
    if background is not None:
        masker = shap.maskers.Independent(background, max_samples=background.shape[0])
    if _is_linear(model):
        return shap.LinearExplainer(model, masker).shap_values
    explainer = shap.TreeExplainer(model, masker)
    if pairs:
        return lambda X: explainer.shap_interaction_values(_dense(X))
    return lambda X: explainer.shap_values(_dense(X), check_additivity=False)


def with_woodelf(model: Any, background: Any, pairs: bool) -> Explain | None:
    """Woodelf, whose tables for single outputs grow exponentially with depth."""
    depth = getattr(model, "max_depth", 6)
    deep = _library(model) == "sklearn" and depth is None
    if _is_linear(model) or deep or len(getattr(model, "classes_", ())) > 2:
        return None

    def frame(X: Any) -> pd.DataFrame:
        X = pd.DataFrame(_dense(X))
        return X.rename(columns=lambda c: c if isinstance(c, str) else f"f{c}")

    explainer = WoodelfExplainer(
        model, None if background is None else frame(background)
    )
    method = explainer.shap_interaction_values if pairs else explainer.shap_values
    return lambda X: method(frame(X), verbose=False)


def with_shapiq(model: Any, background: Any, pairs: bool) -> Explain | None:
    """shapiq's own kernels, on scikit-learn's regressors."""
    if _library(model) != "sklearn" or _is_linear(model) or hasattr(model, "classes_"):
        return None
    explainer = shapiq.TreeExplainer(
        model,
        mode="pathdependent" if background is None else "interventional",
        reference_dataset=None
        if background is None
        else np.asarray(_dense(background)),
        index="SII" if pairs else "SV",
        max_order=1 + pairs,
        backend="shapiq",
    )

    def matrix(result: Any) -> np.ndarray:
        values = result.get_n_order_values(1)
        if not pairs:
            return values
        halves = result.get_n_order_values(2) / 2
        return halves + np.diag(values - halves.sum(axis=1))

    return lambda X: np.array(
        [matrix(r) for r in explainer.explain_X(np.asarray(_dense(X)))]
    )


def behind_steps(
    peer: Peer, model: Any, background: Any, pairs: bool
) -> Explain | None:
    """No peer reads a Pipeline, so its user runs the steps and explains the last."""
    prepare = model[:-1].transform
    explain = peer(
        model[-1], None if background is None else prepare(background), pairs
    )
    return explain and (lambda X: explain(prepare(X)))


PEERS: dict[str, Peer] = {
    "own": own,
    "shap": with_shap,
    "woodelf": with_woodelf,
    "shapiq": with_shapiq,
}

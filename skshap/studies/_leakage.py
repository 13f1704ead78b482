"""Refuse models that a fold cannot train anew, since they may know its test rows."""

from typing import Any

from sklearn.frozen import FrozenEstimator

from skshap._models import registry
from skshap._models.nesting import parts_of
from skshap.explainers._base import BaseExplainer


def check_retrainable(explainer: Any) -> None:
    """Raise unless all that learns from the target starts afresh in a clone."""
    if not isinstance(explainer, BaseExplainer):
        raise ValueError(
            f"Expected an explainer, got a {type(explainer).__name__}. Pass the model "
            "inside one, as Explainer(model)."
        )
    for part in parts_of(explainer):
        if isinstance(part, BaseExplainer) and not registry.is_trainable(
            part.estimator
        ):
            _refuse(part.estimator)
        if isinstance(part, FrozenEstimator) and _is_supervised(part.estimator):
            _refuse(part)


def _is_supervised(estimator: Any) -> bool:
    return any(hasattr(p, "fit") and registry.needs_y(p) for p in parts_of(estimator))


def _refuse(model: Any) -> None:
    frozen = "frozen " if isinstance(model, FrozenEstimator) else ""
    raise ValueError(
        f"A {frozen}{type(registry.unwrap(model)).__name__} cannot be trained anew in "
        "each fold, so it may have seen the rows that it would explain as held out. "
        "Pass a scikit-learn estimator that is not frozen. If the model was trained "
        "on other rows, it needs no folds: use the explainer itself."
    )

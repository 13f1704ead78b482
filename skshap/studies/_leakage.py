"""Refuse models that a fold cannot train anew, since they may know its test rows."""

from typing import Any

from sklearn.frozen import FrozenEstimator

from skshap._models import registry
from skshap._models.nesting import parts_of
from skshap.explainers._base import BaseExplainer

#: Where the transformers live that ignore the target, unless their tags require one.
#: Tags alone do not tell: SelectKBest's, and most users' classes', require none.
_UNSUPERVISED = (
    "sklearn.cluster.",
    "sklearn.compose.",
    "sklearn.decomposition.",
    "sklearn.feature_extraction.",
    "sklearn.feature_selection._variance_threshold",
    "sklearn.frozen.",
    "sklearn.impute.",
    "sklearn.kernel_approximation",
    "sklearn.manifold.",
    "sklearn.pipeline",
    "sklearn.preprocessing.",
    "sklearn.random_projection",
)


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
        if isinstance(part, FrozenEstimator) and not _ignores_target(part.estimator):
            _refuse(part)


def _ignores_target(step: Any) -> bool:
    return hasattr(step, "get_params") and all(
        type(part).__module__.startswith(_UNSUPERVISED) and not registry.needs_y(part)
        for part in parts_of(step)
    )


def _refuse(model: Any) -> None:
    frozen = "frozen " if isinstance(model, FrozenEstimator) else ""
    raise ValueError(
        f"A {frozen}{type(registry.unwrap(model)).__name__} cannot be trained anew in "
        "each fold, so it may have seen the rows that it would explain as held out. "
        "Pass a scikit-learn estimator that is not frozen. If it was trained on "
        "other rows, it needs no folds: apply a step to X beforehand, or use a "
        "model's explainer by itself."
    )

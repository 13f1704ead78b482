"""Score outputs that are already computed with scikit-learn's scorers."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

import numpy as np
from sklearn.base import ClassifierMixin, RegressorMixin
from sklearn.metrics import check_scoring, get_scorer
from sklearn.utils import Tags, get_tags

from skshap._models.nesting import last_step
from skshap._models.response import SPACES
from skshap._models.steps.chain import spare
from skshap._typing import Array

#: From the name of a method to its output.
Outputs = Callable[[str], Any]
Score = float | dict[str, float]

#: The power of the errors that each scorer averages, and the root of that mean.
_ERRORS = {
    "neg_mean_absolute_error": (1, 1),
    "neg_mean_squared_error": (2, 1),
    "neg_root_mean_squared_error": (2, 2),
}


class Judge:
    """A scorer with its target and weights."""

    def __init__(self, estimator: Any, scoring: Any, y: Any, weights: Any) -> None:
        self.estimator, self.y, self.weights = estimator, y, weights
        self.scoring = _default_scoring(estimator) if scoring is None else scoring
        self.scorer = check_scoring(estimator, self.scoring)
        self._options = {} if weights is None else {"sample_weight": weights}
        self._quick: Callable[[Array], float] | None = None

    @property
    def needs_only_outputs(self) -> bool:
        """Whether every scorer is a metric of one response, and blind to the rows."""
        scoring = self.scoring
        if isinstance(scoring, Mapping):
            scoring = list(scoring.values())
        scorers = scoring if isinstance(scoring, list | tuple | set) else [scoring]
        return all(isinstance(s, str | type(get_scorer("r2"))) for s in scorers)

    def of_rows(self, X: Any) -> Score:
        """Score the model itself."""
        return self.scorer(self.estimator, spare(X), self.y, **self._options)

    def of_outputs(self, outputs: Outputs) -> Score:
        """Score the model's outputs."""
        if self._quick is not None:
            return self._quick(outputs("predict"))
        return self.scorer(_StandIn(self.estimator), outputs, self.y, **self._options)

    def skip_checks(self, predictions: Any) -> bool:
        """Compute the usual metrics directly, once the scorer has accepted ``y``.

        Its checks of ``y`` can take longer than the model's predictions. Tells
        whether the metric is one of those.
        """
        y = np.asarray(self.y)
        if y.ndim != 1 or np.shape(predictions) != y.shape or len(y) < 2:
            return False
        if self.scoring == "accuracy":
            self._quick = partial(_accuracy, y, self.weights)
        elif isinstance(self.scoring, str) and self.scoring in _ERRORS:
            y = y.astype(np.float64)
            self._quick = partial(_error, y, self.weights, *_ERRORS[self.scoring])
        elif self.scoring == "r2":
            y = y.astype(np.float64)
            variance = _mean_square(
                y - np.average(y, weights=self.weights), self.weights
            )
            self._quick = partial(_r2, y, self.weights, variance) if variance else None
        return self._quick is not None


def _accuracy(y: Array, weights: Array | None, predictions: Array) -> float:
    return float(np.average(predictions == y, weights=weights))


def _error(
    y: Array, weights: Array | None, power: int, root: int, predictions: Array
) -> float:
    return -(
        float(np.average(np.abs(y - predictions) ** power, weights=weights))
        ** (1 / root)
    )


def _r2(y: Array, weights: Array | None, variance: float, predictions: Array) -> float:
    return 1 - _mean_square(y - predictions, weights) / variance


def _mean_square(errors: Array, weights: Array | None) -> float:
    return float(np.average(errors * errors, weights=weights))


def _default_scoring(estimator: Any) -> str | None:
    """Name the metric of the model's ``score``, if it is one of the usual two."""
    usual = {RegressorMixin.score: "r2", ClassifierMixin.score: "accuracy"}
    return usual.get(getattr(type(last_step(estimator)), "score", None))


class _StandIn:
    """Looks like the model to a scorer, but takes ``Outputs`` in place of rows."""

    def __init__(self, estimator: Any) -> None:
        self.estimator = estimator

    def __sklearn_tags__(self) -> Tags:
        return get_tags(self.estimator)

    def __getattr__(self, name: str) -> Any:
        attribute = getattr(self.estimator, name)
        if name not in (*SPACES, "predict_log_proba"):
            return attribute

        def method(outputs: Outputs) -> Any:
            return outputs(name)

        method.__name__ = name
        return method

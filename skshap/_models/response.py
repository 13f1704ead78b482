"""A model's own output, on the scale that the user asked for."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
from sklearn.base import is_classifier, is_outlier_detector

from skshap._typing import Array

SPACES = {
    "predict": "prediction",
    "predict_proba": "probability",
    "decision_function": "margin",
}

#: Projects a binary classifier's one margin to a column for each class.
BOTH_SIGNS = np.array([[-1.0, 1.0]])


@dataclass(frozen=True)
class Response:
    """A picklable ``function`` from the model's input to ``(n,)`` or ``(n, K)`` numbers.

    A classifier has a column for each class on every scale: a binary margin ``m`` is
    ``(-m, m)``, and ``predict`` is 1 for the predicted class and 0 for the others.
    """

    function: Callable[[Any], Any]
    #: A key of ``SPACES``, or a reader's own name for another scale (a margin).
    method: str
    #: "regression", "classification" or "anomaly".
    task: str
    #: A name for each column; without them the columns are numbered.
    labels: list[Hashable] | None = None
    #: The columns that each value of ``target`` selects, where that is not the one
    #: with that label. The key None holds the default.
    targets: dict[Hashable, list[int]] | None = None


def respond(estimator: Any, method: str) -> Response:
    """Respond through scikit-learn's methods, or by calling a callable."""
    if not hasattr(estimator, "fit"):
        return Response(
            estimator, "predict" if method == "auto" else method, "regression"
        )
    if method == "auto":
        offered = ["predict_proba", "decision_function", "predict"]
        method = next((m for m in offered if hasattr(estimator, m)), "predict")
    if not hasattr(estimator, method):
        raise ValueError(
            f"{type(estimator).__name__} has no {method}. Set response_method to one of "
            f"{['auto', *(m for m in SPACES if hasattr(estimator, m))]}."
        )
    function = getattr(estimator, method)
    if is_classifier(estimator):
        classes = estimator.classes_.tolist()
        function = partial(_for_each_class, function, method, estimator.classes_)
        return Response(function, method, "classification", classes)
    task = "anomaly" if is_outlier_detector(estimator) else "regression"
    return Response(function, method, task)


def _for_each_class(function: Any, method: str, classes: Array, X: Any) -> Array:
    output = np.asarray(function(X))
    if method == "predict":
        return output.reshape(-1, 1) == classes
    return np.column_stack([-output, output]) if output.ndim == 1 else output

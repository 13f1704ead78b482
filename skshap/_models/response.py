"""A model's own output, on the scale that the user asked for."""

from collections.abc import Callable, Collection, Hashable, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import combinations
from typing import Any

import numpy as np
from sklearn.base import BaseEstimator, is_outlier_detector

from skshap._typing import Array
from skshap.exceptions import UnsupportedModelError

SPACES = {
    "predict": "prediction",
    "predict_proba": "probability",
    "decision_function": "margin",
}

#: Projects a binary classifier's one margin to a column for each class.
BOTH_SIGNS = np.array([[-1.0, 1.0]])


@dataclass(frozen=True)
class Response:
    """A picklable ``function`` from a model's input to ``(n,)`` or ``(n, K)`` numbers.

    A classifier has a column for each class on every scale: a binary margin ``m`` is
    ``(-m, m)``, and ``predict`` is 1 for the predicted class and 0 for the others.
    One with a list of ``classes_`` has those columns for one output after another.
    A multilabel classifier that gives one number for each label keeps those columns.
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
    if callable(estimator) and not hasattr(estimator, "fit"):
        return _of_callable(estimator, method)
    offered = offered_methods(estimator)
    if hasattr(estimator, "support_vectors_") and "decision_function" in offered:
        offered.sort(key=lambda name: name != "decision_function")
    method = choose(estimator, method, offered)
    function = getattr(estimator, method)
    classes = getattr(estimator, "classes_", None)
    if classes is None:
        anomaly = isinstance(estimator, BaseEstimator) and is_outlier_detector(
            estimator
        )
        return Response(function, method, "anomaly" if anomaly else "regression")
    if _is_multilabel(estimator):
        return of_labels(function, method, len(classes))
    if isinstance(classes, list) and np.ndim(classes[0]):
        return _of_outputs(function, method, classes)
    by_pair = getattr(estimator, "decision_function_shape", "") == "ovo"
    if by_pair and method == "decision_function" and len(classes) > 2:
        pairs: list[Hashable] = [f"{a} vs {b}" for a, b in combinations(classes, 2)]
        return Response(function, method, "classification", pairs)
    return of_classes(function, method, classes)


def respond_on_margin(estimator: Any, method: str) -> Response:
    """Respond for a model whose "auto" is ``decision_function``, if it has one."""
    if method == "auto" and hasattr(estimator, "decision_function"):
        method = "decision_function"
    return respond(estimator, method)


def offered_methods(estimator: Any) -> list[str]:
    """List the model's response methods, the default first."""
    preferred = ["predict_proba", "decision_function", "predict"]
    return [method for method in preferred if hasattr(estimator, method)]


def choose(estimator: Any, method: str, offered: Collection[str]) -> str:
    """Check a ``response_method``; "auto" is the first that is ``offered``."""
    name = type(estimator).__name__
    if not offered:
        raise UnsupportedModelError(
            f"A {name} has no predict, predict_proba or decision_function to explain. "
            "Pass a model that has one, or a function from rows to numbers."
        )
    if method == "auto":
        return next(iter(offered))
    if method not in offered:
        raise ValueError(
            f"{name} has no {method}. Set response_method to one of "
            f"{['auto', *offered]}."
        )
    return method


def of_regressor(
    estimator: Any, method: str, predict: Any, margin: Any, *, has_link: bool
) -> Response:
    """Respond for a regressor that has a margin; without a link the two are one."""
    functions = {"predict": predict, "decision_function": margin}
    method = choose(estimator, method, sorted(functions, reverse=not has_link))
    return Response(functions[method], method, "regression")


def of_classes(function: Any, method: str, classes: Sequence[Any] | Array) -> Response:
    """Respond with a column for each class."""
    classes = np.asarray(classes)
    function = partial(_for_each_class, function, method, classes)
    return Response(function, method, "classification", classes.tolist())


def of_labels(function: Any, method: str, n_labels: int) -> Response:
    """Respond for a multilabel classifier that gives one number for each label."""
    labels = list(range(n_labels))
    return Response(function, method, "classification", [*labels], {None: labels})


def _of_outputs(function: Any, method: str, classes: list[Array]) -> Response:
    """Respond for several outputs; if all are binary, positive classes come first."""
    labels: list[Hashable] = []
    targets: dict[Hashable, list[int]] = {}
    skip = int(all(len(own) <= 2 for own in classes))
    for k, own in enumerate(classes):
        places = list(range(len(labels), len(labels) + len(own)))
        targets[k] = places[-1:] if skip else places
        labels += [f"y{k}={label}" for label in own]
    targets[None] = [place for places in targets.values() for place in places]
    function = partial(_for_each_output, function, method, classes)
    return Response(function, method, "classification", labels, targets)


def _of_callable(function: Any, method: str) -> Response:
    """Take ``method`` as the user's word for what the function returns."""
    if method == "predict_proba":
        function = partial(_for_each_class, function, method, None)
        return Response(function, method, "classification")
    return Response(function, "predict" if method == "auto" else method, "regression")


def _is_multilabel(estimator: Any) -> bool:
    if getattr(estimator, "out_activation_", "") == "logistic":
        return estimator.n_outputs_ > 1
    return getattr(estimator, "multilabel_", False)


def _for_each_class(function: Any, method: str, classes: Array | None, X: Any) -> Array:
    return _class_columns(np.asarray(function(X)), method, classes)


def _for_each_output(function: Any, method: str, classes: list[Array], X: Any) -> Array:
    outputs = function(X)
    if not isinstance(outputs, list):
        outputs = np.asarray(outputs).T
    pairs = zip(outputs, classes, strict=True)
    return np.hstack([_class_columns(output, method, own) for output, own in pairs])


def _class_columns(output: Array, method: str, classes: Array | None) -> Array:
    if method == "predict":
        if output.ndim == 2 and output.shape[1] > 1:
            return output
        return output.reshape(-1, 1) == classes
    if output.ndim != 1:
        return output
    other = 1 - output if method == "predict_proba" else -output
    return np.column_stack([other, output])

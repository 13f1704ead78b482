"""The explainers' parameters: what each may be, and the docs of the shared ones."""

from collections.abc import Callable, Hashable, Mapping
from inspect import cleandoc
from numbers import Integral
from textwrap import indent
from typing import Any, TypeVar

import numpy as np

from skshap._models.response import SPACES
from skshap.exceptions import UnsupportedModelError

Class = TypeVar("Class", bound=type)


def _is_count(value: Any) -> bool:
    return (
        isinstance(value, Integral) and not isinstance(value, bool) and int(value) > 0
    )


def _one_of(*options: Any) -> Callable[[Any], bool]:
    return lambda value: isinstance(value, Hashable) and value in options


_RULES: dict[str, tuple[Callable[[Any], bool], str]] = {
    "response_method": (_one_of("auto", *SPACES), f"one of {['auto', *SPACES]}"),
    "target": (lambda v: isinstance(v, Hashable), "one class label or output index"),
    "feature_groups": (
        lambda v: v is None or isinstance(v, Mapping),
        "None or a dict of the form {'name': [columns]}",
    ),
    "max_background": (
        lambda v: _is_count(v) or _one_of("auto", None)(v),
        "'auto', None or a positive integer",
    ),
    "check_efficiency": (_one_of(True, False), "True or False"),
    "n_jobs": (
        lambda v: v is None or (isinstance(v, Integral) and v != 0),
        "None or an integer other than 0",
    ),
    "random_state": (
        lambda v: (
            _is_count(v) or _one_of(0, None)(v) or type(v) is np.random.RandomState
        ),
        "None, an integer of 0 or more, or a RandomState",
    ),
    "progress": (_one_of("auto", True, False), "'auto', True or False"),
    "n_coalitions": (lambda v: v is None or _is_count(v), "None or a positive integer"),
    "n_permutations": (_is_count, "a positive integer"),
    "feature_perturbation": (
        _one_of("auto", "interventional", "tree_path_dependent"),
        "'auto', 'interventional' or 'tree_path_dependent'",
    ),
}


def check_parameters(explainer: Any) -> None:
    """Raise for the first parameter that is not valid."""
    for name, (is_valid, expected) in _RULES.items():
        if hasattr(explainer, name) and not is_valid(value := getattr(explainer, name)):
            raise ValueError(f"{name} must be {expected}; got {value!r}.")
    check_is_model(explainer.estimator)


def check_is_model(estimator: Any) -> None:
    """Raise for something that cannot predict, even once it is fitted."""
    # An unfitted Stacking model has its methods on the class only.
    predicts = callable(estimator) or any(
        hasattr(type(estimator), m) or hasattr(estimator, m) for m in SPACES
    )
    if isinstance(estimator, type) or not predicts:
        raise UnsupportedModelError(
            f"Cannot explain {estimator!r}. Pass an estimator instance with a predict "
            "method, a Pipeline, a native booster or a function of the rows."
        )


_PARAMETERS = """\
response_method : {"auto", "predict", "predict_proba", "decision_function"}, \
default="auto"
    The scale to explain. "decision_function" is the raw margin of any model that
    has one, boosters and log-link regressors too. "predict" of a classifier is 1
    for the predicted class and 0 for the others. "auto" is the scale on which the
    model is a sum: the margin of boosters, GLMs and SVCs, the probability of
    forests; otherwise a classifier's probability and a regressor's prediction.
target : class label or int, default=None
    The class or output to explain. By default, a binary classifier's positive
    class, and all outputs of any other model.
feature_groups : dict of str to list of columns, default=None
    Columns, by name or position, that are known or unknown together. Each group
    gets one value, at the place of its earliest column.
max_background : "auto", int or None, default="auto"
    How many representative rows of the background to keep; None keeps all. "auto"
    keeps all where that costs no more (linear models, shallow trees), else 200.
check_efficiency : bool, default=True
    Raise ``EfficiencyError`` unless base value and values add up to the model's
    own output, within 1e-6 of its scale or the rounding of a float32 model.
n_jobs : int, default=-1
    Threads, at most ``NUMBA_NUM_THREADS``. -1 means all.
random_state : int, RandomState or None, default=0
    Seeds the sampled methods, once, at ``fit``.
progress : "auto" or bool, default="auto"
    "auto" shows a bar after two seconds, in a terminal or notebook."""

_ATTRIBUTES = """\
estimator_ : object
    The model that is explained: the given one, or its trained clone.
method_ : str
    The method that runs.
background_ : frame, array, sparse matrix or None
    The background rows that are used.
background_weight_ : ndarray or None
    Their weights, which sum to one.
base_value_ : float or ndarray of shape (n_outputs,)
    The mean output over the background.
output_space_ : {"prediction", "probability", "margin"}
    The unit of the values.
n_features_in_ : int
    The number of the model's columns.
feature_names_in_ : ndarray of str
    Their names, if the model or the background has any."""


def shared_docs(cls: Class) -> Class:
    """Fill the lines ``{parameters}`` and ``{attributes}`` of a class's docstring."""
    doc = cleandoc(cls.__doc__ or "")
    doc = doc.replace("{parameters}", _PARAMETERS).replace("{attributes}", _ATTRIBUTES)
    cls.__doc__ = indent(doc, "    ").lstrip() + "\n"
    return cls

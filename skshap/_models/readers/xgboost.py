"""XGBoost's scikit-learn wrappers and its ``Booster``."""

import json
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
import xgboost
from scipy import sparse

from skshap._data.schema import Columns
from skshap._data.table import as_table
from skshap._models import links, response
from skshap._models.encoding import Numeric
from skshap._models.forest import Forest
from skshap._models.linear import Linear
from skshap._models.readers._forests import bounds, used_columns, with_right_codes
from skshap._models.readers._ubjson import Joined, Parser
from skshap._models.readers._xgboost_input import (
    LinearInput,
    TreeInput,
    stored_codes,
    stored_levels,
)
from skshap._models.reading import Link, Reading, Term
from skshap._models.response import Response
from skshap._typing import Array
from skshap.exceptions import UnsupportedModelError

_EPS = float(np.finfo(np.float32).eps)
_ARRAYS = {
    "categories",
    "categories_nodes",
    "categories_sizes",
    "default_left",
    "left_children",
    "right_children",
    "split_conditions",
    "split_indices",
    "sum_hessian",
}
_LINKS: dict[str, Link] = {
    "binary:hinge": links.is_positive,
    "binary:logistic": links.sigmoid,
    "count:poisson": links.exp,
    "multi:softmax": links.softmax,
    "multi:softprob": links.softmax,
    "reg:gamma": links.exp,
    "reg:logistic": links.sigmoid,
    "reg:tweedie": links.exp,
    "survival:aft": links.exp,
    "survival:cox": links.exp,
}


@dataclass(frozen=True)
class _Objective:
    """What a model predicts, from the part that its dump and configuration share."""

    name: str
    n_classes: int
    n_targets: int
    classifies: bool

    @classmethod
    def of(cls, estimator: Any, learner: dict[str, Any]) -> "_Objective":
        name, sizes = learner["objective"]["name"], learner["learner_model_param"]
        classifies = isinstance(estimator, xgboost.XGBClassifier) or (
            isinstance(estimator, xgboost.Booster)
            and name.startswith(("binary:", "multi:"))
        )
        return cls(name, int(sizes["num_class"]), int(sizes["num_target"]), classifies)

    @property
    def width(self) -> int:
        return max(self.n_classes, self.n_targets)

    @property
    def is_ordered(self) -> bool:
        """Whether predicting keeps several quantiles or expectiles from crossing."""
        version = tuple(map(int, xgboost.__version__.split(".")[:2]))
        levels = self.name in ("reg:quantileerror", "reg:expectileerror")
        return levels and self.n_targets > 1 and version > (3, 2)


def columns(estimator: Any) -> Columns:
    booster = _booster(estimator)
    categorical = "c" in (booster.feature_types or ())
    levels = stored_levels(_model(_learner(booster))) if categorical else {}
    by_code = categorical and not levels
    return Columns(booster.feature_names, booster.num_features(), levels, by_code)


def is_fitted(estimator: Any) -> bool:
    return isinstance(estimator, xgboost.Booster) or estimator.__sklearn_is_fitted__()


def needs_y(estimator: Any) -> bool:
    return True


def respond(estimator: Any, method: str) -> Response:
    learner = json.loads(_booster(estimator).save_config())["learner"]
    objective = _Objective.of(estimator, learner)
    if isinstance(estimator, xgboost.Booster):
        is_linear = learner["gradient_booster"]["name"] == "gblinear"
        predict = partial(_through_dmatrix if is_linear else _in_place, estimator)
    else:
        predict = partial(_call, estimator.predict)
    margin = partial(predict, output_margin=True)
    if not objective.classifies:
        has_link = objective.name in _LINKS or objective.is_ordered
        return response.of_regressor(
            estimator, method, predict, margin, has_link=has_link
        )
    functions = {"decision_function": margin}
    if not isinstance(estimator, xgboost.Booster):
        functions["predict_proba"] = partial(_call, estimator.predict_proba)
        functions["predict"] = predict
    elif objective.name in ("binary:hinge", "multi:softmax"):
        functions["predict"] = predict
    elif objective.name == "binary:logitraw":
        method = "decision_function" if method == "predict" else method
    else:
        functions["predict_proba"] = predict
        method = "predict_proba" if method == "predict" else method
    method = response.choose(estimator, method, functions)
    if objective.n_targets > 1:
        return response.of_labels(functions[method], method, objective.n_targets)
    classes = getattr(estimator, "classes_", range(max(2, objective.n_classes)))
    return response.of_classes(functions[method], method, classes)


def read(estimator: Any, method: str) -> Reading:
    learner = _learner(_booster(estimator))
    objective = _Objective.of(estimator, learner)
    is_linear = learner["gradient_booster"]["name"] == "gblinear"
    margin = (_read_linear if is_linear else _read_trees)(estimator, learner, objective)
    return _on_scale(margin, objective, method)


def _learner(booster: Any) -> dict[str, Any]:
    return Parser(bytes(booster.save_raw("ubj")), _wanted_arrays).value()["learner"]


def _model(learner: dict[str, Any]) -> dict[str, Any]:
    booster = learner["gradient_booster"]
    return booster.get("gbtree", booster)["model"]


def _wanted_arrays(tree: dict[str, Any]) -> set[str]:
    if int(tree["tree_param"]["size_leaf_vector"]) <= 1:
        return _ARRAYS
    return _ARRAYS | {"leaf_weights" if "leaf_weights" in tree else "base_weights"}


def _booster(estimator: Any) -> Any:
    is_native = isinstance(estimator, xgboost.Booster)
    return estimator if is_native else estimator.get_booster()


def _plain(X: Any) -> Any:
    """Give what XGBoost takes fastest; a frame costs it 50 microseconds a column."""
    X = as_table(X)
    if sparse.issparse(X):
        return sparse.csr_matrix(X)
    if isinstance(X, pd.DataFrame) and all(
        isinstance(dtype, np.dtype) and dtype.kind in "fiub" for dtype in X.dtypes
    ):
        with np.errstate(over="ignore"):
            return X.to_numpy(np.float32)
    return X


def _call(method: Any, X: Any, **options: Any) -> Array:
    return method(_plain(X), validate_features=False, **options)


def _in_place(booster: Any, X: Any, output_margin: bool = False) -> Array:
    kind = "margin" if output_margin else "value"
    return _call(booster.inplace_predict, X, predict_type=kind)


def _through_dmatrix(booster: Any, X: Any, output_margin: bool = False) -> Array:
    rows = xgboost.DMatrix(_plain(X))
    return booster.predict(rows, output_margin=output_margin, validate_features=False)


def _missing(estimator: Any) -> float:
    return float(np.float32(getattr(estimator, "missing", np.nan)))


def _intercept(learner: dict[str, Any], objective: _Objective) -> Array:
    """Take the base score to the margin, in float32 as XGBoost does."""
    text = learner["learner_model_param"]["base_score"]
    score = np.array(text.strip("[]").split(","), np.float32)
    link = _LINKS.get(objective.name)
    if link is links.sigmoid:
        score = -np.log(1 / score.clip(1e-6, 1 - 1e-6) - 1)
    elif link is links.exp:
        score = np.log(score)
    elif objective.name == "reg:expectileerror":
        # Each further expectile is the one before plus the softplus of its margin.
        score[1:] = np.log(np.expm1(np.maximum(np.diff(score) - 1e-6, 1e-6)))
    return score + np.zeros(objective.width)


def _read_linear(
    estimator: Any, learner: dict[str, Any], objective: _Objective
) -> Reading:
    weights = np.array(learner["gradient_booster"]["model"]["weights"], np.float64)
    weights = weights.reshape(-1, objective.width)
    coef, bias = weights[:-1], weights[-1]
    term = Term(Linear(coef), LinearInput(_missing(estimator)), np.arange(len(coef)))
    offset = bias + _intercept(learner, objective)[0]
    return Reading((term,), offset, rounding=_rounding(len(coef)))


def _read_trees(
    estimator: Any, learner: dict[str, Any], objective: _Objective
) -> Reading:
    booster, model = learner["gradient_booster"], _model(learner)
    forest = _forest(model["trees"], np.array(model["tree_info"]), objective.width)
    if len(weights := booster.get("weight_drop", model.get("weight_drop", []))):
        weights = np.repeat(weights, model["trees"]["left_children"].sizes)
        forest = replace(forest, value=forest.value * weights.astype(float)[:, None])
    offset = _intercept(learner, objective)
    best = learner["attributes"].get("best_iteration")
    kept = len(forest.roots)
    if best is not None and not isinstance(estimator, xgboost.Booster):
        kept = model["iteration_indptr"][: int(best) + 2][-1]
    rounding = _tree_rounding(forest, kept, offset)
    forest = replace(
        forest, roots=forest.roots[:kept], first_output=forest.first_output[:kept]
    )
    n_columns = int(learner["learner_model_param"]["num_feature"])
    forest, used = used_columns(forest, n_columns)
    encode: Any = Numeric(np.float32, used, absent=np.nan)
    missing = _missing(estimator)
    if "c" in learner.get("feature_types", []) or not np.isnan(missing):
        encode = TreeInput(encode, missing, stored_codes(model))
    return Reading((Term(forest, encode, used),), offset, rounding=rounding)


def _forest(trees: dict[str, Joined], first_output: Array, width: int) -> Forest:
    left, sizes = trees["left_children"]
    # x < t in float32 is x <= the float32 below t.
    with np.errstate(all="ignore"):
        below = np.nextafter(trees["split_conditions"].values, np.float32(-np.inf))
    # Before 3.2, trees with vector leaves have no covers.
    cover = trees.get("sum_hessian")
    forest = Forest(
        roots=bounds(sizes)[:-1],
        left=left,
        right=trees["right_children"].values,
        feature=trees["split_indices"].values,
        threshold=below.astype(np.float64),
        missing_left=trees["default_left"].values,
        cover=np.full(len(left), np.nan) if cover is None else cover.values,
        value=_leaf_values(trees, width).astype(np.float64),
        first_output=first_output,
        mix=np.eye(width),
    )
    return _with_categories(forest, trees)


def _leaf_values(trees: dict[str, Joined], width: int) -> Array:
    left, sizes = trees["left_children"]
    if "leaf_weights" in trees:
        weights, counts = trees["leaf_weights"]
        rows = np.repeat(bounds(counts // width)[:-1], sizes)
        rows += np.where(left < 0, trees["right_children"].values, 0)
        values = weights.reshape(-1, width)[rows]
    elif "base_weights" in trees:
        values = trees["base_weights"].values.reshape(-1, width)
    else:
        values = trees["split_conditions"].values[:, None]
    if len(values) != len(left):
        raise UnsupportedModelError("its trees are of several kinds")
    return np.where((left < 0)[:, None], values, 0)


def _with_categories(forest: Forest, trees: dict[str, Joined]) -> Forest:
    nodes, counts = trees["categories_nodes"]
    nodes = nodes + np.repeat(forest.roots, counts)
    sizes, codes = trees["categories_sizes"].values, trees["categories"].values
    return with_right_codes(forest, nodes, sizes, codes)


def _rounding(n_terms: float, n_lost: float = 0) -> float:
    """Seven standard deviations of a float32 sum, plus half a step for a lost term."""
    return _EPS * float(4 + 2 * n_terms**0.5 + n_lost / 2)


def _tree_rounding(forest: Forest, kept: int, offset: Array) -> float:
    peaks = np.maximum.reduceat(np.abs(forest.value), forest.roots)[:kept].max(axis=1)
    # Training repeats a tree too small to register, so those errors do not cancel.
    lost = peaks < 8 * _EPS * (np.abs(offset).max() + peaks.sum())
    share = forest.value.shape[1] / len(offset)
    return _rounding(kept * share, np.count_nonzero(lost) * share)


def _on_scale(margin: Reading, objective: _Objective, method: str) -> Reading:
    single = objective.classifies and objective.width == 1
    if method == "decision_function":
        return margin.project(response.BOTH_SIGNS) if single else margin
    if objective.is_ordered:
        raise UnsupportedModelError("its predictions are put in order after the sum")
    link = _LINKS.get(objective.name)
    output = margin if link is None else margin.then(link)
    if link is links.exp:
        # The margin's absolute error is the prediction's relative error.
        growth = 2 + np.abs(margin.offset).max()
        output = replace(output, rounding=margin.rounding * growth)
    if not objective.classifies:
        if objective.name == "multi:softmax":
            raise UnsupportedModelError("it predicts the number of a class")
        return output
    if method == "predict" and objective.n_classes > 1:
        return margin.then(links.predicted_class)
    if method == "predict" and not single:
        return output.project(np.eye(objective.width), -0.5).then(links.is_positive)
    return links.from_probability(output, method)

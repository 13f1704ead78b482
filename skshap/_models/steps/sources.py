"""Which of the model's columns each transformed column stems from.

A rule takes a fitted transformer and the source of each of its input columns, and
gives the source of each output column. Rules hold for exact classes, since a subclass
may do anything.
"""

from collections.abc import Callable, Sequence
from typing import Any, NoReturn

import numpy as np
from sklearn import preprocessing
from sklearn.compose import ColumnTransformer
from sklearn.feature_extraction.text import TfidfTransformer
from sklearn.feature_selection import SelectorMixin
from sklearn.impute import MissingIndicator, SimpleImputer
from sklearn.kernel_approximation import AdditiveChi2Sampler
from sklearn.pipeline import FeatureUnion, Pipeline

from skshap._models.registry import unwrap
from skshap._models.steps.chain import active
from skshap._typing import Array
from skshap.exceptions import UnsupportedModelError


def trace(steps: Sequence[Any], sources: Array, width: int | None = None) -> Array:
    """Follow columns through steps. ``width`` counts the last one's, if known."""
    for step in steps:
        if _is_single(sources):
            return np.full(_count(steps[-1]) if width is None else width, sources[0])
        if getattr(step, "n_features_in_", len(sources)) != len(sources):
            _refuse(step, "gets other columns than it was fitted on")
        sources = _rule(step)(step, sources)
    if width not in (None, len(sources)):
        raise UnsupportedModelError("the columns of its steps do not fit together")
    return sources


def keeps_columns(step: Any) -> bool:
    """Whether a step is a function that maps each cell to a cell."""
    if type(step) is not preprocessing.FunctionTransformer:
        return False
    # A ufunc with a signature, such as matmul, works on whole rows.
    is_ufunc = isinstance(step.func, np.ufunc) and step.func.signature is None
    return step.func is None or (is_ufunc and step.func.nin == step.func.nout == 1)


def _is_single(sources: Array) -> bool:
    return len(sources) > 0 and bool((sources == sources[0]).all())


def _count(step: Any) -> int:
    if type(step) is Pipeline and active(step.steps):
        return _count(active(step.steps)[-1])
    try:
        return len(step.get_feature_names_out())
    except (AttributeError, ValueError):
        _refuse(step, "does not say how many columns it makes")


def _refuse(step: Any, reason: str = "may mix columns") -> NoReturn:
    raise UnsupportedModelError(f"its step {type(step).__name__} {reason}")


def _rule(step: Any) -> Callable[[Any, Array], Array]:
    if keeps_columns(step):
        return _same
    if getattr(type(step), "transform", None) is SelectorMixin.transform:
        return _selected
    if type(step) not in _RULES:
        _refuse(step)
    return _RULES[type(step)]


def _same(step: Any, sources: Array) -> Array:
    return sources


def _selected(step: Any, sources: Array) -> Array:
    return sources[step.get_support()]


def _imputed(step: Any, sources: Array) -> Array:
    # NaN differs from itself, and stands for a column that had no value to learn from.
    kept = sources[step.keep_empty_features | (step.statistics_ == step.statistics_)]
    if step.indicator_ is None:
        return kept
    return np.concatenate([kept, _indicated(step.indicator_, sources)])


def _indicated(step: Any, sources: Array) -> Array:
    return sources[step.features_]


def _one_hot(step: Any, sources: Array) -> Array:
    return np.repeat(sources, step._n_features_outs)


def _binned(step: Any, sources: Array) -> Array:
    return sources if step.encode == "ordinal" else np.repeat(sources, step.n_bins_)


def _evenly(step: Any, sources: Array) -> Array:
    return np.repeat(sources, _count(step) // len(sources))


def _chi2(step: Any, sources: Array) -> Array:
    return np.tile(sources, 2 * step.sample_steps - 1)


def _tfidf(step: Any, sources: Array) -> Array:
    return sources if step.norm is None else _refuse(step)


def _polynomial(step: Any, sources: Array) -> Array:
    if (step.powers_.astype(bool).sum(axis=1) > 1).any():
        _refuse(step, "multiplies columns")
    # The bias is constant, so it may as well belong to the first column.
    return sources[step.powers_.argmax(axis=1)]


def _chained(step: Any, sources: Array) -> Array:
    return trace(active(step.steps), sources)


def _united(step: Any, sources: Array) -> Array:
    branches = [(name, b) for name, b in step.transformer_list if b != "drop"]
    return _join([trace(active([branch]), sources) for branch in branches])


def _by_column(step: Any, sources: Array) -> Array:
    blocks = []
    for name, branch, _ in step.transformers_:
        span = step.output_indices_[name]
        if width := span.stop - span.start:
            taken = sources[step._transformer_to_input_indices[name]]
            steps = () if isinstance(branch, str) else (unwrap(branch),)
            blocks.append(trace(steps, taken, width))
    return _join(blocks)


def _join(blocks: list[Array]) -> Array:
    return np.concatenate([np.zeros(0, np.int64), *blocks])


_RULES: dict[type, Callable[[Any, Array], Array]] = {
    Pipeline: _chained,
    FeatureUnion: _united,
    ColumnTransformer: _by_column,
    SimpleImputer: _imputed,
    MissingIndicator: _indicated,
    AdditiveChi2Sampler: _chi2,
    TfidfTransformer: _tfidf,
    preprocessing.Binarizer: _same,
    preprocessing.KBinsDiscretizer: _binned,
    preprocessing.MaxAbsScaler: _same,
    preprocessing.MinMaxScaler: _same,
    preprocessing.OneHotEncoder: _one_hot,
    preprocessing.OrdinalEncoder: _same,
    preprocessing.PolynomialFeatures: _polynomial,
    preprocessing.PowerTransformer: _same,
    preprocessing.QuantileTransformer: _same,
    preprocessing.RobustScaler: _same,
    preprocessing.SplineTransformer: _evenly,
    preprocessing.StandardScaler: _same,
    preprocessing.TargetEncoder: _evenly,
}

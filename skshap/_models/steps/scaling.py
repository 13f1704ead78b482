"""Transformers that only stretch and shift each column."""

from typing import Any, NamedTuple

import numpy as np
from sklearn import preprocessing
from sklearn.pipeline import Pipeline

from skshap._models.registry import unwrap
from skshap._models.steps.chain import active
from skshap._typing import Array


class Scaling(NamedTuple):
    """``(x - centre) / unit``, column by column."""

    centre: Array | float = 0.0
    unit: Array | float = 1.0


def scaling_of(*steps: Any) -> Scaling | None:
    """Give what the steps do together, or None if that is no scaling."""
    total = Scaling()
    for step in steps:
        if (own := _own(unwrap(step))) is None:
            return None
        centre, unit = (np.asarray(part, np.float64) for part in own)
        total = Scaling(total.centre + centre * total.unit, total.unit * unit)
    return total


def _own(step: Any) -> Scaling | None:
    match type(step):
        case preprocessing.StandardScaler:
            return _fitted(step.mean_ if step.with_mean else None, step.scale_)
        case preprocessing.RobustScaler:
            return _fitted(step.center_, step.scale_)
        case preprocessing.MaxAbsScaler if not getattr(step, "clip", False):
            return Scaling(0.0, step.scale_)
        case preprocessing.MinMaxScaler if not step.clip:
            return Scaling(-step.min_ / step.scale_, 1 / step.scale_)
        case preprocessing.FunctionTransformer if not (step.func or step.inverse_func):
            return Scaling()
    return scaling_of(*active(step.steps)) if type(step) is Pipeline else None


def _fitted(centre: Array | None, unit: Array | None) -> Scaling:
    return Scaling(0.0 if centre is None else centre, 1.0 if unit is None else unit)

"""Regressors of a transformed target. Undoing a scaler leaves a sum a sum."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from skshap._data.schema import Columns
from skshap._models import registry
from skshap._models.reading import Reading
from skshap._models.steps.scaling import scaling_of
from skshap._typing import Array


def read(estimator: Any, method: str) -> Reading:
    reading = registry.read(estimator.regressor_, method)
    if scaling := scaling_of(estimator.transformer_):
        units = np.eye(reading.n_outputs) * scaling.unit
        return reading.project(units, scaling.centre)
    # Under an exponential, the sum's absolute error becomes a relative one.
    rounding = reading.rounding * (1 + np.abs(reading.offset).max())
    return replace(reading.then(_Inverse(estimator.transformer_)), rounding=rounding)


def columns(estimator: Any) -> Columns:
    return registry.columns(estimator.regressor_)


@dataclass(frozen=True)
class _Inverse:
    transformer: Any

    def __call__(self, transformed: Array) -> Array:
        # A copy, since a transformer with copy=False works in place.
        with np.errstate(all="ignore"):
            target = self.transformer.inverse_transform(transformed.copy())
        return np.asarray(target, np.float64).reshape(len(transformed), -1)

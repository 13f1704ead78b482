"""The check that base value and SHAP values add up to the model's own output."""

import numpy as np

from skshap._models.model import Model
from skshap._typing import Array
from skshap.exceptions import EfficiencyError


class Efficiency:
    """Checks chunk after chunk, and keeps the largest residual with its tolerance."""

    def __init__(self, model: Model, base_value: Array) -> None:
        self.model = model
        self.base_value = base_value
        self.max_residual: float | None = None
        self.tolerance: float | None = None

    def check(self, values: Array, predictions: Array, first_row: int) -> None:
        """Raise if a row of the ``(n, K, players)`` values misses its prediction."""
        sums = np.einsum("nkp->nk", values) + self.base_value
        residuals = np.abs(sums - predictions)
        # The scale is each row's own, so a row passes or fails whatever its batch.
        typical = max(self.model.scale, np.abs(self.base_value).max())
        scale = np.maximum(np.abs(predictions), typical)
        doubtful = np.flatnonzero(
            ~(residuals <= self.model.tolerance(scale)).all(axis=1)
        )
        scale[doubtful] += np.abs(values[doubtful]).sum(axis=2)
        tolerances = self.model.tolerance(scale)
        if not (residuals <= tolerances).all():
            row, k = np.argwhere(~(residuals <= tolerances))[0]
            raise EfficiencyError(
                f"Row {first_row + row}: the base value and the SHAP values add up to "
                f"{sums[row, k]:.9g}, but {self.model.name} gives "
                f"{predictions[row, k]:.9g} (tolerance {tolerances[row, k]:.2g}). If "
                "the model has changed since fit, fit the explainer again. If its "
                "output for a row varies from call to call, seed it, or regularise it "
                "if it is ill-conditioned. Otherwise explain its predict as a callable."
            )
        worst = np.argmax(residuals)
        if self.max_residual is None or residuals.flat[worst] > self.max_residual:
            self.max_residual = float(residuals.flat[worst])
            self.tolerance = float(tolerances.flat[worst])

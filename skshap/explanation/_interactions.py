"""SHAP interaction values."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from skshap.explanation._display import headline
from skshap.explanation._explanation import Explanation
from skshap.explanation._report import summary_text

if TYPE_CHECKING:
    from skshap.plot import InteractionPlots


@dataclass(kw_only=True, eq=False, repr=False)
class Interactions:
    """SHAP values split into main effects and the effects of pairs of features.

    ``TreeExplainer.explain_interactions`` returns one. ``interactions[rows]`` picks
    rows as an `Explanation` does.

    Attributes
    ----------
    values : ndarray of shape (n, M, M) or (n, M, M, K)
        For each row a symmetric matrix, with half of each pair's Shapley interaction
        index off the diagonal. Its rows sum to the SHAP values.
    explanation : Explanation
        The SHAP values of the same rows.

    Examples
    --------
    >>> from sklearn.tree import DecisionTreeRegressor
    >>> from skshap import TreeExplainer
    >>> X, y = [[-1, -1], [-1, 1], [1, -1], [1, 1]], [1, -1, -1, 1]
    >>> explainer = TreeExplainer(DecisionTreeRegressor()).fit(X, y)
    >>> explainer.explain_interactions(X).importance().round(2).to_numpy()
    array([[0. , 0.5],
           [0.5, 0. ]])
    """

    values: np.ndarray
    explanation: Explanation

    def __len__(self) -> int:
        return len(self.values)

    def __repr__(self) -> str:
        report = summary_text(self.explanation.summary())
        return f"{headline(self.explanation, 'Interactions')}\n{report}"

    def __getitem__(self, rows: Any) -> Interactions:
        positions = self.explanation.row_positions(rows)
        return Interactions(
            values=self.values[positions], explanation=self.explanation[positions]
        )

    @property
    def feature_names(self) -> Sequence[str]:
        """The names of the M features."""
        return self.explanation.feature_names

    @property
    def output_names(self) -> Sequence[Any]:
        """One label for each output."""
        return self.explanation.output_names

    @property
    def plot(self) -> InteractionPlots:
        """The plots; see `skshap.plot.InteractionPlots`."""
        from skshap.plot import InteractionPlots

        return InteractionPlots(self)

    def importance(self) -> pd.DataFrame:
        """Return the mean absolute value of each cell, over rows and outputs."""
        means = np.abs(self.values).mean(axis=(0, *range(3, self.values.ndim)))
        return pd.DataFrame(means, index=self.feature_names, columns=self.feature_names)

    def select(self, *, target: Any = None) -> Interactions:
        """Keep one output.

        Parameters
        ----------
        target : object, optional
            One of `output_names`.

        Returns
        -------
        Interactions
        """
        explanation = self.explanation.select(target=target)
        if explanation is self.explanation:
            return self
        values = self.values[..., self.explanation.output_position(target)]
        return Interactions(values=values, explanation=explanation)

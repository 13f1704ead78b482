"""The result of a cross-validated explanation."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from skshap._typing import Array
from skshap.explanation import Explanation


@dataclass(frozen=True, eq=False, repr=False)
class Study:
    """What `cross_val_explain` returns.

    Attributes
    ----------
    explanation : Explanation
        The out-of-fold values in the order of the rows, each with its fold's base
        value. A row that several folds tested has their mean; one that none tested
        is left out.
    rows : ndarray of int
        The positions in ``X`` of the explanation's rows.
    importances : DataFrame of shape (n_folds, n_features)
        The mean absolute value over each fold's test rows.
    scores : ndarray of shape (n_folds,), DataFrame or None
        Each fold's score on its test rows; a column for each of several scorers.
        None if there is no ``scoring`` and the model has no ``score``.
    """

    explanation: Explanation
    rows: Array
    importances: pd.DataFrame
    scores: Any

    @property
    def rank_agreement(self) -> float:
        """The mean Spearman correlation between two folds' importances.

        1 means that all folds rank the features alike. It is NaN without two folds
        that rank some features apart.
        """
        correlations = self.importances.T.corr(method="spearman").to_numpy()
        pairs = correlations[np.triu_indices(len(correlations), 1)]
        return float(pd.Series(pairs, dtype=float).mean())

    @property
    def plot(self) -> "StudyPlots":
        """``plot()`` draws the folds' importances; ``plot.beeswarm()`` and so on."""
        return StudyPlots(self)

    def stability(self) -> pd.DataFrame:
        """Summarise each feature's importance over the folds, largest first.

        Returns
        -------
        DataFrame
            The ``mean`` and the sample ``std`` of the importance, and the
            ``best_rank`` and ``worst_rank`` in any fold, 1 being the top.
            ``attrs["rank_agreement"]`` holds `rank_agreement`.
        """
        ranks = self.importances.rank(axis=1, ascending=False, method="min").astype(int)
        columns = {
            "mean": self.importances.mean(),
            "std": self.importances.std(),
            "best_rank": ranks.min(),
            "worst_rank": ranks.max(),
        }
        table = pd.DataFrame(columns).sort_values(
            "mean", ascending=False, kind="stable"
        )
        table.attrs["rank_agreement"] = self.rank_agreement
        return table

    def __repr__(self) -> str:
        table = self.stability().to_string(max_rows=20, float_format="{:.4g}".format)
        return f"{self._headline()}\n{table}"

    def _repr_html_(self) -> str:
        table = self.stability().to_html(max_rows=20, float_format="{:.4g}".format)
        return f"<p>{self._headline()}</p>{table}"

    def _headline(self) -> str:
        return (
            f"Study of {len(self.rows):,} rows in {len(self.importances)} folds, "
            f"rank agreement {self.rank_agreement:.2f}"
        )


class StudyPlots:
    """A study's own plot, and those of its out-of-fold explanation."""

    def __init__(self, study: Study) -> None:
        self._study = study

    def stability(self, *, max_display: int | None = 10, ax: Any = None) -> Any:
        """Draw each feature's mean importance as a bar, with a dot for each fold.

        Parameters
        ----------
        max_display : int or None, default=10
            The number of leading features to draw.
        ax : Axes, optional
            Where to draw; by default in a new figure.

        Returns
        -------
        Axes
        """
        from skshap.plot import fold_importance

        importances, unit = self._study.importances, self._study.explanation.unit
        return fold_importance(importances, unit=unit, max_display=max_display, ax=ax)

    __call__ = stability

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        return getattr(self._study.explanation.plot, name)

    def __dir__(self) -> list[str]:
        return ["stability", *dir(self._study.explanation.plot)]

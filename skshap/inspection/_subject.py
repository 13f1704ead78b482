"""A fitted model together with the rows that it is inspected on."""

from collections.abc import Hashable
from typing import Any

import numpy as np
import pandas as pd
from sklearn.exceptions import NotFittedError

from skshap._data.players import Players
from skshap._data.schema import Columns, Schema
from skshap._data.table import as_table, take
from skshap._models import registry
from skshap._models.model import Model
from skshap._models.verify import verify
from skshap._typing import Array
from skshap.explainers._parameters import check_is_model


class Subject:
    """``rows`` are in the model's columns. Users count features in those of ``X``."""

    def __init__(
        self, estimator: Any, X: Any, feature_groups: Any, feature_names: Any = None
    ) -> None:
        check_is_model(estimator)
        if not registry.is_fitted(estimator):
            raise NotFittedError(
                f"This {type(estimator).__name__} is not fitted yet. Fit it first."
            )
        self.estimator = registry.unwrap(estimator)
        columns = registry.columns(estimator)
        self.schema = Schema.infer(columns, X)
        self.given = as_table(X)
        self.rows = self.schema.match(self.given)
        self.names = self._name_columns(feature_names)
        self.players = Players.group(self.names, feature_groups)
        #: For each of the model's columns, its place in ``X``.
        self.places = np.arange(len(self.names))
        if isinstance(self.given, pd.DataFrame):
            numbered = pd.DataFrame([self.places], columns=self.given.columns)
            self.places = self.schema.select(numbered).to_numpy()[0]

    def model(self, method: str, target: Hashable = None) -> Model:
        """Give one scale of the model, with its reading if that proves right."""
        sample = take(self.rows, slice(0, 2))
        model = Model(self.estimator, self.schema, method, target, sample)
        verify(model, self.rows)
        return model

    def columns_of(self, player: int) -> Array:
        """Give the model's columns that belong to a player."""
        return np.flatnonzero(self.players.of_column[self.places] == player)

    def _name_columns(self, names: Any) -> list[str]:
        if names is None and isinstance(self.given, pd.DataFrame):
            return Schema.infer(Columns(), self.given).names
        names = self.schema.names if names is None else [str(name) for name in names]
        if not len(set(names)) == len(names) == self.given.shape[1]:
            raise ValueError(
                f"feature_names must hold a different name for each of the "
                f"{self.given.shape[1]} columns of X; got {names[:30]}."
            )
        return names

"""Match users' tables to the columns that the model takes."""

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Self

import pandas as pd
from pandas.api.types import is_object_dtype
from scipy import sparse

from skshap._data.dtypes import conform, same_dtype
from skshap._data.table import as_frame, as_table, frame_to_array, library_of
from skshap._typing import Table


@dataclass(frozen=True)
class Columns:
    """What a fitted model remembers of its training columns."""

    names: Sequence[str] | None = None
    count: int | None = None
    #: The levels of the columns that must have dtype ``category``, by position.
    levels: Mapping[int, list[Any]] = field(default_factory=dict)


@dataclass(frozen=True)
class Schema:
    """The model's columns, and the form in which the model takes them.

    Models do not remember dtypes, so the background's stand for the training data's.
    """

    n_columns: int
    labels: pd.Index | None
    takes_frames: bool
    dtypes: list[Any] | None = None
    polars_schema: Any = None
    levels: Mapping[int, list[Any]] = field(default_factory=dict)
    #: The object columns whose gaps are None, which encoders tell from NaN.
    with_none: frozenset[int] = frozenset()

    @classmethod
    def infer(cls, columns: Columns, X: Any) -> Self:
        """Combine what the model remembers with the background ``X``, if any."""
        table = None if X is None else as_table(X)
        labels = (
            None if columns.names is None else pd.Index(columns.names, dtype=object)
        )
        if not isinstance(table, pd.DataFrame):
            count = columns.count if table is None else columns.count or table.shape[1]
            if count is None:
                raise ValueError("The model's columns are unknown: pass a background.")
            takes_frames = labels is not None and not sparse.issparse(table)
            return cls(count, labels, takes_frames, levels=columns.levels)

        named = labels is not None
        frame = _select(table, table.columns if labels is None else labels)
        # scikit-learn warns of names that it was not trained with.
        trained_on_array = not named and columns.count is not None
        takes_frames = not (trained_on_array and _are_strings(frame.columns))
        polars = takes_frames and library_of(X) == "polars"
        return cls(
            columns.count or frame.shape[1],
            frame.columns,
            takes_frames,
            list(_with_levels(frame, columns.levels).dtypes),
            X.select(list(frame.columns)).collect_schema() if polars else None,
            with_none=frozenset(
                j
                for j, dtype in enumerate(frame.dtypes)
                if is_object_dtype(dtype) and _has_none(frame.iloc[:, j])
            ),
        )

    @property
    def names(self) -> list[str]:
        """The columns' names; x0, x1, ... where neither model nor data has any."""
        if self.labels is None:
            return [f"x{i}" for i in range(self.n_columns)]
        return [str(label) for label in self.labels]

    @property
    def string_names(self) -> bool:
        """Whether there are names in the sense of ``feature_names_in_``."""
        return self.labels is not None and _are_strings(self.labels)

    def select(self, X: Any, caller: str = "the model") -> Table:
        """Give the model's columns of ``X``, with the values as the user has them."""
        table = as_table(X)
        if isinstance(table, pd.DataFrame) and self.labels is not None:
            positional = isinstance(table.columns, pd.RangeIndex) and self.string_names
            table = table if positional else _select(table, self.labels)
        if table.shape[1] != self.n_columns:
            raise ValueError(
                f"X has {table.shape[1]} features, but {caller} is expecting "
                f"{self.n_columns} features as input. Pass the columns that the model "
                "was trained on, in that order."
            )
        return table

    def conform(self, table: Table) -> Table:
        """Give selected rows in the container and dtypes that the model takes."""
        if sparse.issparse(table):
            return table
        if not isinstance(table, pd.DataFrame):
            if not self.takes_frames:
                return table
            table = as_frame(table, self.labels)
        elif self.labels is not None and table.columns.tolist() != self.labels.tolist():
            table = table.set_axis(self.labels, axis=1)
        if self.dtypes is None:
            table = _with_levels(table, self.levels)
        else:
            table = _with_dtypes(table, dict(enumerate(self.dtypes)), self.with_none)
        return table if self.takes_frames else frame_to_array(table)

    def match(self, X: Any, caller: str = "the model") -> Table:
        """Select and conform."""
        return self.conform(self.select(X, caller))

    def native(self, table: Table) -> Any:
        """Give a conformed table back to polars, if the background came from there."""
        if self.polars_schema is None or not isinstance(table, pd.DataFrame):
            return table
        import polars as pl

        frame = pl.from_pandas(table)
        for name, dtype in self.polars_schema.items():
            column = frame[name]
            if column.dtype != dtype:
                cast = column.cast(dtype, strict=False)
                if cast.cast(column.dtype, strict=False).equals(column):
                    frame = frame.with_columns(cast)
        return frame


def _are_strings(labels: pd.Index) -> bool:
    return labels.inferred_type == "string"


def _has_none(column: pd.Series) -> bool:
    return any(gap is None for gap in column[column.isna()])


def _with_levels(frame: pd.DataFrame, levels: Mapping[int, list[Any]]) -> pd.DataFrame:
    plain = [
        j for j in levels if not isinstance(frame.dtypes.iloc[j], pd.CategoricalDtype)
    ]
    return _with_dtypes(frame, {j: pd.CategoricalDtype(levels[j]) for j in plain})


def _with_dtypes(
    frame: pd.DataFrame, dtypes: dict[int, Any], with_none: frozenset[int] = frozenset()
) -> pd.DataFrame:
    has = frame.dtypes.tolist() if dtypes else []
    differing = [j for j, wants in dtypes.items() if not same_dtype(has[j], wants)]
    if differing:
        frame = frame.copy(deep=False)
    for j in differing:
        column = conform(frame.iloc[:, j], dtypes[j])
        frame.isetitem(
            j, column.where(column.notna(), None) if j in with_none else column
        )
    return frame


def _select(frame: pd.DataFrame, labels: pd.Index) -> pd.DataFrame:
    if labels.is_unique and frame.columns.tolist() == labels.tolist():
        return frame
    # Boosters store labels as strings: XGBoost joins a tuple, LightGBM drops spaces.
    exact: dict[Hashable, list[int]] = {}
    loose: dict[Hashable, list[int]] = {}
    for j, label in enumerate(frame.columns):
        exact.setdefault(str(label), []).append(j)
        loose.setdefault(_underscored(label), []).append(j)
    found = {
        label: exact.get(str(label)) or loose.get(_underscored(label), [])
        for label in labels
    }
    if missing := [label for label, places in found.items() if not places]:
        raise ValueError(
            f"X lacks the model's columns {missing}. Add them, or rename the columns "
            f"that hold them; X has {list(frame.columns[:30])}."
        )
    if repeated := [label for label, places in found.items() if len(places) > 1]:
        raise ValueError(
            f"X has duplicate column names: {repeated}. Rename or drop the copies."
        )
    return frame.iloc[:, [places[0] for places in found.values()]]


def _underscored(label: Hashable) -> str:
    parts = label if isinstance(label, tuple) else [label]
    return " ".join(map(str, parts)).replace(" ", "_")

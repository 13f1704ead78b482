"""Match users' tables to the columns that the model takes."""

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Self

import pandas as pd
from scipy import sparse

from skshap._data.dtypes import (
    categorical_columns,
    check_same_levels,
    gaps_of,
    with_dtypes,
    with_gaps,
    with_levels,
)
from skshap._data.table import as_frame, as_table, frame_to_array, library_of
from skshap._typing import Array, Table


@dataclass(frozen=True)
class Columns:
    """What a fitted model remembers of its training columns."""

    names: Sequence[str] | None = None
    count: int | None = None
    #: The levels of the columns that must have dtype ``category``, by position.
    levels: Mapping[int, Any] = field(default_factory=dict)
    #: Whether it knows categories only by their codes, so that their order matters.
    by_code: bool = False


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
    levels: Mapping[int, Any] = field(default_factory=dict)
    #: None or NaN, for each object column with gaps. Encoders tell the two apart.
    gaps: Mapping[int, Any] = field(default_factory=dict)
    by_code: bool = False
    #: The last columns found equal to ``labels``. Comparing text is slow in pandas.
    _matched: list[Any] = field(default_factory=lambda: [None], compare=False)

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
            list(with_levels(frame, columns.levels).dtypes),
            X.select(list(frame.columns)).collect_schema() if polars else None,
            gaps=gaps_of(frame),
            by_code=columns.by_code,
        )

    @cached_property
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
        if isinstance(table, pd.DataFrame) and self._lacks_labels(table):
            positional = isinstance(table.columns, pd.RangeIndex) and self.string_names
            table = table if positional else _select(table, self.labels)
        if table.shape[1] != self.n_columns:
            raise ValueError(
                f"X has {table.shape[1]} features, but {caller} is expecting "
                f"{self.n_columns} features as input. Pass the columns that the model "
                "was trained on, in that order."
            )
        # pandas 2 gives polars' nulls as None, whatever the background's gaps are.
        return with_gaps(table, self.gaps) if library_of(X) == "polars" else table

    def conform(self, table: Table) -> Table:
        """Give selected rows in the container and dtypes that the model takes."""
        if sparse.issparse(table):
            return table
        if not isinstance(table, pd.DataFrame):
            if not self.takes_frames:
                return table
            table = self._label(table)
        else:
            if self._lacks_labels(table):
                table = table.set_axis(self.labels, axis=1)
            table = with_levels(table, self.levels)
        if self.dtypes is not None:
            if self.by_code:
                check_same_levels(table, self.dtypes)
            table = with_dtypes(table, dict(enumerate(self.dtypes)), self.gaps)
        return table if self.takes_frames else frame_to_array(table)

    def _lacks_labels(self, frame: pd.DataFrame) -> bool:
        """Whether the model has labels, and the frame others or in another order."""
        if self.labels is None or frame.columns.is_(self._matched[0]):
            return False
        if not _are_the_same(frame.columns, self.labels):
            return True
        self._matched[0] = frame.columns
        return False

    def _label(self, array: Array) -> pd.DataFrame:
        categorical = categorical_columns(self.dtypes or ())
        if categorical and array.dtype.kind in "fiub":
            raise ValueError(
                f"X is an array of numbers, but {[self.names[j] for j in categorical]} "
                "are categories, so they could be levels or codes. Pass a frame."
            )
        return as_frame(array, self.labels)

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
                same = cast.null_count() == column.null_count()
                if column.dtype.is_numeric() or column.dtype.is_temporal():
                    same = cast.cast(column.dtype, strict=False).equals(column)
                if same:
                    frame = frame.with_columns(cast)
        return frame


def _are_strings(labels: pd.Index) -> bool:
    return labels.inferred_type == "string"


def _are_the_same(columns: pd.Index, labels: pd.Index) -> bool:
    return labels.is_unique and columns.tolist() == labels.tolist()


def _select(frame: pd.DataFrame, labels: pd.Index) -> pd.DataFrame:
    if _are_the_same(frame.columns, labels):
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

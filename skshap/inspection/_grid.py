"""The points at which partial dependence is measured."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from pandas.api.types import is_bool_dtype, is_datetime64_any_dtype, is_numeric_dtype
from scipy import sparse

from skshap._data.dtypes import conform
from skshap._data.mixing import stack
from skshap._data.players import position_of
from skshap._data.table import take
from skshap._typing import Array, Table
from skshap.inspection._subject import Subject


@dataclass(frozen=True)
class Axis:
    """A feature or group, and one line of ``points`` for each of its values."""

    name: str
    #: The model's columns that the columns of ``points`` go to.
    columns: Array
    points: pd.DataFrame

    @property
    def values(self) -> Array:
        """The values of a feature, or a tuple of them for each point of a group."""
        if self.points.shape[1] == 1:
            return self.points.iloc[:, 0].to_numpy(copy=True)
        return pd.Series(list(self.points.itertuples(False, None))).to_numpy(copy=True)


@dataclass(frozen=True)
class Spacing:
    """How the values along an axis are chosen."""

    percentiles: Sequence[float]
    resolution: int
    #: Places in ``X``.
    categorical: set[int]
    custom: Mapping[Any, Any]

    def axis(self, subject: Subject, feature: Any) -> Axis:
        """Lay out the axis of a group's name, or of a column's name or position."""
        name = _name_of(subject, feature)
        names = subject.players.groups.get(name, [name])
        places = [subject.names.index(name) for name in names]
        if not np.isin(places, subject.places).all():
            raise ValueError(
                f"The model was not trained on {name!r}. Use one of "
                f"{subject.schema.names[:30]}."
            )
        columns = np.array([subject.places.tolist().index(j) for j in places])
        seen = _read(subject.rows, columns)
        custom = {_name_of(subject, key): own for key, own in self.custom.items()}
        if name in custom:
            points = _custom_points(name, custom[name], len(columns))
        elif len(columns) > 1:
            points = _common_points(seen, self.resolution)
        else:
            points = self._spread(seen[0], name, places[0] in self.categorical)
        return Axis(name, columns, points)

    def _spread(self, column: pd.Series, name: str, categorical: bool) -> pd.DataFrame:
        levels = column.drop_duplicates()
        is_date = is_datetime64_any_dtype(column)
        is_number = is_numeric_dtype(column) and not is_bool_dtype(column)
        if categorical or not (is_date or is_number) or len(levels) < self.resolution:
            return levels.sort_values(key=_sortable).to_frame()
        column = column if is_date else column.astype(np.float64)
        low, high = column.quantile(list(self.percentiles))
        if not low < high:
            raise ValueError(
                f"The percentiles of {name!r} are both {low}, which leaves no grid. "
                "Choose percentiles that are further apart, or pass custom_values."
            )
        if is_date:
            return pd.date_range(low, high, self.resolution).floor("s").to_frame()
        return pd.DataFrame(np.linspace(low, high, self.resolution))


def categorical_places(categorical_features: Any, names: list[str]) -> set[int]:
    """Read scikit-learn's ``categorical_features``: names, positions or a mask."""
    chosen = [] if categorical_features is None else list(categorical_features)
    if np.asarray(chosen).dtype != bool:
        return {position_of(column, names) for column in chosen}
    if len(chosen) != len(names):
        raise ValueError(
            f"categorical_features is a mask of {len(chosen)} entries. Pass one for "
            f"each of the {len(names)} columns of X."
        )
    return set(np.flatnonzero(chosen).tolist())


def grid_rows(rows: Table, axes: Sequence[Axis], points: Array) -> Table:
    """Give the first row with the values of each of these points of the grid."""
    steps = np.unravel_index(points, [len(axis.points) for axis in axes])
    values = {
        column: axis.points.iloc[step, k].reset_index(drop=True)
        for axis, step in zip(axes, steps, strict=True)
        for k, column in enumerate(axis.columns)
    }
    table = take(rows, np.zeros_like(points))
    if isinstance(table, pd.DataFrame):
        table = table.reset_index(drop=True)
        for j, column in values.items():
            table.isetitem(j, conform(column, table.dtypes.iloc[j]))
        return table
    cells = np.column_stack(list(values.values()))
    # As in scikit-learn, a float32 table gets the grid rounded.
    wider = np.result_type(table.dtype, cells)
    table = table.astype(
        table.dtype if wider.kind == table.dtype.kind == "f" else wider
    )
    if sparse.issparse(table):
        table = table.toarray()
    table[:, list(values)] = cells
    return stack(take(rows, slice(0, 0)), table) if sparse.issparse(rows) else table


def _name_of(subject: Subject, feature: Any) -> str:
    if isinstance(feature, str) and feature in subject.players.groups:
        return feature
    return subject.names[position_of(feature, subject.names)]


def _read(rows: Table, columns: Array) -> pd.DataFrame:
    if isinstance(rows, pd.DataFrame):
        return rows.iloc[:, columns].set_axis(range(len(columns)), axis=1)
    cells = rows[:, columns]
    return pd.DataFrame(
        cells.toarray() if sparse.issparse(rows) else cells
    ).infer_objects()


def _sortable(levels: pd.Series) -> pd.Series:
    """Sort text that is mixed with numbers as text."""
    return levels.map(str, na_action="ignore") if levels.dtype == object else levels


def _custom_points(name: str, values: Any, width: int) -> pd.DataFrame:
    points = pd.DataFrame(list(values) if np.iterable(values) else [])
    if points.empty or points.shape[1] != width:
        each = "one value" if width == 1 else f"a tuple of {width} values"
        raise ValueError(
            f"custom_values[{name!r}] has shape {points.shape}. Pass a list with "
            f"{each} for each point."
        )
    return points


def _common_points(seen: pd.DataFrame, most: int) -> pd.DataFrame:
    """Give the most frequent combinations of a group's columns."""
    combinations = seen.groupby(list(seen), dropna=False, observed=True).ngroup()
    _, first, counts = np.unique(combinations, return_index=True, return_counts=True)
    return seen.iloc[first[np.sort(np.argsort(-counts, kind="stable")[:most])]]

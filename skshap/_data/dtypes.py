"""Bring columns to the dtypes that the model knows, where no value is lost."""

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
import pandas as pd
from pandas.api.types import is_numeric_dtype, is_object_dtype, is_string_dtype


def same_dtype(first: Any, second: Any) -> bool:
    """Compare dtypes. pandas calls categories in another order equal; codes differ."""
    if first is second:
        return True
    if first != second:
        return False
    if isinstance(first, pd.CategoricalDtype):
        return first.categories.equals(second.categories)
    return True


def categorical_columns(dtypes: Iterable[Any]) -> list[int]:
    """Give the positions of the dtypes that are ``category``."""
    return [j for j, d in enumerate(dtypes) if isinstance(d, pd.CategoricalDtype)]


def with_dtypes(
    frame: pd.DataFrame, dtypes: Mapping[int, Any], gaps: Mapping[int, Any]
) -> pd.DataFrame:
    """Conform columns by position. Those that become objects get their ``gaps``."""
    has = frame.dtypes.tolist()
    differing = [j for j, wants in dtypes.items() if not same_dtype(has[j], wants)]
    if differing:
        frame = frame.copy(deep=False)
    for j in differing:
        frame.isetitem(j, conform(frame.iloc[:, j], dtypes[j]))
    return with_gaps(frame, {j: gaps[j] for j in differing if j in gaps})


def with_levels(frame: pd.DataFrame, levels: Mapping[int, Any]) -> pd.DataFrame:
    """Make categories of those of some columns that are not yet."""
    if not levels:
        return frame
    plain = levels.keys() - categorical_columns(frame.dtypes)
    return with_dtypes(frame, {j: pd.CategoricalDtype(levels[j]) for j in plain}, {})


def gaps_of(frame: pd.DataFrame) -> dict[int, Any]:
    """Find the object columns whose gaps are all None, or all NaN."""
    gaps = {}
    for j in (j for j, dtype in enumerate(frame.dtypes) if is_object_dtype(dtype)):
        cells = frame.iloc[:, j].to_numpy()
        cells = cells[pd.isna(cells)]
        if set(map(type, cells)) in ({type(None)}, {float}):
            gaps[j] = cells[0]
    return gaps


def with_gaps(frame: pd.DataFrame, gaps: Mapping[int, Any]) -> pd.DataFrame:
    """Make some columns objects, with None or NaN in their empty cells."""
    if gaps:
        frame = frame.copy(deep=False)
    for j, gap in gaps.items():
        frame.isetitem(j, _as_objects(frame.iloc[:, j], gap))
    return frame


def check_same_levels(frame: pd.DataFrame, dtypes: list[Any]) -> None:
    """Raise if a column's codes stand for other levels than in ``dtypes``."""
    for j in set(categorical_columns(frame.dtypes)) & set(categorical_columns(dtypes)):
        if not frame.dtypes.iloc[j].categories.equals(dtypes[j].categories):
            raise ValueError(
                f"Column {frame.columns[j]!r} has other levels, or another order of "
                "them, than in the background, and the model remembers only codes. "
                "Give both the dtype of the training data."
            )


def conform(column: pd.Series, dtype: Any) -> pd.Series:
    """Give ``column`` in ``dtype``, or in a wider one if ``dtype`` would change it."""
    if same_dtype(column.dtype, dtype):
        return column
    if isinstance(dtype, pd.CategoricalDtype):
        return _as_categories(column, dtype)
    if is_numeric_dtype(dtype):
        return _cast_if_lossless(_as_numbers(column), dtype)
    if is_string_dtype(dtype):
        return _cast_if_lossless(_as_objects(column), dtype)
    if dtype.kind == "M" and column.dtype.kind == "O":
        column = _as_dates(column)
    return _cast_if_lossless(column, dtype)


def _as_objects(column: pd.Series, gap: Any = np.nan) -> pd.Series:
    values = column.astype(object).to_numpy(copy=True)
    values[column.isna().to_numpy()] = gap
    return pd.Series(values, index=column.index, name=column.name, dtype=object)


def _as_categories(column: pd.Series, dtype: pd.CategoricalDtype) -> pd.Series:
    """Recode by value. Unseen levels go last, so that known ones keep their codes."""
    values = _as_objects(column)
    unseen = values[values.notna() & ~values.isin(dtype.categories)].unique()
    if len(unseen):
        levels = dtype.categories.append(pd.Index(unseen.tolist()))
        dtype = pd.CategoricalDtype(levels, ordered=bool(dtype.ordered))
    codes = dtype.categories.astype(object).get_indexer(pd.Index(values, dtype=object))
    return pd.Series(pd.Categorical.from_codes(codes, dtype=dtype), index=column.index)


def _as_numbers(column: pd.Series) -> pd.Series:
    if isinstance(column.dtype, np.dtype) and is_numeric_dtype(column.dtype):
        return column
    try:
        return pd.to_numeric(_as_objects(column))
    except (TypeError, ValueError) as error:
        raise ValueError(
            f"Column {column.name!r} holds numbers in the background, but not in X: "
            f"{error}. Convert the column, with NaN for missing values."
        ) from error


def _as_dates(column: pd.Series) -> pd.Series:
    try:
        return pd.to_datetime(_as_objects(column), format="ISO8601")
    except ValueError as error:
        raise ValueError(
            f"Column {column.name!r} holds dates in the background, but X has text "
            "that is not of the form 2024-01-31. Convert it with pandas.to_datetime, "
            "naming its format."
        ) from error


def _cast_if_lossless(column: pd.Series, dtype: Any) -> pd.Series:
    try:
        with np.errstate(all="ignore"):
            cast = column.astype(dtype)
            if cast.astype(column.dtype).equals(column):
                return cast
    except (TypeError, ValueError, OverflowError):
        pass
    return column

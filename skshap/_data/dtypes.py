"""Bring a column to the dtype that the model knows, where no value is lost."""

from typing import Any

import numpy as np
import pandas as pd
from pandas.api.types import is_numeric_dtype, is_string_dtype


def same_dtype(first: Any, second: Any) -> bool:
    """Compare dtypes. pandas calls categories in another order equal; codes differ."""
    if first is second:
        return True
    if first != second:
        return False
    if isinstance(first, pd.CategoricalDtype):
        return first.categories.equals(second.categories)
    return True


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
    return _cast_if_lossless(column, dtype)


def _as_objects(column: pd.Series) -> pd.Series:
    values = column.astype(object).to_numpy(copy=True)
    values[column.isna().to_numpy()] = np.nan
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


def _cast_if_lossless(column: pd.Series, dtype: Any) -> pd.Series:
    try:
        with np.errstate(all="ignore"):
            cast = column.astype(dtype)
            if cast.astype(column.dtype).equals(column):
                return cast
    except (TypeError, ValueError, OverflowError):
        pass
    return column

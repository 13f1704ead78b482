"""Lazy SHAP values of a Dask DataFrame or array."""

import copy
from functools import wraps
from typing import Any, TypeVar
from uuid import uuid4

import numpy as np
import pandas as pd

from skshap._data.table import as_table, library_of
from skshap._typing import Array

Class = TypeVar("Class", bound=type)


def accepts_dask(cls: Class) -> Class:
    """Hand Dask input to `lazy_transform`, and make a Series a row.

    This wraps ``transform`` from outside, since the wrapper that ``set_output`` puts
    around it would compute a lazy result, and take a Series' names for its index.
    """
    eager = cls.transform  # type: ignore[attr-defined]

    @wraps(eager)
    def transform(self: Any, X: Any) -> Any:
        if library_of(X) != "dask":
            return eager(self, as_table(X) if isinstance(X, pd.Series) else X)
        return lazy_transform(getattr(self, "explainer_", self), X)

    cls.transform = transform  # type: ignore[attr-defined]
    return cls


def lazy_transform(explainer: Any, X: Any) -> Any:
    """Give a Dask collection like ``X`` that holds each partition's values."""
    names = list(explainer.get_feature_names_out())
    if X.ndim != 2:
        raise ValueError(
            f"X has {X.ndim} dimensions. Pass a Dask DataFrame or a 2-D Dask array."
        )
    is_frame = hasattr(X, "columns")
    # Wrong columns are reported now, and not by some worker later.
    row = np.zeros((1, X.shape[1] if not is_frame else len(X.columns)))
    explainer._select(pd.DataFrame(row, columns=X.columns) if is_frame else row)
    shipped = _ship(explainer)
    if is_frame:
        meta = pd.DataFrame(columns=names, index=X._meta.index, dtype=np.float64)
        return X.map_partitions(_explain_frame, shipped, meta=meta)
    X = X.rechunk({1: -1})
    chunks = X.chunks[0], (len(names),)
    return X.map_blocks(_explain, shipped, chunks=chunks, meta=np.empty((0, 0)))


def _ship(explainer: Any) -> Any:
    """Make the explainer one node of the graph.

    Each worker then fetches it once and, unlike scattered data, it outlives them all.
    """
    import dask

    # A copy, since the user may fit again before computing. Dask runs the threads.
    snapshot = copy.copy(explainer)
    snapshot.n_jobs, snapshot.progress = 1, False
    return dask.delayed(snapshot, name=f"explainer-{uuid4().hex}", traverse=False)


def _explain(part: Any, explainer: Any) -> Array:
    if not part.shape[0]:
        return np.zeros((0, len(explainer.get_feature_names_out())))
    return np.asarray(explainer.transform(part))


def _explain_frame(part: pd.DataFrame, explainer: Any) -> pd.DataFrame:
    names = list(explainer.get_feature_names_out())
    return pd.DataFrame(_explain(part, explainer), index=part.index, columns=names)

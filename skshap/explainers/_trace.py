"""One walk from a background row to an explained row."""

from collections.abc import Hashable, Sequence
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.utils import check_random_state

from skshap._data.mixing import mix, stack
from skshap._data.players import position_of
from skshap._data.table import as_table, library_of
from skshap._typing import Array
from skshap.explainers._fitted import check_fitted_model, model_for

_OWN_COLUMNS = ("step", "changed", "prediction", "contribution")


def trace_path(
    estimator: Any,
    x: Any,
    background_row: Any,
    *,
    order: Sequence[str | int] | None = None,
    response_method: str = "auto",
    target: Hashable = None,
    random_state: Any = 0,
) -> pd.DataFrame:
    """Change one feature at a time from a background row to ``x``, and tabulate it.

    A SHAP value is a feature's mean contribution over all orders and background
    rows. This shows one of the walks behind that mean.

    Parameters
    ----------
    estimator : estimator, Pipeline, native booster or callable
        The fitted model.
    x, background_row : Series, sequence, or frame or matrix of one row
        Where the walk ends and where it starts.
    order : sequence of str or int, default=None
        Every feature once, by name or position. By default, a random order.
    response_method : str, default="auto"
        The scale of the predictions, as for ``Explainer``.
    target : class label or int, default=None
        The class or output to follow. A model with several needs one.
    random_state : int, RandomState or None, default=0
        Seeds the random order.

    Returns
    -------
    path : DataFrame
        One row a step, with the columns ``step``, ``changed``, the features,
        ``prediction`` and ``contribution``. Step 0 is the background row. The
        contributions sum to the difference of the two rows' predictions. A feature
        with the name of one of the other columns gets a trailing underscore.

    Examples
    --------
    >>> from skshap import trace_path
    >>> trace_path(lambda X: X[:, 0] * X[:, 1], [2, 3], [1, 1], order=[1, 0])
       step changed  x0  x1  prediction  contribution
    0     0           1   1         1.0           0.0
    1     1      x1   1   3         3.0           2.0
    2     2      x0   2   3         6.0           3.0
    """
    check_fitted_model(estimator)
    x, start = _one_row(x, "x"), _one_row(background_row, "background_row")
    named = start if isinstance(as_table(start), pd.DataFrame) else x
    model = model_for(estimator, named, response_method, target)
    if model.n_outputs > 1:
        raise ValueError(
            f"{model.name} has {model.n_outputs} outputs, and a path follows one. Set "
            f"target to one of {model.output_names}."
        )
    names = model.schema.names
    steps = np.arange(len(names) + 1)
    positions = _positions(order, names, random_state)
    ends = stack(model.schema.match(start), model.schema.match(x))
    rows = mix(ends, 0 * steps + 1, 0 * steps, np.argsort(positions) < steps[:, None])
    predictions = model.output(rows)[:, 0]

    path = pd.DataFrame(rows.toarray() if sparse.issparse(rows) else rows)
    path.columns = pd.Index([n + "_" * (n in _OWN_COLUMNS) for n in names])
    before = pd.DataFrame(
        {"step": steps, "changed": ["", *(names[j] for j in positions)]}
    )
    gains = np.diff(predictions, prepend=predictions[0])
    after = pd.DataFrame({"prediction": predictions, "contribution": gains})
    path = pd.concat([before, path.infer_objects(), after], axis=1)
    path.attrs["unit"] = model.space
    if model.response.task == "classification":
        path.attrs["unit"] += f" of class {model.output_names[0]}"
    return path


def _one_row(row: Any, name: str) -> Any:
    if isinstance(row, list | tuple) and np.ndim(row) == 1:
        row = [row]
    elif isinstance(row, np.ndarray) and row.ndim == 1:
        row = row[None]
    table = as_table(row)
    if table.shape[0] != 1:
        raise ValueError(f"{name} has {table.shape[0]} rows. Pass exactly one.")
    return row if library_of(row) == "polars" else table


def _positions(
    order: Sequence[str | int] | None, names: list[str], random_state: Any
) -> Array:
    if order is None:
        seed = np.random.RandomState() if random_state is None else random_state
        return check_random_state(seed).permutation(len(names))
    positions = [position_of(feature, names) for feature in order]
    counts = np.bincount(positions, minlength=len(names))
    if wrong := [names[j] for j in np.flatnonzero(counts != 1)]:
        raise ValueError(f"order lacks or repeats {wrong}. List every feature once.")
    return np.array(positions)

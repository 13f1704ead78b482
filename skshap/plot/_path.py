"""The staircase of one walk from a background row to the explained row."""

from __future__ import annotations

import pandas as pd
from matplotlib.axes import Axes

from skshap.plot._geometry import text
from skshap.plot._geometry.walk import Step, Walk
from skshap.plot._waterfall import draw_walk

_COLUMNS = ("changed", "prediction", "contribution")


def path(
    trace: pd.DataFrame, *, unit: str | None = None, ax: Axes | None = None
) -> Axes:
    """Draw how the prediction moves as features change, one at a time.

    Parameters
    ----------
    trace : DataFrame
        What `skshap.trace_path` returns.
    unit : str, optional
        The name of the model's output; by default ``trace.attrs["unit"]``, or else
        "prediction". One that starts with "probability" is written as a percentage.
    ax : Axes, optional
        Where to draw; by default in a new figure.

    Returns
    -------
    Axes

    Examples
    --------
    >>> import pandas as pd
    >>> from matplotlib.figure import Figure
    >>> from skshap.plot import path
    >>> trace = pd.DataFrame(
    ...     {
    ...         "changed": [None, "age"],
    ...         "age": [30, 55],
    ...         "prediction": [1.0, 3.0],
    ...         "contribution": [0.0, 2.0],
    ...     }
    ... )
    >>> ax = path(trace, ax=Figure().subplots())
    >>> [label.get_text() for label in ax.get_yticklabels()]
    ['background row', 'age: 30 → 55', 'explained row']
    """
    if trace.empty or not set(_COLUMNS) <= set(trace.columns):
        raise ValueError(
            f"trace needs at least one row and the columns {_COLUMNS}. "
            "Pass the frame that trace_path returns."
        )
    unit = unit or str(trace.attrs.get("unit", "prediction"))
    sizes = trace["contribution"].to_numpy()
    walk = Walk(
        start=trace["prediction"].iloc[0],
        end=trace["prediction"].iloc[-1],
        steps=[
            Step(_change(trace, step), sizes[step]) for step in range(1, len(trace))
        ],
        percent=unit.startswith("probability"),
        start_name="background row",
        end_name="explained row",
    )
    return draw_walk(walk, unit, ax)


def _change(trace: pd.DataFrame, step: int) -> str:
    name = trace["changed"].iloc[step]
    if name not in trace.columns:
        return str(name)
    cells = trace[name].iloc[step - 1 : step + 1]
    before, after = (text.shorten(text.value_text(cell), 14) for cell in cells)
    if str(cells.iloc[0]) == str(cells.iloc[1]):
        return text.assignment(name, after)
    return f"{text.shorten(name, 27)}: {before} → {after}"

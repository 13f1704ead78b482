"""Checks of the arguments that several functions share."""

from numbers import Integral
from typing import Any

import numpy as np

from skshap._typing import Array


def check_count(name: str, value: Any, least: int = 1) -> int:
    """Give ``value`` as an int, if it is a whole number of at least ``least``."""
    if isinstance(value, bool) or not isinstance(value, Integral) or int(value) < least:
        raise ValueError(
            f"{name} must be an integer of {least} or more; got {value!r}."
        )
    return int(value)


def check_weights(sample_weight: Any, n_rows: int) -> Array:
    """Give a weight for each row, so that they sum to one."""
    weights = (
        np.ones(n_rows) if sample_weight is None else np.array(sample_weight, float)
    )
    if weights.shape != (n_rows,) or not 0 <= weights.min() <= weights.sum() < np.inf:
        raise ValueError(
            f"sample_weight must hold a finite weight of 0 or more for each of the "
            f"{n_rows} rows; it has shape {weights.shape}."
        )
    if not weights.any():
        raise ValueError("sample_weight is all zeros. Give some row a weight.")
    return weights / weights.sum()


def check_seed(random_state: Any) -> np.random.RandomState:
    """Give a generator; for None a fresh one, not NumPy's global one."""
    is_given = isinstance(random_state, np.random.RandomState)
    return random_state if is_given else np.random.RandomState(random_state)

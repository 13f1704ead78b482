"""The estimators inside an estimator."""

from collections.abc import Iterator
from typing import Any

from sklearn.pipeline import Pipeline

from skshap._models.registry import unwrap


def parts_of(value: Any) -> Iterator[Any]:
    """Yield an estimator and all that are among its parameters, frozen ones too."""
    if isinstance(value, list | tuple):
        for item in value:
            yield from parts_of(item)
    elif hasattr(value, "get_params") and not isinstance(value, type):
        yield value
        yield from parts_of(list(value.get_params(deep=False).values()))


def last_step(estimator: Any) -> Any:
    """Give the model at the end of a Pipeline; any other model is its own."""
    while type(estimator := unwrap(estimator)) is Pipeline:
        estimator = estimator.steps[-1][1]
    return estimator

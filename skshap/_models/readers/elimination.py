"""Recursive feature elimination: a selector and a model in one."""

from dataclasses import dataclass, replace
from typing import Any

from skshap._models import registry
from skshap._models.reading import Reading
from skshap._models.response import Response
from skshap._models.steps.chain import Behind, read_behind


def respond(estimator: Any, method: str) -> Response:
    own = registry.respond(estimator.estimator_, method)
    return replace(own, function=Behind((_Selection(estimator),), own.function))


def read(estimator: Any, method: str) -> Reading:
    reading = registry.read(estimator.estimator_, method)
    kept = estimator.get_support(indices=True)
    return read_behind((_Selection(estimator),), kept, reading)


@dataclass(frozen=True)
class _Selection:
    """The kept columns; a frame, if that is what the inner model was trained on."""

    selector: Any

    def transform(self, X: Any) -> Any:
        if registry.columns(self.selector.estimator_).names is None:
            return self.selector.transform(X)
        return getattr(X, "iloc", X)[:, self.selector.get_support(indices=True)]

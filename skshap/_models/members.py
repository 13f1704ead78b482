"""What wrappers share: models that take the same rows, read side by side."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from skshap._data.schema import Columns
from skshap._models import registry
from skshap._models.reading import Link, Reading
from skshap._typing import Array
from skshap.exceptions import UnsupportedModelError


def shared_columns(remembered: Iterable[Columns]) -> Columns:
    """Choose the fullest memory of one table. LightGBM's lacks spaces in names."""

    def fullness(columns: Columns) -> tuple[bool, int, int]:
        spaces = "".join(columns.names or ()).count(" ")
        return columns.names is not None, columns.count or 0, spaces

    return max(remembered, key=fullness, default=Columns())


def columns_of(members: Iterable[Any]) -> Columns:
    """Give the columns that all these models were trained on."""
    return shared_columns(map(registry.columns, members))


def read_members(members: Sequence[Any], methods: Sequence[str]) -> list[Reading]:
    """Read models whose columns are the same, each on its own scale."""
    # Models that were fitted apart may pick their columns by name.
    orders = {
        tuple(name.replace(" ", "_") for name in names)
        for names in (registry.columns(member).names for member in members)
        if names is not None
    }
    if len(orders) > 1:
        raise UnsupportedModelError("its members were trained on different columns")
    return [registry.read(*pair) for pair in zip(members, methods, strict=True)]


def positive(reading: Reading) -> Reading:
    """Keep the second of a binary classifier's two columns."""
    return reading.project(np.array([[0.0], [1.0]]))


def side_by_side(readings: Sequence[Reading]) -> Reading:
    """Give the reading whose output is the columns of all these, in order."""
    offset = np.concatenate([reading.offset for reading in readings])
    cuts = np.cumsum([len(reading.offset) for reading in readings])[:-1]
    places = np.split(np.eye(len(offset)), cuts)
    terms = tuple(
        replace(term, core=term.core.project(place))
        for reading, place in zip(readings, places, strict=True)
        for term in reading.terms
    )
    links = tuple(reading.link for reading in readings)
    link = None if all(link is None for link in links) else _Blocks(links, cuts)
    return Reading(terms, offset, link, max(reading.rounding for reading in readings))


def average(readings: Sequence[Reading], weights: Any = None) -> Reading:
    """Give the weighted mean of readings that have the same outputs."""
    if len(readings) == 1:
        return readings[0]
    weights = np.ones(len(readings)) if weights is None else np.asarray(weights, float)
    identity = np.eye(readings[0].n_outputs)
    shares = weights[:, None] / weights.sum()
    return side_by_side(readings).project(np.kron(shares, identity))


@dataclass(frozen=True)
class _Blocks:
    """A link for each block of raw outputs."""

    links: tuple[Link | None, ...]
    cuts: Array

    def __call__(self, raw: Array) -> Array:
        pairs = zip(self.links, np.split(raw, self.cuts, axis=1), strict=True)
        return np.hstack([part if link is None else link(part) for link, part in pairs])

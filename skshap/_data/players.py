"""The players of the game: columns, alone or in groups."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from numbers import Integral
from typing import Any, Self

import numpy as np

from skshap._typing import Array


@dataclass(frozen=True)
class Players:
    """Which player each of the model's columns belongs to."""

    names: list[str]
    of_column: Array
    groups: dict[str, list[str]]

    def __len__(self) -> int:
        return len(self.names)

    @classmethod
    def group(cls, columns: list[str], groups: Mapping[str, Any] | None) -> Self:
        """Make each group one player, at the place of its earliest column."""
        if not groups:
            return cls(columns, np.arange(len(columns)), {})
        members = {
            str(name): _positions(name, groups[name], columns) for name in groups
        }
        owners = _owners(members, columns)
        names = list(dict.fromkeys(owners))
        place = {name: player for player, name in enumerate(names)}
        return cls(
            names,
            np.array([place[owner] for owner in owners]),
            {name: [columns[j] for j in js] for name, js in members.items()},
        )

    def rename(self, columns: dict[str, str]) -> "Players":
        """Give the columns other names; groups keep theirs."""
        return Players(
            [name if name in self.groups else columns[name] for name in self.names],
            self.of_column,
            {name: [columns[c] for c in group] for name, group in self.groups.items()},
        )


def _positions(group: str, members: Any, columns: list[str]) -> list[int]:
    if isinstance(members, str) or not isinstance(members, Collection):
        members = [members]
    if len(members) == 0:
        raise ValueError(f"feature_groups[{group!r}] is empty. List its columns.")
    return sorted({position_of(member, columns) for member in members})


def position_of(column: Any, columns: Sequence[str]) -> int:
    """Find a column by its name or, failing that, its position."""
    if str(column) in columns:
        return columns.index(str(column))
    is_position = isinstance(column, Integral) and not isinstance(column, bool)
    if is_position and 0 <= int(column) < len(columns):
        return int(column)
    raise ValueError(
        f"{column!r} is not a column of the model. Use a position below "
        f"{len(columns)} or one of {list(columns[:30])}."
    )


def _owners(members: dict[str, list[int]], columns: list[str]) -> list[str]:
    grouped: dict[int, str] = {}
    for name, positions in members.items():
        for j in positions:
            if grouped.setdefault(j, name) != name:
                raise ValueError(
                    f"Column {columns[j]!r} is in both {grouped[j]!r} and {name!r} of "
                    "feature_groups. Keep it in one."
                )
    for j, column in enumerate(columns):
        if j not in grouped and column in members:
            raise ValueError(
                f"The group {column!r} has the name of a column outside it. Rename it."
            )
    return [grouped.get(j, column) for j, column in enumerate(columns)]

"""Cut shallow trees into the units that get a table each.

A *unit* is a small subtree, or a single node with a leaf. What its leaves give a row
depends only on the row's *key*: for each player above the unit, whether the row passes
its splits (the low bits), and for each distinct split in the unit, whether the row goes
left (the high bits). A symmetric tree is therefore one unit.
"""

from typing import Any, NamedTuple

import numpy as np

from skshap._kernels.jit import helper, kernel
from skshap._kernels.simd import LANES
from skshap._typing import Array

MOST_BITS = 16
#: A unit may have a key this long even where its paths have fewer players.
CHEAP_BITS = 7
#: The most units in a run.
MOST_JOINED = 8

UNIT = np.dtype(
    [
        ("start", "i8"),
        ("stop", "i8"),
        ("output", "i4"),
        ("n_above", "i4"),
        ("n_bits", "i4"),
        ("n_players", "i4"),
        # Whether the next unit's players start with this one's. Such a run of units is
        # summed before its columns are scattered, which is most of a look-up's cost.
        ("joins", "i4"),
        # The set of rows behind each bit: 3 * node + (0, 1: passes that side; 2: goes
        # left), with the node counted from its tree's start.
        ("sets", "i4", MOST_BITS),
        ("players", "i4", MOST_BITS),
    ],
    align=True,
)

#: What routing does at a node: nothing, find who goes left, or also who passes.
SKIP, DECIDE, ABOVE = 0, 1, 2

#: All that routing needs of a node. For a single row, reading it is most of the work.
SPLIT = np.dtype(
    [
        ("threshold", "f8"),
        ("feature", "i4"),
        ("categories", "i4"),
        # Above the units: the set of the rows that pass the player's earlier splits.
        ("before", "i4"),
        ("missing_left", "u1"),
        ("mode", "u1"),
        # In a unit: the node's bit in the key.
        ("bit", "u1"),
    ],
    align=True,
)


class Cut(NamedTuple):
    """Trees and their units: tree ``t`` has ``units[bounds[t]:bounds[t + 1]]``."""

    nodes: Array
    words: Array
    roles: Array
    splits: Array
    units: Array
    trees: Array
    bounds: Array


@helper
def place_of(unit: Any, player: int) -> int:
    """Find a player among a unit's; ``n_players`` if it is not there."""
    place = 0
    while place < unit.n_players and unit.players[place] != player:
        place += 1
    return place


@helper
def _add_player(unit: Any, player: int) -> None:
    if place_of(unit, player) == unit.n_players:
        unit.players[unit.n_players] = player
        unit.n_players += 1


@helper
def _same_split(first: Any, second: Any) -> bool:
    return (
        first.feature == second.feature
        and first.threshold == second.threshold
        and first.missing_left == second.missing_left
        and first.categories == second.categories
    )


@helper
def _take_subtree(cut: Cut, tree: Any, unit: Any) -> bool:
    """Give each distinct split below ``unit.start`` a bit. Say if the key is short."""
    nodes, level = cut.nodes, cut.nodes[unit.start].level
    n_bits, widest, i = np.intp(unit.n_above), 0, unit.start
    while i == unit.start or (i < tree.stop and nodes[i].level > level):
        bit = np.intp(unit.n_above)
        while bit < n_bits:
            if _same_split(nodes[i], nodes[tree.start + unit.sets[bit] // 3]):
                break
            bit += 1
        if bit == MOST_BITS:
            return False
        node, split = nodes[i], cut.splits[i]
        split.threshold, split.feature = node.threshold, node.feature
        split.categories, split.missing_left = node.categories, node.missing_left
        split.bit, split.mode, split.before = bit, SKIP, -1
        if bit == n_bits:
            unit.sets[bit], split.mode = 3 * (i - tree.start) + 2, DECIDE
            n_bits += 1
        widest, i = max(widest, cut.roles[i].n_slots), i + 1
    unit.n_bits, unit.stop = n_bits, i
    return bool(n_bits <= max(CHEAP_BITS, widest))


@helper
def _take_path(cut: Cut, tree: Any, unit: Any) -> None:
    """Give each player above the unit the bit of its last edge there."""
    seen, i = 0, unit.start
    while cut.nodes[i].level:
        side, i = cut.nodes[i].side, i - cut.nodes[i].up
        slot = cut.roles[i].slot
        if not seen >> slot & 1:
            seen |= 1 << slot
            unit.sets[slot] = 3 * (i - tree.start) + side
            unit.players[slot] = cut.roles[i].player


@helper
def _join(before: Any, unit: Any) -> bool:
    """Put the earlier unit's players first, if those of both fit in one vector."""
    count = before.n_players
    for k in range(unit.n_players):
        if count <= LANES and place_of(before, unit.players[k]) == before.n_players:
            before.players[count] = unit.players[k]
            count += 1
    if count > LANES:
        return False
    for k in range(count):
        unit.players[k] = before.players[k]
    before.joins, unit.n_players = True, count
    return True


@kernel
def plan_units(cut: Cut, join: bool) -> None:
    """Fill in the ``splits``, ``units`` and ``bounds`` of ``cut``."""
    count = 0
    for t in range(len(cut.trees)):
        tree = cut.trees[t]
        start, run = tree.start, 0
        while start < tree.stop:
            unit, top = cut.units[count], cut.nodes[start]
            unit.start, unit.output, unit.joins = start, tree.output, False
            unit.n_above = cut.roles[start - top.up].n_slots if top.level else 0
            _take_path(cut, tree, unit)
            whole = _take_subtree(cut, tree, unit)
            if not whole:
                unit.n_bits, unit.stop = unit.n_above + 1, start + 1
                split, slot = cut.splits[start], cut.roles[start].slot
                split.mode = ABOVE
                split.before = unit.sets[slot] if slot < unit.n_above else -1
            start = unit.stop
            if not whole and top.left_value == top.right_value == 0:
                continue

            unit.n_players = unit.n_above
            for i in range(unit.start, unit.stop):
                _add_player(unit, cut.roles[i].player)
            joined = (
                join and 0 < run < MOST_JOINED and _join(cut.units[count - 1], unit)
            )
            count, run = count + 1, run + 1 if joined else 1
        cut.bounds[t + 1] = count

"""Fill the units' tables: one line for each key, one column for each player.

For a leaf with ``d`` players, let ``c(S)`` be its value times the chance that the
players outside ``S`` let a row through when unknown: a share of the background, or a
product of cover shares. A row that passes the players ``Y`` gets, for player ``i``, the
sum over all ``S`` in ``Y`` of ``c(S) beta(|S| - 1, d - |S|)`` if ``i`` is in ``S``, and
of ``-c(S) beta(|S|, d - |S| - 1)`` if not. So one subset-sum transform, with the
players in the lanes, fills the table. Pairs of players differ only in these weights.

Tables lie end to end, each in *strips* of eight columns.
"""

from typing import Any, NamedTuple

import numpy as np

from skshap._kernels.blocks import aligned
from skshap._kernels.jit import helper, kernel
from skshap._kernels.simd import LANES, count_bits, load, splat, store, where
from skshap._kernels.table_units import MOST_BITS, Cut, place_of
from skshap._kernels.tree_nodes import PAD
from skshap._typing import Array

#: Byte k marks the lanes whose index has all the bits of k.
_SUPERSETS = int.from_bytes(bytes.fromhex("ffaacc88f0a0c080"), "little", signed=True)
#: The entry of ``columns[strip]`` that marks the columns of single players.
_SINGLES = MOST_BITS


class Scratch(NamedTuple):
    """What is known of the unit and the leaf at hand. Sets are masks of slots."""

    #: [strip, unit's player]: the columns that have it first and, from bit 8, second.
    columns: Array
    #: For each slot: the product of its cover shares; its place in the unit's players.
    shares: Array
    owners: Array
    #: For the high bits of each key, the slots that they let pass.
    allowed: Array
    #: For each set: c(S) without the value; its players' ``columns``; its line.
    chances: Array
    members: Array
    lines: Array
    #: [size of a set, how many of a column's players it holds]: weight times value.
    factors: Array


def scratch_for(width: int) -> Scratch:
    """Allocate for paths of up to ``width`` players."""
    n_sets = max(LANES, 1 << width)
    return Scratch(
        columns=np.empty((MOST_BITS + 1, MOST_BITS + 1), np.int64),
        shares=np.empty(width),
        owners=np.empty(width, np.int64),
        allowed=np.empty(1 << MOST_BITS, np.int64),
        chances=aligned(n_sets),
        members=np.empty(n_sets, np.uint16),
        lines=aligned(n_sets, LANES),
        factors=aligned(width + 1, 3, LANES),
    )


@helper
def _lay_columns(
    unit: Any, n_players: int, pairs: bool, columns: Array, places: Array, first: int
) -> int:
    """Give each column its place in the output, and count the strips."""
    count = 0
    for a in range(unit.n_players):
        own = unit.output * n_players + unit.players[a]
        for b in range(0 if pairs else a, a + 1):
            strip, k = count // LANES, count % LANES
            if k == 0:
                for entry in range(columns.shape[1]):
                    columns[strip, entry] = 0
            places[first + strip, k] = (
                own * n_players + unit.players[b] if pairs else own
            )
            columns[strip, a] |= 1 << k
            columns[strip, b] |= 1 << (k + LANES)
            columns[strip, _SINGLES] |= (a == b) << k
            count += 1
    return (count + LANES - 1) // LANES


@helper
def _trace_leaf(cut: Cut, unit: Any, i: int, side: int, leaf: Scratch) -> None:
    """Fill in ``shares``, ``owners`` and ``allowed``, from a leaf's parent upwards."""
    n_high, d = 1 << (unit.n_bits - unit.n_above), cut.roles[i].n_slots
    for high in range(n_high):
        leaf.allowed[high] = (1 << d) - 1
    for slot in range(d):
        leaf.shares[slot] = 1.0
    while True:
        node, slot = cut.nodes[i], cut.roles[i].slot
        leaf.shares[slot] *= node.right_share if side else node.left_share
        leaf.owners[slot] = place_of(unit, cut.roles[i].player)
        if i >= unit.start:
            shift = cut.splits[i].bit - unit.n_above
            for high in range(n_high):
                leaf.allowed[high] &= ~((high >> shift & 1 == side) << slot)
        if node.level == 0:
            break
        side, i = node.side, i - node.up


@helper
def _sum_subsets(cells: Array, size: int) -> None:
    """Add to each vector those whose index is a subset of its own, two bits a pass."""
    step = LANES
    while 2 * step < size:
        for start in range(0, size, 4 * step):
            for at in range(start, start + step, LANES):
                a = load(cells, at)
                b, c = a + load(cells, at + step), load(cells, at + 2 * step)
                d = c + load(cells, at + 3 * step)
                store(cells, at + step, b)
                store(cells, at + 2 * step, a + c)
                store(cells, at + 3 * step, b + d)
        step *= 4
    if step < size:
        for at in range(0, step, LANES):
            store(cells, at + step, load(cells, at) + load(cells, at + step))


@helper
def _chances_by_counts(
    unit: Any, d: int, counts: Array, at: int, leaf: Scratch
) -> None:
    """For each set, find the share of the background that fails no player outside."""
    chances, n_sets, n_low = leaf.chances, 1 << d, 1 << unit.n_above
    for s in range(0, n_sets, LANES):
        store(chances, s, 0.0)
    for high in range(1 << (unit.n_bits - unit.n_above)):
        passing = leaf.allowed[high]
        for low in range(n_low):
            failing = (low | -n_low) & passing ^ (n_sets - 1)
            chances[np.uintp(failing)] += counts[np.uintp(at + high * n_low + low)]
    for s in range(0, n_sets, LANES):
        sums = splat(0.0)
        for k in range(LANES):
            supersets = _SUPERSETS >> (LANES * k)
            sums = where(supersets, sums + chances[np.uintp(s + k)], sums)
        store(chances, s, sums)
    _sum_subsets(chances, n_sets)


@helper
def _chances_by_covers(d: int, leaf: Scratch) -> None:
    leaf.chances[0] = 1.0
    for slot in range(d):
        share = leaf.shares[slot]
        for s in range(1 << slot):
            leaf.chances[np.uintp(s + (1 << slot))] = leaf.chances[s]
            leaf.chances[s] *= share


@helper
def _make_lines(value: float, d: int, strip: int, beta: Array, leaf: Scratch) -> None:
    """Make the leaf's line for each set of players that a row can pass."""
    members, factors = leaf.members, leaf.factors
    members[0] = 0
    for slot in range(d):
        own = leaf.columns[strip, leaf.owners[slot]]
        for s in range(1 << slot):
            members[np.uintp(s + (1 << slot))] = members[s] | own

    # A single player is both the first and the second of its column.
    on_path, singles = np.int64(members[(1 << d) - 1]), leaf.columns[strip, _SINGLES]
    scale = where(on_path & on_path >> LANES, where(singles, value, value / 2), 0.0)
    for size in range(d + 1):
        p, q, at = PAD + size, PAD + d - size, 3 * size * LANES
        neither = where(singles, -beta[p, q - 1], beta[p, q - 2])
        both = where(singles, beta[p - 1, q], beta[p - 2, q])
        store(factors, at, scale * neither)
        store(factors, at + LANES, scale * -beta[p - 1, q - 1])
        store(factors, at + 2 * LANES, scale * both)

    for s in range(1 << d):
        first, at = np.int64(members[s]), 3 * count_bits(s) * LANES
        second = first >> LANES
        factor = where(first | second, load(factors, at + LANES), load(factors, at))
        factor = where(first & second, load(factors, at + 2 * LANES), factor)
        store(leaf.lines, s * LANES, factor * leaf.chances[s])
    _sum_subsets(leaf.lines, LANES << d)


@helper
def _add_lines(unit: Any, leaf: Scratch, tables: Array, at: int) -> None:
    n_low = 1 << unit.n_above
    for high in range(1 << (unit.n_bits - unit.n_above)):
        passing = leaf.allowed[high]
        for low in range(n_low):
            line = load(leaf.lines, ((low | -n_low) & passing) * LANES)
            store(tables, at, load(tables, at) + line)
            at += LANES


@kernel
def fill_tables(
    cut: Cut,
    n_players: int,
    pairs: bool,
    beta: Array,
    counts: Array,
    leaf: Scratch,
    places: Array,
    tables: Array,
) -> None:
    """Fill ``tables``, and ``places[strip]`` with each column's place in the output.

    ``counts`` holds the background's histograms of keys, or nothing to use the covers.
    """
    counted, first_strip, table = 0, 0, 0
    for u in range(cut.bounds[0], cut.bounds[-1]):
        unit = cut.units[u]
        size = LANES << unit.n_bits
        n_strips = _lay_columns(
            unit, n_players, pairs, leaf.columns, places, first_strip
        )
        for at in range(table, table + n_strips * size, LANES):
            store(tables, at, 0.0)
        for edge in range(2 * unit.start, 2 * unit.stop):
            i, side = edge >> 1, edge & 1
            value = cut.nodes[i].right_value if side else cut.nodes[i].left_value
            if value == 0:
                continue
            d = np.intp(cut.roles[i].n_slots)
            _trace_leaf(cut, unit, i, side, leaf)
            if len(counts):
                _chances_by_counts(unit, d, counts, counted, leaf)
            else:
                _chances_by_covers(d, leaf)
            for strip in range(n_strips):
                _make_lines(value, d, strip, beta, leaf)
                _add_lines(unit, leaf, tables, table + strip * size)
        counted += 1 << unit.n_bits
        first_strip, table = first_strip + n_strips, table + n_strips * size

"""Turn rows into keys: count the background's, and look the explained rows' up."""

from typing import Any, NamedTuple

import numpy as np

from skshap._kernels.blocks import aligned, padded
from skshap._kernels.jit import helper, kernel
from skshap._kernels.simd import (
    LANES,
    load,
    prefetch,
    set_bit,
    splat,
    store,
    transpose,
)
from skshap._kernels.table_units import ABOVE, MOST_JOINED, SKIP, Cut
from skshap._kernels.tree_nodes import WORD, goes_left, route
from skshap._typing import Array

#: Tables are too large for the cache, and a miss at a random line stalls a look-up. So
#: blocks of this many rows fetch the next ``AHEAD`` cells as they go.
MANY_ROWS, AHEAD = 256, 4096


class Scratch(NamedTuple):
    """The state of one block of rows."""

    #: The sets of rows that ``UNIT`` names. The last holds all rows.
    sets: Array
    #: For each unit of the run at hand: its keys, and where its table starts.
    keys: Array
    starts: Array


def scratch_for(most_splits: int, n_rows: int) -> Scratch:
    sets = np.empty((3 * most_splits + 1, padded(n_rows) // WORD), np.int64)
    sets[-1] = -1
    keys = aligned(MOST_JOINED, padded(n_rows), dtype=np.uint16)
    return Scratch(sets, keys, np.empty(MOST_JOINED, np.int64))


@helper
def _route_tree(cut: Cut, tree: Any, block: Array, n_rows: int, rows: Scratch) -> None:
    sets, n_words = rows.sets, (n_rows + WORD - 1) // WORD
    for i in range(np.uintp(tree.start), np.uintp(tree.stop)):
        split, at = cut.splits[i], 3 * (np.intp(i) - tree.start)
        if split.mode == SKIP:
            continue
        for word in range(n_words):
            sets[np.uintp(at + 2), word] = route(split, cut.words, block, n_rows, word)
        if split.mode == ABOVE:
            for word in range(n_words):
                left, passed = sets[np.uintp(at + 2), word], sets[split.before, word]
                sets[np.uintp(at), word] = passed & left
                sets[np.uintp(at + 1), word] = passed & ~left


@helper
def _make_keys(unit: Any, member: int, n_rows: int, rows: Scratch) -> None:
    sets, keys = rows.sets, rows.keys
    n_words, at = (n_rows + WORD - 1) // WORD, member * keys.shape[1]
    for row in range(n_words * WORD):
        keys[np.uintp(member), row] = 0
    for bit in range(unit.n_bits):
        which = np.uintp(unit.sets[bit])
        for word in range(n_words):
            mask = sets[which, word]
            set_bit(keys, at + word * WORD, bit, mask)
            set_bit(keys, at + word * WORD + 32, bit, mask >> 32)


@kernel
def count_keys(
    cut: Cut, block: Array, weights: Array, rows: Scratch, counts: Array
) -> None:
    """Add a block of background rows to the units' histograms, which lie end to end."""
    at = 0
    for t in range(len(cut.trees)):
        _route_tree(cut, cut.trees[t], block, len(weights), rows)
        for u in range(cut.bounds[t], cut.bounds[t + 1]):
            _make_keys(cut.units[u], 0, len(weights), rows)
            for row in range(len(weights)):
                counts[np.uintp(at + rows.keys[0, row])] += weights[row]
            at += 1 << cut.units[u].n_bits


@helper
def _count_columns(unit: Any, pairs: bool) -> Any:
    n_players = np.intp(unit.n_players)
    return n_players * (n_players + 1) // 2 if pairs else n_players


@helper
def _line(tables: Array, rows: Scratch, member: int, row: int) -> Any:
    key = rows.keys[np.uintp(member), np.uintp(row)]
    return load(tables, rows.starts[np.uintp(member)] + LANES * key)


@helper
def _sum_lines(tables: Array, rows: Scratch, n_members: int, row: int) -> tuple:
    """Sum a run of units' lines, for each of eight rows."""
    a = b = c = d = e = f = g = h = splat(0.0)
    for member in range(n_members):
        a += _line(tables, rows, member, row)
        b += _line(tables, rows, member, row + 1)
        c += _line(tables, rows, member, row + 2)
        d += _line(tables, rows, member, row + 3)
        e += _line(tables, rows, member, row + 4)
        f += _line(tables, rows, member, row + 5)
        g += _line(tables, rows, member, row + 6)
        h += _line(tables, rows, member, row + 7)
    return a, b, c, d, e, f, g, h


@kernel
def look_up(
    cut: Cut,
    pairs: bool,
    places: Array,
    tables: Array,
    block: Array,
    n_rows: int,
    rows: Scratch,
    out: Array,
) -> None:
    """Add a block's values to ``out[place, row]``."""
    strip, table, n_members, fetched = 0, 0, 0, 0
    for t in range(len(cut.trees)):
        _route_tree(cut, cut.trees[t], block, n_rows, rows)
        for u in range(cut.bounds[t], cut.bounds[t + 1]):
            unit = cut.units[np.uintp(u)]
            _make_keys(unit, n_members, n_rows, rows)
            n_members += 1
            for remaining in range(_count_columns(unit, pairs), 0, -LANES):
                rows.starts[n_members - 1], own = table, np.uintp(strip)
                strip, table = strip + 1, table + (LANES << unit.n_bits)
                if unit.joins:
                    continue
                fetched = max(fetched, table)
                pace = min(8, (table + AHEAD - fetched) // n_rows + 1)
                for row in range(0, n_rows, LANES):
                    for _ in range(pace if n_rows >= MANY_ROWS else 0):
                        prefetch(tables, fetched)
                        fetched += LANES
                    tile = transpose(_sum_lines(tables, rows, n_members, row))
                    for k in range(LANES):
                        if k < remaining:
                            at = places[own, k] * out.shape[1] + row
                            store(out, at, load(out, at) + tile[k])
            n_members = n_members if unit.joins else 0


@kernel
def look_up_row(
    cut: Cut,
    pairs: bool,
    places: Array,
    tables: Array,
    x: Array,
    sets: Array,
    lines: Array,
    out: Array,
) -> None:
    """Add one row's values to ``out[place]``. Its ``sets`` are single flags.

    All ``lines`` are found before any is read, so that their cache misses overlap.
    """
    strip, table = 0, 0
    for t in range(len(cut.trees)):
        tree = cut.trees[t]
        for i in range(np.uintp(tree.start), np.uintp(tree.stop)):
            split, at = cut.splits[i], 3 * (np.intp(i) - tree.start)
            if split.mode != SKIP:
                left = goes_left(split, cut.words, x[np.uintp(split.feature)])
                passed = sets[split.before]
                sets[np.uintp(at)] = passed & left
                sets[np.uintp(at + 1)] = passed & ~left
                sets[np.uintp(at + 2)] = left
        for u in range(cut.bounds[t], cut.bounds[t + 1]):
            unit, key = cut.units[np.uintp(u)], 0
            for bit in range(unit.n_bits - 1, -1, -1):
                key = 2 * key + sets[np.uintp(unit.sets[np.uintp(bit)])]
            for _ in range(0, _count_columns(unit, pairs), LANES):
                lines[np.uintp(strip)] = table + LANES * key
                strip, table = strip + 1, table + (LANES << unit.n_bits)
    for own in range(strip):
        prefetch(tables, lines[np.uintp(min(own + 32, strip - 1))])
        # Unused columns add zero to place 0, which is cheaper than a branch.
        for k in range(LANES):
            out[np.uintp(places[own, k])] += tables[np.uintp(lines[own] + k)]

"""Values of shallow trees from tables, at a cost that ignores the background's size.

A tree is cut into *units*: small subtrees, or single nodes with a leaf. What a unit's
leaves give a row depends only on its *key*: for each player above the unit, whether
the row passes its splits (the low bits), and for each distinct split in the unit,
whether the row goes left (the high bits). A unit's table has one line for each key.

For a leaf with ``d`` players, let ``c(S)`` be its value times the chance that the players
outside ``S`` let a row through when unknown: a share of the background, or a product of
cover shares. A row that passes the players ``Y`` gets, for player ``i``, the sum over
all ``S`` in ``Y`` of ``c(S) beta(|S| - 1, d - |S|)`` if ``i`` is in ``S``, and of
``-c(S) beta(|S|, d - |S| - 1)`` if not. So one subset-sum transform, with the players in
the lanes, fills the table. Pairs of players differ only in these weights.
"""

from typing import Any

import numpy as np

from skshap._kernels.jit import helper, kernel
from skshap._kernels.simd import (
    LANES,
    count_bits,
    lane,
    load,
    prefetch,
    set_bit,
    splat,
    store,
    transpose,
    where,
)
from skshap._kernels.tree_nodes import WORD, route
from skshap._kernels.tree_pairs import PAD
from skshap._typing import Array

MOST_BITS = 14
#: The most units in a run.
MOST_JOINED = 8
#: Up to this many rows are looked up one by one.
FEW_ROWS = 3
#: Tables are too large for the cache, and a miss at a random line stalls a look-up. So
#: blocks of this many rows fetch the next ``AHEAD`` cells as they go.
MANY_ROWS, AHEAD = 256, 4096

UNIT = np.dtype(
    [
        ("start", "i8"),
        ("stop", "i8"),
        ("n_above", "i4"),
        ("n_bits", "i4"),
        ("n_players", "i4"),
        # Whether the next unit's columns start with this one's. Such a run of units is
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

#: Byte k marks the lanes whose index has all the bits of k.
_SUPERSETS = int(
    np.array([0xFF, 0xAA, 0xCC, 0x88, 0xF0, 0xA0, 0xC0, 0x80], "u1").view("<i8")[0]
)


@helper
def _same_split(first: Any, second: Any) -> bool:
    return (
        first.feature == second.feature
        and first.threshold == second.threshold
        and first.missing_left == second.missing_left
        and first.categories == second.categories
    )


@helper
def _find(players: Array, count: int, player: int) -> int:
    place = 0
    while place < count and players[place] != player:
        place += 1
    return place


@kernel
def plan_units(
    nodes: Array,
    roles: Array,
    trees: Array,
    cheap_bits: int,
    join: bool,
    units: Array,
    bounds: Array,
    modes: Array,
    bits: Array,
) -> None:
    """Cut tree ``t`` into ``units[bounds[t]:bounds[t + 1]]``.

    A subtree is one unit if its key has at most ``cheap_bits`` bits, or no more than
    its longest path has players. ``bits`` gets each node's bit in its unit's key.
    """
    count = 0
    for t in range(len(trees)):
        root = start = trees[t].start
        joined = 0
        while start < trees[t].stop:
            unit, top = units[count], nodes[start]
            n_above = roles[start - top.up].n_slots if top.level else 0
            n_bits, widest, stop = n_above, 0, start
            while stop == start or (
                stop < trees[t].stop and nodes[stop].level > top.level
            ):
                bit = n_above
                while bit < n_bits and not _same_split(
                    nodes[stop], nodes[root + unit.sets[bit] // 3]
                ):
                    bit += 1
                if bit == MOST_BITS:
                    n_bits += 1
                    break
                bits[stop], modes[stop] = bit, SKIP
                if bit == n_bits:
                    unit.sets[bit], modes[stop] = 3 * (stop - root) + 2, DECIDE
                    n_bits += 1
                widest, stop = max(widest, roles[stop].n_slots), stop + 1
            if n_bits > max(cheap_bits, widest):
                n_bits, stop, modes[start] = n_above + 1, start + 1, ABOVE
                if top.left_value == 0 and top.right_value == 0:
                    start = stop
                    continue

            seen, i = 0, start
            while nodes[i].level:
                side, i = nodes[i].side, i - nodes[i].up
                slot = roles[i].slot
                if not seen >> slot & 1:
                    seen |= 1 << slot
                    unit.sets[slot], unit.players[slot] = (
                        3 * (i - root) + side,
                        roles[i].player,
                    )
            n_players = n_above
            for i in range(start, stop):
                if _find(unit.players, n_players, roles[i].player) == n_players:
                    unit.players[n_players] = roles[i].player
                    n_players += 1
            joins = join and 0 < joined < MOST_JOINED
            if joins:
                before, extra = units[count - 1], 0
                for k in range(n_players):
                    known = _find(before.players, before.n_players, unit.players[k])
                    if known == before.n_players and known + extra < MOST_BITS:
                        before.players[known + extra] = unit.players[k]
                        extra += 1
                joins = before.joins = before.n_players + extra <= LANES
                if joins:
                    n_players = before.n_players + extra
                    for k in range(n_players):
                        unit.players[k] = before.players[k]
            unit.joins, joined = False, joined + 1 if joins else 1
            joined = joined if n_players <= LANES else 0
            unit.start, unit.stop, unit.n_above = start, stop, n_above
            unit.n_bits, unit.n_players = n_bits, n_players
            count, start = count + 1, stop
        bounds[t + 1] = count


@helper
def _route_tree(
    nodes: Array,
    words: Array,
    roles: Array,
    modes: Array,
    tree: Any,
    block: Array,
    n_rows: int,
    sets: Array,
    edges: Array,
) -> None:
    """Fill in the sets of rows that keys are made of. The last set holds all rows."""
    n_words = (n_rows + WORD - 1) // WORD
    for i in range(tree.start, tree.stop):
        if modes[np.uintp(i)] == SKIP:
            continue
        node, at = nodes[np.uintp(i)], np.uintp(3 * (i - tree.start))
        for word in range(n_words):
            sets[at + np.uintp(2), word] = route(node, words, block, n_rows, word)
        if modes[np.uintp(i)] == ABOVE:
            edges[2 * node.level], edges[2 * node.level + 1] = at, at + np.uintp(1)
            before = edges[roles[np.uintp(i)].previous]
            for word in range(n_words):
                left, passed = sets[at + np.uintp(2), word], sets[before, word]
                sets[at, word] = passed & left
                sets[at + np.uintp(1), word] = passed & ~left


@helper
def _make_keys(unit: Any, sets: Array, n_rows: int, keys: Array, at: int) -> int:
    """Write each row's key into the low bits of ``keys``, from ``at``, and give their mask."""
    for bit in range(unit.n_bits):
        which = np.uintp(unit.sets[bit])
        for word in range((n_rows + WORD - 1) // WORD):
            rows = sets[which, word]
            set_bit(keys, at + word * WORD, bit, rows)
            set_bit(keys, at + word * WORD + 32, bit, rows >> 32)
    return (1 << unit.n_bits) - 1


@kernel
def count_keys(
    nodes: Array,
    words: Array,
    roles: Array,
    modes: Array,
    units: Array,
    trees: Array,
    bounds: Array,
    block: Array,
    weights: Array,
    sets: Array,
    edges: Array,
    keys: Array,
    counts: Array,
) -> None:
    """Add a block of background rows to the units' histograms, which lie end to end."""
    at = 0
    for t in range(len(trees)):
        _route_tree(
            nodes, words, roles, modes, trees[t], block, len(weights), sets, edges
        )
        for u in range(bounds[t], bounds[t + 1]):
            mask = _make_keys(units[u], sets, len(weights), keys, 0)
            for row in range(len(weights)):
                counts[np.uintp(at + (keys[0, row] & mask))] += weights[row]
            at += mask + 1


@helper
def _trace_leaf(
    nodes: Array,
    roles: Array,
    bits: Array,
    unit: Any,
    i: int,
    side: int,
    shares: Array,
    owners: Array,
    allowed: Array,
) -> None:
    """Describe a leaf by its path's slots.

    ``shares`` gets each slot's product of cover shares and ``owners`` its place among
    the unit's players. ``allowed[high bits of a key]`` gets the slots that they pass.
    """
    n_high = 1 << (unit.n_bits - unit.n_above)
    for high in range(n_high):
        allowed[high] = (1 << roles[i].n_slots) - 1
    for slot in range(roles[i].n_slots):
        shares[slot] = 1.0
    while True:
        node, slot = nodes[i], roles[i].slot
        shares[slot] *= node.right_share if side else node.left_share
        owners[slot] = _find(unit.players, unit.n_players, roles[i].player)
        if i >= unit.start:
            shift = bits[i] - unit.n_above
            for high in range(n_high):
                allowed[high] &= ~((high >> shift & 1 == side) << slot)
        if node.level == 0:
            break
        side, i = node.side, i - node.up


@helper
def _sum_subsets(cells: Array, size: int, first_step: int) -> None:
    """Add to each cell those whose index is a subset of its own, from a bit on."""
    step = first_step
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


@kernel
def fill_tables(
    nodes: Array,
    roles: Array,
    bits: Array,
    units: Array,
    outputs: Array,
    n_players: int,
    pairs: bool,
    beta: Array,
    counts: Array,
    shares: Array,
    owners: Array,
    allowed: Array,
    chances: Array,
    columns: Array,
    lanes: Array,
    factors: Array,
    lines: Array,
    places: Array,
    tables: Array,
) -> None:
    """Fill the units' tables, which lie end to end, in strips of eight columns.

    ``counts`` holds the background's histograms, or nothing to use the covers.
    ``places[strip]`` gets each column's place in the output.
    """
    counted, strip, table = 0, 0, 0
    for u in range(len(units)):
        unit = units[u]
        n_keys, n_low = 1 << unit.n_bits, 1 << unit.n_above
        n_columns = 0
        for a in range(unit.n_players):
            place = outputs[u] * n_players + unit.players[a]
            for b in range(0 if pairs else a, a + 1):
                part, k = n_columns // LANES, n_columns % LANES
                if k == 0:
                    for owner in range(MOST_BITS + 1):
                        columns[part, owner] = 0
                places[strip + part, k] = (
                    place * n_players + unit.players[b] if pairs else place
                )
                columns[part, a] |= 1 << k
                columns[part, b] |= 1 << (k + LANES)
                columns[part, MOST_BITS] |= (a == b) << k
                n_columns += 1
        n_strips = (n_columns + LANES - 1) // LANES
        for at in range(table, table + n_strips * n_keys * LANES, LANES):
            store(tables, at, 0.0)

        for edge in range(2 * unit.start, 2 * unit.stop):
            i, side = edge >> 1, edge & 1
            value = nodes[i].right_value if side else nodes[i].left_value
            if value == 0:
                continue
            d = np.intp(roles[i].n_slots)
            n_sets = 1 << d
            _trace_leaf(nodes, roles, bits, unit, i, side, shares, owners, allowed)

            if len(counts):
                for s in range(n_sets):
                    chances[s] = 0.0
                for high in range(n_keys >> unit.n_above):
                    fails, at = ~allowed[high], counted + high * n_low
                    for low in range(n_low):
                        failing = (fails | (low ^ (n_low - 1))) & (n_sets - 1)
                        chances[np.uintp(failing)] += counts[np.uintp(at + low)]
                for at in range(0, n_sets, LANES):
                    cell = splat(0.0)
                    for k in range(LANES):
                        cell = where(
                            _SUPERSETS >> (LANES * k),
                            cell + chances[np.uintp(at + k)],
                            cell,
                        )
                    store(chances, at, cell)
                _sum_subsets(chances, n_sets, LANES)
            else:
                chances[0] = 1.0
                for slot in range(d):
                    for s in range(1 << slot):
                        chances[np.uintp(s + (1 << slot))] = chances[s]
                        chances[s] *= shares[slot]

            for part in range(n_strips):
                # lanes[S] marks the columns whose first player is in S and, from
                # bit 8 on, those whose second is. A single player is both.
                lanes[0] = 0
                for slot in range(d):
                    own = columns[part, owners[slot]]
                    for s in range(1 << slot):
                        lanes[np.uintp(s + (1 << slot))] = lanes[s] | own
                everyone, singles = (
                    np.int64(lanes[n_sets - 1]),
                    columns[part, MOST_BITS],
                )
                scale = where(
                    everyone & everyone >> LANES,
                    where(singles, value, 0.5 * value),
                    0.0,
                )
                for size in range(d + 1):
                    p, q, at = PAD + size, PAD + d - size, 3 * size * LANES
                    store(
                        factors,
                        at,
                        scale * where(singles, -beta[p, q - 1], beta[p, q - 2]),
                    )
                    store(factors, at + LANES, scale * -beta[p - 1, q - 1])
                    store(
                        factors,
                        at + 2 * LANES,
                        scale * where(singles, beta[p - 1, q], beta[p - 2, q]),
                    )
                for s in range(n_sets):
                    first, at = np.int64(lanes[s]), 3 * count_bits(s) * LANES
                    second = first >> LANES
                    factor = where(
                        first | second, load(factors, at + LANES), load(factors, at)
                    )
                    factor = where(
                        first & second, load(factors, at + 2 * LANES), factor
                    )
                    store(lines, s * LANES, factor * chances[s])
                _sum_subsets(lines, n_sets * LANES, LANES)

                at = table + part * n_keys * LANES
                for high in range(n_keys >> unit.n_above):
                    passing = allowed[high]
                    for low in range(n_low):
                        line = load(lines, ((low | -n_low) & passing) * LANES)
                        store(tables, at, load(tables, at) + line)
                        at += LANES
        counted, strip, table = (
            counted + n_keys,
            strip + n_strips,
            table + n_strips * n_keys * LANES,
        )


@helper
def _line(tables: Array, start: int, keys: Array, member: int, row: int) -> Any:
    return load(tables, start + LANES * keys[np.uintp(member), np.uintp(row)])


@helper
def _sum_lines(
    tables: Array, starts: Array, keys: Array, count: int, row: int
) -> tuple:
    """Sum a run of units' lines, for each of eight rows."""
    a = b = c = d = e = f = g = h = splat(0.0)
    j = 0
    while True:
        start = starts[j]
        a += _line(tables, start, keys, j, row)
        b += _line(tables, start, keys, j, row + 1)
        c += _line(tables, start, keys, j, row + 2)
        d += _line(tables, start, keys, j, row + 3)
        e += _line(tables, start, keys, j, row + 4)
        f += _line(tables, start, keys, j, row + 5)
        g += _line(tables, start, keys, j, row + 6)
        h += _line(tables, start, keys, j, row + 7)
        j += 1
        if j >= count:
            return a, b, c, d, e, f, g, h


@kernel
def look_up(
    nodes: Array,
    words: Array,
    roles: Array,
    modes: Array,
    units: Array,
    trees: Array,
    bounds: Array,
    pairs: bool,
    places: Array,
    tables: Array,
    block: Array,
    n_rows: int,
    sets: Array,
    edges: Array,
    keys: Array,
    starts: Array,
    out: Array,
) -> None:
    """Add a block's values to ``out[place, row]``."""
    strip, table, stride, n_joined, fetched = 0, 0, out.shape[1], 0, 0
    for t in range(len(trees)):
        _route_tree(nodes, words, roles, modes, trees[t], block, n_rows, sets, edges)
        for u in range(bounds[t], bounds[t + 1]):
            unit, size = units[np.uintp(u)], LANES << units[np.uintp(u)].n_bits
            if n_rows <= FEW_ROWS:
                for row in range(n_rows):
                    key = 0
                    for bit in range(unit.n_bits):
                        key |= (sets[np.uintp(unit.sets[bit]), 0] >> row & 1) << bit
                    keys[np.uintp(n_joined), row] = key
            else:
                at = n_joined * keys.shape[1]
                mask = _make_keys(unit, sets, n_rows, keys, at)
                for row in range((n_rows + LANES - 1) & -LANES):
                    keys[np.uintp(n_joined), row] &= mask
            starts[n_joined] = table
            n_joined += 1
            if unit.joins:
                strip, table = strip + 1, table + size
                continue

            n_columns = unit.n_players
            if pairs:
                n_columns = n_columns * (n_columns + 1) // 2
            for remaining in range(n_columns, 0, -LANES):
                starts[n_joined - 1] = table
                if n_rows <= FEW_ROWS:
                    for row in range(n_rows):
                        line = splat(0.0)
                        for j in range(n_joined):
                            line += _line(tables, starts[j], keys, j, row)
                        for k in range(min(LANES, remaining)):
                            out[np.uintp(places[np.uintp(strip), k]), row] += lane(
                                line, k
                            )
                else:
                    fetched = max(fetched, table + size)
                    pace = (
                        min(8, (table + size + AHEAD - fetched) // n_rows + 1)
                        if n_rows >= MANY_ROWS
                        else 0
                    )
                    for row in range(0, n_rows, LANES):
                        for _ in range(pace):
                            prefetch(tables, fetched)
                            fetched += LANES
                        tile = transpose(
                            _sum_lines(tables, starts, keys, n_joined, row)
                        )
                        for k in range(LANES):
                            if k < remaining:
                                at = places[np.uintp(strip), k] * stride + row
                                store(out, at, load(out, at) + tile[k])
                strip, table = strip + 1, table + size
            n_joined = 0

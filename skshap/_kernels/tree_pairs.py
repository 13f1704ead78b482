"""Interventional values of trees of any depth, pair of rows by pair of rows.

For an explained row and a background row, let ``X`` and ``B`` be the players on a
leaf's path that each fails. The leaf counts only while they are disjoint: the pair is
then *alive*. With ``p = |B|`` and ``q = |X|``, a player in ``B`` gains
``beta(p - 1, q)`` of the leaf's value, and one in ``X`` loses ``beta(p, q - 1)``.

A block starts with ``REFERENCES`` background rows. Each explained row carries the set
of those that are alive with it, and the walk turns back where none is.
"""

from typing import NamedTuple

import numpy as np

from skshap._kernels.blocks import aligned, padded
from skshap._kernels.jit import helper, kernel
from skshap._kernels.simd import (
    LANES,
    count_bits,
    lowest_bit,
    set_bit,
    splat,
    store,
    strike,
    where,
)
from skshap._kernels.tree_nodes import PAD, WORD, Cast, all_rows, lanes_of, split_rows
from skshap._typing import Array

REFERENCES = 2 * WORD
#: Slots in one uint16 of ``failed``.
CHUNK = 16


class Scratch(NamedTuple):
    """The state of a walk."""

    passes: Array
    #: [chunk of slots, row of the block]: the slots that it fails. Zero between walks.
    failed: Array
    #: [level, half, explained row]: its live background rows. The caller sets level 0.
    alive: Array
    #: The set of the explained rows that have any, after the last edge.
    live_rows: Array
    #: The player in each slot.
    players: Array
    #: At a leaf: PAD + p of each background row; one row's gains; one pair's players.
    sizes: Array
    gains: Array
    failing: Array


def scratch_for(depth: int, width: int, n_rows: int) -> Scratch:
    n_chunks, stride = padded(width, CHUNK) // CHUNK, padded(n_rows)
    return Scratch(
        passes=all_rows(depth, REFERENCES + n_rows),
        failed=np.zeros((n_chunks, REFERENCES + stride), np.uint16),
        alive=aligned(depth + 1, 2, stride, dtype=np.int64),
        live_rows=np.empty(stride // WORD, np.int64),
        players=np.empty(width, np.int64),
        sizes=np.empty(REFERENCES, np.uint16),
        gains=aligned(CHUNK),
        failing=np.empty(width, np.int64),
    )


@helper
def _mark(slot: int, edge: int, n_rows: int, walk: Scratch) -> None:
    """Record, for each row, whether it fails the slot's player as of this edge."""
    at = (slot // CHUNK) * walk.failed.shape[1]
    for word in range((REFERENCES + n_rows + WORD - 1) // WORD):
        fails = ~walk.passes[edge, word]
        set_bit(walk.failed, at + word * WORD, slot % CHUNK, fails)
        set_bit(walk.failed, at + word * WORD + 32, slot % CHUNK, fails >> 32)


@helper
def _survive(edge: int, n_rows: int, walk: Scratch) -> bool:
    """Drop the pairs in which both rows fail the edge's player. Say if any is left."""
    alive, stride = walk.alive, walk.alive.shape[2]
    low, high = ~walk.passes[edge, 0], ~walk.passes[edge, 1]
    at, any_live = (edge // 2 + 1) * 2 * stride, 0
    for word in range((n_rows + WORD - 1) // WORD):
        rows = 0
        for first in range(0, min(WORD, n_rows - word * WORD), LANES):
            vector = (REFERENCES + word * WORD + first) // LANES
            fails = ~lanes_of(walk.passes, edge, vector)
            live = strike(alive, at, at - 2 * stride, fails, low)
            live |= strike(alive, at + stride, at - stride, fails, high)
            rows, at = rows | live << first, at + LANES
        walk.live_rows[word] = rows
        any_live |= rows
    return any_live != 0


@helper
def _credit_players(
    value: float,
    level: int,
    n_slots: int,
    row: int,
    beta: Array,
    weights: Array,
    walk: Scratch,
    out: Array,
    place: int,
) -> None:
    """Credit a leaf to one explained row's players, sixteen slots at a time."""
    failed, own, one = walk.failed, np.uintp(REFERENCES + row), np.uintp(1)
    n_chunks, x, q = (n_slots + CHUNK - 1) // CHUNK, np.uintp(row), np.uintp(PAD)
    for chunk in range(n_chunks):
        q += np.uintp(count_bits(np.int64(failed[chunk, own])))
    for chunk in range(n_chunks):
        first, second, loss = splat(0.0), splat(0.0), 0.0
        low, high = walk.alive[np.uintp(level), 0, x], walk.alive[np.uintp(level), 1, x]
        while low | high:
            b = np.uintp(lowest_bit(low) if low else WORD + lowest_bit(high))
            high = high if low else high & (high - 1)
            low &= low - 1
            p, slots = np.uintp(walk.sizes[b]), np.int64(failed[chunk, b])
            gain = weights[b] * beta[q, p - one]
            loss -= weights[b] * beta[q - one, p]
            first = where(slots, first + gain, first)
            second = where(slots >> LANES, second + gain, second)
        slots = np.int64(failed[chunk, own])
        store(walk.gains, 0, value * where(slots, loss, first))
        store(walk.gains, LANES, value * where(slots >> LANES, loss, second))
        for k in range(min(CHUNK, n_slots - chunk * CHUNK)):
            player = walk.players[np.uintp(chunk * CHUNK + k)]
            out[x, np.uintp(place + player)] += walk.gains[k]


@helper
def _list_failing(row: int, n_slots: int, count: int, walk: Scratch) -> int:
    """Append the players that a row of the block fails to ``failing[:count]``."""
    for chunk in range((n_slots + CHUNK - 1) // CHUNK):
        slots = np.int64(walk.failed[chunk, row])
        while slots:
            walk.failing[count] = walk.players[chunk * CHUNK + lowest_bit(slots)]
            slots, count = slots & (slots - 1), count + 1
    return count


@helper
def _credit_pairs(
    value: float,
    level: int,
    n_slots: int,
    row: int,
    beta: Array,
    weights: Array,
    walk: Scratch,
    out: Array,
    place: int,
    n_players: int,
) -> None:
    """Credit a leaf to one explained row's players and pairs of players."""
    n_own = _list_failing(REFERENCES + row, n_slots, 0, walk)
    for half in range(2):
        live = walk.alive[level, half, row]
        while live:
            b, live = half * WORD + lowest_bit(live), live & (live - 1)
            count = _list_failing(b, n_slots, n_own, walk)
            p, q, scale = PAD + count - n_own, PAD + n_own, value * weights[b]
            for i in range(count):
                at, in_x = (place + walk.failing[i]) * n_players, i < n_own
                single = -beta[p, q - 1] if in_x else beta[p - 1, q]
                out[row, at + walk.failing[i]] += scale * single
                with_x = beta[p, q - 2] if in_x else -beta[p - 1, q - 1]
                for j in range(i):
                    weight = with_x if j < n_own else beta[p - 2, q]
                    out[row, at + walk.failing[j]] += scale / 2 * weight


@helper
def _count_references(n_slots: int, walk: Scratch) -> None:
    for b in range(REFERENCES):
        walk.sizes[b] = PAD
    for chunk in range((n_slots + CHUNK - 1) // CHUNK):
        for b in range(REFERENCES):
            walk.sizes[b] += count_bits(np.int64(walk.failed[chunk, b]))


@kernel
def walk_pairs(
    cast: Cast,
    pairs: bool,
    beta: Array,
    weights: Array,
    block: Array,
    n_rows: int,
    walk: Scratch,
    out: Array,
) -> None:
    """Add the values of a block's ``n_rows`` explained rows to ``out[row, place]``."""
    for tree in cast.trees:
        i, side, place = tree.start, 0, tree.output * cast.n_players
        while True:
            node, role = cast.nodes[i], cast.roles[i]
            if side == 2:
                _mark(role.slot, role.previous, n_rows, walk)
                if node.level == 0:
                    break
                i, side = i - node.up, node.side + 1
                continue
            if side == 0:
                split_rows(
                    node, role, cast.words, block, REFERENCES + n_rows, walk.passes
                )
                walk.players[role.slot] = role.player
            child = node.right if side else node.left
            value = node.right_value if side else node.left_value
            edge, side = 2 * node.level + side, side + 1
            if (child == 0 and value == 0) or not _survive(edge, n_rows, walk):
                continue
            _mark(role.slot, edge, n_rows, walk)
            if child:
                i, side = i + child, 0
                continue

            level, d = node.level + 1, np.intp(role.n_slots)
            _count_references(d, walk)
            for word in range((n_rows + WORD - 1) // WORD):
                rows = walk.live_rows[word]
                while rows:
                    row, rows = word * WORD + lowest_bit(rows), rows & (rows - 1)
                    leaf = (value, level, d, row, beta, weights, walk, out, place)
                    if pairs:
                        _credit_pairs(*leaf, cast.n_players)
                    else:
                        _credit_players(*leaf)

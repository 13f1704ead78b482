"""Interventional values of trees of any depth, pair of rows by pair of rows.

For an explained row and a background row, let ``X`` and ``B`` be the players on a
leaf's path that each fails. The leaf counts only while they are disjoint: the pair is
then *alive*. With ``p = |B|``, ``q = |X|`` and ``beta(a, b) = a! b! / (a + b + 1)!``,
a player in ``B`` gains ``beta(p - 1, q)`` of the leaf's value, and one in ``X`` loses
``beta(p, q - 1)``.

A block starts with ``REFERENCES`` background rows. Each explained row carries the set
of those that are alive with it, and the walk turns back where none is.
"""

import numpy as np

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
from skshap._kernels.tree_nodes import WORD, lanes_of, split_rows
from skshap._typing import Array

REFERENCES = 2 * WORD
#: Slots in one uint16 of ``failed``.
CHUNK = 16
#: ``beta[PAD + a, PAD + b]``, with zeros for negative arguments.
PAD = 2


@helper
def _mark(failed: Array, slot: int, passes: Array, edge: int, n_rows: int) -> None:
    """Record, for each row, whether it fails the slot's player as of this edge."""
    at = (slot // CHUNK) * failed.shape[1]
    for word in range((n_rows + WORD - 1) // WORD):
        fails = ~passes[edge, word]
        set_bit(failed, at + word * WORD, slot % CHUNK, fails)
        set_bit(failed, at + word * WORD + 32, slot % CHUNK, fails >> 32)


@helper
def _count_failed(failed: Array, n_chunks: int, row: int) -> int:
    count = 0
    for chunk in range(n_chunks):
        count += count_bits(np.int64(failed[chunk, np.uintp(row)]))
    return count


@helper
def _credit_pairs(
    value: float,
    n_slots: int,
    players: Array,
    failed: Array,
    row: int,
    reference: int,
    beta: Array,
    out: Array,
    place: int,
    n_players: int,
) -> None:
    """Credit one live pair of rows to pairs of players, and to single players."""
    n_chunks = (n_slots + CHUNK - 1) // CHUNK
    p = PAD + _count_failed(failed, n_chunks, reference)
    q = PAD + _count_failed(failed, n_chunks, REFERENCES + row)
    # The players that matter follow the path's in ``players``: first B's, then X's.
    stop = n_slots
    for source in (reference, REFERENCES + row):
        for chunk in range(n_chunks):
            bits = np.int64(failed[chunk, source])
            while bits:
                players[len(players) - 1 - (stop - n_slots)] = players[
                    chunk * CHUNK + lowest_bit(bits)
                ]
                bits, stop = bits & (bits - 1), stop + 1
    top = len(players) - 1
    for i in range(stop - n_slots):
        at = place + players[top - i] * n_players
        in_b = i < p - PAD
        out[row, at + players[top - i]] += value * (
            beta[p - 1, q] if in_b else -beta[p, q - 1]
        )
        for j in range(i):
            if in_b:
                weight = beta[p - 2, q]
            else:
                weight = -beta[p - 1, q - 1] if j < p - PAD else beta[p, q - 2]
            out[row, at + players[top - j]] += 0.5 * value * weight


@kernel
def walk(
    nodes: Array,
    words: Array,
    roles: Array,
    trees: Array,
    n_players: int,
    pairs: bool,
    beta: Array,
    weights: Array,
    block: Array,
    n_rows: int,
    passes: Array,
    failed: Array,
    alive: Array,
    live_rows: Array,
    players: Array,
    sizes: Array,
    gains: Array,
    out: Array,
) -> None:
    """Add the values of a block's ``n_rows`` explained rows to ``out[row, place]``.

    ``weights`` are the background rows'. ``alive[0, half, row]`` holds the sets to
    start from, and ``failed`` is zero; the other arrays from ``passes`` on are scratch.
    """
    n_routed, stride = REFERENCES + n_rows, alive.shape[2]
    n_vectors = (n_rows + LANES - 1) // LANES
    for tree in trees:
        i, side = tree.start, 0
        while True:
            node, role = nodes[i], roles[i]
            if side == 2:
                _mark(failed, role.slot, passes, role.previous, n_routed)
                if node.level == 0:
                    break
                i, side = i - node.up, node.side + 1
                continue
            if side == 0:
                split_rows(node, role, words, block, n_routed, passes)
                players[role.slot] = role.player
            child = node.right if side else node.left
            value = node.right_value if side else node.left_value
            edge, level = 2 * node.level + side, np.intp(node.level) + 1
            side += 1
            if child == 0 and value == 0:
                continue

            any_live, at = 0, 2 * level * stride
            low, high = ~passes[edge, 0], ~passes[edge, 1]
            for v in range(n_vectors):
                fails = ~lanes_of(passes, edge, REFERENCES // LANES + v)
                live = strike(alive, at, at - 2 * stride, fails, low)
                live |= strike(alive, at + stride, at - stride, fails, high)
                live_rows[v] = live
                any_live, at = any_live | live, at + LANES
            if not any_live:
                continue
            _mark(failed, role.slot, passes, edge, n_routed)
            if child:
                i, side = i + child, 0
                continue

            n_slots, place = role.n_slots, tree.output * n_players
            n_chunks = (n_slots + CHUNK - 1) // CHUNK
            for b in range(REFERENCES):
                sizes[b] = PAD
            for chunk in range(n_chunks):
                for b in range(REFERENCES):
                    sizes[b] += count_bits(np.int64(failed[chunk, b]))
            for word in range((n_vectors + 7) // 8):
                rows = 0
                for v in range(min(8, n_vectors - 8 * word)):
                    rows |= np.int64(live_rows[np.uintp(8 * word + v)]) << (LANES * v)
                while rows:
                    row = np.uintp(word * WORD + lowest_bit(rows))
                    rows &= rows - 1
                    if pairs:
                        for half in range(2):
                            live = alive[level, half, row]
                            while live:
                                b = half * WORD + lowest_bit(live)
                                live &= live - 1
                                _credit_pairs(
                                    value * weights[b],
                                    n_slots,
                                    players,
                                    failed,
                                    np.intp(row),
                                    b,
                                    beta,
                                    out,
                                    place * n_players,
                                    n_players,
                                )
                        continue
                    q = np.uintp(
                        PAD + _count_failed(failed, n_chunks, REFERENCES + np.intp(row))
                    )
                    for chunk in range(n_chunks):
                        first, second, loss = splat(0.0), splat(0.0), 0.0
                        low, high = (
                            alive[np.uintp(level), 0, row],
                            alive[np.uintp(level), 1, row],
                        )
                        while low | high:
                            b = np.uintp(
                                lowest_bit(low) if low else WORD + lowest_bit(high)
                            )
                            high = high if low else high & (high - 1)
                            low &= low - 1
                            p, bits = np.uintp(sizes[b]), np.int64(failed[chunk, b])
                            gain = weights[b] * beta[q, p - np.uintp(1)]
                            loss -= weights[b] * beta[q - np.uintp(1), p]
                            first = where(bits, first + gain, first)
                            second = where(bits >> 8, second + gain, second)
                        bits = np.int64(failed[chunk, np.uintp(REFERENCES) + row])
                        store(gains, 0, value * where(bits, loss, first))
                        store(gains, LANES, value * where(bits >> 8, loss, second))
                        for k in range(min(CHUNK, n_slots - chunk * CHUNK)):
                            out[
                                row,
                                np.uintp(place + players[np.uintp(chunk * CHUNK + k)]),
                            ] += gains[k]

"""A forest's output for every coalition of a pair of rows.

Where the two rows part at a split, one side needs that slot known and the other
unknown. So each leaf that the pair reaches is a set of *conditions*, numbered
``2 * slot + known``. Many trees reach leaves under the same set; a hash table adds
those up, and each distinct set then goes to its coalitions, which are a bitset.
"""

from typing import Any

import numpy as np

from skshap._kernels.jit import helper, kernel
from skshap._kernels.simd import load, splat, store, where
from skshap._kernels.tree_nodes import goes_left
from skshap._typing import Array

#: The places of the hash table, which is emptied when a quarter are taken.
PLACES = 2**13
ENTRIES = PLACES // 4
#: How many entries go to the coalitions in one pass.
RUN = 32

ENTRY = np.dtype([("value", "f8"), ("hash", "i8"), ("size", "i4"), ("place", "i4")])


@helper
def _add_where(sums: Any, bits: int, value: float) -> Any:
    v = splat(value)
    return (
        where(bits, sums[0] + v, sums[0]),
        where(bits >> 8, sums[1] + v, sums[1]),
        where(bits >> 16, sums[2] + v, sums[2]),
        where(bits >> 24, sums[3] + v, sums[3]),
    )


@helper
def _get(out: Array, at: int) -> Any:
    return load(out, at), load(out, at + 8), load(out, at + 16), load(out, at + 24)


@helper
def _put(out: Array, at: int, sums: Any) -> None:
    store(out, at, sums[0])
    store(out, at + 8, sums[1])
    store(out, at + 16, sums[2])
    store(out, at + 24, sums[3])


@helper
def _flush(
    entries: Array, paths: Array, table: Array, lines: Array, sets: Array, out: Array
) -> None:
    """Add each entry's value to the coalitions that meet its conditions."""
    for first in range(0, len(entries), RUN):
        run = entries[first : first + RUN]
        for e in range(len(run)):
            table[run[e].place] = -1
            meets = sets[e]
            for w in range(len(meets)):
                meets[w] = -1
            for condition in paths[first + e, : run[e].size]:
                line = lines[condition]
                for w in range(len(meets)):
                    meets[w] &= line[w]
        for w in range(sets.shape[1]):
            low, high = _get(out, 64 * w), _get(out, 64 * w + 32)
            for e in range(len(run)):
                low = _add_where(low, sets[e, w], run[e].value)
                high = _add_where(high, sets[e, w] >> 32, run[e].value)
            _put(out, 64 * w, low)
            _put(out, 64 * w + 32, high)


@helper
def _find(
    table: Array, entries: Array, paths: Array, holds: Array, size: int, hashed: int
) -> int:
    """Give the place of the entry for the conditions that hold, or a free one."""
    place = hashed & (PLACES - 1)
    while table[np.uintp(place)] >= 0:
        e = np.uintp(table[np.uintp(place)])
        if entries[e].hash == hashed and entries[e].size == size:
            met = 0
            for i in range(size):
                met += holds[np.uintp(paths[e, i])]
            if met == size:
                break
        place = (place + 1) & (PLACES - 1)
    return place


@kernel
def add_leaves(
    nodes: Array,
    words: Array,
    trees: Array,
    X: Array,
    B: Array,
    slots: Array,
    lines: Array,
    keys: Array,
    holds: Array,
    stack: Array,
    table: Array,
    entries: Array,
    paths: Array,
    sets: Array,
    out: Array,
) -> None:
    """Add trees, sorted by output, to ``(outputs, pairs, coalitions)``.

    ``lines[condition]`` are the coalitions that meet a condition, and ``keys`` random
    numbers to hash it by. ``X`` equals ``B`` where there is no slot. ``holds`` starts
    as zeros and ``table`` as -1. ``stack[i]`` is the path's i-th condition and node.
    """
    for p in range(len(X)):
        x, b, slot_of, n_entries = X[p], B[p], slots[p], 0
        for t in range(len(trees)):
            at, size, hashed, forced, output = (
                trees[t].start,
                0,
                0,
                False,
                trees[t].output,
            )
            while at >= 0:
                node = nodes[np.uintp(at)]
                feature = np.uintp(node.feature)
                left = goes_left(node, words, b[feature])
                if left != goes_left(node, words, x[feature]) and not forced:
                    unknown = 2 * slot_of[feature]
                    if not holds[np.uintp(unknown)]:
                        left = not left
                        if not holds[np.uintp(unknown + 1)]:
                            holds[np.uintp(unknown + 1)] = 1
                            stack[np.uintp(size), 0] = unknown + 1
                            stack[np.uintp(size), 1] = at
                            size, hashed = (
                                size + 1,
                                hashed ^ keys[np.uintp(unknown + 1)],
                            )
                forced = False
                step = node.left if left else node.right
                if step:
                    at += step
                    continue

                place = np.uintp(_find(table, entries, paths, holds, size, hashed))
                if table[place] < 0:
                    table[place], entry = n_entries, entries[n_entries]
                    entry.value, entry.hash, entry.size = 0.0, hashed, size
                    entry.place = place
                    for i in range(size):
                        paths[n_entries, i] = stack[i, 0]
                    n_entries += 1
                leaf = node.left_value if left else node.right_value
                entries[np.uintp(table[place])].value += leaf

                # Back up to the last slot taken as known, and take it as unknown.
                at = -1
                while size and at < 0:
                    condition = stack[np.uintp(size - 1), 0]
                    holds[np.uintp(condition)] = 0
                    hashed ^= keys[np.uintp(condition)]
                    if condition & 1:
                        stack[np.uintp(size - 1), 0] = condition - 1
                        holds[np.uintp(condition - 1)] = 1
                        hashed ^= keys[np.uintp(condition - 1)]
                        at, forced = stack[np.uintp(size - 1), 1], True
                    else:
                        size -= 1

                ends = at < 0 and (t + 1 == len(trees) or trees[t + 1].output != output)
                if ends or n_entries == ENTRIES:
                    _flush(
                        entries[:n_entries], paths, table, lines, sets, out[output, p]
                    )
                    n_entries = 0

"""The nearest neighbours of every coalition of a pair of rows.

A distance, to its power, is a sum over slots of the row's or the background row's
share. Points are visited in tiles of 32, by rising lower bound. For a tile, each
group of four slots gets a table of its 16 sums, so a coalition's distances are one
vector addition a group. All terms are positive: nothing cancels, and zero is zero.
A coalition drops out once the lower bound passes its last neighbour.
"""

from math import inf, nan, sqrt

from skshap._kernels.jit import helper, kernel
from skshap._kernels.simd import at_most, load, lowest_bit, splat, store
from skshap._typing import Array

TILE = 32
GROUP = 4
BUCKETS = 512


@helper
def _raise(gap: float, power: float) -> float:
    if power == 2.0:
        return gap * gap
    return abs(gap) if power == 1.0 else abs(gap) ** power


@helper
def _bound(
    x: Array, b: Array, columns: Array, scales: Array, power: float, bounds: Array
) -> None:
    """Give each point its distance from the nearest of all mixed rows."""
    for i in range(len(bounds)):
        bounds[i] = 0.0
    for j in range(len(x)):
        column, here, there, scale = columns[j], x[j], b[j], scales[j]
        if power == 2.0:
            for i in range(len(bounds)):
                gap = min(abs(column[i] - here), abs(column[i] - there))
                bounds[i] += scale * gap * gap
        else:
            for i in range(len(bounds)):
                gap = min(abs(column[i] - here), abs(column[i] - there))
                bounds[i] += scale * _raise(gap, power)


@helper
def _bucket(bound: float, width: float) -> int:
    return int(min(BUCKETS - 1.0, bound / width))


@helper
def _sort(bounds: Array, order: Array, starts: Array) -> float:
    """Order the points by the bucket of their bound, and give the buckets' width."""
    mean = 0.0
    for i in range(len(bounds)):
        mean += bounds[i]
    width = 2.0 * mean / (len(bounds) * BUCKETS) + 1e-300
    for at in range(BUCKETS + 1):
        starts[at] = 0
    for i in range(len(bounds)):
        starts[_bucket(bounds[i], width) + 1] += 1
    for at in range(BUCKETS):
        starts[at + 1] += starts[at]
    for i in range(len(bounds)):
        at = _bucket(bounds[i], width)
        order[starts[at]] = i
        starts[at] += 1
    return width


@helper
def _fill_shares(
    x: Array,
    b: Array,
    slots: Array,
    columns: Array,
    scales: Array,
    power: float,
    tile: Array,
    shares: Array,
) -> None:
    """Fill a line for the players without a slot, then two for each slot."""
    for at in range(0, len(shares), 8):
        store(shares, at, 0.0)
    for i in range(len(tile), TILE):
        shares[i] = nan
    for j in range(len(x)):
        column, here, there, scale = columns[j], x[j], b[j], scales[j]
        lines = shares[max(0, 2 * slots[j] + 1) * TILE :]
        if slots[j] < 0:
            for i in range(len(tile)):
                lines[i] += scale * _raise(column[tile[i]] - there, power)
        else:
            for i in range(len(tile)):
                value = column[tile[i]]
                lines[i] += scale * _raise(value - there, power)
                lines[TILE + i] += scale * _raise(value - here, power)


@helper
def _fill_tables(shares: Array, tables: Array) -> None:
    for group in range(len(tables) // (TILE << GROUP)):
        for part in range(0, TILE, 8):
            table = group * (TILE << GROUP) + part
            store(tables, table, load(shares, part) if group == 0 else splat(0.0))
            for bit in range(GROUP):
                line = (2 * (GROUP * group + bit) + 1) * TILE + part
                unknown, known = load(shares, line), load(shares, line + TILE)
                for at in range(table, table + (TILE << bit), TILE):
                    before = load(tables, at)
                    store(tables, at, before + unknown)
                    store(tables, at + (TILE << bit), before + known)


@helper
def _within(tables: Array, code: Array, reach: float, found: Array) -> int:
    """Write a coalition's distances from the tile, and mark those within reach."""
    a = b = c = d = splat(0.0)
    for at in code:
        a += load(tables, at)
        b += load(tables, at + 8)
        c += load(tables, at + 16)
        d += load(tables, at + 24)
    hits = at_most(a, reach) | at_most(b, reach) << 8
    hits |= at_most(c, reach) << 16 | at_most(d, reach) << 24
    if hits:
        store(found, 0, a)
        store(found, 8, b)
        store(found, 16, c)
        store(found, 24, d)
    return hits


@helper
def _insert(best: Array, who: Array, size: int, distance: float, point: int) -> int:
    at = min(size, len(best) - 1)
    if size == len(best) and distance >= best[at]:
        return size
    while at > 0 and best[at - 1] > distance:
        best[at], who[at] = best[at - 1], who[at - 1]
        at -= 1
    best[at], who[at] = distance, point
    return min(size + 1, len(best))


@helper
def _tie_matters(
    best: Array, who: Array, size: int, k: int, floor: float, targets: Array
) -> bool:
    """Whether points tie for the last place, and not all have the same target."""
    if size == k or size == len(best):
        return size > k
    for at in range(size):
        if best[at] >= floor:
            for t in range(targets.shape[1]):
                if targets[who[at], t] != targets[who[k], t]:
                    return True
    return False


@helper
def _weight(distance: float, nearest: float, power: float) -> float:
    if nearest == 0.0:
        return 1.0 if distance == 0.0 else 0.0
    if power == 2.0:
        return 1.0 / sqrt(distance)
    return 1.0 / distance if power == 1.0 else distance ** (-1.0 / power)


@kernel
def average(
    X: Array,
    B: Array,
    slots: Array,
    codes: Array,
    slack: Array,
    columns: Array,
    scales: Array,
    targets: Array,
    k: int,
    power: float,
    rounding: float,
    by_distance: bool,
    bounds: Array,
    order: Array,
    starts: Array,
    shares: Array,
    tables: Array,
    best: Array,
    who: Array,
    sizes: Array,
    reach: Array,
    alive: Array,
    out: Array,
) -> None:
    """Write the neighbours' mean targets to ``(targets, pairs, coalitions)``.

    Distances closer than ``rounding`` (relative) plus ``slack`` (absolute) tie. The
    arrays from ``bounds`` to ``alive`` are scratch space.
    """
    found = shares[len(shares) - TILE :]
    for p in range(len(X)):
        _bound(X[p], B[p], columns, scales, power, bounds)
        width = _sort(bounds, order, starts)
        n_alive = len(codes)
        for c in range(n_alive):
            sizes[c], reach[c], alive[c] = 0, inf, c
        for start in range(0, len(order), TILE):
            tile = order[start : start + TILE]
            _fill_shares(X[p], B[p], slots[p], columns, scales, power, tile, shares)
            _fill_tables(shares, tables)
            following = order[min(start + TILE, len(order) - 1)]
            beyond = _bucket(bounds[following], width) * width * (1.0 - 1e-12)
            n_kept = 0
            for c in alive[:n_alive]:
                limit, size = reach[c], sizes[c]
                hits = _within(tables, codes[c], limit, found)
                while hits:
                    i = lowest_bit(hits)
                    hits &= hits - 1
                    if found[i] <= limit:
                        size = _insert(best[c], who[c], size, found[i], tile[i])
                        if size >= k:
                            limit = best[c, k - 1] * (1.0 + rounding) + slack[p]
                            while best[c, size - 1] > limit:
                                size -= 1
                        reach[c], sizes[c] = limit, size
                alive[n_kept] = c
                n_kept += limit >= beyond
            n_alive = n_kept
            if n_alive == 0:
                break
        for c in range(len(codes)):
            floor = best[c, k - 1] * (1.0 - rounding) - slack[p]
            unsure = sizes[c] < k or not reach[c] < inf
            unsure = unsure or _tie_matters(
                best[c], who[c], sizes[c], k, floor, targets
            )
            # Near zero, the model's own rounding decides the weights.
            if unsure or (by_distance and best[c, 0] < 1e8 * slack[p]):
                for t in range(len(out)):
                    out[t, p, c] = nan
                continue
            nearest, summed = best[c, 0], 0.0
            for at in range(k):
                weight = _weight(best[c, at], nearest, power) if by_distance else 1.0
                best[c, at] = weight
                summed += weight
            for t in range(len(out)):
                mean = 0.0
                for at in range(k):
                    mean += best[c, at] * targets[who[c, at], t]
                out[t, p, c] = mean / summed

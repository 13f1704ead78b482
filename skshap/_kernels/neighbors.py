"""The nearest neighbours of every coalition of a pair of rows.

A distance, to its power, is a sum over slots of the row's or the background row's
share, and the smaller shares give a lower bound for all coalitions. Points lie in
boxes, which are opened by rising bound, a batch at a time. A batch's points are then
visited by rising bound, in tiles of 32. For a tile, each group of four slots gets a
table of its 16 sums, so a coalition's distances take one vector addition a group.
All terms are positive: nothing cancels, and zero is zero.

A coalition's *reach* is the distance up to which a point can be, or tie with, one of
its neighbours. It drops out once the bounds pass that.
"""

from math import inf, nan, sqrt
from typing import Any

import numpy as np

from skshap._kernels.jit import helper, kernel
from skshap._kernels.simd import above, at_most, load, lowest_bit, splat, store, where
from skshap._typing import Array

TILE = 32
GROUP = 4
BUCKETS = 512
#: The points in a box, and the most boxes in a batch.
BOX = 64
BATCH = 64


@helper
def _raise(gap: float, power: float) -> float:
    if power == 2.0:
        return gap * gap
    return abs(gap) if power == 1.0 else abs(gap) ** power


@helper
def _smaller(first: Any, second: Any) -> Any:
    return where(above(second, first), first, second)


@helper
def _size(gap: Any) -> Any:
    return where(above(gap, 0.0), gap, 0.0 - gap)


@helper
def _bound_boxes(
    x: Array, b: Array, boxes: Array, scales: Array, power: float, bounds: Array
) -> None:
    for i in range(len(bounds)):
        bounds[i] = 0.0
    for j in range(len(x)):
        low, high, here, there, scale = boxes[0, j], boxes[1, j], x[j], b[j], scales[j]
        for i in range(len(bounds)):
            ours = max(low[i] - here, here - high[i])
            theirs = max(low[i] - there, there - high[i])
            bounds[i] += scale * _raise(max(0.0, min(ours, theirs)), power)


@helper
def _bound_points(
    x: Array, b: Array, box: Array, scales: Array, power: float, bounds: Array
) -> None:
    for i in range(BOX):
        bounds[i] = 0.0
    for j in range(len(x)):
        column, here, there, scale = box[j], x[j], b[j], scales[j]
        if power == 1.0 or power == 2.0:
            for i in range(0, BOX, 8):
                values = load(column, i)
                gap = _smaller(_size(values - here), _size(values - there))
                share = gap * gap if power == 2.0 else gap
                store(bounds, i, load(bounds, i) + scale * share)
        else:
            for i in range(BOX):
                gap = min(abs(column[i] - here), abs(column[i] - there))
                bounds[i] += scale * gap**power


@helper
def _bucket(bound: float, width: float) -> int:
    return int(min(BUCKETS - 1.0, bound * (1.0 / width)))


@helper
def _floor(bound: float, width: float) -> float:
    """Give a bound for this point and all that are sorted after it."""
    return _bucket(bound, width) * width * (1.0 - 1e-12)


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
    points: Array,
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
    values = shares[len(shares) - TILE :]
    for j in range(len(x)):
        for i in range(len(tile)):
            point = np.uintp(tile[i])
            values[i] = points[point // np.uintp(BOX), j, point % np.uintp(BOX)]
        for known in range(2 if slots[j] >= 0 else 1):
            line = shares[max(0, 2 * slots[j] + 1 + known) * TILE :]
            centre, scale = x[j] if known else b[j], scales[j]
            if power == 1.0 or power == 2.0:
                for i in range(0, TILE, 8):
                    gap = load(values, i) - centre
                    share = gap * gap if power == 2.0 else _size(gap)
                    store(line, i, load(line, i) + scale * share)
            else:
                for i in range(len(tile)):
                    line[i] += scale * abs(values[i] - centre) ** power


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
    # Unsigned indices spare the tests for negative ones.
    at, one = np.uintp(min(size, len(best) - 1)), np.uintp(1)
    if size == len(best) and distance >= best[at]:
        return size
    while at and best[at - one] > distance:
        best[at], who[at] = best[at - one], who[at - one]
        at -= one
    best[at], who[at] = distance, point
    return min(size + 1, len(best))


@helper
def _admit(
    hits: int,
    found: Array,
    tile: Array,
    best: Array,
    who: Array,
    size: int,
    reach: float,
    k: int,
    rounding: float,
    slack: float,
) -> tuple[int, float]:
    """Take marked points into a coalition's sorted list; give its size and reach."""
    while hits:
        i = np.uintp(lowest_bit(hits))
        hits &= hits - 1
        if found[i] <= reach:
            size = _insert(best, who, size, found[i], tile[i])
            if size >= k:
                reach = best[k - 1] * (1.0 + rounding) + slack
                while best[np.uintp(size - 1)] > reach:
                    size -= 1
    return size, reach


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
def _weigh(distances: Array, power: float, by_distance: bool) -> float:
    """Replace sorted distances by their weights, and give the weights' sum."""
    nearest, summed = distances[0], 0.0
    for at in range(len(distances)):
        distance = distances[at]
        if not by_distance or nearest == 0.0:
            weight = 0.0 if by_distance and distance > 0.0 else 1.0
        elif power == 1.0 or power == 2.0:
            weight = 1.0 / (distance if power == 1.0 else sqrt(distance))
        else:
            weight = distance ** (-1.0 / power)
        distances[at] = weight
        summed += weight
    return summed


@helper
def _revive(reach: Array, bound: float, alive: Array) -> tuple[int, float]:
    """List the coalitions that reach a bound; give their number and longest reach."""
    n_alive, farthest = 0, 0.0
    for c in range(len(reach)):
        alive[n_alive] = c
        n_alive += reach[c] >= bound
        farthest = max(farthest, reach[c])
    return n_alive, farthest * (1.0 + 1e-12)


@kernel
def search(
    X: Array,
    B: Array,
    slots: Array,
    codes: Array,
    slack: Array,
    points: Array,
    boxes: Array,
    scales: Array,
    targets: Array,
    k: int,
    power: float,
    rounding: float,
    by_distance: bool,
    scratch: Any,
    out: Array,
) -> None:
    """Write the neighbours' mean targets to ``(targets, pairs, coalitions)``.

    ``points`` is (boxes, columns, BOX), and ``boxes`` their (2, columns, boxes) lowest
    and highest values. Distances closer than ``rounding`` (relative) plus ``slack``
    (absolute) tie.
    """
    box_bounds, box_order, bounds, order, members, starts = scratch[:6]
    shares, tables, best, who, sizes, reach, alive = scratch[6:]
    found = shares[len(shares) - TILE :]
    for p in range(len(X)):
        x, b = X[p], B[p]
        _bound_boxes(x, b, boxes, scales, power, box_bounds)
        box_width = _sort(box_bounds, box_order, starts)
        for c in range(len(codes)):
            sizes[c], reach[c] = 0, inf
        first, n_boxes = 0, BATCH if len(points) <= BATCH else 8
        while first < len(points):
            beyond = _floor(box_bounds[box_order[first]], box_width)
            n_alive, farthest = _revive(reach, beyond, alive)
            if n_alive == 0:
                break
            n_points = 0
            for box in box_order[first : first + n_boxes]:
                if box_bounds[box] <= farthest:
                    fresh = bounds[n_points:]
                    _bound_points(x, b, points[box], scales, power, fresh)
                    for i in range(min(BOX, len(targets) - box * BOX)):
                        bound = fresh[i]
                        bounds[n_points], members[n_points] = bound, box * BOX + i
                        n_points += bound <= farthest
            first, n_boxes = first + n_boxes, min(BATCH, 2 * n_boxes)

            width = _sort(bounds[:n_points], order, starts)
            for start in range(0, n_points, TILE):
                beyond = _floor(bounds[order[min(start + TILE, n_points - 1)]], width)
                tile = order[start : min(start + TILE, n_points)]
                for i in range(len(tile)):
                    tile[i] = members[tile[i]]
                _fill_shares(x, b, slots[p], points, scales, power, tile, shares)
                _fill_tables(shares, tables)
                n_kept = 0
                for c in alive[:n_alive]:
                    hits = _within(tables, codes[c], reach[c], found)
                    if hits:
                        sizes[c], reach[c] = _admit(
                            hits, found, tile, best[c], who[c], sizes[c], reach[c],
                            k, rounding, slack[p],
                        )  # fmt: skip
                    alive[n_kept] = c
                    n_kept += reach[c] >= beyond
                n_alive = n_kept
                if n_alive == 0:
                    break

        for c in range(len(codes)):
            floor = best[c, k - 1] * (1.0 - rounding) - slack[p]
            sure = reach[c] < inf and not (
                _tie_matters(best[c], who[c], sizes[c], k, floor, targets)
                # Near zero, the model's own rounding decides the weights.
                or (by_distance and best[c, 0] < 1e8 * slack[p])
            )
            summed = _weigh(best[c, :k], power, by_distance)
            for t in range(len(out)):
                mean = 0.0
                for at in range(k if sure else 0):
                    mean += best[c, at] * targets[who[c, at], t]
                out[t, p, c] = mean / summed if sure else nan

"""A network's forward pass, with 32 coalitions of one pair of rows in the lanes.

The first layer is ``z(b) + sum of the known slots' steps``, so it is a dense layer
whose inputs are the coalition's zeros and ones. Unit ``u`` of a block lies at
``u * BLOCK``, and a layer's weights are (inputs + 1, units), the bias last.

That layer's units for a coalition and for its complement add up to the same totals for
every coalition, so a complement costs one subtraction.
"""

from math import inf
from typing import Any

from numba import uint64

from skshap._kernels.jit import helper, kernel
from skshap._kernels.simd import HAS_AVX512, LANES, above, store, vectors_of, where
from skshap._typing import Array

BLOCK = 32
IDENTITY, RELU, TANH, LOGISTIC, EXP = range(5)
#: So many lanes of six units fill three quarters of the registers.
TILE = BLOCK if HAS_AVX512 else LANES

load_block, splat_block = vectors_of(BLOCK)
load_tile, splat_tile = vectors_of(TILE)


@helper
def _expm1(x: Any) -> Any:
    """Clip to [-40, 40], sum the series at x / 256, and double eight times."""
    x = where(above(x, 40.0), 40.0, where(above(x, -40.0), x, -40.0)) * (1 / 256)
    e = x * (1 / 3628800) + 1 / 362880
    e = ((e * x + 1 / 40320) * x + 1 / 5040) * x + 1 / 720
    e = ((((e * x + 1 / 120) * x + 1 / 24) * x + 1 / 6) * x + 0.5) * (x * x) + x
    for _ in range(8):
        e = e * (e + 2.0)
    return e


@helper
def _curve(units: Array, start: int, stop: int, activation: int) -> None:
    slope = 2.0 if activation == TANH else 1.0
    for at in range(start, stop, BLOCK):
        e = _expm1(load_block(units, at) * slope)
        if activation == EXP:
            store(units, at, e + 1.0)
        else:
            store(units, at, (e + (2.0 - slope)) / (e + 2.0))


@helper
def _put(units: Array, at: int, sums: Any, floor: float) -> None:
    store(units, at, where(above(floor, sums), floor, sums))


@helper
def _layer(
    weights: Array,
    n_in: int,
    n_out: int,
    units: Array,
    source: int,
    to: int,
    floor: float,
) -> None:
    bias = weights[n_in * n_out :]
    if n_out < 6:
        for u in range(n_out):
            sums = splat_block(bias[u])
            for i in range(n_in):
                weight = weights[uint64(i * n_out + u)]
                sums += load_block(units, source + i * BLOCK) * weight
            _put(units, to + u * BLOCK, sums, floor)
        return
    for start in range(0, n_out, 6):
        # The last six units may overlap those before them.
        u = min(start, n_out - 6)
        for lane in range(0, BLOCK, TILE):
            a, b = splat_tile(bias[u]), splat_tile(bias[u + 1])
            c, d = splat_tile(bias[u + 2]), splat_tile(bias[u + 3])
            e, f = splat_tile(bias[u + 4]), splat_tile(bias[u + 5])
            for i in range(n_in):
                inputs = load_tile(units, source + i * BLOCK + lane)
                # An unsigned index spares the test for a negative one.
                at = uint64(i * n_out + u)
                a += inputs * weights[at]
                b += inputs * weights[at + uint64(1)]
                c += inputs * weights[at + uint64(2)]
                d += inputs * weights[at + uint64(3)]
                e += inputs * weights[at + uint64(4)]
                f += inputs * weights[at + uint64(5)]
            place = to + u * BLOCK + lane
            _put(units, place, a, floor)
            _put(units, place + BLOCK, b, floor)
            _put(units, place + 2 * BLOCK, c, floor)
            _put(units, place + 3 * BLOCK, d, floor)
            _put(units, place + 4 * BLOCK, e, floor)
            _put(units, place + 5 * BLOCK, f, floor)


@helper
def _fill_steps(
    x: Array, b: Array, slots: Array, first: Array, scales: Array, steps: Array
) -> None:
    """Make the first layer of one pair: each slot's step, then the background's."""
    width = first.shape[1]
    base = steps[len(steps) - width :]
    for at in range(len(steps)):
        steps[at] = 0.0
    for u in range(width):
        base[u] = first[len(x), u]
    for j in range(len(x)):
        step = steps[max(slots[j], 0) * width :]
        start, gap = b[j], x[j] - b[j] if slots[j] >= 0 else 0.0
        if len(scales):
            scale = scales[j]
            for u in range(width):
                offset = start - first[j, u]
                base[u] += scale * offset * offset
                step[u] += scale * gap * (gap + 2.0 * offset)
        elif start != 0.0 or gap != 0.0:
            for u in range(width):
                base[u] += start * first[j, u]
                step[u] += gap * first[j, u]


@helper
def _fill_totals(steps: Array, totals: Array) -> None:
    """Add up the first layer's units for the empty coalition and the full one."""
    width = len(totals)
    for u in range(width):
        totals[u] = steps[len(steps) - width + u]
    for at in range(0, len(steps), width):
        step = steps[at:]
        for u in range(width):
            totals[u] += step[u]


@helper
def _put_side(
    units: Array, kept: int, to: int, totals: Array, side: int, floor: float
) -> None:
    """Pass the kept first layer on, for the coalitions or for their complements."""
    for u in range(len(totals)):
        z = load_block(units, kept + u * BLOCK)
        _put(units, to + u * BLOCK, totals[u] - z if side else z, floor)


@kernel
def forward(
    X: Array,
    B: Array,
    slots: Array,
    words: Array,
    n_coalitions: int,
    n_sides: int,
    first: Array,
    scales: Array,
    rest: Array,
    widths: Array,
    activation: int,
    steps: Array,
    totals: Array,
    units: Array,
    out: Array,
) -> None:
    """Write the last layer, before any activation, to ``(units, pairs, coalitions)``.

    With two sides, the complements follow the coalitions. With ``scales``, ``first``
    holds centres, and the first layer is their scaled squared distances. The last third
    of ``units`` keeps that layer, and the others take turns as input and output.
    """
    third = len(units) // 3
    for p in range(len(X)):
        _fill_steps(X[p], B[p], slots[p], first, scales, steps)
        if n_sides == 2:
            _fill_totals(steps, totals)
        # Backwards, so that the first complements replace the last block's padding.
        for c in range((n_coalitions - 1) & -BLOCK, -1, -BLOCK):
            for s in range(len(words)):
                bits = words[s, c >> 6] >> (c & 63)
                store(units, s * BLOCK, where(bits, splat_block(1.0), 0.0))
            for side in range(n_sides):
                weights, n_in, source, used = steps, len(words), 0, 0
                for depth in range(len(widths)):
                    n_out, to = widths[depth], third - source
                    kind = activation if depth + 1 < len(widths) else IDENTITY
                    floor = 0.0 if kind == RELU else -inf
                    if depth or not side:
                        place, least = (to, floor) if depth else (2 * third, -inf)
                        _layer(weights, n_in, n_out, units, source, place, least)
                    if depth == 0:
                        _put_side(units, 2 * third, to, totals, side, floor)
                    if kind > RELU:
                        _curve(units, to, to + n_out * BLOCK, kind)
                    used += (n_in + 1) * n_out if depth else 0
                    weights, n_in, source = rest[used:], n_out, to
                for u in range(n_in):
                    at = (u * len(X) + p) * out.shape[2] + side * n_coalitions + c
                    store(out, at, load_block(units, source + u * BLOCK))

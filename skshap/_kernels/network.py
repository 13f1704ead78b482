"""A network's forward pass, with 32 coalitions of one pair of rows in the lanes.

The first layer is ``z(b) + sum of the known slots' steps``, so it is a dense layer
whose inputs are the coalition's zeros and ones. Unit ``u`` of a block lies at
``u * BLOCK``, and a layer's weights are (inputs + 1, units), the bias last.
"""

from math import inf
from typing import Any

from numba import uint64

from skshap._kernels.jit import helper, kernel
from skshap._kernels.simd import above, load, splat, store, where
from skshap._typing import Array

BLOCK = 32
IDENTITY, RELU, TANH, LOGISTIC, EXP = range(5)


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
    for at in range(start, stop, 8):
        e = _expm1(load(units, at) * slope)
        if activation == EXP:
            store(units, at, e + 1.0)
        else:
            store(units, at, (e + (2.0 - slope)) / (e + 2.0))


@helper
def _same(value: float) -> Any:
    vector = splat(value)
    return vector, vector, vector, vector


@helper
def _get(units: Array, at: int) -> Any:
    return (
        load(units, at),
        load(units, at + 8),
        load(units, at + 16),
        load(units, at + 24),
    )


@helper
def _add(sums: Any, inputs: Any, weight: float) -> Any:
    w = splat(weight)
    return (
        sums[0] + inputs[0] * w,
        sums[1] + inputs[1] * w,
        sums[2] + inputs[2] * w,
        sums[3] + inputs[3] * w,
    )


@helper
def _put(units: Array, at: int, sums: Any, floor: float) -> None:
    store(units, at, where(above(floor, sums[0]), floor, sums[0]))
    store(units, at + 8, where(above(floor, sums[1]), floor, sums[1]))
    store(units, at + 16, where(above(floor, sums[2]), floor, sums[2]))
    store(units, at + 24, where(above(floor, sums[3]), floor, sums[3]))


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
    for u in range(0, n_out - 3, 4):
        a, b = _same(bias[u]), _same(bias[u + 1])
        c, d = _same(bias[u + 2]), _same(bias[u + 3])
        for i in range(n_in):
            inputs = _get(units, source + i * BLOCK)
            # An unsigned index spares the test for a negative one.
            at = uint64(i * n_out + u)
            a = _add(a, inputs, weights[at])
            b = _add(b, inputs, weights[at + uint64(1)])
            c = _add(c, inputs, weights[at + uint64(2)])
            d = _add(d, inputs, weights[at + uint64(3)])
        _put(units, to + u * BLOCK, a, floor)
        _put(units, to + (u + 1) * BLOCK, b, floor)
        _put(units, to + (u + 2) * BLOCK, c, floor)
        _put(units, to + (u + 3) * BLOCK, d, floor)
    for u in range(n_out - n_out % 4, n_out):
        a = _same(bias[u])
        for i in range(n_in):
            a = _add(a, _get(units, source + i * BLOCK), weights[uint64(i * n_out + u)])
        _put(units, to + u * BLOCK, a, floor)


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


@kernel
def forward(
    X: Array,
    B: Array,
    slots: Array,
    words: Array,
    first: Array,
    scales: Array,
    rest: Array,
    widths: Array,
    activation: int,
    steps: Array,
    units: Array,
    out: Array,
) -> None:
    """Write the last layer, before any activation, to ``(units, pairs, coalitions)``.

    With ``scales``, ``first`` holds centres, and the first layer is their scaled
    squared distances. The two halves of ``units`` take turns as input and output.
    """
    half = len(units) // 2
    for p in range(len(X)):
        _fill_steps(X[p], B[p], slots[p], first, scales, steps)
        for c in range(0, out.shape[2], BLOCK):
            for s in range(len(words)):
                bits = words[s, c >> 6] >> (c & 63)
                for at in range(0, BLOCK, 8):
                    store(units, s * BLOCK + at, where(bits >> at, 1.0, 0.0))
            weights, n_in, source, used = steps, len(words), 0, 0
            for depth in range(len(widths)):
                n_out, to = widths[depth], half - source
                kind = activation if depth + 1 < len(widths) else IDENTITY
                floor = 0.0 if kind == RELU else -inf
                _layer(weights, n_in, n_out, units, source, to, floor)
                if kind > RELU:
                    _curve(units, to, to + n_out * BLOCK, kind)
                used += (n_in + 1) * n_out if depth else 0
                weights, n_in, source = rest[used:], n_out, to
            for u in range(n_in):
                place = (u * len(X) + p) * out.shape[2] + c
                for at in range(0, BLOCK, 8):
                    store(out, place + at, load(units, source + u * BLOCK + at))

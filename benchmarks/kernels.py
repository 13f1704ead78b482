"""The tree kernels against the machine's limits: ``python -m benchmarks.kernels``.

A kernel's floor is its count of vector loads or multiplications, at the best rate that
one core reaches in a loop of nothing else.
"""

import re
import tempfile
from typing import Any

import numba
import numpy as np

# A kernel that comes from the cache has no assembly to show.
_cache = tempfile.TemporaryDirectory()
numba.config.CACHE_DIR = _cache.name

from benchmarks.timing import best_of  # noqa: E402
from benchmarks.trees import trained  # noqa: E402
from skshap import TreeExplainer  # noqa: E402
from skshap._kernels import table_keys, tree_pairs, tree_quadrature  # noqa: E402
from skshap._kernels.blocks import aligned  # noqa: E402
from skshap._kernels.simd import LANES, load, splat, total  # noqa: E402

#: Vector multiplications for each split and point: three going down, four going up.
MULTIPLICATIONS = 7


@numba.njit
def _multiply(count: int, x: float) -> float:
    a, b, c, d = splat(x), splat(2 * x), splat(3 * x), splat(4 * x)
    e, f, g, h = a + 4, b + 4, c + 4, d + 4
    for _ in range(count // 8):
        a, b, c, d = a * x + x, b * x + x, c * x + x, d * x + x
        e, f, g, h = e * x + x, f * x + x, g * x + x, h * x + x
    return total(a + b + c + d + e + f + g + h)


@numba.njit
def _read(count: int, cells: np.ndarray) -> float:
    a = b = c = d = splat(0.0)
    for _ in range(count * LANES // len(cells)):
        for at in range(0, len(cells), 4 * LANES):
            a, b = a + load(cells, at), b + load(cells, at + LANES)
            c, d = c + load(cells, at + 2 * LANES), d + load(cells, at + 3 * LANES)
    return total(a + b + c + d)


def _nanoseconds(job: Any, count: int) -> float:
    job()
    return 1e9 * best_of(job, 1.5) / count


def _row(name: str, n_rows: int, n_background: int) -> tuple[float, Any]:
    """Give the time of one row on one thread after ``fit``, and the trees' tiers."""
    model, X = trained(name)
    explainer = TreeExplainer(model, n_jobs=1, check_efficiency=False)
    explainer.fit(X[-n_background:] if n_background else None)
    time = _nanoseconds(lambda: explainer.transform(X[:n_rows]), n_rows)
    return time, explainer._method.solvers[0].tiers[False]


def _show(kernel: Any, time: float, floor: float) -> None:
    assembly = kernel.inspect_asm(kernel.signatures[0])
    wide = len(re.findall(r"^\s*v\w+\s.*%[yz]mm", assembly, re.MULTILINE))
    print(
        f"{kernel.__name__:12} {time / 1e3:8.1f} us, floor {floor / 1e3:6.1f} us, "
        f"{time / floor:4.1f}x; {wide} wide vector instructions"
    )


def main() -> None:
    cells = aligned(2**15)
    cells.fill(1)
    multiply = _nanoseconds(lambda: _multiply(10**8, 0.5), 10**8)
    read = _nanoseconds(lambda: _read(2**26, cells), 2**26)
    print(f"One vector: multiply and add {multiply:.2f} ns, load from L2 {read:.2f} ns")

    time, (tier,) = _row("depth 6", 8192, 0)
    n_loads = tier.plan.starts[1, -1] + tier.layout.sizes.sum() / LANES
    _show(table_keys.look_up, time, n_loads * read)

    time, tiers = _row("full forest", 512, 0)
    steps = sum(t.layout.sizes @ ((t.layout.cast.widths + 1) // 2) for t in tiers)
    _show(tree_quadrature.integrate, time, MULTIPLICATIONS * steps / LANES * multiply)

    # At each split: one vector to route eight rows, and four of their live pairs.
    time, tiers = _row("full forest", 512, 100)
    n_loads = 5 * sum(tier.layout.sizes.sum() for tier in tiers) / LANES
    _show(tree_pairs.walk_pairs, time, n_loads * read)


if __name__ == "__main__":
    main()

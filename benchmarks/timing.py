"""How the benchmarks take a time."""

from collections.abc import Callable
from time import perf_counter


def best_of(call: Callable[[], object], budget: float = 0.6) -> float:
    """Give the least seconds of as many calls as start within ``budget`` seconds."""
    times: list[float] = []
    while sum(times) < budget:
        start = perf_counter()
        call()
        times.append(perf_counter() - start)
    return min(times)

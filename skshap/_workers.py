"""Threads and the progress bar of one call."""

from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor, wait
from time import monotonic
from typing import Any, Self, TypeVar

import numba

Task = TypeVar("Task")
Result = TypeVar("Result")

QUIET_SECONDS = 2.0


def spans(total: int, size: int) -> list[slice]:
    """Cut ``range(total)`` into slices of at most ``size``."""
    size = max(1, size)
    return [slice(at, min(at + size, total)) for at in range(0, total, size)]


def count_threads(n_jobs: int | None) -> int:
    """Read ``n_jobs`` as joblib does, up to ``NUMBA_NUM_THREADS``."""
    most = numba.config.NUMBA_NUM_THREADS
    if n_jobs is None:
        return 1
    return max(1, min(most, n_jobs if n_jobs > 0 else most + 1 + n_jobs))


def _result(future: Future[Result]) -> Result:
    # A Ctrl-C just before an endless wait would be heard only after it.
    while not wait([future], timeout=0.1).done:
        pass
    return future.result()


class Workers:
    """Runs tasks that release the GIL.

    The pool lives for one ``with`` block. A global pool hangs in a forked child,
    and Numba's own threading layers break either forks or concurrent callers.
    Ctrl-C waits only for the running tasks, so each should take well under a second.
    """

    def __init__(
        self, n_jobs: int | None = 1, progress: bool | str = False, n_rows: int = 0
    ) -> None:
        self.n_threads = count_threads(n_jobs)
        self._pool: ThreadPoolExecutor | None = None
        self._progress = progress
        self._bar: Any = None
        self._n_rows = n_rows
        self._rows_done = 0.0
        self._started = monotonic()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        if self._pool is not None:
            self._pool.shutdown(cancel_futures=True)
        if self._bar is not None:
            self._bar.close()

    def map(
        self, work: Callable[[Task], Result], tasks: Sequence[Task], *, rows: float = 0
    ) -> Iterator[Result]:
        """Yield each task's result in order; together they finish ``rows`` rows."""
        alone = self.n_threads == 1 or len(tasks) < 2
        for result in map(work, tasks) if alone else self._spread(work, tasks):
            self.advance(rows / len(tasks))
            yield result

    def run(
        self, work: Callable[[Task], object], tasks: Sequence[Task], *, rows: float = 0
    ) -> None:
        """Run tasks that write their results themselves."""
        deque(self.map(work, tasks, rows=rows), maxlen=0)

    def advance(self, rows: float) -> None:
        """Count ``rows`` more rows as done."""
        self._rows_done += rows
        if self._bar is not None:
            self._bar.update(min(round(self._rows_done), self._n_rows) - self._bar.n)
        elif self._progress is True or (
            self._progress and monotonic() - self._started > QUIET_SECONDS
        ):
            from tqdm.auto import tqdm

            self._bar = tqdm(
                desc="Explaining",
                unit="row",
                total=self._n_rows,
                initial=round(self._rows_done),
                disable=False if self._progress is True else None,
            )

    def _spread(
        self, work: Callable[[Task], Result], tasks: Sequence[Task]
    ) -> Iterator[Result]:
        if self._pool is None:
            self._pool = ThreadPoolExecutor(self.n_threads)
        # A short queue bounds the memory of results that wait for their turn.
        waiting: deque[Future[Result]] = deque()
        for task in tasks:
            waiting.append(self._pool.submit(work, task))
            if len(waiting) > 2 * self.n_threads:
                yield _result(waiting.popleft())
        while waiting:
            yield _result(waiting.popleft())

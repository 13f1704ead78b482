"""Time skshap and every peer on one case, and check that their values agree."""

import argparse
import contextlib
import io
import warnings
from collections import deque
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import numpy as np

from benchmarks.peers import PEERS, Explain, Peer
from benchmarks.timing import best_of
from skshap import Explainer, TreeExplainer

#: A peer is timed on more and more rows until a call takes this long.
PATIENCE = 0.7
#: Woodelf spreads a fixed cost over its rows, so it gets at least this many at once.
AMORTISED_ROWS = 10_000
#: Rows are served in turn, so that one row's data does not stay in the cache.
SERVED_ROWS = 50


@dataclass(frozen=True)
class Case:
    """``setup`` gives a fitted model and a table to draw rows from."""

    name: str
    setup: Callable[[], tuple[Any, Any]]
    n_rows: int
    n_background: int = 0
    pairs: bool = False
    #: Serving: each row has a call of its own, the explainers are made beforehand, and
    #: skshap checks nothing. Times are for one call.
    serving: bool = False
    labelled: bool = False
    explainer: Callable[..., Any] = Explainer
    peers: Mapping[str, Peer] = field(default_factory=lambda: PEERS)
    #: How far a peer's values may be from skshap's, as a share of the largest.
    agreement: float = 1e-4
    #: Whether a peer computes the same quantity, and so must confirm the values.
    confirmed: bool = True


def at_sizes(
    name: str,
    setup: Callable[[], tuple[Any, Any]],
    sizes: Sequence[tuple[int, int]],
    **options: Any,
) -> list[Case]:
    """One case for each (rows, background). One row is served, and 100 are labelled."""
    return [
        Case(
            f"{name}, {n:,} rows, background {m:,}",
            setup,
            n,
            m,
            serving=n == 1,
            labelled=n == 100,
            **options,
        )
        for n, m in sizes
    ]


def rows_of(X: Any, positions: np.ndarray) -> Any:
    positions = positions % X.shape[0]
    return X.iloc[positions] if hasattr(X, "iloc") else X[positions]


def _best(job: Callable[[], Any], seconds: float) -> tuple[float, Any]:
    """Repeat a job for about so long, and give its best time and its result."""
    last: deque[Any] = deque(maxlen=1)
    return best_of(lambda: last.append(job()), seconds), last[0]


def _serve(explain: Explain, rows: Any, seconds: float) -> tuple[float, Any]:
    singles = [rows_of(rows, np.array([i])) for i in range(SERVED_ROWS)]
    if _best(partial(explain, singles[0]), 1e-9)[0] > 0.02:
        singles = singles[:3]
    best, values = _best(lambda: [explain(row) for row in singles], seconds)
    return best / len(singles), np.concatenate(values)


def _ours(case: Case, model: Any, background: Any) -> Explain:
    kind = TreeExplainer if case.pairs else case.explainer
    explainer = kind(model, max_background=None, check_efficiency=not case.serving)
    explainer.fit(background)
    if case.pairs:
        return lambda X: explainer.explain_interactions(X).values
    return (
        (lambda X: explainer.explain(X).values)
        if case.labelled
        else explainer.transform
    )


def _time_ours(case: Case, model: Any, background: Any, rows: Any) -> tuple[float, Any]:
    explain = _ours(case, model, background)
    explain(rows_of(rows, np.arange(case.n_rows)))
    if case.serving:
        return _serve(explain, rows, 1)
    return _best(lambda: _ours(case, model, background)(rows), 1)


def _time_peer(name: str, case: Case, model: Any, background: Any, rows: Any) -> Any:
    """Give a peer's time, scaled up from fewer rows if it is slow, and its values."""
    make = partial(case.peers[name], model, background, case.pairs)
    if make() is None:
        return None
    making, explain = _best(make, 1e-9)
    if case.serving:
        return _serve(explain, rows, 0.5)
    count, before = (
        min(case.n_rows, AMORTISED_ROWS if name == "woodelf" else 1),
        (0, 0.0),
    )
    while True:
        some = rows_of(rows, np.arange(count))
        seconds, values = _best(
            partial(explain, some), 0.3 if count == case.n_rows else 1e-9
        )
        growing = seconds > 2 * before[1] and (before[0] or seconds > 10 * PATIENCE)
        if count == case.n_rows or (seconds > PATIENCE and growing):
            break
        before, count = (count, seconds), min(case.n_rows, 4 * count)
    slope = (seconds - before[1]) / (count - before[0])
    total = seconds + slope * (case.n_rows - count)
    return total + making, np.asarray(values)


def time_peers(
    case: Case, model: Any, background: Any, rows: Any
) -> tuple[dict[str, Any], list[str]]:
    """Give the time and values of each peer that applies, and those that fail."""
    results, failed = {}, []
    for name in case.peers:
        try:
            with (
                warnings.catch_warnings(action="ignore"),
                contextlib.redirect_stdout(io.StringIO()),
            ):
                if result := _time_peer(name, case, model, background, rows):
                    results[name] = result
        except Exception as error:
            failed.append(f"{name} fails ({type(error).__name__})")
    return results, failed


def _share_agreeing(ours: np.ndarray, theirs: np.ndarray, agreement: float) -> float:
    """Give the share of rows on which a peer's values are skshap's."""
    ours = ours[: len(theirs)]
    if ours.ndim == 2 and theirs.ndim == 3:
        theirs = (
            theirs[..., -1] if theirs[0].size > ours[0].size else theirs.swapaxes(1, 2)
        )
    gaps = np.abs(ours - theirs.reshape(ours.shape)).reshape(len(ours), -1)
    return float(np.mean(gaps.max(axis=1) <= agreement * np.abs(ours).max()))


def _ms(seconds: float) -> str:
    return f"{seconds * 1e3:,.0f} ms" if seconds > 0.1 else f"{seconds * 1e3:.3g} ms"


def race(case: Case) -> tuple[float, bool]:
    """Print a case's line. Give its ratio, and whether a peer confirms the values."""
    model, X = case.setup()
    rows = rows_of(X, np.arange(SERVED_ROWS if case.serving else case.n_rows))
    background = (
        rows_of(X, -1 - np.arange(case.n_background)) if case.n_background else None
    )
    seconds, values = _time_ours(case, model, background, rows)
    timed, failed = time_peers(case, model, background, rows)
    results = {
        name: (time, _share_agreeing(values, theirs, case.agreement))
        for name, (time, theirs) in timed.items()
    }
    ratio = min((time for time, _ in results.values()), default=np.nan) / seconds
    peers = [
        f"{name} {_ms(time)}" + ("" if share == 1 else f" (agrees on {share:.0%})")
        for name, (time, share) in sorted(results.items(), key=lambda item: item[1])
    ]
    print(
        f"{case.name:60} {_ms(seconds):>12} {ratio:7.1f}x  {', '.join(peers + failed)}",
        flush=True,
    )
    return ratio, not case.confirmed or any(s >= 0.5 for _, s in results.values())


def main(cases: Sequence[Case]) -> None:
    """Run the cases whose names contain any word on the command line."""
    parser = argparse.ArgumentParser()
    parser.add_argument("words", nargs="*", default=[""])
    words = parser.parse_args().words
    results = {c.name: race(c) for c in cases if any(word in c.name for word in words)}
    worst = sorted(results, key=lambda name: results[name][0])[:5]
    print("Lowest ratios:", "; ".join(f"{n}: {results[n][0]:.1f}x" for n in worst))
    if unconfirmed := [name for name, (_, agreed) in results.items() if not agreed]:
        raise SystemExit(f"No peer confirms the values of: {unconfirmed}")

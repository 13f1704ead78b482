"""Which output, features and rows a plot shows."""

from __future__ import annotations

from dataclasses import dataclass
from numbers import Integral
from typing import TYPE_CHECKING, Any

import numpy as np

from skshap.plot._geometry import text

if TYPE_CHECKING:
    from skshap.explanation import Explanation


@dataclass(frozen=True)
class Shown:
    """Features in the order drawn. A position of None is the sum of the others."""

    positions: list[int | None]
    names: list[str]
    values: np.ndarray


def check_count(name: str, count: Any) -> None:
    """Refuse anything but a positive integer."""
    if not isinstance(count, Integral) or count < 1:
        raise ValueError(f"{name} must be an integer of at least 1, not {count!r}.")


def check_choice(name: str, choice: Any, choices: tuple[str, ...]) -> None:
    """Refuse anything but one of `choices`."""
    if not isinstance(choice, str) or choice not in choices:
        raise ValueError(f"{name} must be one of {choices}, not {choice!r}.")


def check_rows(explanation: Explanation) -> None:
    """Refuse an explanation with nothing that could be drawn."""
    if not len(explanation):
        raise ValueError("The explanation has no rows to plot. Pick at least one.")
    if not np.isfinite(explanation.values).all():
        raise ValueError(
            "Some SHAP values are NaN or infinite. Check the model's output, or plot "
            "only the rows whose values are finite: explanation[mask]."
        )


def one_output(explanation: Explanation, target: Any) -> Explanation:
    """Return the explanation of the single output that a plot can show."""
    check_rows(explanation)
    chosen = explanation.select(target=target)
    if chosen.values.ndim == 3:
        raise ValueError(
            f"This plot shows one output, and there are {len(chosen.output_names)}. "
            f"Choose one of output_names, such as target={chosen.output_names[0]!r}."
        )
    return chosen


def one_row(explanation: Explanation, row: int | None, target: Any) -> Explanation:
    """Return the explanation of one row and one output."""
    n_rows = len(explanation)
    if not n_rows:
        check_rows(explanation)
    position = 0 if row is None and n_rows == 1 else row
    if not isinstance(position, int | np.integer) or not -n_rows <= position < n_rows:
        raise ValueError(
            f"row must be a position from 0 to {n_rows - 1}, not {row!r}. For a label "
            "of the index, pass explanation.index.get_loc(label)."
        )
    return one_output(explanation[position], target)


def leading(scores: np.ndarray, max_display: int | None) -> np.ndarray:
    """Return the positions of the largest scores, largest first."""
    if max_display is not None:
        check_count("max_display", max_display)
    return np.argsort(-scores, kind="stable")[:max_display]


def leading_before_rest(scores: np.ndarray, max_display: int | None) -> np.ndarray:
    """As `leading`, but a lone leftover is kept: a line for "others" saves no room."""
    kept = leading(scores, max_display)
    return leading(scores, None) if len(kept) == len(scores) - 1 else kept


def shown_features(
    explanation: Explanation,
    features: Any,
    max_display: int | None,
    *,
    show_other: bool = True,
) -> Shown:
    """Return the features asked for, or else the leading ones and the rest's sum."""
    values, names = explanation.values, explanation.feature_names
    if features is None:
        scores = explanation.importance()[names].to_numpy()
        rank = leading_before_rest if show_other else leading
        kept = rank(scores, max_display).tolist()
    else:
        kept = explanation.feature_positions(features)
    shown = Shown(kept, [names[position] for position in kept], values[:, kept])
    if features is not None or not show_other:
        return shown
    return with_rest(shown, sum_of_rest(values, kept), len(names) - len(kept))


def with_rest(shown: Shown, total: np.ndarray, count: int) -> Shown:
    """Add a last line for the total of `count` features, if there are any."""
    if not count:
        return shown
    return Shown(
        [*shown.positions, None],
        [*shown.names, text.others(count)],
        np.concatenate([shown.values, total[:, None]], axis=1),
    )


def sum_of_rest(values: np.ndarray, kept: Any) -> np.ndarray:
    """Sum over the features that are not kept, without copying them."""
    rest = np.ones(values.shape[1], dtype=bool)
    rest[kept] = False
    return values.sum(axis=1, where=rest.reshape(-1, *[1] * (values.ndim - 2)))


def shuffled_rows(n_rows: int) -> np.ndarray:
    """Return all positions, in the same random order every time."""
    return np.random.default_rng(0).permutation(n_rows)


def sample_rows(n_rows: int, max_rows: int) -> np.ndarray:
    """Return all positions, or the same random `max_rows` of them every time."""
    check_count("max_rows", max_rows)
    return np.sort(shuffled_rows(n_rows)[:max_rows])

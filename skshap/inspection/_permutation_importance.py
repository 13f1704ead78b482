"""How much a model's score drops when a feature is shuffled."""

from collections.abc import Mapping
from functools import partial
from numbers import Integral, Real
from typing import Any

import numpy as np
import pandas as pd
from sklearn import config_context
from sklearn.utils import Bunch
from sklearn.utils.parallel import Parallel, delayed

from skshap._data.table import take
from skshap._typing import Array
from skshap._workers import Workers
from skshap.inspection._checks import check_count, check_seed, check_weights
from skshap.inspection._from_predictions import permutation_importance_from_preds
from skshap.inspection._scoring import Judge, Score
from skshap.inspection._shuffled import OwnOutputs, ReadOutputs, Shuffler
from skshap.inspection._subject import Subject

#: The score with nothing shuffled, and one for each player and repeat.
_Scores = tuple[Score, list[list[Score]]]


class PermutationImportance(Bunch):
    """What `permutation_importance` returns: a dict whose keys are also attributes.

    Attributes
    ----------
    importances : ndarray of shape (n_features, n_repeats)
        The drop in score of each shuffle.
    importances_mean, importances_std : ndarray of shape (n_features,)
        Its mean and population standard deviation.
    feature_names : list of str
        The columns of ``X`` in their order, each group at its first column's place.
    """

    def plot(self, *, max_display: int | None = 10, ax: Any = None) -> Any:
        """Draw each feature's mean drop as a bar, with a dot for each shuffle.

        Parameters
        ----------
        max_display : int or None, default=10
            The number of leading features to draw.
        ax : Axes, optional
            Where to draw; by default in a new figure.

        Returns
        -------
        Axes
        """
        from skshap import plot

        return plot.permutation_importance(
            self.importances, self.feature_names, max_display=max_display, ax=ax
        )


def permutation_importance(
    estimator: Any,
    X: Any,
    y: Any,
    *,
    scoring: Any = None,
    n_repeats: int = 5,
    n_jobs: int | None = None,
    random_state: Any = 0,
    sample_weight: Any = None,
    max_samples: int | float = 1.0,
    feature_groups: Mapping[str, Any] | None = None,
) -> PermutationImportance | dict[str, PermutationImportance]:
    """Measure how far the score drops when each feature is shuffled.

    With the same ``random_state`` and all rows, the shuffles are scikit-learn's.
    Trees and linear models give the change for all features in one pass; other
    models are called on the rows that a shuffle changes.

    Parameters
    ----------
    estimator : estimator or Pipeline
        A fitted model.
    X : frame, array or sparse matrix of shape (n_rows, n_features)
        The rows to score, preferably held out. A frame's columns are matched by
        name; those that the model does not take have importance 0.
    y : array-like or None
        The target.
    scoring : str, callable, list or dict, default=None
        One scorer or several. By default, the model's ``score``.
    n_repeats : int, default=5
        The shuffles of each feature.
    n_jobs : int, default=None
        Threads for trees and linear models, by default all. For other models,
        joblib's workers, by default one.
    random_state : int, RandomState or None, default=0
        Seeds the shuffles.
    sample_weight : array-like of shape (n_rows,), default=None
        Each row's weight in the score.
    max_samples : int or float, default=1.0
        The number or share of the rows to draw, once, for all scores.
    feature_groups : dict of str to list of columns, default=None
        Columns that are shuffled together, and get one importance.

    Returns
    -------
    PermutationImportance, or a dict of them for several scorers
        ``importances``, ``importances_mean``, ``importances_std``, ``feature_names``
        and ``plot()``.

    Examples
    --------
    >>> from sklearn.datasets import load_diabetes
    >>> from sklearn.linear_model import Ridge
    >>> from skshap.inspection import permutation_importance
    >>> X, y = load_diabetes(return_X_y=True, as_frame=True)
    >>> serum = {"serum": ["s1", "s2", "s3", "s4", "s5", "s6"]}
    >>> result = permutation_importance(Ridge().fit(X, y), X, y, feature_groups=serum)
    >>> result.feature_names
    ['age', 'sex', 'bmi', 'bp', 'serum']
    >>> int(result.importances_mean.argmax())
    4
    """
    n_repeats = check_count("n_repeats", n_repeats)
    subject = Subject(estimator, X, feature_groups)
    n_rows = subject.rows.shape[0]
    y, weights = _check_target(y, n_rows), None
    if sample_weight is not None:
        check_weights(sample_weight, n_rows)
        weights = np.asarray(sample_weight, np.float64)
    rng = np.random.RandomState(check_seed(random_state).randint(2**31))
    if (size := _count_rows(max_samples, n_rows)) < n_rows:
        drawn = rng.choice(n_rows, size, replace=False)
        subject.rows, y, weights = (
            None if part is None else take(part, drawn)
            for part in (subject.rows, y, weights)
        )
    judge = Judge(subject.estimator, scoring, y, weights)
    orders = _draw_orders(size, n_repeats, rng)
    with config_context(skip_parameter_validation=True):
        base, scores = _score(subject, judge, orders, n_jobs)
    names = subject.players.names
    if not isinstance(base, dict):
        return _summarise(base, scores, names)
    return {
        metric: _summarise(value, [pd.DataFrame(own)[metric] for own in scores], names)
        for metric, value in base.items()
    }


def _check_target(y: Any, n_rows: int) -> Array | None:
    if y is not None and np.shape(y := np.asarray(y))[:1] != (n_rows,):
        raise ValueError(f"y has shape {y.shape}. Pass a target for all {n_rows} rows.")
    return y


def _count_rows(max_samples: Any, n_rows: int) -> int:
    if isinstance(max_samples, Integral) and 1 <= int(max_samples) <= n_rows:
        return int(max_samples)
    if isinstance(max_samples, Real) and 0 < float(max_samples) <= 1:
        return max(1, int(float(max_samples) * n_rows))
    raise ValueError(
        f"max_samples must be a share up to 1.0, or a number of rows up to {n_rows}; "
        f"got {max_samples!r}."
    )


def _draw_orders(n_rows: int, n_repeats: int, rng: Any) -> list[Array]:
    """Shuffle as scikit-learn does: each repeat on top of the one before."""
    step, orders = np.arange(n_rows), [np.arange(n_rows)]
    for _ in range(n_repeats):
        rng.shuffle(step)
        orders.append(orders[-1][step])
    return orders[1:]


def _score(
    subject: Subject, judge: Judge, orders: list[Array], n_jobs: int | None
) -> _Scores:
    own = OwnOutputs(subject)
    if judge.needs_only_outputs:
        base = judge.of_outputs(own.unshuffled)
        if judge.skip_checks(own.plain.get("predict")):
            base = judge.of_outputs(own.unshuffled)
        read = {m: ReadOutputs.of(subject, m, plain) for m, plain in own.plain.items()}
        if len(usable := {m: r for m, r in read.items() if r}) == len(read):
            with Workers(-1 if n_jobs is None else n_jobs) as workers:
                return _score_read(usable, len(subject.players), judge, orders, workers)
    else:
        base = judge.of_rows(subject.schema.native(subject.rows))
    return base, Parallel(n_jobs)(
        delayed(_score_player)(own, judge, player, orders)
        for player in range(len(subject.players))
    )


def _score_player(
    own: OwnOutputs, judge: Judge, player: int, orders: list[Array]
) -> list[Score]:
    subject = own.subject
    shuffler = Shuffler(subject.rows, subject.columns_of(player))
    if judge.needs_only_outputs:
        return [judge.of_outputs(partial(own.shuffled, shuffler, o)) for o in orders]
    return [judge.of_rows(subject.schema.native(shuffler.shuffle(o))) for o in orders]


def _score_read(
    read: dict[str, ReadOutputs],
    n_players: int,
    judge: Judge,
    orders: list[Array],
    workers: Workers,
) -> _Scores:
    scores: list[list[Score]] = [[] for _ in range(n_players)]
    for order in orders:
        streams = {m: r.shuffled(n_players, order, workers) for m, r in read.items()}
        for own in scores:
            outputs = {method: next(stream) for method, stream in streams.items()}
            own.append(judge.of_outputs(outputs.__getitem__))
    return judge.of_outputs(lambda method: read[method].unshuffled()), scores


def _summarise(base: float, scores: Any, names: list[str]) -> PermutationImportance:
    # A score is a loss with its sign turned.
    losses = -np.array(scores, dtype=np.float64)
    means, stds = permutation_importance_from_preds(-base, losses, *losses.shape)
    return PermutationImportance(
        importances_mean=means,
        importances_std=stds,
        importances=losses + base,
        feature_names=list(names),
    )

"""Add up the readings of an ensemble's members, in as few terms as possible."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from sklearn.utils import check_array

from skshap._models.encoding import Numeric
from skshap._models.forest import Forest
from skshap._models.linear import Linear
from skshap._models.readers._forests import bounds, forest_term
from skshap._models.reading import Reading, Term
from skshap._typing import Array, Matrix
from skshap.exceptions import UnsupportedModelError


def add_members(members: Iterable[tuple[Reading, Array]], n_columns: int) -> Reading:
    """Sum readings, each of the input columns given beside it."""
    forests, coefs, terms, offsets, rounding = [], [], [], [], 0.0
    for reading, features in members:
        if reading.link is not None:
            raise UnsupportedModelError("its members' outputs are not sums")
        offsets.append(reading.offset)
        rounding = max(rounding, reading.rounding)
        for term in reading.terms:
            core, columns = term.core, features[term.columns]
            if isinstance(core, Forest) and _is_plain_forest(core, term.encode):
                feature = columns[np.where(core.left >= 0, core.feature, 0)]
                forests.append(replace(core, feature=feature))
            elif isinstance(core, Linear) and _is_cast(term.encode, np.float64):
                coefs.append((columns, core.coef))
            else:
                terms.append(Term(core, _Subset(features, term.encode), columns))
    if forests:
        terms.append(forest_term(_join(forests), n_columns))
    if coefs:
        terms.append(Term(_add(coefs, n_columns), Numeric(), np.arange(n_columns)))
    return Reading(tuple(terms), np.sum(offsets, axis=0), rounding=rounding)


@dataclass(frozen=True)
class _Subset:
    """Encode the columns that a member was given, from an array as it was."""

    features: Array
    encode: Callable[[Any], Matrix]

    def __call__(self, X: Any) -> Matrix:
        X = check_array(X, accept_sparse="csr", dtype=None, ensure_all_finite=False)
        return self.encode(X[:, self.features])


def _is_cast(encode: Any, dtype: type) -> bool:
    return type(encode) is Numeric and encode.dtype is dtype and encode.absent == 0


def _is_plain_forest(forest: Forest, encode: Any) -> bool:
    return _is_cast(encode, np.float32) and not forest.first_output.any()


def _add(coefs: list[tuple[Array, Array]], n_columns: int) -> Linear:
    total = np.zeros((n_columns, coefs[0][1].shape[1]))
    for columns, coef in coefs:
        np.add.at(total, columns, coef)
    return Linear(total)


def _join(forests: list[Forest]) -> Forest:
    starts = bounds([len(forest.left) for forest in forests])[:-1]
    roots = np.concatenate([f.roots + s for f, s in zip(forests, starts, strict=True)])
    names = ("left", "right", "feature", "threshold", "missing_left", "cover")
    arrays = {n: np.concatenate([getattr(f, n) for f in forests]) for n in names}
    value = np.concatenate([forest.value @ forest.mix for forest in forests])
    return Forest(
        roots=roots,
        value=value,
        first_output=np.zeros(len(roots), np.int64),
        mix=np.eye(value.shape[1]),
        **arrays,
    )

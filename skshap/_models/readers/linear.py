"""scikit-learn's linear models."""

from typing import Any

import numpy as np

from skshap._models.encoding import Numeric
from skshap._models.linear import Linear
from skshap._models.reading import Reading, Term


def read(estimator: Any, method: str) -> Reading:
    coef = np.atleast_2d(estimator.coef_).T.astype(np.float64)
    term = Term(Linear(coef), Numeric(), np.arange(len(coef)))
    return Reading((term,), np.zeros(coef.shape[1]) + estimator.intercept_)

"""The metrics that are computed directly equal scikit-learn's scorers."""

import numpy as np
import pytest
from sklearn import inspection
from sklearn.linear_model import Ridge

from skshap.inspection import permutation_importance
from skshap.inspection._scoring import _ERRORS
from tests import naive


@pytest.mark.parametrize("scoring", [*_ERRORS, "r2"])
@pytest.mark.parametrize("weighted", [False, True])
def test_usual_metrics(scoring, weighted):
    rng = np.random.default_rng(0)
    X, y = rng.normal(size=(50, 3)), rng.integers(0, 9, 50)
    options = {"scoring": scoring, "random_state": 0}
    options["sample_weight"] = rng.random(50) if weighted else None
    ours, theirs = (
        function(Ridge().fit(X, y), X, y, **options).importances
        for function in (permutation_importance, inspection.permutation_importance)
    )
    naive.assert_close(ours, theirs)

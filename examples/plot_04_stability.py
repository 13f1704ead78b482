"""
A cross-validated stability study
=================================

See which importances survive a new training set, and how much a model gives to noise.

The diabetes data (Efron, Hastie, Johnstone and Tibshirani, 2004) ships with
scikit-learn. We add two columns of random numbers to it.
"""

# %%
# Each fold trains a clone of the model, takes its background from the training rows and
# explains the test rows.
import numpy as np
from sklearn.datasets import load_diabetes
from sklearn.ensemble import GradientBoostingRegressor
from sklearn.model_selection import RepeatedKFold

from skshap import Explainer, cross_val_explain

X, y = load_diabetes(return_X_y=True, as_frame=True, scaled=False)
X[["noise 1", "noise 2"]] = np.random.default_rng(0).normal(size=(len(X), 2))

model = GradientBoostingRegressor(random_state=0)
cv = RepeatedKFold(n_splits=5, n_repeats=3, random_state=0)
study = cross_val_explain(Explainer(model), X, y, cv=cv)
print(f"R² on the test rows: {study.scores.mean():.2f} ± {study.scores.std():.2f}")
study

# %%
# ``s5`` and ``bmi`` take the first two places in every fold, though not always in that
# order. Further down the ranges overlap, and a noise column outranks several real ones.
study.plot(max_display=None)

# %%
# ``study.explanation`` holds each row's values from models that were not trained on it,
# averaged here over the three repeats.
study.explanation.plot.beeswarm(max_display=None)

# %%
# The folds share most of their training rows, so their spread understates how much
# another sample of patients would change the picture. A stable value is also only a
# fact about the model: a noise column that happens to follow the target in this sample
# does so in every fold.

"""
Quick start
===========

Explain a random forest: the report, the table and the main plots.

The diabetes data (Efron, Hastie, Johnstone and Tibshirani, 2004) ships with
scikit-learn. Its target measures how far the disease has progressed after a year.
"""

# %%
# Fit and explain
# ---------------
# ``fit`` takes the *background*, the rows that every prediction is compared with.
# ``Explainer`` picks the method, and checks the result against the model's own output.
from sklearn.datasets import load_diabetes
from sklearn.ensemble import RandomForestRegressor
from sklearn.model_selection import train_test_split

from skshap import Explainer

X, y = load_diabetes(return_X_y=True, as_frame=True, scaled=False)
X_train, X_test, y_train, y_test = train_test_split(X, y, random_state=0)
model = RandomForestRegressor(max_depth=6, random_state=0).fit(X_train, y_train)

explainer = Explainer(model).fit(X_train)
explanation = explainer.explain(X_test)
explanation

# %%
# In each row of the table, the base value and the ten SHAP values add up to the
# prediction.
explanation.to_frame().head(3).round(1)

# %%
# All rows
# --------
# The beeswarm has a dot for each row and feature. High values (pink) of the body mass
# index and of ``s5``, a blood measurement, raise the prediction most.
explanation.plot.beeswarm()

# %%
# The bar plot reduces each line of the beeswarm to its mean absolute value.
explanation.plot.bar()

# %%
# The heatmap puts rows with similar explanations next to each other.
explanation.plot.heatmap()

# %%
# One feature
# -----------
# The colour is the feature that best accounts for the vertical spread.
explanation.plot.scatter("bmi")

# %%
# One row
# -------
# The waterfall leads from the background's mean prediction to this patient's.
explanation.plot.waterfall(2)

# %%
# The force plot shows the same on one line.
explanation.plot.force(2)

# %%
# The decision plot compares the ways of a few rows.
explanation[:5].plot.decision()

"""
The methods compared: error against time
========================================

Explain a neural network and nearest neighbours by every method that applies, and
measure each one's distance from the exact values.

The data is the first 14 columns of the Wisconsin breast cancer set (Wolberg, Street and
Mangasarian), which ships with scikit-learn. That is few enough to enumerate.
"""

# %%
from time import perf_counter

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from sklearn.datasets import load_breast_cancer
from sklearn.model_selection import train_test_split
from sklearn.neighbors import KNeighborsClassifier
from sklearn.neural_network import MLPClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from skshap import (
    DeepExplainer,
    ExactExplainer,
    KernelExplainer,
    PermutationExplainer,
    available_methods,
)

X, y = load_breast_cancer(return_X_y=True)
X_train, X_test, y_train, _ = train_test_split(X[:, :14], y, random_state=0)
background, rows = X_train[:50], X_test[:10]

models = {
    "MLP": MLPClassifier((32, 32), max_iter=1000, random_state=0),
    "kNN": KNeighborsClassifier(10),
}
for name, last in models.items():
    models[name] = make_pipeline(StandardScaler(), last).fit(X_train, y_train)
    print(name, available_methods(models[name]))

# %%
# The error is the L2 distance from the exact values, as a share of their L2 norm. The
# times are those of the machine that built this page, for 10 rows and 50 background
# rows. :doc:`/benchmarks` compares skshap with other libraries.


def timed(explainer):
    explainer.fit(background).transform(rows[:1])  # Compiles the kernels.
    started = perf_counter()
    values = explainer.fit(background).transform(rows)
    return values, perf_counter() - started


def compare(model):
    exact, seconds = timed(ExactExplainer(model))
    explainers = [KernelExplainer(model, n_coalitions=n) for n in (64, 256, 1024, 4096)]
    explainers += [
        PermutationExplainer(model, n_permutations=n) for n in (2, 8, 32, 128)
    ]
    if "deep" in available_methods(model):
        explainers.append(DeepExplainer(model))
    results = [("exact", seconds, 0.0)]
    for explainer in explainers:
        values, seconds = timed(explainer)
        error = np.linalg.norm(values - exact) / np.linalg.norm(exact)
        results.append((explainer.method_, seconds, error))
    return pd.DataFrame(results, columns=["method", "seconds", "error"])


_, axes = plt.subplots(1, 2, figsize=(9, 4), sharey=True, layout="constrained")
for ax, (name, model) in zip(axes, models.items(), strict=True):
    results = compare(model).set_index("method")
    for method, marker in {"kernel": "o-", "permutation": "s-", "deep": "^"}.items():
        if method in results.index:
            runs = results.loc[[method]]
            ax.loglog(runs["seconds"], 100 * runs["error"], marker, label=method)
    ax.axvline(results.loc["exact", "seconds"], color="grey", ls="--", label="exact")
    ax.set(title=name, xlabel="seconds")
    ax.xaxis.set_major_formatter("{x:g}")
axes[0].set_ylabel("error (%)")
axes[0].yaxis.set_major_formatter("{x:g}")
axes[0].legend()

# %%
# Both sampled methods close in on the exact values as their budget grows. Deep SHAP has
# no budget, and stays where it is.
#
# Standard errors
# ---------------
# Without exact values to compare with, the standard errors tell whether a budget is
# enough.
model = models["kNN"]
exact = ExactExplainer(model).fit(background).transform(rows)
sampled = KernelExplainer(model, n_coalitions=256).fit(background).explain(rows)
covered = np.abs(sampled.values - exact) <= 1.96 * sampled.standard_errors
print(f"{covered.mean():.0%} of the 95% intervals hold the exact value")

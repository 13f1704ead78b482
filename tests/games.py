"""Data and models for the tests of the model-agnostic methods."""

import numpy as np
import pandas as pd


def make_data(n_features=6, n_rows=160, seed=0, integers=False):
    """X, a target with a third-order interaction, and three classes of it."""
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(n_rows, n_features))
    X = X.round() if integers else X
    y = X[:, 0] * X[:, 1] * X[:, 2] + X[:, 3] + 0.3 * rng.normal(size=n_rows)
    return X, y, np.digitize(y, np.quantile(y, [1 / 3, 2 / 3]))


def make_frame(n_rows=120):
    X, y, _ = make_data(n_rows=n_rows)
    frame = pd.DataFrame(
        {
            "size": X[:, 0],
            "colour": pd.Categorical(np.where(X[:, 1] > 0, "red", "blue")),
            "count": X[:, 2].round().astype(int),
            "town": np.array(["a", "b", "c"])[np.digitize(X[:, 3], [-0.5, 0.5])],
            "flag": X[:, 4] > 0,
        }
    )
    return frame, y


def curved(X):
    """Interactions of every order, among all features."""
    slopes = np.linspace(1, 0.2, X.shape[1])
    return np.tanh(X @ slopes) + X[:, 0] * X[:, 1] * X[:, 2]


class Recorder:
    """A function that keeps the rows it is called on."""

    def __init__(self, function=curved):
        self.function, self.calls = function, []

    def __call__(self, X):
        self.calls.append(X.copy())
        return self.function(X)

    def take(self):
        rows, self.calls = np.concatenate(self.calls), []
        return rows

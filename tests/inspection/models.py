"""Models that take each path of the inspection functions."""

from lightgbm import LGBMClassifier
from sklearn.compose import make_column_transformer
from sklearn.ensemble import (
    GradientBoostingClassifier,
    HistGradientBoostingRegressor,
    RandomForestClassifier,
    RandomForestRegressor,
    VotingRegressor,
)
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression, PoissonRegressor, Ridge
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder
from sklearn.svm import LinearSVC
from sklearn.tree import DecisionTreeRegressor
from xgboost import XGBClassifier

FOREST = RandomForestRegressor(5, random_state=0)

#: Each model, and whether it is made of trees and linear terms.
REGRESSORS = [
    (FOREST, True),
    (HistGradientBoostingRegressor(max_iter=10), True),
    (DecisionTreeRegressor(min_samples_split=1000), True),
    (PoissonRegressor(), True),
    (VotingRegressor([("forest", FOREST), ("ridge", Ridge())]), True),
    (KNeighborsRegressor(), False),
]
CLASSIFIERS = [
    (RandomForestClassifier(5, random_state=0), True),
    (RandomForestClassifier(4, max_depth=3, random_state=0), True),
    (GradientBoostingClassifier(n_estimators=8, random_state=0), True),
    (LGBMClassifier(n_estimators=8, verbose=-1), True),
    (XGBClassifier(n_estimators=8, n_jobs=1), True),
    (LogisticRegression(), True),
    (LinearSVC(random_state=0), True),
    (GaussianNB(), False),
]


def name(value):
    return type(value).__name__


def behind_steps(model):
    """Put a model behind the steps that ``tests.models.whole.table`` needs."""
    dummies = OneHotEncoder(handle_unknown="ignore")
    steps = make_column_transformer(
        (dummies, ["job", "home"]), (SimpleImputer(), ["a", "b"])
    )
    return make_pipeline(steps, model)

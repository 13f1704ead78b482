"""The headline tree workloads on ``hotel_rates``: ``python -m benchmarks.trees``."""

from functools import cache, partial
from typing import Any

from catboost import CatBoostRegressor
from lightgbm import LGBMRegressor
from sklearn.ensemble import RandomForestRegressor
from xgboost import XGBRegressor

from benchmarks.data import hotel_rates
from benchmarks.race import Case, main


@cache
def trained(name: str) -> tuple[Any, Any]:
    X, y = hotel_rates()
    models = {
        "depth 6": XGBRegressor(n_estimators=300, max_depth=6, learning_rate=0.05),
        "depth 10": XGBRegressor(n_estimators=100, max_depth=10, learning_rate=0.1),
        "full forest": RandomForestRegressor(50, n_jobs=-1, random_state=0),
        "LightGBM": LGBMRegressor(n_estimators=300, verbose=-1),
        "CatBoost": CatBoostRegressor(300, verbose=False, allow_writing_files=False),
    }
    return models[name].fit(X, y), X


def case(model: str, n_rows: int, n_background: int = 0, **options: bool) -> Case:
    mode = f"background {n_background:,}" if n_background else "path-dependent"
    kind = "interactions, " if options.get("pairs") else ""
    name = f"{kind}{model}, {mode}, {n_rows:,} rows"
    return Case(name, partial(trained, model), n_rows, n_background, **options)


CASES = [
    case("depth 6", 10_000),
    case("depth 10", 10_000),
    case("full forest", 1000),
    case("depth 6", 10_000, 100),
    case("depth 6", 10_000, 15_000),
    case("depth 10", 10_000, 100),
    case("full forest", 1000, 100),
    case("depth 6", 1, serving=True),
    case("depth 6", 10_000, pairs=True),
    case("depth 6", 10_000, 100, pairs=True),
    case("full forest", 1000, pairs=True),
    case("LightGBM", 10_000),
    case("CatBoost", 10_000),
]

if __name__ == "__main__":
    main(CASES)

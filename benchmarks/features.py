"""The table of features beside pandas and mlforecast, and the cost of the models on it."""

import tracemalloc
from collections.abc import Callable, Iterator
from functools import partial
from importlib.util import find_spec

import numpy as np
import pandas as pd

import core
from core.dataset import About, Dataset
from core.features.concerns import concerns
from core.features.overview import overview
from core.features.settings import FeatureSet
from core.features.traits import series_traits
from core.models.registry import MODELS
from core.timeline import infer_timeline

from .harness import Row, timed

HORIZON = 7
LAGS, WIDTHS = (1, 2, 3, 8, 15, 22), (7, 28)
STATISTICS = {"mean": "mean", "spread": "std", "minimum": "min", "maximum": "max"}
PARTS = {"month": "month", "day_of_month": "day", "day_of_week": "dayofweek", "hour": "hour"}
RECIPE = core.Recipe.parse(
    {
        "features": {
            "features": [
                {"kind": "lags", "lags": LAGS},
                {"kind": "rolling", "widths": WIDTHS, "statistics": list(STATISTICS)},
                {"kind": "calendar", "parts": list(PARTS)},
            ]
        }
    }
)


def panel(count: int, length: int, freq: str = "h") -> Dataset:
    """Seasonal series with noise, already on their timeline, as the peers need theirs to be."""
    rng, times = np.random.default_rng(0), pd.date_range("1950-01-01", periods=length, freq=freq)
    timeline = infer_timeline(times)
    wave = np.sin(2 * np.pi * np.arange(length) / next(iter(timeline.cycles.values())))
    values = rng.uniform(50, 500, (count, 1)) * (1 + 0.3 * wave + rng.normal(0, 0.05, (count, length)))
    names = pd.Categorical.from_codes(np.repeat(np.arange(count), length), [f"s{n}" for n in range(count)])
    frame = pd.DataFrame({"series": names, "time": np.tile(times, count), "value": values.ravel()})
    return Dataset(frame, About(target="value", timeline=timeline, arranged=True))


def with_pandas(frame: pd.DataFrame) -> pd.DataFrame:
    values = frame.groupby("series", observed=True)["value"]
    columns = {f"lag {lag}": values.shift(HORIZON + lag - 1) for lag in LAGS}
    known = columns["lag 1"].groupby(frame["series"], observed=True)
    for width in WIDTHS:
        columns |= {f"{name} {width}": known.rolling(width).agg(name).to_numpy() for name in STATISTICS.values()}
    return frame.assign(**columns, **{name: getattr(frame["time"].dt, name) for name in PARTS.values()})


def with_mlforecast(frame: pd.DataFrame) -> pd.DataFrame:
    from mlforecast import MLForecast, lag_transforms

    kinds = [getattr(lag_transforms, f"Rolling{name.title()}") for name in STATISTICS.values()]
    method = MLForecast(
        [],
        "h",
        lags=[HORIZON + lag - 1 for lag in LAGS],
        lag_transforms={HORIZON: [kind(width) for width in WIDTHS for kind in kinds]},
        date_features=list(PARTS.values()),
    )
    return method.preprocess(frame, id_col="series", time_col="time", target_col="value", dropna=False)


def peak_mb(work: Callable[[], object]) -> float:
    tracemalloc.start()
    try:
        work()
        return tracemalloc.get_traced_memory()[1] / 2**20
    finally:
        tracemalloc.stop()


def tables(rows: int, repeats: int) -> Iterator[Row]:
    peers = {"pandas": (with_pandas, "2 times faster")}
    peers |= {"mlforecast": (with_mlforecast, "no slower")} if find_spec("mlforecast") else {}
    for count in (1, rows // 1_000):
        data = panel(count, rows // count)
        build = partial(core.build_features, data, HORIZON, RECIPE)
        table, seconds, peak = build(), timed(build, repeats), peak_mb(build)
        what, size = f"18 features, {rows:,} rows, {count:,} series", table.memory_usage().sum() / 2**20
        for name, (peer, goal) in peers.items():
            np.testing.assert_allclose(table.iloc[-500:, 3:], peer(data.frame).iloc[-500:, 3:].astype(float), 1e-6)
            goal = f"{goal}; peak under {3 * size:,.0f} MB"
            yield Row(what, seconds, name, timed(partial(peer, data.frame), repeats), peak, goal)


def redraw(data: Dataset, chosen: FeatureSet) -> None:
    """All that the page computes when a family is ticked."""
    view = overview(data, 48, chosen, RECIPE.events, None, "trees")
    concerns(data, view)
    view.correlations.head()


def run(quick: bool) -> Iterator[Row]:
    repeats, shrink = (1, 50) if quick else (3, 1)
    yield from tables(1_000_000 // shrink, repeats)
    hours = panel(1, 17_500 // shrink)
    suggested = overview(hours, 48, FeatureSet(), RECIPE.events, None, "trees").features
    heaviest = FeatureSet.parse({"features": [*suggested, "history", "tsfeatures"]})
    what = f"Redraw with every family ticked, {hours.length:,} hours"
    yield Row(what, timed(partial(redraw, hours, heaviest), repeats), goal="under 1 s")
    long, many = panel(1, 1_000_000 // shrink**2), panel(10_000 // shrink**2, 156, "W")
    for name in ("linear", "boosting"):
        what = f"{name}, five folds, {hours.length:,} hours"
        yield Row(what, timed(partial(core.compare, hours, models=[name]), 1, warm_up=False))
        what = f"{name}, forecast from {long.length:,} hours"
        yield Row(what, timed(partial(core.forecast, long, model=name), 1, warm_up=False))
    pooled = partial(core.forecast, many, model=MODELS["boosting"].parse({"pooled": True}))
    yield Row(f"boosting, one model for {len(many.rows):,} series", timed(pooled, 1, warm_up=False))
    yield Row(f"Traits of {len(many.rows):,} series", timed(partial(series_traits, many), 1, warm_up=False))

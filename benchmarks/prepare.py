"""Timelines and preparation, against the pandas and statsmodels code that does the same."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from core.dataset import About, Dataset
from core.preparation.arrange import arrange
from core.preparation.filling import fill
from core.preparation.outliers import find_outliers
from core.preparation.settings import Preparation
from core.timeline import Timeline, infer_timeline

from .harness import Row, timed


def _hourly(length: int) -> pd.Series:
    """A daily wave with noise, and one row in fifty absent."""
    rng, times = np.random.default_rng(0), pd.date_range("1950-01-01", periods=length, freq="h")
    values = 100 + 10 * np.sin(2 * np.pi * np.arange(length) / 24) + rng.normal(size=length)
    return pd.Series(values, times)[rng.random(length) > 0.02]


def _panel(count: int) -> Dataset:
    one = _hourly(100)
    names = pd.Categorical.from_codes(np.repeat(np.arange(count), len(one)), [f"s{i}" for i in range(count)])
    frame = pd.DataFrame({"series": names, "time": np.tile(one.index, count), "value": np.tile(one, count)})
    return Dataset(frame, About(target="y", timeline=infer_timeline(one.index)))


def run(quick: bool) -> Iterator[Row]:
    from statsmodels.tsa.seasonal import STL

    steps, scale = Preparation(), 100 if quick else 1
    for length in (100_000 // scale, 1_000_000 // scale):
        series = _hourly(length)
        values = series.asfreq("h").to_numpy()
        seconds = timed(lambda series=series: arrange(Dataset.from_series(series), steps))
        yield Row(f"Find the timeline of {length:,} steps with gaps, and arrange them", seconds)
        seconds = timed(lambda values=values: fill(values, "auto", Timeline(unit="hour"), (24,)), repeats=1)
        yield Row(f"Seasonal fill of {length:,} steps", seconds)

    panel = _panel(10_000 // scale)
    by_series = panel.frame.set_index("time").groupby("series", observed=True)["value"]
    yield Row(
        f"Arrange {len(panel.rows):,} series with gaps",
        timed(lambda: arrange(Dataset(panel.frame, panel.about), steps)),
        "pandas groupby and resample",
        timed(lambda: by_series.resample("h").mean(), repeats=1, warm_up=False),
    )

    short = [
        pd.Series(np.arange(60.0) + i, pd.date_range("2000", periods=60, freq="MS")) for i in range(1_000 // scale)
    ]
    seconds = timed(lambda: [arrange(Dataset.from_series(one), steps) for one in short], repeats=1)
    yield Row(f"Find the timelines of {len(short):,} short series one by one, and arrange them", seconds)

    whole = _hourly(100_000 // scale).asfreq("h").interpolate().dropna().to_numpy()
    yield Row(
        f"Find the outliers in {len(whole):,} hourly values",
        timed(lambda: find_outliers(whole, (24,))),
        "statsmodels robust STL",
        timed(lambda: STL(whole, 24, robust=True).fit(), repeats=1, warm_up=False),
    )

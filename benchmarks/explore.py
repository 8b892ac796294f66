"""Explore and Smooth beside plain statsmodels, on seeded hourly data with daily and weekly seasons."""

import warnings
from collections.abc import Iterator
from functools import partial

import numpy as np
import pandas as pd

import core
from core.charts.smoothing import smoothing_chart
from core.diagnostics.periods import find_periods
from core.smoothing.loess import Loess
from core.smoothing.smooth import smoothable, suggested, track_of

from .harness import Row, timed


def hourly(length: int) -> pd.Series:
    rng, steps = np.random.default_rng(0), np.arange(length)
    seasons = 10 * np.sin(2 * np.pi * steps / 24) + 4 * np.sin(2 * np.pi * steps / 168)
    values = 100 + seasons + np.cumsum(rng.normal(0, 0.05, length)) + rng.normal(0, 2, length)
    return pd.Series(values, pd.date_range("1905-01-01", periods=length, freq="h"), name="load")


def with_statsmodels(values: np.ndarray) -> None:
    from statsmodels.tsa.seasonal import MSTL
    from statsmodels.tsa.stattools import acf, adfuller, kpss, pacf

    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        MSTL(values, periods=(24, 168)).fit()
        for function in (adfuller, kpss, acf, pacf):
            function(values)


def run(quick: bool) -> Iterator[Row]:
    from statsmodels.nonparametric.smoothers_lowess import lowess

    usual, long, longest = (1_000, 2_500, 5_000) if quick else (17_500, 175_000, 1_000_000)
    with_statsmodels(hourly(400).to_numpy())
    for length, goal in ((usual, "5 times faster"), (long, "20 times faster")):
        series = hourly(length)
        ours = timed(partial(core.explore, series), repeats=3 if length == usual else 1, warm_up=length == usual)
        theirs = timed(partial(with_statsmodels, series.to_numpy()), repeats=1, warm_up=False)
        yield Row(f"core.explore, {length:,} points", ours, "MSTL, adfuller, kpss, acf, pacf", theirs, goal=goal)

    series, recipe = hourly(usual), core.Recipe()
    ours = timed(partial(core.smooth, series, "loess", span=2 / 3, degree=1, robust=True))
    theirs = timed(partial(lowess, series.to_numpy(), np.arange(usual)), repeats=1, warm_up=False)
    yield Row(f"Robust LOESS, {usual:,} points", ours, "statsmodels lowess", theirs, goal="10 times faster")

    track = track_of(smoothable(core.Dataset.from_series(series), recipe), recipe)
    yield Row(f"Suggest a span, {usual:,} points", timed(partial(suggested, track, Loess())))
    redraw = timed(lambda: smoothing_chart(track, [Loess(span=0.05)], slice(None)).to_json())
    yield Row(f"Smooth and build the chart, {usual:,} points", redraw, goal="a slider redraws in 200 ms")

    data = core.Dataset.from_series(hourly(longest))
    yield Row(
        f"Find periods, {longest:,} points", timed(partial(find_periods, data.series().to_numpy(), data.timeline))
    )
    yield Row(f"LOESS, {longest:,} points", timed(partial(core.smooth, data, "loess"), repeats=1, warm_up=False))

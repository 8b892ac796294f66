"""`auto` on 1,000 monthly series beside statsforecast's ensemble, and the overview of 10,000."""

import time
from collections.abc import Iterator

import numpy as np
import pandas as pd

import core
from core.charts.panels import map_chart, small_multiples
from core.inputs import resolve
from core.panels.clusters import cluster
from core.panels.overview import overview
from core.running.pool import Pool

from .harness import Row, timed
from .inputs import panel

HORIZON = PERIOD = 12
CORES = 2
PEER = "statsforecast's median of AutoETS, AutoCES, AutoARIMA and DynamicOptimizedTheta"


def beside_the_ensemble(count: int, sample: int) -> Row:
    """The peer runs on one core and a sample. Its time is scaled up, as if it used every core without loss."""
    from statsforecast import StatsForecast, models

    table = panel(count, 96 + HORIZON)
    held_out = table["date"] > table["date"].iloc[-HORIZON - 1]
    train, names = table[~held_out], list(table["store"].unique()[:sample])
    with Pool(CORES) as pool:
        # The app's workers are already running when a forecast is asked for.
        core.forecast(core.read(panel(24, 30)), HORIZON, executor=pool)
        data, started = core.read(train), time.perf_counter()
        ours = core.forecast(data, HORIZON, executor=pool)
        seconds = time.perf_counter() - started

    kinds = (models.AutoETS, models.AutoCES, models.AutoARIMA, models.DynamicOptimizedTheta)
    peer = StatsForecast([kind(season_length=PERIOD) for kind in kinds], freq="MS", n_jobs=1)
    long = train[train["store"].isin(names)].set_axis(["unique_id", "ds", "y"], axis=1)
    peer.forecast(df=long.head(30), h=HORIZON)
    started = time.perf_counter()
    theirs = peer.forecast(df=long, h=HORIZON).set_index(["unique_id", "ds"]).median(axis=1)
    peer_seconds = (time.perf_counter() - started) * count / sample / CORES

    actual, past = (
        each.pivot(index="date", columns="store", values="sales")[names] for each in (table[held_out], train)
    )

    def mase(forecast: pd.Series) -> float:
        misses = np.abs(forecast.unstack(0)[names].to_numpy() - actual.to_numpy()).mean(axis=0)
        return float((misses / past.diff(PERIOD).abs().mean()).mean())

    errors = f"MASE on {sample} of them: {mase(ours.set_index(['series', 'time'])['forecast']):.3f}"
    goal = f"4 times as fast, with no more error. {errors}, and the peer's {mase(theirs):.3f}"
    return Row(f"auto on {count:,} monthly series", seconds, PEER, peer_seconds, goal=goal)


def run(quick: bool) -> Iterator[Row]:
    yield beside_the_ensemble(*((8, 1) if quick else (1_000, 100)))
    count = 30 if quick else 10_000
    data = resolve(core.read(panel(count)))[0]

    def opening() -> None:
        view = overview(data)
        for chart in (map_chart(view), small_multiples(data, data.names[:12])):
            chart.to_json()

    yield Row(f"Overview of {count:,} series, with its charts", timed(opening), goal="3 s")
    for by in ("features", "correlation", "dtw"):
        yield Row(f"Clusters of {count:,} series by {by}", timed(lambda by=by: cluster(data, by), 1))

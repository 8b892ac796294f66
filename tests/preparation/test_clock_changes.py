"""Daily and weekly patterns keep their phase across clock changes and holidays."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import core
from core.dataset import Dataset
from core.evaluation.cutting import cutters
from core.evaluation.plan import Fold, Plan
from core.preparation.filled import filled
from core.preparation.settings import Preparation
from core.timeline import from_offsets, infer_timeline
from tests.preparation.support import arranged, recipe
from tests.support import dataset

ZONE = "Europe/Berlin"


def by_the_clock(times):
    return 100 + 30 * np.sin(2 * np.pi * times.hour.to_numpy() / 24) + 50 * (times.hour == 18)


def load(end, start="2024-03-10"):
    times = pd.date_range(start, end, freq="h", tz=ZONE)
    return pd.Series(by_the_clock(times), times, name="y")


def daily(**steps):
    return recipe(**steps).replace(periods=(24,))


@pytest.mark.parametrize("end", ["2024-03-30 12:00", "2024-03-31 12:00", "2024-10-26 12:00", "2024-10-27 12:00"])
def test_with_a_zone_the_forecast_follows_the_local_clock(end):
    series = load(end)
    result = core.forecast(series, 48, "seasonal_naive", recipe=daily())
    times = pd.DatetimeIndex(result["time"])
    assert list(times) == list(pd.date_range(series.index[-1], periods=49, freq="h")[1:])
    assert str(times.tz) == ZONE
    assert_allclose(result["forecast"], by_the_clock(times), atol=0.01)


def test_an_origin_inside_the_doubled_hour_still_gets_every_step():
    times = pd.date_range("2024-10-20", "2024-10-27 00:30", freq="15min", tz="UTC").tz_convert(ZONE)
    result = core.forecast(pd.Series(by_the_clock(times), times), 3, "naive")
    assert list(result["time"]) == list(pd.date_range(times[-1], periods=4, freq="15min")[1:])


def test_offsets_continue_as_the_last_one_until_a_zone_is_chosen():
    series = load("2024-10-26 12:00")
    times, offsets = from_offsets(series.index.tz_localize(None), [t.utcoffset().total_seconds() for t in series.index])
    data = Dataset.from_series(series.set_axis(times))
    data = replace(data, about=data.about.replace(timeline=infer_timeline(times, offsets)))
    assert any("keep the last one, UTC+02:00" in note for note in arranged(data).notes)
    for steps, zone in (({}, "UTC+02:00"), ({"zone": ZONE}, ZONE)):
        result = core.forecast(data, 48, "seasonal_naive", recipe=daily(**steps))
        assert str(result["time"].dt.tz) == zone
        assert_allclose(result["forecast"], by_the_clock(pd.DatetimeIndex(result["time"])))


def test_with_no_zone_the_doubled_hour_is_no_spike():
    series = load("2024-11-01")
    naive = series.tz_localize(None)
    result = core.prepare(naive).series()
    assert result.index.is_unique
    assert_allclose(result, by_the_clock(result.index), atol=0.01)
    assert list(arranged(naive, zone=ZONE).series().index) == list(series.index)


def test_a_local_day_totals_its_own_hours():
    series = load("2024-11-01 23:00") * 0 + 1
    totals = arranged(series, step="day", aggregate="sum").series()
    assert totals.value_counts().to_dict() == {24: len(totals) - 2, 23: 1, 25: 1}
    assert (totals.index.hour == 0).all()


def test_the_clock_grid_has_24_steps_every_day():
    even = filled(arranged(load("2024-11-01 23:00")), Preparation()).on_clock()
    assert set(even.times.normalize().value_counts()) == {24}
    assert even.mask.sum() == 1


def test_known_columns_stay_with_their_hours():
    series = load("2024-04-02")
    heat = np.random.default_rng(0).normal(0, 1, len(series))
    data = arranged(dataset(series, {"heat": "known"}, heat=heat))
    plan = Plan.parse({"model": "linear", "folds": [Fold(back=72)], "horizon": 72})
    history = cutters(data, plan)[0].cut(plan.folds[0], plan).history
    given = pd.Series(history.known["heat"].to_numpy(), history.all_times)
    assert_allclose(given[series.index.tz_localize(None)], heat)


def test_weekdays_keep_their_phase_across_an_exchanges_holidays():
    shut = pd.DatetimeIndex([f"2024-{day}" for day in ["01-15", "02-19", "03-29", "05-27", "06-19", "07-04"]])
    days = pd.bdate_range("2024-01-02", "2024-07-01").difference(shut)
    calls = pd.Series(100.0 + 10 * days.dayofweek + np.random.default_rng(0).normal(0, 0.1, len(days)), days)
    result = core.forecast(calls, 10, "seasonal_naive")
    assert pd.Timestamp("2024-07-04") not in set(result["time"])
    assert_allclose(result["forecast"], 100 + 10 * result["time"].dt.dayofweek, atol=1)


def test_the_skipped_hour_is_no_gap_to_fill_with_zero():
    result = core.forecast(load("2024-03-31 12:00"), 24, "seasonal_naive", recipe=daily(fill="zero"))
    assert_allclose(result["forecast"], by_the_clock(pd.DatetimeIndex(result["time"])), atol=0.01)

"""Timelines are found from times, and continue them. pandas' own date ranges are the reference."""

from datetime import timedelta

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from core.errors import LagwiseError
from core.timeline import (
    StrayTime,
    Timeline,
    from_offsets,
    infer_timeline,
    is_irregular,
    periods_of,
    summarise_times,
    zones_that_fit,
)

STEPS = {
    "s": "second",
    "5min": "5min",
    "30min": "30min",
    "h": "hour",
    "6h": "6hour",
    "D": "day",
    "2D": "2day",
    "B": "business_day",
    "W-MON": "week",
    "W-FRI": "week",
    "W-SUN": "week",
    "2W-WED": "2week",
    "28D": "4week",
    "MS": "month",
    "ME": "month",
    "BME": "month",
    "BMS": "month",
    "6MS": "2quarter",
    "QS": "quarter",
    "QS-DEC": "quarter",
    "QE": "quarter",
    "YS": "year",
    "YE": "year",
    "YE-JUN": "year",
}


def assert_continues(whole, known, timeline=None):
    timeline = timeline or infer_timeline(whole[:known])
    assert list(timeline.after(whole[known - 1], len(whole) - known)) == list(whole[known:])


@pytest.mark.parametrize("freq", STEPS)
def test_future_dates_keep_the_step_and_its_anchor(freq):
    whole = pd.date_range("2019-01-01", periods=60, freq=freq)
    assert infer_timeline(whole[:38]).name == STEPS[freq]
    assert_continues(whole, 38)


@given(st.sampled_from(list(STEPS)), st.integers(0, 10**6), st.sampled_from(["s", "us", "ns"]))
def test_gaps_duplicates_and_order_change_nothing(freq, seed, unit):
    rng = np.random.default_rng(seed)
    whole = pd.date_range(pd.Timestamp("1960-01-01") + timedelta(days=seed % 9_000), periods=130, freq=freq, unit=unit)
    kept = np.flatnonzero(rng.random(120) > 0.2)
    timeline = infer_timeline(whole[rng.permutation(np.append(kept, kept[:9]))])
    assert timeline.name == STEPS[freq]
    assert_continues(whole, 120, timeline)
    assert list(timeline.grid(whole[0], whole[-1])) == list(whole)


@pytest.mark.parametrize("day", [15, 29, 30])
def test_a_day_of_the_month_survives_february(day):
    whole = pd.DatetimeIndex([pd.Timestamp(2021, 1, day) + pd.DateOffset(months=count) for count in range(30)])
    assert_continues(whole, 14)


@pytest.mark.parametrize(("freq", "jitter"), [("5min", 20), ("h", 300), ("D", 1_800)])
def test_jitter_is_snapped_to_the_step(freq, jitter):
    whole = pd.date_range("2024-01-01", periods=210, freq=freq)
    noise = pd.to_timedelta(np.random.default_rng(0).uniform(-jitter, jitter, 200), unit="s")
    assert_continues(whole, 200, infer_timeline(whole[:200] + noise))


def test_a_shop_closed_on_sundays_gets_no_sundays():
    days = pd.date_range("2024-01-01", periods=70)
    assert_continues(days[days.dayofweek < 6], 30)
    assert infer_timeline(days[days.dayofweek < 6]).cycles["week"] == 6


def test_a_call_centre_keeps_its_hours_and_its_short_saturdays():
    times = pd.date_range("2024-03-04", periods=48 * 42, freq="30min", tz="America/New_York")
    daily = times[(times.hour >= 7) & (times.hour < 21)]
    assert_continues(daily, 28 * 5)
    assert infer_timeline(daily).cycles["day"] == 28
    weekly = daily[(daily.dayofweek < 5) | ((daily.dayofweek == 5) & (daily.hour < 13))]
    assert_continues(weekly, len(weekly) * 2 // 3)
    assert "day" not in infer_timeline(weekly).cycles


def test_trading_days_skip_the_exchanges_next_holidays():
    shut = ["01-01", "01-15", "02-19", "03-29", "05-27", "06-19", "07-04", "09-02", "11-28", "12-25"]
    days = pd.bdate_range("2024-01-01", "2024-12-31").difference(pd.DatetimeIndex([f"2024-{day}" for day in shut]))
    assert infer_timeline(days[:200]).exchange == "XNYS"
    assert_continues(days, 200)


def test_chance_gaps_close_nothing():
    for seed in range(20):
        times = pd.date_range("2024-01-01", periods=24 * 21, freq="h")
        assert not infer_timeline(times[np.random.default_rng(seed).random(len(times)) > 0.3]).closes


@pytest.mark.parametrize("on_the_clock", [True, False])
def test_long_steps_follow_the_clock_or_elapsed_time_as_the_data_does(on_the_clock):
    whole = pd.date_range("2024-03-01", periods=1_000, freq="6h", tz=None if on_the_clock else "Europe/Berlin")
    assert_continues(whole.tz_localize("Europe/Berlin") if on_the_clock else whole, 300)


def test_offsets_keep_the_local_clock_and_offer_the_zones_that_fit():
    real = pd.date_range("2024-03-01", "2024-11-15", freq="h", tz="Europe/Berlin")
    times, offsets = from_offsets(real.tz_localize(None), [time.utcoffset().total_seconds() for time in real])
    assert list(times) == list(real)
    assert infer_timeline(times, offsets).clock(times).equals(real.tz_localize(None))
    zones = zones_that_fit(times, offsets)
    assert {"Europe/Berlin", "Europe/Paris"} <= set(zones)
    assert not {"Europe/London", "Africa/Lagos", "UTC"} & set(zones)


@pytest.mark.parametrize("year", [2204, 1924])
def test_a_mistyped_year_is_named(year):
    times = list(pd.date_range("2024-05-01", periods=5_000, freq="min"))
    times[77] = times[77].replace(year=year)
    with pytest.raises(StrayTime, match=str(year)) as raised:
        infer_timeline(pd.DatetimeIndex(times))
    assert raised.value.time == times[77]


def test_a_timeline_past_the_limit_is_refused():
    early = pd.date_range("2020-01-01", periods=500, freq="s")
    with pytest.raises(LagwiseError, match="limit is 5,000,000"):
        infer_timeline(early.append(early + timedelta(days=200)))


@pytest.mark.parametrize(
    ("count", "days", "step"), [(1_000, 90, "day"), (150, 700, "week"), (900, 10, "15min"), (200, 30, "3hour")]
)
def test_events_are_gathered_on_a_step_that_they_fill(count, days, step):
    times = pd.Timestamp("2024-01-01") + pd.to_timedelta(np.random.default_rng(1).uniform(0, days, count), unit="D")
    assert is_irregular(times)
    assert infer_timeline(times).name == step


def test_steps_have_names():
    assert [Timeline.named(name).name for name in ("15min", "2 Weeks", "business day")] == [
        "15min",
        "2week",
        "business_day",
    ]
    with pytest.raises(LagwiseError, match="not a step"):
        Timeline.named("often")


def test_fiscal_periods_match_pandas():
    days = pd.date_range("2023-02-10", periods=500)
    periods, reference = periods_of(days, infer_timeline(days), "quarter", fiscal_start=4), days.to_period("Q-MAR")
    assert list(periods["label"]) == list(reference.strftime("FY%F Q%q"))
    assert list(periods["start"]) == list(reference.start_time)
    assert list(periods["steps"]) == list(((reference + 1).start_time - reference.start_time).days)


def test_the_summary_counts_gaps_and_duplicates():
    times = pd.date_range("2024-01-01", periods=40).delete([5, 6, 7, 20]).insert(0, pd.Timestamp("2024-01-01"))
    summary = summarise_times(times, infer_timeline(times))
    assert (summary.steps, summary.missing, summary.gaps, summary.longest_gap, summary.duplicates) == (40, 4, 2, 3, 1)
    assert summary.spacing["1 day"] == pytest.approx(33 / 35)


@pytest.mark.parametrize("freq", ["SMS", "SME", "SMS-16"])
def test_twice_a_month_keeps_its_two_days(freq):
    times = pd.date_range("2023-01-01", periods=60, freq=freq)
    timeline = infer_timeline(times[:40].delete([7, 20]))
    assert (timeline.name, timeline.cycles["year"]) == ("half-month", 24)
    assert list(timeline.after(times[39], 20)) == list(times[40:])
    assert (np.diff(timeline.positions(times + timedelta(days=2))) == 1).all()

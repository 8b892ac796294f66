"""What Auto finds, says and gives back."""

import subprocess
import sys
from dataclasses import replace
from datetime import timedelta

import numpy as np
import pandas as pd
import pytest
from dateutil.easter import easter

from core.features.settings import Events
from core.models.auto import Auto
from core.models.contract import Request
from core.models.history import History
from core.timeline import Timeline
from tests.support import ROOT, seasonal

FREQUENCIES = {"year": "YS", "quarter": "QS", "month": "MS", "week": "W", "day": "D", "hour": "h"}


def history(values, unit, horizon, start="2015-01-01", **more):
    length = len(values)
    times = pd.date_range(start, periods=length + horizon, freq=FREQUENCIES[unit], unit="s")
    values, observed = np.asarray(values, float), np.ones(length, bool)
    return History("y", times[:length], values, observed, times[length:], Timeline(unit=unit), **more)


def fit(*arguments, detail=False, **more):
    return Auto().fit(history(*arguments, **more), Request(detail=detail))


def awkward(random, length):
    noise, steps = random.normal(size=length), np.arange(length)
    return [
        noise,
        np.exp(3 * noise),
        1e-200 * noise.cumsum(),
        -1e200 * np.exp(steps / length * 10),
        np.exp(steps / length * 30),
        steps == random.integers(length),
        5 + 1e6 * (steps == random.integers(length)),
        5 + (steps > random.integers(length)),
        random.poisson(0.1, length),
        random.integers(1, 3, length),
        (steps % 7) * 1.0,
        steps**2,
    ][random.integers(12)]


@pytest.mark.parametrize("seed", range(6))
def test_any_history_gets_a_finite_ordered_forecast_whose_parts_add_up(seed):
    random = np.random.default_rng(seed)
    for _ in range(25):
        length, horizon = int(np.exp(random.uniform(0, 6.2))), int(np.exp(random.uniform(0, 5)))
        periods = [None, None, None, (), (2.0,), (5.5,), (4.0, 30.0)][random.integers(7)]
        one = history(awkward(random, length), random.choice(list(FREQUENCIES)), horizon, given_periods=periods)
        if random.random() < 0.3:
            one = replace(one, known=pd.DataFrame({"x": awkward(random, length + horizon) * 1.0}))
        if random.random() < 0.3:
            one = replace(one, observed=np.r_[True, random.random(length - 1) < random.random()])
        plain, full = (Auto().fit(one, Request(detail=detail)) for detail in (False, True))
        size = 1e-6 * max(np.abs(full.quantiles).max(), np.abs(one.values).max())
        assert np.isfinite(full.quantiles).all()
        assert np.diff(full.quantiles).min() >= -size
        assert np.array_equal(plain.quantiles, full.quantiles)
        assert len(full.fitted) == length
        assert sum(full.parts.values())[length:] == pytest.approx(full.point, abs=size)


@pytest.mark.parametrize(("unit", "period", "length"), [("month", 12, 96), ("day", 7, 400)])
def test_a_regressor_s_effect_is_recovered_and_a_useless_one_is_named(unit, period, length):
    random = np.random.default_rng(1)
    known = pd.DataFrame({"promo": random.random(length + 12) < 0.25, "noise": random.normal(size=length + 12)}) * 1.0
    lift = 25 * known["promo"].to_numpy()
    result = fit(seasonal(length, period) + lift[:length], unit, 12, known=known, detail=True)
    assert result.point == pytest.approx((seasonal(length + 12, period, noise=0) + lift)[length:], abs=3)
    assert result.parts["promo"][length:] == pytest.approx(lift[length:], abs=3)
    assert "allows for promo" in result.description
    assert "noise made next to no difference" in result.description


def test_a_regressor_that_matters_at_both_ends_is_followed():
    heat = np.random.default_rng(0).uniform(0, 36, 428)
    truth = 100 + 3 * np.maximum(np.abs(heat - 18) - 7, 0)
    result = fit(truth[:400] + np.random.default_rng(1).normal(size=400), "day", 28, known=pd.DataFrame({"t": heat}))
    assert result.point == pytest.approx(truth[400:], abs=3)


def shop(days, closed):
    return np.where(closed, 20, np.where(days.weekday >= 5, 60, 100)) * 1.0


def test_days_that_stand_out_every_year_are_found_without_a_country():
    days = pd.date_range("2015-01-01", "2019-07-10")
    mondays = [pd.Timestamp(easter(year)) + timedelta(days=1) for year in range(2015, 2020)]
    last_of_may = (days.month == 5) & (days.weekday == 0) & (days.day > 24)
    truth = shop(days, days.isin(mondays) | last_of_may | ((days.month == 7) & (days.day == 4)))
    result = fit(truth[:-90] + np.random.default_rng(0).normal(0, 2, len(days) - 90), "day", 90)
    assert result.point == pytest.approx(truth[-90:], abs=8)
    assert all(day in result.description for day in ("Easter Monday", "the last Monday of May", "4 July"))


def test_noise_is_seldom_given_special_days():
    noises = 100 + np.random.default_rng(0).normal(size=(8, 1_100))
    assert sum("stand out" in fit(noise, "day", 7).description for noise in noises) <= 1


def test_two_storms_on_one_date_are_no_special_day_where_storms_are_common():
    days, random = pd.date_range("2017-01-01", "2019-10-15"), np.random.default_rng(0)
    values = (
        100 + random.normal(0, 3, len(days)) - (random.random(len(days)) < 0.05) * random.uniform(20, 80, len(days))
    )
    values[(days.month == 10) & (days.day == 23)] = 15
    result = fit(values, "day", 14, start="2017-01-01")
    assert "23 October" not in result.description
    assert result.point.min() > 90


def test_a_deep_lull_at_christmas_is_not_carried_into_january():
    days = pd.date_range("2017-01-01", "2018-12-31")
    depth = ((days.month == 12) & (days.day >= 24)) * np.where(days.year == 2018, 0.6, 0.2)
    values = shop(days, False) * (1 - depth) + np.random.default_rng(0).normal(0, 6, len(days))
    truth = shop(pd.date_range("2019-01-03", periods=12), False)
    assert fit(values, "day", 14, start="2017-01-01").point[2:].mean() == pytest.approx(truth.mean(), abs=5)


def test_hourly_data_recalls_last_year_s_christmas():
    times = pd.date_range("2017-10-01", "2018-12-25 23:00", freq="h")
    share = np.where((times.month == 12) & np.isin(times.day, (24, 25, 26)), 0.25, 1)
    truth = 5 + shop(times, False) * share * np.maximum(np.sin(np.pi * (times.hour.to_numpy() - 6) / 16), 0)
    result = fit(truth[:-48] * np.random.default_rng(0).uniform(0.9, 1.1, len(times) - 48), "hour", 48, "2017-10-01")
    assert result.point[24:].sum() == pytest.approx(truth[-24:].sum(), rel=0.3)
    assert not any("Christmas" in note for note in result.notes)


def test_a_regressor_that_first_moves_at_the_very_end_is_measured():
    promo = pd.DataFrame({"promo": np.isin(np.arange(414), (397, 398, 399, 405)) * 1.0})
    truth = 100 + 30 * promo["promo"].to_numpy()
    result = fit(truth[:400] + np.random.default_rng(0).normal(size=400), "day", 14, known=promo)
    assert result.point == pytest.approx(truth[400:], abs=2.5)


@pytest.mark.parametrize("length", [45, 200])
def test_the_bands_of_a_running_total_do_not_fall(length):
    values = np.cumsum(np.random.default_rng(0).poisson(0.4, length) ** 3)
    values[10] += 1  # Corrected the next day.
    result = fit(values, "day", 14)
    assert result.quantiles.min() == pytest.approx(values[-1])
    assert np.diff(result.quantiles, axis=0).min() >= 0
    assert any("running total" in note for note in result.notes)


def test_a_total_that_restarts_is_no_running_total():
    values = np.random.default_rng(0).uniform(1, 3, (7, 30)).cumsum(axis=1).ravel()[:-5]
    assert fit(values, "day", 14).point.min() < values[-1] / 2


def test_a_holiday_not_seen_before_borrows_from_the_others():
    days = pd.date_range("2019-01-01", "2019-09-08")
    truth = shop(
        days, days.isin(pd.to_datetime(["2019-01-01", "2019-01-21", "2019-02-18", "2019-05-27", "2019-07-04"]))
    )
    values = truth[:-14] + np.random.default_rng(0).normal(0, 2, len(days) - 14)
    result = fit(values, "day", 14, start="2019-01-01", events=Events(country="US"))
    assert result.point[days[-14:].get_loc("2019-09-02")] < 60


def test_a_first_christmas_is_taken_as_a_day_off_and_says_so():
    days = pd.date_range("2019-03-01", "2019-12-15")
    result = fit(shop(days, False) + np.random.default_rng(0).normal(0, 2, len(days)), "day", 14, start="2019-03-01")
    assert result.point[[1, 9]] == pytest.approx([100, 60], abs=4)
    assert any("Christmas" in note for note in result.notes)


def test_given_periods_are_obeyed():
    values = seasonal(120, 12) + seasonal(120, 5, seed=1) - 100
    assert set(fit(values, "month", 6, detail=True, given_periods=()).parts) == {"Level and trend"}
    five = fit(seasonal(120, 5), "month", 10, given_periods=(5,))
    assert five.point == pytest.approx(seasonal(130, 5, noise=0)[120:], abs=2)
    assert "your choice" in five.description


def test_a_cycle_off_the_calendar_is_found():
    assert fit(seasonal(200, 11), "year", 11, start="1800").point == pytest.approx(
        seasonal(211, 11, noise=0)[200:], abs=3
    )


def test_each_season_gets_its_own_part():
    steps = np.arange(1_128)
    week, year = 5 * np.sin(2 * np.pi * steps / 7), 20 * np.sin(2 * np.pi * steps / 365.25)
    parts = fit((week + year + np.random.default_rng(0).normal(size=1_128))[:1_100], "day", 28, detail=True).parts
    assert parts["Weekly season"] == pytest.approx(week, abs=1)
    assert parts["Yearly season"] == pytest.approx(year, abs=3)


@pytest.mark.parametrize(("unit", "period", "length"), [("month", 12, 30), ("month", 12, 72), ("quarter", 4, 20)])
def test_the_first_season_stays_out_of_the_level(unit, period, length):
    steps = np.arange(length)
    level = 80 * 1.07 ** (steps / period)
    values = level * (1 - 0.4 * np.cos(2 * np.pi * steps / period)) * np.random.default_rng(0).normal(1, 0.02, length)
    assert fit(values, unit, 6, detail=True).parts["Level and trend"][:length] == pytest.approx(level, rel=0.08)


def test_hourly_data_follows_its_year_over_a_long_horizon():
    steps = np.arange(24 * 1_000)
    truth = 100 + 10 * np.sin(2 * np.pi * steps / 24) + 30 * np.sin(2 * np.pi * steps / 8_766)
    result = fit((truth + np.random.default_rng(0).normal(0, 3, len(steps)))[: 24 * 850], "hour", 24 * 150)
    assert np.abs(result.point - truth[24 * 850 :]).mean() < 5


def test_growing_swings_are_put_on_a_log_scale():
    steps = np.arange(132)
    truth = 100 * np.exp(0.015 * steps + 0.3 * np.sin(2 * np.pi * steps / 12))
    result = fit(truth[:120] * np.exp(np.random.default_rng(0).normal(0, 0.02, 120)), "month", 12)
    assert result.point == pytest.approx(truth[120:], rel=0.06)
    assert "yearly season" in result.description


@pytest.mark.parametrize(("unit", "period"), [("month", 12), ("day", 7)])
def test_the_first_steps_do_not_depend_on_the_horizon(unit, period):
    values = seasonal(150, period)
    assert fit(values, unit, 40).quantiles[:3] == pytest.approx(fit(values, unit, 3).quantiles)


def test_it_loads_no_heavy_library():
    code = (
        "import sys, core\n"
        "for name in ('airline', 'bikes'): core.forecast(core.sample(name))\n"
        "print({'scipy', 'sklearn', 'statsmodels', 'statsforecast'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], cwd=ROOT, text=True).strip() == "set()"


def test_a_quiet_holiday_at_the_origin_does_not_lift_the_next_night():
    times = pd.date_range("2019-11-01", "2019-12-27 23:00", freq="h")
    truth = 5 + 300 * np.maximum(np.sin(np.pi * (times.hour.to_numpy() - 6) / 16), 0) * (times.day_of_year != 359)
    values = truth[:-48] * np.random.default_rng(0).uniform(0.9, 1.1, len(times) - 48)
    result = fit(values, "hour", 48, start="2019-11-01", events=Events(country="US"))
    assert result.point == pytest.approx(truth[-48:], rel=0.25, abs=15)

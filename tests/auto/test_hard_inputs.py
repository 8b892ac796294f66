"""Inputs that trip other forecasting tools, through the public verb."""

import numpy as np
import pandas as pd
import pytest

import core
from core.forecasting.forecast import outlook
from core.models.auto.spikes import without_shocks
from core.timeline.clock import DAY
from tests.support import dated, seasonal

COLUMNS = ["forecast", "lo_80", "hi_80", "lo_95", "hi_95"]


def point(values, horizon, freq="MS"):
    return core.forecast(dated(values, freq), horizon)["forecast"].to_numpy()


def test_counts_falling_towards_zero_stop_there():
    values = np.linspace(100, 3, 40) + np.random.default_rng(0).normal(0, 1, 40)
    table = core.forecast(dated(values), 18)
    assert table[COLUMNS].to_numpy().min() == 0
    assert table["forecast"].iloc[-1] < 3


@pytest.mark.parametrize(("freq", "length"), [("MS", 96), ("W", 150), ("D", 500)])
def test_intermittent_demand_is_forecast_at_its_mean(freq, length):
    means = []
    for seed in range(5):
        random = np.random.default_rng(seed)
        result = outlook(dated((random.random(length) < 0.3) * (1 + random.poisson(4.67, length)), freq), 12)
        assert result.run.fits["is_mean"].all()
        assert (result.table["lo_80"] == 0).all()
        assert result.table["hi_95"].between(5, 13).all()
        means.append(result.table["forecast"].mean())
    assert np.mean(means) == pytest.approx(1.7, abs=0.3)


def test_intermittent_demand_keeps_its_busy_weekday():
    random, chance = np.random.default_rng(0), np.tile([0.2, 0.2, 0.2, 0.2, 0.2, 0.7, 0.2], 60)
    forecast = point((random.random(420) < chance) * 5.0, 7, "D")
    assert forecast[5] > 2 * np.delete(forecast, 5).max()


def test_nights_at_zero_are_a_season_and_not_intermittency():
    sun = np.maximum(np.sin(2 * np.pi * np.arange(24 * 30) / 24 - np.pi / 2 - 0.01), 0)
    result = outlook(dated(100 * sun * np.random.default_rng(0).uniform(0.8, 1.2, len(sun)), "h"), 24)
    assert not result.run.fits["is_mean"].any()
    assert result.table["forecast"].to_numpy() == pytest.approx(100 * sun[:24], abs=12)


def test_a_late_launch_is_not_intermittent_and_a_discontinued_product_stays_at_zero():
    sales = 50 + np.random.default_rng(0).normal(0, 3, 30)
    assert point(np.r_[np.zeros(30), sales], 6) == pytest.approx(50, abs=5)
    assert not point(np.r_[sales, np.zeros(8)], 6).any()


@pytest.mark.parametrize(("freq", "length"), [("YS", 4), ("MS", 40), ("D", 400)])
def test_a_constant_and_a_line_continue(freq, length):
    assert point(np.full(length, 7.0), 3, freq) == pytest.approx(7)
    assert point(3 + 0.1 * np.arange(length), 3, freq) == pytest.approx(3 + 0.1 * np.arange(length, length + 3))


@pytest.mark.parametrize(("freq", "period"), [("MS", 12), ("D", 7)])
@pytest.mark.parametrize("factor", [1e-9, 1e12])
def test_results_scale_with_the_data(freq, period, factor):
    values = seasonal(120, period)
    plain, scaled = (core.forecast(dated(values * by, freq), 10)[COLUMNS].to_numpy() for by in (1, factor))
    assert scaled / factor == pytest.approx(plain, rel=1e-5)


def test_small_swings_on_a_huge_level_are_kept():
    truth = seasonal(132, noise=0)[120:]
    assert point(1e12 + seasonal(120), 12) - 1e12 == pytest.approx(truth, abs=2.5)


@pytest.mark.parametrize("length", [2, 5, 14])
def test_a_short_history_gets_a_labelled_simple_forecast_with_wide_bands(length):
    values = seasonal(length, noise=3)
    result = outlook(dated(values), 3)
    assert any("simple forecast" in note for note in result.notes)
    assert "yearly season" not in result.description
    assert (result.table["hi_95"] - result.table["lo_95"]).min() > max(2 * values.std(), 1)


@pytest.mark.parametrize(("freq", "period", "length"), [("MS", 12, 60), ("D", 7, 300)])
def test_a_strong_trend_leaves_the_training_range(freq, period, length):
    truth = seasonal(length + 24, period, noise=0, slope=2)[length:]
    assert point(seasonal(length, period, slope=2), 24, freq) == pytest.approx(truth, abs=10)


@pytest.mark.parametrize(
    ("freq", "period", "length", "at"),
    [("MS", 12, 60, 52), ("MS", 12, 30, 22), ("MS", 12, 60, 59), ("D", 7, 200, 195), ("W", 52.18, 160, 115)],
)
def test_one_spike_does_not_come_back(freq, period, length, at):
    values = seasonal(length, period)
    values[at] *= 10
    result = outlook(dated(values, freq), 12)
    assert result.table["forecast"].to_numpy() == pytest.approx(seasonal(length + 12, period, noise=0)[length:], abs=6)
    assert any("1 wild value" in note for note in result.notes)


@pytest.mark.parametrize(("freq", "year"), [("MS", 12), ("W", 52.18), ("D", 365.25)])
def test_a_shock_of_one_spring_does_not_come_back(freq, year):
    length, horizon = round(4 * year), round(0.6 * year)
    values = seasonal(length, year, slope=0)
    values[round(3.2 * year) : round(3.45 * year)] *= 0.3
    truth = seasonal(length + horizon, year, noise=0, slope=0)[length:]
    assert point(values, horizon, freq) == pytest.approx(truth, abs=6)


def december_peaks(seed):
    times = pd.date_range("2024-01-06", periods=156, freq="7D")
    shape = 1 + 0.1 * np.sin(2 * np.pi * np.arange(156) / 52.18) + 0.5 * ((times.month == 12) & (times.day > 10))
    return pd.Series(100 * shape * np.random.default_rng(seed).normal(1, 0.01, 156), times)


@pytest.mark.parametrize("seed", range(3))
def test_a_sharp_yearly_peak_makes_no_week_wild(seed):
    assert not any("wild" in note for note in outlook(december_peaks(seed), 12).notes)


@pytest.mark.parametrize("weeks", [slice(96, 97), slice(89, 98)])
def test_a_shock_leaves_the_yearly_peak_next_to_it_alone(weeks):
    usual = december_peaks(0).to_numpy()
    values = usual.copy()
    values[weeks] *= 0.4
    calm, wild = without_shocks(values, {"Yearly season": 52.18}, 7 * DAY)
    assert np.array_equal(wild, values != usual)
    assert calm == pytest.approx(usual, rel=0.1)


@pytest.mark.parametrize(("freq", "length"), [("MS", 60), ("D", 300)])
def test_a_new_level_is_followed(freq, length):
    values = 100 + np.random.default_rng(0).normal(0, 1, length) + 40 * (np.arange(length) >= length - 8)
    assert point(values, 4, freq) == pytest.approx(140, abs=8)


@pytest.mark.parametrize("age", [2, 3, 4, 5])
def test_the_start_of_a_fresh_level_is_not_set_aside(age):
    values = 100 + np.random.default_rng(0).normal(0, 1, 60) + 200 * (np.arange(60) >= 60 - age)
    result = outlook(dated(values, "YS", "1950"), 2)
    assert not any("wild" in note for note in result.notes)
    assert result.table["forecast"].min() > 250


@pytest.mark.parametrize(("freq", "length"), [("MS", 100), ("D", 250)])
def test_on_random_walks_it_is_about_as_good_as_naive_and_its_bands_hold(freq, length):
    walks = 200 + np.random.default_rng(0).normal(size=(40, length + 10)).cumsum(axis=1)
    results = [outlook(dated(walk[:length], freq), 10) for walk in walks]
    tables, actual = pd.concat([result.table for result in results]), walks[:, length:].ravel()
    naive = np.abs(walks[:, length:] - walks[:, length - 1, None]).mean()
    assert 0.95 < np.abs(actual - tables["forecast"]).mean() / naive < 1.15
    assert 0.7 < ((tables["lo_80"] <= actual) & (actual <= tables["hi_80"])).mean() < 0.9
    assert sum("finds no season" in result.description for result in results) >= 34


@pytest.mark.parametrize(("freq", "day"), [("h", 24), ("15min", 96), ("min", 1440)])
def test_long_periods_are_followed(freq, day):
    steps = np.arange(33 * day)
    truth = 100 + 10 * np.sin(2 * np.pi * steps / day) + 15 * np.cos(2 * np.pi * steps / (7 * day))
    values = truth + np.random.default_rng(0).normal(0, 1, len(steps))
    assert np.abs(point(values[: 31 * day], 2 * day, freq) - truth[31 * day :]).mean() < 1.5


@pytest.mark.parametrize("end", ["2024-03-30 23:00", "2024-04-02 23:00", "2024-10-26 23:00"])
def test_the_daily_pattern_follows_the_local_clock(end):
    times = pd.date_range(end=end, periods=700, freq="h", tz="Europe/Berlin")
    series = pd.Series(10 + 50.0 * (times.hour == 9) + np.random.default_rng(0).normal(0, 1, 700), times)
    table = core.forecast(series, 48)
    assert table["forecast"].to_numpy() == pytest.approx(10 + 50 * (table["time"].dt.hour == 9).to_numpy(), abs=3)

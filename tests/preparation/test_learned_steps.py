"""The steps that are fitted on a history: filling, outliers, shocks, smoothing and transforms."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal

import core
from core.evaluation.backtest import backtest
from core.evaluation.plan import Fold, Plan
from core.models.prediction import SCORES, Prediction, normal_quantiles
from core.preparation.filled import filled, shock_effects
from core.preparation.filling import FILLS, fill
from core.preparation.fitted import fit_steps
from core.preparation.outliers import find_outliers
from core.preparation.settings import Preparation
from core.preparation.transforms import guerrero
from core.timeline import Timeline
from tests.preparation.support import arranged, recipe
from tests.support import dated, seasonal

MONTHLY, HOURLY = Timeline(unit="month"), Timeline(unit="hour")
SHOCK = {"name": "Closure", "start": "2006-03-01", "end": "2006-07-31"}
STEPS = [
    *({"fill": method} for method in FILLS),
    *({"outliers": "cap"}, {"outliers": "replace"}, {"shocks": [SHOCK]}, {"smoother": "moving_average"}),
    *({"log": True}, {"box_cox": True}, {"standardise": True}, {"differences": 1}, {"seasonal_difference": True}),
    *({"cumulative": True}, {"step": "quarter", "aggregate": "sum"}, {"start": "2001-01-01"}, {"discontinued": True}),
    {"stockouts": [{"start": "2003-01-01", "end": "2003-03-01"}]},
    {"corrections": [{"time": "2002-01-01T00:00", "value": 90}]},
    {"derived": [{"name": "rate", "operation": "per_day", "left": "y", "as_target": True}]},
]


def fitted(values, **steps):
    series = dated(values)
    return fit_steps(series.index, series.to_numpy(), MONTHLY, Preparation.parse(steps))


def run(series, back, **steps):
    plan = Plan.parse({"model": "drift", "folds": [Fold(back=back)], "horizon": 6, "preparation": steps})
    return backtest(arranged(series, **steps), plan.model_dump_json())


@pytest.mark.parametrize("steps", STEPS, ids=str)
def test_values_after_an_origin_change_nothing_forecast_from_it(steps):
    series = dated(seasonal(120))
    series.iloc[[20, 21, 50, 93, 95]], series.iloc[[40, 92]] = np.nan, 300
    changed = series.copy()
    changed.iloc[96:] = np.random.default_rng(1).normal(0, 1_000, 24)
    one, other = (run(each, 8 if "step" in steps else 24, **steps) for each in (series, changed))
    assert len(one["forecasts"]) == 6
    assert_array_equal(one["quantiles"], other["quantiles"])
    assert_array_equal(one["forecasts"]["forecast"], other["forecasts"]["forecast"])


def test_gaps_keep_the_grid_are_marked_and_are_never_scored():
    series = dated(seasonal(60)).drop(pd.DatetimeIndex(["2001-03-01", "2004-10-01"]))
    prepared = core.prepare(series)
    assert list(np.flatnonzero(prepared.frame["filled"])) == [14, 57]
    assert prepared.frame["value"].notna().all()
    assert [(change.step, change.count) for change in prepared.changes] == [("fill", 2)]
    assert list(np.flatnonzero(filled(arranged(series), Preparation()).mask)) == [14, 57]
    assert list(run(series, 6)["forecasts"]["actual"].isna()) == [False, False, False, True, False, False]


def test_prepared_data_is_tested_from_its_source():
    series, steps = dated(seasonal(60)).drop(pd.Timestamp("2004-10-01")), recipe(log=True, differences=1)
    direct = core.forecast(series, 6, "drift", recipe=steps)
    assert core.forecast(core.prepare(series, recipe=steps), 6, "drift").equals(direct)


def test_simple_fills_match_pandas():
    series = pd.Series([1, np.nan, 4, 9, np.nan, np.nan, 2, 3])
    references = {"forward": series.ffill(), "backward": series.bfill(), "mean": series.fillna(3.8)}
    references |= {"zero": series.fillna(0), "linear": series.interpolate(), "spline": series.interpolate("pchip")}
    for method, reference in references.items():
        assert_allclose(fill(series.to_numpy(), method, MONTHLY), reference)


@pytest.mark.parametrize("method", ["auto", "seasonal", "kalman"])
def test_a_long_gap_gets_its_season_back(method):
    truth = seasonal(24 * 40, 24, slope=0.02, noise=0)
    values = truth + np.random.default_rng(0).normal(0, 1, len(truth))
    values[300:550] = np.nan
    assert np.abs(fill(values, method, HOURLY) - truth)[300:550].mean() < 1
    assert np.abs(fill(values, "linear", HOURLY) - truth)[300:550].mean() > 5


@pytest.mark.parametrize("year", [2, 5, 8])
def test_a_missing_year_of_airline_passengers_is_filled_with_half_the_error_of_a_line(year):
    truth = core.sample("airline").series().to_numpy()
    values = np.where(np.arange(144) // 12 == year, np.nan, truth)
    seasonal_error, line_error = (np.abs(fill(values, way, MONTHLY) - truth).sum() for way in ("auto", "linear"))
    assert seasonal_error < line_error / 2


@given(st.sampled_from(list(FILLS)), st.integers(0, 10**6), st.integers(3, 60), st.sampled_from([1e-9, 1, 1e12]))
def test_a_fill_keeps_what_was_observed_and_adds_no_negative(method, seed, length, scale):
    rng = np.random.default_rng(seed)
    values = np.where(rng.random(length) < 0.3, np.nan, rng.poisson(2, length) * scale)
    values[rng.integers(length)] = scale
    result, present = fill(values, method, MONTHLY), ~np.isnan(values)
    assert_array_equal(result[present], values[present])
    assert (result >= 0).all()


def test_outliers_are_judged_against_the_season():
    values = seasonal(120) + 60 * (np.arange(120) % 12 == 11)
    values[[47, 62, 119]] += [-60, 12, 40]
    values[80:84] = np.nan
    assert list(np.flatnonzero(find_outliers(values, (12,)).mask)) == [47, 62, 119]


@pytest.mark.parametrize("length", [24, 40, 120, 600])
def test_clean_series_seldom_have_outliers(length):
    rng, flagged = np.random.default_rng(0), []
    for seed in range(15):
        walk, shift = rng.normal(size=length).cumsum(), 20 * (np.arange(length) > length / 2) + rng.normal(size=length)
        cases = [(seasonal(length, seed=seed), (12,)), (walk, ()), (shift, ()), (np.arange(length) * 3.0, ())]
        flagged += [find_outliers(values, periods).mask.mean() for values, periods in cases]
    assert np.mean(flagged) < 0.003


def test_small_counts_at_night_are_not_outliers():
    rng, hours = np.random.default_rng(0), np.arange(24 * 60)
    rate = np.where(hours % 24 < 3, 4, 400) * rng.lognormal(0, 0.1, len(hours))
    values = np.maximum(rng.poisson(rate), 1).astype(float)
    values[500] *= 4
    assert list(np.flatnonzero(find_outliers(values, (24,)).mask)) == [500]


def test_intermittent_sales_keep_their_zeros_and_their_sales():
    rng = np.random.default_rng(0)
    values = (rng.random(300) < 0.1) * rng.integers(3, 9, 300).astype(float)
    assert not find_outliers(values, (7,)).mask.any()


def test_capping_and_replacing_touch_only_the_outlier():
    values = seasonal(120)
    spiked = np.where(np.arange(120) == 70, 400, values)
    capped, replaced = fitted(spiked, outliers="cap"), fitted(spiked, outliers="replace")
    assert abs(replaced.values[70] - values[70]) < 4
    assert replaced.values[70] < capped.values[70] < values[70] + 10
    assert_array_equal(np.delete(replaced.values, 70), np.delete(values, 70))
    assert list(np.flatnonzero(~replaced.observed)) == [70]


def test_a_shock_is_measured_and_does_not_come_back():
    usual = dated(seasonal(84))
    series = usual.mask((usual.index >= SHOCK["start"]) & (usual.index <= SHOCK["end"]), usual * 0.4)
    steps = recipe(shocks=[SHOCK], fill="zero")
    assert_allclose(core.forecast(series, 12, "seasonal_naive", recipe=steps)["forecast"], usual[-12:], rtol=0.04)
    (effect,) = shock_effects(arranged(series), steps.preparation).itertuples()
    assert (effect.steps, effect.ratio) == (5, pytest.approx(0.4, abs=0.02))


def test_a_smoother_leaves_scores_and_bands_on_the_raw_values():
    series = dated(np.random.default_rng(0).normal(100, 5, 200))
    result = run(series, 6, smoother="moving_average")
    assert_array_equal(result["forecasts"]["actual"], series[-6:])
    assert (result["quantiles"][0, -3] - result["quantiles"][0, 2]) / (2 * 1.96) > 4


@given(st.sampled_from([None, "log", "box_cox"]), st.booleans(), st.integers(0, 2), st.booleans(), st.integers(1, 30))
def test_transforms_are_undone_exactly(scale, seasonal_difference, differences, standardise, horizon):
    """A model that knew the transformed future gives back the real one."""
    values, length = np.exp(seasonal(120) / 20), 120 - horizon
    steps = {"seasonal_difference": seasonal_difference, "differences": differences, "standardise": standardise}
    prepared = fitted(values[:length], **steps, **({scale: True} if scale else {}))
    power = {"log": 0, "box_cox": guerrero(values[:length], 12)}.get(scale)
    whole = pd.Series(values if power is None else np.log(values))
    if power:
        whole = pd.Series(((values / values[:length].mean()) ** power - 1) / power)
    for lag in [12] * seasonal_difference + [1] * differences:
        whole = whole.diff(lag)
    whole = (whole - whole[:length].mean()) / whole[:length].std(ddof=0) if standardise else whole
    assert_allclose(prepared.values, whole[:length].dropna(), atol=1e-8)
    ahead = whole[length:].to_numpy()
    restored = prepared.restore(Prediction(ahead, normal_quantiles(ahead, 1e-9), prepared.values))
    assert_allclose(restored.point, values[length:])
    assert_allclose(restored.fitted[-50:], values[:length][-50:])


def test_bands_of_undone_differences_grow_as_a_random_walks():
    changes = Prediction(np.zeros(16), normal_quantiles(np.zeros(16), 2.0))
    restored = fitted(seasonal(60), differences=1).restore(changes)
    spread = (restored.quantiles[:, -3] - restored.quantiles[:, 2]) / (2 * SCORES[-3])
    assert_allclose(spread, 2 * np.sqrt(np.arange(1, 17)), rtol=0.07)


def test_parts_still_add_up_on_a_log_scale():
    prepared = fitted(seasonal(60), log=True, standardise=True)
    parts = {"Trend": np.linspace(0, 1, 64), "Season": np.sin(np.arange(64))}
    point = sum(parts.values())[-4:]
    restored = prepared.restore(replace(Prediction(point, normal_quantiles(point, 1.0)), parts=parts))
    assert_allclose(sum(restored.parts.values())[-4:], restored.point)


def test_the_box_cox_power_matches_coreforecast():
    from coreforecast.scalers import boxcox_lambda

    values = np.sqrt(np.arange(1, 121)) * seasonal(120, noise=0.1) + np.arange(120) * 8
    assert guerrero(values, 12) == pytest.approx(boxcox_lambda(values, "guerrero", 12, 0, 1), abs=0.02)


def test_a_series_too_short_to_difference_is_kept_as_it_is():
    prepared = fitted([3, 1, 4], differences=2)
    assert list(prepared.values) == [3, 1, 4]
    assert "too short" in prepared.notes[0]


def test_a_log_of_zeros_is_skipped_and_says_so():
    prepared = fitted([3, 0, 4, 5], log=True)
    assert list(prepared.values) == [3, 0, 4, 5]
    assert "needs values above zero" in prepared.notes[0]


def test_a_noisy_time_of_day_or_stretch_is_no_run_of_outliers():
    steps = np.arange(24 * 60)
    noisy = (steps % 24 == 14) | (steps // 120 == 5)
    values = seasonal(len(steps), 24) + np.random.default_rng(1).normal(0, 12, len(steps)) * noisy
    values[1_202] += 40
    found = np.flatnonzero(find_outliers(values, (24,)).mask)
    assert 1_202 in found
    assert len(found) <= 6


def test_a_total_that_was_scaled_up_is_never_scored():
    days = dated(np.full(731, 2.0), "D", "2023-01-01", "sales")
    days["2024-11-03":"2024-11-05"] = np.nan
    assert_allclose(run(arranged(days, step="month"), 3)["forecasts"]["actual"][:3], [62, np.nan, 62])


def test_a_peak_that_comes_back_each_year_is_no_outlier_even_with_no_season_found():
    values = np.random.default_rng(0).normal(100, 2, 100)
    values[[20, 46, 98]] += [30, 40, 30]
    assert list(np.flatnonzero(find_outliers(values, ()).mask)) == [20, 46, 98]
    found = find_outliers(values, (), year=52.18)
    assert list(np.flatnonzero(found.mask)) == [20]
    assert found.high[46] >= values[46]


def test_a_smaller_storm_on_the_same_date_last_year_does_not_excuse_a_great_one():
    values = np.random.default_rng(0).normal(100, 2, 700)
    values[[300, 665]] -= [25, 50]
    assert find_outliers(values, (), year=365.25).mask[665]


def test_a_peak_every_52_weeks_belongs_to_the_yearly_season():
    values = np.random.default_rng(0).normal(100, 2, 143)
    values[[42, 46, 94, 98]] += [30, 60, 35, 50]
    assert not find_outliers(values, (52.18,), year=52.18).mask.any()


def test_the_end_of_a_smooth_steep_climb_is_no_outlier_but_a_spike_there_is():
    values = 100 + np.exp(np.arange(60) / 4) / 1e3 + np.random.default_rng(0).normal(size=60)
    assert not find_outliers(values, ()).mask.any()
    values[20] += 30
    assert list(np.flatnonzero(find_outliers(values, ()).mask)) == [20]

import numpy as np
import pytest

from core.patterns.anomalies import remainder_work, usual_range
from core.patterns.find import find_patterns
from core.recipe import Recipe
from core.running.executor import InProcess
from tests.support import dated, seasonal

from .simulations import f1, plain, with_spikes

BY_FORECASTS = Recipe.parse({"patterns": {"anomalies": {"from_forecasts": True, "model": "ets"}}})


def flagged(values, periods=(), sensitivity=5):
    _, low, high = usual_range(values * 1.0, periods, sensitivity)
    return list(np.flatnonzero((values < low) | (values > high)))


def test_planted_anomalies_are_found_with_an_f1_of_nine_tenths():
    cases = (with_spikes(seed) for seed in range(60))
    assert f1((flagged(series.values, series.periods), planted, 0) for series, planted in cases) >= 0.9


def test_at_most_one_series_in_twenty_without_anomalies_has_any_flagged():
    assert np.mean([bool(flagged(series.values, series.periods)) for series in map(plain, range(120))]) <= 0.05


def test_many_spikes_on_one_side_do_not_pass_for_a_long_tail():
    cases = []
    for seed in range(10):
        values, planted = seasonal(300, seed=seed), np.random.default_rng(seed).choice(300, 15, replace=False)
        values[planted] += 9
        cases.append((flagged(values, (12,)), planted, 0))
    assert f1(cases) >= 0.9


def test_noisy_stretches_zeros_and_rain_are_no_anomalies():
    rng = np.random.default_rng(0)
    assert len(flagged(rng.normal(size=1_000) * np.repeat([1, 3, 1], [460, 80, 460]))) <= 1
    assert not flagged(rng.poisson(0.2, 500))
    assert len(flagged(rng.exponential(8, 3_000) * (rng.random(3_000) < 0.3))) <= 1


def test_a_peak_that_comes_every_52_weeks_is_no_anomaly():
    assert not flagged(seasonal(143, 52, slope=0) + 60 * (np.arange(143) % 52 == 46), (52.1786,))


def test_a_higher_sensitivity_flags_more():
    values = seasonal(300) + 5 * (np.arange(300) == 150)
    assert not flagged(values, (12,), 1)
    assert 150 in flagged(values, (12,), 7)


def test_a_run_is_one_row_and_a_worker_gives_the_same():
    values = seasonal(200)
    values[[50, 51, 120]] += [20, 30, -15]
    found = find_patterns(dated(values))
    table = found.anomalies.table
    assert list(table["steps"]) == [2, 1]
    assert list(table["value"]) == list(values[[51, 120]])
    assert InProcess().run(remainder_work(found.panel, found.recipe)).table.equals(table)


def test_forecast_bands_flag_a_spike_at_an_origin_and_not_what_follows():
    values = seasonal(200)
    values[187] += 15
    found = find_patterns(dated(values), recipe=BY_FORECASTS).anomalies
    assert list(found.actual[found.mask]) == [values[187]]
    assert found.actual == pytest.approx(values[-60:])


def test_a_forecast_band_does_not_depend_on_the_values_that_it_judges():
    values = seasonal(100)
    recipe = BY_FORECASTS.set("patterns.anomalies.forecasts", 1)
    usual, moved = (
        find_patterns(dated(values + size * (np.arange(100) >= 94)), recipe=recipe).anomalies for size in (0, 50)
    )
    np.testing.assert_array_equal(usual.high, moved.high)
    assert moved.mask.all()
    assert not usual.mask.any()

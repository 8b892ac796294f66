"""Series that trip forecasting libraries up, through every classical model that needs no other column."""

import numpy as np
import pytest

import core
from core.errors import LagwiseError
from core.models import classical
from core.models.classical.window import Statistical
from core.models.contract import Request
from core.models.registry import MODELS
from tests.support import dated, seasonal

from .helpers import backtest, fit, history, noise

ALONE = [kind.name for kind in classical.MODELS if kind.name not in ("armax", "sarimax", "time_varying", "var")]
ESTIMATED = [name for name in ALONE if issubclass(MODELS[name], Statistical)]
DEFAULTS = ["naive", "seasonal_naive", "ets", "arima", "theta", "prophet"]
SEASONAL = ["ets", "holt_winters", "theta", "ces", "arima", "harmonic", "arfima", "mstl", "gam", "prophet"]


@pytest.mark.parametrize("level", [0, 7, 1e12, 1e-9])
@pytest.mark.parametrize("name", ALONE)
def test_a_constant_is_continued(name, level):
    np.testing.assert_allclose(fit(name, history(np.full(30, level))).quantiles, level, rtol=1e-12)


@pytest.mark.parametrize("name", ["drift", "holt", *(name for name in SEASONAL if name != "arfima")])
def test_a_straight_line_is_continued(name):
    line = 0.7 - 0.1 * np.arange(42)
    np.testing.assert_allclose(fit(name, history(line[:30], periods=None)).point, line[30:], rtol=1e-9)


@pytest.mark.parametrize("name", SEASONAL)
def test_a_season_with_no_noise_is_continued(name):
    values = np.tile([5.0, 9, 2, 4], 12)
    np.testing.assert_allclose(fit(name, history(values[:40], 8, "QS", None)).point, values[40:], atol=0.1)


@pytest.mark.parametrize("name", ALONE)
def test_results_scale_with_the_data(name):
    usual, huge, tiny = (
        fit(name, history(seasonal(48) * size, periods=(12,))).quantiles / size for size in (1, 1e12, 1e-9)
    )
    np.testing.assert_allclose(huge, usual, rtol=5e-3)
    np.testing.assert_allclose(tiny, usual, rtol=5e-3)


@pytest.mark.parametrize("name", SEASONAL)
def test_small_movements_on_a_huge_level_are_kept(name):
    point = fit(name, history(1e12 + seasonal(72), periods=(12,))).point
    assert np.abs(point - 1e12 - seasonal(84, noise=0)[72:]).mean() < 3


@pytest.mark.parametrize("name", DEFAULTS)
def test_sales_falling_towards_zero_stop_there(name):
    run = backtest(name, dated(np.linspace(60, 2, 30) + np.abs(noise(30))), 12)
    assert run.failures.empty and run.quantiles.min() == 0 and run.forecasts["forecast"].min() >= 0


@pytest.mark.parametrize("name", ["ets", "arima", "theta", "prophet"])
def test_seventy_percent_zeros_are_forecast_near_their_mean(name):
    values = np.random.default_rng(0).permutation(np.repeat([0, 4, 6, 7], [280, 40, 40, 40]))
    assert fit(name, history(values, freq="D", periods=None)).point.mean() == pytest.approx(1.7, abs=0.6)


@pytest.mark.parametrize("name", ["ets", "holt_winters", "theta", "prophet"])
def test_negative_values_rule_out_a_multiplicative_season(name):
    past = history(seasonal(48) - 105, periods=(12,))
    assert "grows" not in fit(name, past).description
    with pytest.raises(LagwiseError, match="additive"):
        fit(name, past, season="multiplicative")


@pytest.mark.parametrize("name", DEFAULTS)
def test_five_points_get_wide_bands(name):
    forecast = core.forecast(dated([10, 12, 11, 14, 13]), 2, name)
    assert forecast["forecast"].between(10, 17).all()
    assert (forecast["hi_95"] - forecast["lo_95"] > 4).all()


@pytest.mark.parametrize("name", ESTIMATED)
def test_fourteen_months_get_no_season(name):
    prediction = fit(name, history(seasonal(14), periods=None), True)
    assert "Yearly season" not in prediction.parts and "[12]" not in prediction.description
    assert np.isfinite(prediction.quantiles).all()


@pytest.mark.parametrize("name", SEASONAL)
def test_a_given_period_needs_only_one_cycle(name):
    assert np.abs(fit(name, history(seasonal(20), periods=(12,))).point - 105).max() < 40


@pytest.mark.parametrize("name", SEASONAL)
def test_a_long_history_with_three_seasons_is_fitted_on_its_end_and_says_so(name):
    steps = np.arange(30_048)
    truth = (
        100
        + 10 * np.sin(2 * np.pi * steps / 24)
        + 6 * np.sin(2 * np.pi * steps / 168)
        + 20 * np.cos(2 * np.pi * steps / 8_766)
    )
    prediction = fit(name, history(truth[:30_000] + noise(30_000), 48, "h", (24, 168, 8_766)), True)
    assert np.abs(prediction.point - truth[30_000:]).mean() < 1
    assert {"Daily season", "Weekly season", "Yearly season"} <= set(prediction.parts)
    assert any("of 30,000 values" in note for note in prediction.notes)


@pytest.mark.parametrize("name", ["harmonic", "gam"])
def test_the_fitted_span_reaches_back_to_a_holiday_in_the_horizon(name):
    feast = np.isin(np.arange(9_048) // 24, (10, 375))
    prediction = fit(name, history(100 - 30 * feast[:9_000] + noise(9_000), 48, "h", known={"feast": feast}))
    np.testing.assert_allclose(prediction.point, 100 - 30 * feast[9_000:], atol=1.5)


def test_two_periods_of_one_name_are_both_kept():
    steps = np.arange(1_530)
    truth = 50 + 5 * np.sin(2 * np.pi * steps / 100.5) + 5 * np.sin(2 * np.pi * steps / 99.6 + 1)
    prediction = fit("harmonic", history(truth[:1_500] + 0.1 * noise(1_500), 30, "D", (99.6, 100.5)), True)
    assert {"Season of 99.6 steps", "Season of 100.5 steps"} <= set(prediction.parts)
    np.testing.assert_allclose(prediction.point, truth[1_500:], atol=0.3)


def test_one_series_that_fails_does_not_stop_the_others():
    panel = [
        history(seasonal(30)),
        history(seasonal(3)),
        history(np.append(seasonal(29), np.nan)),
        history(seasonal(30)),
    ]
    first, short, broken, last = MODELS.parse("theta").predict(panel, Request())
    assert "needs 5 values and has 3" in short and isinstance(broken, str)
    np.testing.assert_array_equal(first.point, last.point)

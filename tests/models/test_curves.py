"""MSTL, the GAM, Prophet, time-varying regression and VAR, against references and simulated processes."""

import logging
from datetime import timedelta

import numpy as np
import pandas as pd
import pytest
from scipy.signal import lfilter
from statsmodels.tsa.api import VAR
from statsmodels.tsa.seasonal import MSTL

from core.errors import LagwiseError
from core.features.settings import Events
from core.models.classical.harmonics import harmonic_season
from tests.support import seasonal

from .helpers import fit, history, noise, spread


@pytest.mark.parametrize(("period", "block"), [(2_016, 1), (4_500.5, 2)])
def test_a_slow_season_of_a_long_history_comes_from_its_latest_part_and_keeps_its_phase(period, block):
    angles = 2 * np.pi * np.arange(100_101) / period
    truth = 5 * np.sin(angles + 1) + 2 * np.cos(3 * angles)
    values = truth[:-100] + noise(100_001)
    values[:15_000] *= -1
    assert np.abs(harmonic_season(values, period, 100, block) - truth).max() < 0.1


def test_mstl_repeats_the_seasons_that_statsmodels_finds():
    steps = np.arange(1_048)
    truth = 50 + 10 * np.sin(2 * np.pi * steps / 24) + 5 * (steps % 168 >= 120)
    values = truth[:1_000] + 0.5 * noise(1_000)
    prediction = fit("mstl", history(values, 48, "h", (24, 168)), True)
    for name, season in zip(
        ("Daily season", "Weekly season"), MSTL(values, periods=(24, 168)).fit().seasonal.T, strict=True
    ):
        assert np.abs(prediction.parts[name][:1_000] - season).mean() < 0.15
    assert np.abs(prediction.point - truth[1_000:]).mean() < 0.5


def test_the_gam_recovers_a_curve_a_season_an_effect_and_the_errors_memory():
    steps, price = np.arange(612), noise(612, 1)
    trend, shape = 100 + 20 * np.sin(steps / 120), np.exp(2 * np.cos(2 * np.pi * steps / 12))
    values = (trend + shape - 3 * price)[:600] + lfilter([1], [1, -0.6], noise(600))
    prediction = fit("gam", history(values, periods=(12,), known={"price": price}), True, p=1)
    assert [prediction.coefficients[name] for name in ("AR 1", "price")] == pytest.approx([0.6, -3], abs=0.1)
    assert np.abs(prediction.parts["Yearly season"] - shape + shape.mean()).max() < 0.5
    assert np.abs(prediction.parts["Trend"] - trend - shape.mean()).mean() < 0.5
    assert np.abs(prediction.point - (trend + shape - 3 * price)[600:]).mean() < 2.5


@pytest.mark.usefixtures("textbook_bands")
def test_prophet_agrees_with_the_library_run_directly():
    from prophet import Prophet

    values = seasonal(300, period=7) + 0.3 * np.maximum(np.arange(300) - 150, 0)
    past = history(values, 60, "D", None)
    ours = fit("prophet", past, True)
    engine = Prophet().fit(pd.DataFrame({"ds": past.times, "y": values}))
    theirs = engine.predict(pd.DataFrame({"ds": past.future}))
    np.testing.assert_allclose(ours.point, theirs["yhat"], rtol=3e-3)
    assert (2 * 1.28 * spread(ours, 290)).mean() == pytest.approx(
        (theirs["yhat_upper"] - theirs["yhat_lower"]).mean(), rel=0.25
    )
    bends = ours.tables["Change points"]
    assert abs(bends.loc[bends["Change in slope"].idxmax(), "time"] - past.times[150]) < timedelta(days=12)


def test_prophet_on_months_has_only_a_yearly_season_and_says_nothing(caplog, capfd):
    with caplog.at_level(logging.DEBUG):
        prediction = fit("prophet", history(seasonal(), periods=None), True)
    assert list(prediction.parts) == ["Trend", "Yearly season"]
    np.testing.assert_allclose(prediction.parts["Yearly season"], 10 * np.sin(2 * np.pi * np.arange(132) / 12), atol=1)
    assert not caplog.records and capfd.readouterr() == ("", "")


@pytest.mark.parametrize(("freq", "length"), [("W-MON", 260), ("MS", 180)])
def test_prophets_holidays_count_in_the_step_that_contains_them(freq, length):
    times = pd.date_range("2001-01-01", periods=length + 60, freq=freq)
    easters = pd.DatetimeIndex([pd.Timestamp(year, 1, 1) + pd.offsets.Easter() for year in sorted(set(times.year))])
    marks = np.isin(np.arange(len(times)), times.searchsorted(easters[easters < times[-1]], "right") - 1)
    values = 100 + 30 * marks[:length] + noise(length)
    own = [{"name": "Easter", "start": day.date()} for day in easters]
    prediction = fit("prophet", history(values, 60, freq, None, "2001-01-01", events=Events(own=own)), True)
    assert marks[length:].any()
    np.testing.assert_allclose(prediction.parts["Holidays"], 30 * marks, atol=2)
    np.testing.assert_allclose(prediction.point, 100 + 30 * marks[length:], atol=3)


def test_prophet_levels_off_at_its_ceiling():
    curve = 200 / (1 + np.exp(-(np.arange(160) - 70) / 15))
    past = history(curve[:100] + noise(100), 60, "D")
    np.testing.assert_allclose(fit("prophet", past, growth="logistic", ceiling=200, floor=0).point, curve[100:], atol=3)
    with pytest.raises(LagwiseError, match="outside the floor and the ceiling"):
        fit("prophet", past, growth="logistic", ceiling=-50)


def test_prophets_seasons_and_effects_can_grow_with_the_trend():
    steps, offer = np.arange(132), (noise(132, 1) > 1).astype(float)
    truth = (100 + 2 * steps) * (1 + 0.3 * np.sin(2 * np.pi * steps / 12) + 0.2 * offer)
    past = history(truth[:120] + noise(120), periods=(12,), known={"trend": offer})
    prediction = fit("prophet", past, True, season="multiplicative")
    np.testing.assert_allclose(prediction.point, truth[120:], rtol=0.01)
    assert prediction.coefficients["trend"] == pytest.approx(0.2, abs=0.01)
    np.testing.assert_allclose(prediction.parts["Trend"], 100 + 2 * steps, rtol=0.02)


def test_prophet_bends_at_a_given_date_once_it_has_passed():
    values = 100 + np.abs(np.arange(120) - 100) + 0.1 * noise(120)
    early, late = (
        fit("prophet", history(values[:length], start="2000-01-01"), True, change_dates=["2008-05-01"], flexibility=0.5)
        for length in (90, 120)
    )
    assert not early.tables
    assert late.tables["Change points"].to_numpy().tolist() == [
        [pd.Timestamp("2008-05-01"), pytest.approx(2, abs=0.05)]
    ]


def test_time_varying_regression_follows_an_effect_that_drifts():
    price, effect = 3 * noise(312, 1), np.append(np.linspace(-1, -4, 300), [-4] * 12)
    past = history((50 + effect * price)[:300] + noise(300), known={"price": price})
    prediction = fit("time_varying", past, True)
    table = prediction.tables["Coefficients over time"]
    assert list(table["time"]) == list(past.times)
    assert np.abs(table["price"] - effect[:300]).mean() < 0.12
    assert np.abs(prediction.point - 50 + 4 * price[300:]).mean() < 0.8
    assert np.ptp(fit("time_varying", past, True, drift=0).tables["Coefficients over time"]["price"][5:]) < 1e-4


def leading(length=400):
    """Sales that follow the visits of the step before."""
    visits = 1_000 + 100 * lfilter([1], [1, -0.5], noise(length, 1))
    return lfilter([1], [1, -0.3], noise(length) + 0.02 * (np.append(1_000, visits[:-1]) - 1_000)) + 40, visits


@pytest.mark.usefixtures("textbook_bands")
def test_var_agrees_with_statsmodels_in_the_users_units():
    sales, visits = leading()
    ours = fit("var", history(sales, past={"visits": visits}), True, lags=2, differenced=False)
    table = np.column_stack([sales, visits])
    theirs = VAR(table).fit(2)
    np.testing.assert_allclose(ours.point, theirs.forecast(table[-2:], 12)[:, 0])
    np.testing.assert_allclose(spread(ours, theirs.df_resid), np.sqrt(theirs.mse(12)[:, 0, 0]))
    np.testing.assert_allclose(ours.paths.std(axis=0), np.sqrt(theirs.mse(12)[:, 0, 0]), rtol=0.08)
    assert ours.coefficients["visits, lag 1"] == pytest.approx(0.02, abs=0.002)


def test_var_leaves_out_a_column_that_the_others_add_up_to():
    sales, visits = leading()
    past = history(sales, past={"casual": visits, "registered": sales - visits, "sky": ["sun"] * 400})
    assert "Left out registered" in fit("var", past, columns=["casual", "registered"]).notes[0]
    with pytest.raises(LagwiseError, match="'sky' is not a past-only column of numbers"):
        fit("var", past, columns=["sky"])

"""Baselines, exponential smoothing and intermittent demand, against other libraries and simulated processes."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from statsforecast import models as peer
from statsforecast.ces import auto_ces, forecast_ces, pegelsresid_ces
from statsmodels.tsa.exponential_smoothing.ets import ETSModel

from core.errors import LagwiseError
from core.models.classical.ces import response
from core.models.classical.smoother import Form, Smoother
from core.models.prediction import bands
from tests.support import seasonal

from .helpers import fit, history, noise, spread

STEPS = np.arange(132)
TRUE_GROWING = (100 + 2 * STEPS) * (1 + 0.3 * np.sin(2 * np.pi * STEPS / 12))
GROWING = (TRUE_GROWING * (1 + 0.02 * noise(132)))[:120]


@pytest.mark.parametrize(
    ("name", "reference", "freedom"),
    [
        ("mean", peer.HistoricAverage(), 119),
        ("naive", peer.Naive(), 119),
        ("seasonal_naive", peer.SeasonalNaive(12), 108),
        ("drift", peer.RandomWalkWithDrift(), 118),
    ],
)
def test_baselines_agree_with_statsforecast(name, reference, freedom):
    ours, theirs = (
        fit(name, history(seasonal(), 30, periods=(12,))),
        reference.forecast(seasonal(), 30, level=[95], fitted=True),
    )
    np.testing.assert_allclose(ours.point, theirs["mean"])
    np.testing.assert_allclose(ours.fitted, theirs["fitted"])
    np.testing.assert_allclose(spread(ours, freedom), (theirs["hi-95"] - theirs["mean"]) / 1.96, rtol=0.01)


def test_the_moving_average_agrees_with_pandas_and_widens_only_for_a_series_that_wanders():
    steady, walk = (fit("moving_average", history(values), window=5) for values in (noise(600), noise(600).cumsum()))
    means = pd.Series(noise(600)).rolling(5).mean()
    np.testing.assert_allclose(np.append(steady.fitted[1:], steady.point[0]), means, atol=1e-12)
    assert spread(steady, 595)[-1] == pytest.approx(np.sqrt(1 + 1 / 5), rel=0.1)
    assert spread(walk, 595)[-1] == pytest.approx(np.sqrt(12 + 1.2), rel=0.2)


def test_simple_smoothing_recovers_its_rate():
    shocks = noise(1_500)
    values = 50 + shocks + 0.3 * (shocks.cumsum() - shocks)
    assert fit("ses", history(values)).coefficients["Level smoothing"] == pytest.approx(0.3, abs=0.04)


@pytest.mark.parametrize(
    ("name", "settings", "form"),
    [
        ("ses", {"alpha": 0.4}, {}),
        ("holt", {"alpha": 0.4, "beta": 0.1}, {"trend": "add"}),
        (
            "holt_winters",
            {"alpha": 0.4, "beta": 0.1, "gamma": 0.3},
            {"trend": "add", "seasonal": "add", "seasonal_periods": 4},
        ),
    ],
)
@pytest.mark.usefixtures("textbook_bands")
def test_given_rates_forecast_as_statsmodels_does(name, settings, form):
    values = seasonal(200, period=4) - 110
    ours = fit(name, history(values, freq="QS", periods=(4,)), **settings)
    model = ETSModel(pd.Series(values), initialization_method="heuristic", **form)
    theirs = model.smooth(list(settings.values())).get_prediction(200, 211)
    np.testing.assert_allclose(ours.point, theirs.predicted_mean, atol=1e-4)
    widths = np.ptp(ours.quantiles, axis=1)
    np.testing.assert_allclose(widths / widths[0], np.sqrt(theirs.var_pred_mean / theirs.var_pred_mean[0]), rtol=1e-6)


@pytest.mark.parametrize(
    "form",
    [
        Form("additive", "damped", "additive"),
        Form("multiplicative", "linear", "additive"),
        Form("multiplicative", "damped", "multiplicative"),
    ],
)
def test_the_formula_for_the_bands_agrees_with_simulation(form):
    smoother = Smoother.fit(GROWING, 12, form, {"alpha": 0.4, "beta": 0.05, "gamma": 0.3})
    paths = smoother.simulate(0.05 * noise((20_000, 30)))
    np.testing.assert_allclose(paths.mean(axis=0), smoother.curves(30)[2][-30:], rtol=0.01)
    np.testing.assert_allclose(paths.std(axis=0), smoother.spread(0.05, 30), rtol=0.05)


@pytest.mark.parametrize("name", ["ets", "holt_winters", "theta", "ces"])
def test_a_season_that_grows_is_continued(name):
    prediction = fit(name, history(GROWING, periods=(12,)))
    assert "grow" in prediction.description
    np.testing.assert_allclose(prediction.point, TRUE_GROWING[120:], rtol=0.08)


def test_ets_bands_hold_their_share_of_a_multiplicative_process():
    inside = []
    for seed in range(20):
        wander, jitter = 0.02 * noise((2, 132), seed)
        values = 100 * np.exp(0.3 * np.sin(2 * np.pi * STEPS / 12) + wander.cumsum() + jitter)
        band = bands(fit("ets", history(values[:120], periods=(12,)), trend="none").quantiles, [80])
        inside.append((band["lo_80"] < values[120:]) & (values[120:] < band["hi_80"]))
    assert np.mean(inside) == pytest.approx(0.8, abs=0.1)


def test_rates_that_contradict_each_other_get_a_reason():
    with pytest.raises(LagwiseError, match="must lie between"):
        fit("holt", history(seasonal()), alpha=0.1, beta=0.5)


@pytest.mark.parametrize(
    ("name", "settings", "reference"),
    [
        ("theta", {"variant": "standard"}, peer.Theta(12)),
        ("theta", {"variant": "dynamic_optimised"}, peer.DynamicOptimizedTheta(12)),
        ("ces", {}, peer.AutoCES(12)),
    ],
)
def test_theta_and_ces_agree_with_statsforecast(name, settings, reference):
    ours = fit(name, history(GROWING, periods=(12,)), **settings)
    np.testing.assert_allclose(ours.point, reference.forecast(GROWING, 12)["mean"], rtol=2e-3)


@pytest.mark.parametrize("code", "NSPF")
def test_a_shock_moves_a_ces_forecast_as_its_bands_assume(code):
    values = np.tile(GROWING, 4)
    found = auto_ces(values, 12, model=code)
    rates = {"alpha_0": 1.4, "alpha_1": 0.98, "beta_0": 1.3 if code == "F" else 0.3, "beta_1": 0.95}

    def forecast(last):
        shocked = np.append(values[:-1], last)
        states = pegelsresid_ces(
            shocked, found["m"], found["states"][: found["m"]], found["states"].shape[1], code, nmse=1, **rates
        )[2]
        return forecast_ces({**found, "states": states, "par": rates}, 30)["mean"]

    np.testing.assert_allclose(forecast(101) - forecast(100), response(code, rates, 12, 31)[1:], atol=1e-3)


def demand(length, seed=0):
    random = np.random.default_rng(seed)
    return (random.random(length) < 0.3) * (1 + random.poisson(4.67, length)).astype(float)


@pytest.mark.parametrize(
    ("name", "settings", "reference"),
    [
        ("croston", {}, peer.CrostonClassic()),
        ("croston", {"corrected": True}, peer.CrostonSBA()),
        ("tsb", {"alpha": 0.2, "beta": 0.05}, peer.TSB(0.2, 0.05)),
    ],
)
def test_intermittent_models_agree_with_statsforecast_once_their_start_is_forgotten(name, settings, reference):
    ours = fit(name, history(demand(600)), **settings)
    np.testing.assert_allclose(ours.point, reference.forecast(demand(600), 12)["mean"], rtol=1e-3)


def test_adida_smooths_buckets_as_long_as_the_usual_wait():
    values = demand(601)
    width = round(601 / np.count_nonzero(values))
    buckets = pd.Series(values[601 % width :].reshape(-1, width).mean(axis=1))
    expected = buckets.ewm(alpha=0.2, adjust=False).mean().iloc[-1]
    np.testing.assert_allclose(fit("adida", history(values), alpha=0.2).point, expected)


@pytest.mark.parametrize("name", ["croston", "tsb", "adida"])
def test_seventy_percent_zeros_are_forecast_at_their_mean(name):
    predictions = [fit(name, history(demand(100, seed)), detail=True) for seed in range(20)]
    assert np.mean([prediction.point[0] for prediction in predictions]) == pytest.approx(1.7, abs=0.25)
    for prediction in predictions:
        assert prediction.is_mean and prediction.quantiles[0, 0] == 0
        assert prediction.paths.mean() == pytest.approx(prediction.point[0], rel=0.1)


@given(st.sampled_from(["croston", "tsb", "adida"]), st.lists(st.sampled_from([0, 0, 1, 7]), min_size=2, max_size=30))
def test_any_demand_is_forecast_within_its_range(name, values):
    prediction = fit(name, history(values))
    assert 0 <= prediction.point[0] <= max(values) + 1e-9
    assert len(prediction.fitted) == len(values) and (np.diff(prediction.quantiles) >= 0).all()


def test_tsb_fades_when_demand_stops_and_a_filled_gap_is_no_demand():
    values = np.append(demand(100), np.zeros(100))
    assert fit("tsb", history(values)).point[0] < 0.05
    gap = np.arange(200) < 100
    assert (
        fit("tsb", history(np.where(gap, values, 9), observed=gap)).point[0]
        == fit("tsb", history(values[:100])).point[0]
    )

"""The ARIMA family, against statsmodels' Kalman filter and simulated processes."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.signal import lfilter
from scipy.special import binom
from statsmodels.tsa.statespace.sarimax import SARIMAX

import core
from core.errors import LagwiseError
from core.models.classical import arima
from core.models.classical.arma import Orders, Process
from core.models.registry import MODELS
from tests.support import dated, seasonal

from .helpers import backtest, fit, history, noise, spread


def arma(ar=(), ma=(), length=1_500, seed=0):
    return lfilter([1, *ma], [1, *-np.array(ar)], noise(length + 100, seed))[100:]


@given(st.tuples(*[st.integers(0, 2)] * 4), st.integers(0, 1_000), st.integers(6, 40))
def test_likelihood_fitted_values_and_forecast_equal_a_kalman_filters(sizes, seed, length):
    p, q, seasonal_p, seasonal_q = sizes
    process = Process(Orders(p, 0, q, seasonal_p, 0, seasonal_q, 4), 0.6 * noise(sum(sizes), seed))
    values = noise(length, seed + 1)
    variance = np.mean(process.whiten(values[:, None], process.factor(length)) ** 2)
    model = SARIMAX(values, order=(p, 0, q), seasonal_order=(seasonal_p, 0, seasonal_q, 4), tolerance=0)
    reference = model.filter([*process.coefficients.values(), variance], cov_type="none")
    likelihood = -length / 2 * (np.log(2 * np.pi * np.mean(process.errors(values) ** 2)) + 1)
    assert likelihood == pytest.approx(reference.llf, abs=1e-5)
    np.testing.assert_allclose(process.extend(values[:, None], 12)[:, 0], reference.predict(0, length + 11), atol=1e-5)


@pytest.mark.usefixtures("textbook_bands")
def test_the_airline_model_has_box_and_jenkins_coefficients():
    values = np.log(core.sample("airline").series().to_numpy())
    ours = fit("sarima", history(values, periods=(12,)), p=0, d=1, q=1, seasonal_p=0, seasonal_d=1, seasonal_q=1)
    theirs = SARIMAX(values, order=(0, 1, 1), seasonal_order=(0, 1, 1, 12)).fit(disp=False).get_forecast(12)
    assert [ours.coefficients[name] for name in ("MA 1", "Seasonal MA 1")] == pytest.approx([-0.402, -0.557], abs=2e-3)
    np.testing.assert_allclose(ours.point, theirs.predicted_mean, atol=1e-3)
    np.testing.assert_allclose(spread(ours, 129), theirs.se_mean, rtol=0.015)


def test_the_search_finds_the_airline_model():
    values = np.log(core.sample("airline").series().to_numpy())
    assert fit("arima", history(values, periods=(12,))).description.startswith("ARIMA(0,1,1)(0,1,1)[12]")


@pytest.mark.parametrize(
    ("name", "ar", "ma", "settings"),
    [("ar", (0.5, -0.3), (), {}), ("ma", (), (0.6, 0.3), {}), ("arma", (0.7,), (0.4,), {"p": 1, "q": 1})],
)
def test_a_simulated_process_is_recovered(name, ar, ma, settings):
    found = fit(name, history(20 + 3 * arma(ar, ma)), **settings).coefficients
    expected = {f"{kind} {lag}": term for kind, terms in (("AR", ar), ("MA", ma)) for lag, term in enumerate(terms, 1)}
    assert {name: found[name] for name in expected} == pytest.approx(expected, abs=0.06)
    assert [found["Mean"], found["Error standard deviation"]] == pytest.approx([20, 3], rel=0.05)


@pytest.mark.parametrize(
    ("name", "settings", "reference"),
    [
        ("armax", {"p": 1, "q": 1}, {"order": (1, 0, 1)}),
        (
            "sarimax",
            {"p": 1, "d": 0, "q": 0, "seasonal_p": 0, "seasonal_d": 1, "seasonal_q": 1, "constant": False},
            {"order": (1, 0, 0), "seasonal_order": (0, 1, 1, 4)},
        ),
    ],
)
def test_regressors_agree_with_statsmodels(name, settings, reference):
    price = 5 + noise(212, 1)
    values = 10 - 2 * price[:200] + arma([0.6], [0.3], 200)
    if name == "sarimax":
        values = values + lfilter([1], [1, 0, 0, 0, -1], noise(200, 2))
    ours = fit(name, history(values, freq="QS", periods=(4,), known={"price": price}), True, **settings)
    design = np.column_stack([price, np.ones(212)][: 1 + (name == "armax")])
    theirs = SARIMAX(values, design[:200], **reference).fit(disp=False)
    assert ours.coefficients["price"] == pytest.approx(theirs.params[0], abs=2e-3)
    np.testing.assert_allclose(ours.point, theirs.forecast(12, exog=design[200:]), atol=0.01)
    np.testing.assert_allclose(
        ours.parts["price"], ours.coefficients["price"] * (price - price[:200].mean()), atol=1e-9
    )


@pytest.mark.usefixtures("textbook_bands")
def test_a_random_walk_with_drift_is_the_drift_baseline_bands_and_all():
    walk = history((0.5 + noise(60)).cumsum(), 24)
    ours, baseline = fit("arima", walk, True, p=0, d=1, q=0, constant=True), fit("drift", walk)
    np.testing.assert_allclose(ours.quantiles, baseline.quantiles)
    np.testing.assert_allclose(ours.paths.std(axis=0), spread(ours, 58), rtol=0.08)


@pytest.mark.parametrize(("period", "freq", "length"), [(168, "h", 1_000), (365.25, "D", 1_100), (52.18, "W", 260)])
@pytest.mark.parametrize("name", ["sarima", "harmonic"])
def test_a_long_period_becomes_sine_waves(name, period, freq, length):
    angles = 2 * np.pi * np.arange(length + 30) / period
    season = 10 * np.sin(angles) + 4 * np.cos(3 * angles)
    past = history(50 + season[:length] + arma([0.5], length=length), 30, freq, (period,))
    prediction = fit(name, past, True)
    assert np.abs(prediction.parts[past.season_name(period)] - season).mean() < 0.5
    assert np.abs(prediction.point - 50 - season[length:]).mean() < 1
    assert name == "harmonic" or "Fourier terms" in prediction.notes[0]


def test_orders_are_searched_once_for_all_folds(monkeypatch):
    lengths, search = [], arima.search
    monkeypatch.setattr(arima, "search", lambda values, *rest: lengths.append(len(values)) or search(values, *rest))
    run = backtest("arima", dated(seasonal()), 6, (18, 12, 6))
    assert lengths == [102]
    assert len({str(own) for own in run.fits["coefficients"]}) == 3


@pytest.mark.parametrize("d", [0.2, 0.4, 0.8])
def test_arfima_recovers_a_fractional_difference(d):
    weights = (-1) ** np.arange(1_500) * binom(-d, np.arange(1_500))
    prediction = fit("arfima", history(30 + lfilter(weights, 1, noise(1_500))))
    assert prediction.coefficients["Fractional difference"] == pytest.approx(d, abs=0.06)
    np.testing.assert_allclose(spread(prediction, 1_498), np.sqrt(np.cumsum(weights[:12] ** 2)), rtol=0.15)


def test_arfima_with_a_whole_difference_is_naive():
    walk = history(noise(80).cumsum())
    np.testing.assert_allclose(fit("arfima", walk, p=0, d=1, q=0).point, walk.values[-1])


def test_each_member_is_found_by_its_usual_name():
    for name in ("AR", "MA", "ARMA", "ARMAX", "ARIMA", "SARIMA", "SARIMAX"):
        assert MODELS[name].title.split()[0] == name


def test_what_cannot_be_fitted_gets_a_reason_or_a_note():
    with pytest.raises(LagwiseError, match="Mark a column as known ahead"):
        fit("sarimax", history(seasonal()))
    with pytest.raises(LagwiseError, match="Lower the orders"):
        fit("arima", history(seasonal(14)), p=12)
    assert "seasonal orders were not used" in fit("arima", history(noise(40)), seasonal_d=1).notes[0]

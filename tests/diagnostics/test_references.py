"""Numbers against statsmodels and scipy, at the same settings."""

import warnings

import numpy as np
import pytest
from scipy import signal
from statsmodels.tsa import seasonal as sm_seasonal
from statsmodels.tsa import stattools

import core
from core.diagnostics.correlation import acf, pacf
from core.diagnostics.decomposition import classical_parts, stl_parts
from core.diagnostics.relations import cross_correlations, granger
from core.diagnostics.spectrum import periodogram
from core.diagnostics.stationarity import adf, kpss, stationarity
from core.diagnostics.stl_filters import filtered_stl
from tests.support import dated, seasonal


def simulated(seed):
    rng = np.random.default_rng(seed)
    length = int(rng.choice([12, 15, 40, 150, 1_200]))
    return 50 + signal.lfilter([1, rng.uniform(-0.8, 0.8)], [1, -rng.choice([0, 0.6, 1])], rng.normal(size=length))


@pytest.fixture(autouse=True)
def quiet_statsmodels():
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        yield


@pytest.mark.parametrize("seed", range(8))
def test_acf_pacf_and_their_bands(seed):
    values = simulated(seed)
    lags = min(500, (len(values) - 1) // 2)
    for ours, theirs in (
        (acf(values, lags), stattools.acf(values, nlags=lags, alpha=0.05)),
        (pacf(values, min(lags, 30)), stattools.pacf(values, min(lags, 30), "ywm", alpha=0.05)),
    ):
        assert ours.values == pytest.approx(theirs[0], abs=1e-9)
        assert ours.band[1:] == pytest.approx((theirs[1][:, 1] - theirs[0])[1:])


def test_a_gap_keeps_its_place_in_the_acf():
    values = np.where(np.arange(120) % 17 == 3, np.nan, seasonal())
    assert acf(values, 24).values == pytest.approx(stattools.acf(values, nlags=24, missing="conservative"))


@pytest.mark.parametrize("seed", range(20))
def test_the_pacf_of_ten_points_stays_below_half_of_them_and_within_one(seed):
    partial = core.explore(dated(np.cumsum(np.random.default_rng(seed).normal(size=10)))).pacf
    assert partial.index.max() == 4
    assert partial.abs().max() <= 1


@pytest.mark.parametrize(("around", "regression"), [("level", "c"), ("trend", "ct")])
@pytest.mark.parametrize("seed", range(16))
def test_adf_and_kpss(seed, around, regression):
    values = simulated(seed)
    for ours, theirs in ((adf, stattools.adfuller), (kpss, stattools.kpss)):
        outcome, expected = ours(values, around), theirs(values, regression=regression)
        assert (outcome.statistic, outcome.p_value, outcome.lags) == pytest.approx(tuple(expected)[:3], 1e-6, 1e-9)


def test_kpss_beyond_its_table_gives_a_bound_and_the_two_tests_one_verdict():
    noise = np.random.default_rng(1).normal(size=400)
    steady, walk = stationarity(noise), stationarity(np.cumsum(noise))
    assert (steady.kpss.p_text, steady.adf.rejects, steady.verdict) == ("> 0.10", True, "Stationary")
    assert (walk.kpss.p_text, walk.adf.rejects, walk.verdict) == ("< 0.01", False, "Not stationary")
    rising = noise + np.arange(400) / 10
    assert [stationarity(rising, around).verdict for around in ("level", "trend")] == ["Not stationary", "Stationary"]


@pytest.mark.parametrize("robust", [False, True])
@pytest.mark.parametrize(("period", "window"), [(12, 7), (12, 11), (7, 13)])
def test_stl(period, window, robust):
    values = seasonal(150, period)
    parts = stl_parts(values, [period], robust, window)
    expected = sm_seasonal.STL(values, period, seasonal=window, robust=robust).fit()
    assert parts.trend == pytest.approx(expected.trend)
    assert parts.seasons[period] == pytest.approx(expected.seasonal)


@pytest.mark.parametrize(
    ("length", "period", "window", "degree"),
    [
        (2_001, 2, 11, 1),
        (2_400, 24, 7, 1),
        (9_001, 7, 15, 1),
        (2_100, 168, 35, 1),
        (2_050, 1_025, 11, 0),
        (3_000, 700, 999, 0),
    ],
)
def test_stl_by_filters_equals_statsmodels_with_the_same_jumps(length, period, window, degree):
    values = 1e6 + seasonal(length, period, slope=0.01)
    windows = {"seasonal": window, "trend": 2 * period + 1, "low_pass": period + 1 | 1}
    jumps = {f"{name}_jump": -(-size // 10) for name, size in windows.items()}
    expected = sm_seasonal.STL(values, period, seasonal_deg=degree, **windows, **jumps).fit(2, 0)
    season, trend = filtered_stl(values, period, degree, **windows)
    assert np.abs(season - expected.seasonal).max() < 1e-6
    assert np.abs(trend - expected.trend).max() < 1e-6


def test_mstl():
    values = seasonal(1_000, 24) + seasonal(1_000, 168, seed=1)
    parts, expected = stl_parts(values, [24, 168]), sm_seasonal.MSTL(values, periods=(24, 168)).fit()
    assert parts.trend == pytest.approx(expected.trend)
    assert np.column_stack(list(parts.seasons.values())) == pytest.approx(expected.seasonal)


@pytest.mark.parametrize("robust", [False, True])
def test_the_fast_setting_differs_by_a_small_part_of_the_noise(robust):
    values = seasonal(2_100, 24, slope=0.01) + (0 if robust else seasonal(2_100, 168, noise=0, slope=0))
    fast, exact = (stl_parts(values, [24] if robust else [24, 168], robust, exact=exact) for exact in (False, True))
    assert 0 < np.std(fast.trend - exact.trend) < 0.1
    assert np.std(fast.seasonal - exact.seasonal) < (0.25 if robust else 0.1)


def test_two_cycles_leave_a_remainder():
    assert stl_parts(seasonal(730, 365), [365.25]).remainder.std() == pytest.approx(1, abs=0.15)


@pytest.mark.parametrize("model", ["additive", "multiplicative"])
@pytest.mark.parametrize("period", [7, 12])
def test_classical_decomposition(model, period):
    values = seasonal(100, period)
    parts = classical_parts(values, [period], model == "multiplicative")
    expected, units = sm_seasonal.seasonal_decompose(values, model, period=period), np.exp if "m" in model else np.array
    assert units(parts.seasons[period]) == pytest.approx(expected.seasonal)
    assert units(parts.trend)[6:-6] == pytest.approx(expected.trend[6:-6])


@pytest.mark.parametrize("length", [100, 101])
def test_periodogram(length):
    values = seasonal(length)
    power = signal.periodogram(values, detrend="linear")[1][1:]
    assert periodogram(values).to_numpy()[::-1] == pytest.approx(power / power.sum())


def test_cross_correlation_and_granger():
    x, y = np.random.default_rng(0).normal(size=(2, 200))
    y[2:] += 0.2 * x[:-2]
    assert cross_correlations(x, y, 5)[5:] == pytest.approx(stattools.ccf(y, x, adjusted=False)[:6])
    assert cross_correlations(x, y, 5)[5::-1] == pytest.approx(stattools.ccf(x, y, adjusted=False)[:6])
    expected = stattools.grangercausalitytests(np.column_stack([y, x]), [3])[3][0]["ssr_ftest"][1]
    assert granger(x, y, 3) == pytest.approx(expected)

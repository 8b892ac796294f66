import numpy as np
import pandas as pd
import pytest
from scipy import interpolate, signal
from statsmodels.tsa.api import ExponentialSmoothing, UnobservedComponents
from statsmodels.tsa.filters.hp_filter import hpfilter

import core
from core.smoothing.registry import SMOOTHERS
from core.smoothing.suggestion import suggest
from tests.support import dataset, dated, seasonal

Y = seasonal(150)
X = np.arange(150.0)
EVERY = [
    *(kind() for kind in SMOOTHERS),
    *(SMOOTHERS[name](align="trailing") for name in ("moving_average", "weighted_average", "moving_median")),
    SMOOTHERS["kalman"](two_sided=False),
]
every_smoother = pytest.mark.parametrize("smoother", EVERY, ids=lambda s: f"{s.name}-{s.looks_ahead}")


def run(name, values=Y, x=X, period=1, **settings):
    return SMOOTHERS[name](**settings).apply(x, values, period)


def test_moving_averages_equal_their_definitions():
    rolling = pd.Series(Y).rolling
    assert run("moving_average", window=5, align="trailing") == pytest.approx(rolling(5, 1).mean())
    assert run("moving_average", window=5) == pytest.approx(rolling(5, 1, center=True).mean())
    assert run("moving_average", window=4)[10] == pytest.approx(Y[8:13] @ [1, 2, 2, 2, 1] / 8)
    assert run("weighted_average", window=3, align="trailing")[10] == pytest.approx(Y[8:11] @ [1, 2, 3] / 6)
    assert run("weighted_average", window=5)[10] == pytest.approx(Y[8:13] @ [1, 2, 3, 2, 1] / 9)
    assert run("moving_median", window=5)[10] == pytest.approx(np.median(Y[8:13]))


def test_exponential_and_holt_equal_statsmodels():
    assert run("exponential", alpha=0.2) == pytest.approx(pd.Series(Y).ewm(alpha=0.2, adjust=False).mean())
    start = {"initialization_method": "known", "initial_level": Y[0], "initial_trend": 0}
    holt = ExponentialSmoothing(Y[1:], trend="add", **start).fit(0.3, 0.1, optimized=False)
    assert run("holt", alpha=0.3, beta=0.1)[1:] == pytest.approx(holt.level)


def test_holt_winters_equals_r():
    # HoltWinters(AirPassengers, 0.3, 0.1, 0.2, l.start = mean(y[1:12]), b.start = 0, s.start = y[1:12] - l.start)
    table = core.smooth(core.sample("airline"), "holt_winters", alpha=0.3, beta=0.1, gamma=0.2)
    assert table["smooth"].iloc[-1] == pytest.approx(494.7034067357 - 39.1587920623)


@pytest.mark.parametrize("penalty", [6.25, 1600, 129_600])
def test_hodrick_prescott_equals_statsmodels(penalty):
    assert run("hodrick_prescott", penalty=penalty) == pytest.approx(hpfilter(Y, penalty)[1], abs=1e-6)


def test_savitzky_golay_equals_scipy():
    assert run("savitzky_golay", window=15, degree=3) == pytest.approx(signal.savgol_filter(Y, 15, 3))


def test_butterworth_keeps_long_cycles_and_drops_short_ones():
    steps = np.arange(2_000.0)
    slow, edge, fast = (np.sin(2 * np.pi * steps / period) for period in (200, 20, 4))
    smooth = run("butterworth", slow + edge + fast, steps, cutoff=20, order=4)
    assert smooth[200:-200] == pytest.approx((slow + edge / 2)[200:-200], abs=1e-3)


def test_splines_equal_scipy_on_uneven_times():
    x = X + 0.3 * np.sin(X**2)
    assert run("smoothing_spline", x=x, penalty=30) == pytest.approx(interpolate.make_smoothing_spline(x, Y, lam=30)(x))
    heavy = interpolate.make_smoothing_spline(x, Y, lam=1e5)(x)
    assert run("smoothing_spline", x=x, penalty=1e5) == pytest.approx(heavy, abs=1e-3)
    knots = np.pad(np.quantile(x, np.linspace(0, 1, 8)), 3, "edge")
    assert run("regression_spline", x=x, knots=6) == pytest.approx(interpolate.make_lsq_spline(x, Y, knots)(x))


def test_kalman_equals_statsmodels_across_gaps():
    values = np.where((X > 40) & (X < 50), np.nan, Y)
    fit = UnobservedComponents(values, "local level", use_exact_diffuse=True).smooth([10, 1])
    assert run("kalman", values, noise=10) == pytest.approx(fit.level.smoothed)
    assert run("kalman", values, noise=10, two_sided=False) == pytest.approx(fit.level.filtered)


@every_smoother
def test_each_says_truly_whether_it_uses_later_values(smoother):
    changed = np.where(X > 80, Y + 50 * np.cos(X), Y)
    before, after = (smoother.apply(X, values, 12)[:81] for values in (Y, changed))
    assert np.allclose(before, after, rtol=0, atol=1e-9) != smoother.looks_ahead


@every_smoother
def test_results_scale_with_the_data(smoother):
    plain = smoother.apply(X, Y, 12)
    assert smoother.apply(X, Y * 1e-9, 12) * 1e9 == pytest.approx(plain)
    assert smoother.apply(X, Y + 1e12, 12) - 1e12 == pytest.approx(plain, abs=1e-2)
    assert smoother.apply(X, np.full(150, 7.0), 12) == pytest.approx(7)


@every_smoother
def test_any_short_gappy_or_uneven_series_gets_a_smooth_at_every_value(smoother):
    rng = np.random.default_rng(0)
    for length in [1, 2, 3, 4, 5, 8, 13, 30, 200] * 2:
        x = np.sort(rng.uniform(0, length, length).round(1)) if rng.random() < 0.5 else np.arange(length * 1.0)
        values = np.where(rng.random(length) < 0.25, np.nan, rng.normal(size=length))
        amounts = smoother.amounts(length)
        for amount in (amounts[0], amounts[-1]):
            smooth = smoother.replace(**{smoother.amount: amount}).apply(x, values, 4)
            assert np.abs(smooth[~np.isnan(values)]).max(initial=0) < 20


@pytest.mark.parametrize("name", ["loess", "moving_average", "hodrick_prescott", "kalman"])
@pytest.mark.parametrize("memory", [0, 0.7])
def test_the_suggested_amount_finds_the_curve_and_not_the_noise(name, memory):
    rng, x, smoother = np.random.default_rng(2), np.arange(600.0), SMOOTHERS[name]()
    truth, suggested, best = 4 * np.sin(x / 45), [], []
    for _ in range(6):
        values = truth + signal.lfilter([1], [1, -memory], rng.normal(size=600))
        options = [smoother.replace(**{smoother.amount: amount}) for amount in smoother.amounts(600)[::3]]
        misses = [np.std(one.apply(x, values) - truth) for one in (suggest(smoother, x, values), *options)]
        suggested.append(misses[0])
        best.append(min(misses))
    assert np.mean(suggested) < 1.4 * np.mean(best)


def test_the_default_smooth_leaves_the_season_behind():
    table = core.smooth(dated(seasonal(180)))
    assert np.abs(table["smooth"] - (100 + 0.2 * np.arange(180)))[12:-12].max() < 1.5


def test_a_panel_is_smoothed_series_by_series_with_gaps_kept():
    first, second = dated(np.where(X == 9, np.nan, Y)), dated(2 * Y).iloc[30:]
    table = core.smooth(dataset({"a": first, "b": second}), "loess", span=0.3, band=True)
    assert list(table) == ["series", "time", "value", "smooth", "lo_95", "hi_95"]
    assert table["value"].isna().sum() == 1
    assert table["smooth"][150:].tolist() == pytest.approx(run("loess", 2 * Y[30:], X[30:], span=0.3))
    assert (table["lo_95"] < table["smooth"]).all()


def test_irregular_readings_are_smoothed_at_their_own_times():
    seconds = np.cumsum(np.random.default_rng(3).exponential(5_000, 200)).round()
    readings = pd.DataFrame({"at": pd.Timestamp("2024-01-01") + pd.to_timedelta(seconds, "s"), "level": seconds / 7})
    table = core.smooth(core.read(readings), "loess", span=0.3)
    assert table["time"].tolist() == readings["at"].tolist()
    assert table["smooth"].tolist() == pytest.approx(seconds / 7)


@pytest.mark.parametrize(
    ("method", "settings", "words"),
    [("lowess", {}, "no smoother named"), ("loess", {"span": 0}, "'span'"), ("loess", {"frac": 1}, "no such setting")],
)
def test_a_bad_choice_is_named(method, settings, words):
    with pytest.raises(core.LagwiseError, match=words):
        core.smooth(dated(Y), method, **settings)

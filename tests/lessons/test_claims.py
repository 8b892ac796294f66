"""What each lesson tells its students is true, on many draws and against independent code."""

import numpy as np
import pandas as pd
import pytest
from scipy.stats import norm
from statsmodels.tsa.arima.model import ARIMA
from statsmodels.tsa.stattools import acf, adfuller, pacf

from core.lessons.fancy import PLANTED, SIZES, learning_curves
from core.lessons.guessing import PUZZLES
from core.lessons.registry import LESSONS
from core.lessons.shop import TRAINING
from core.lessons.smoothing import SPANS, STEPS, rolling_against_ma
from core.smoothing.loess import Loess

pytestmark = pytest.mark.filterwarnings("ignore::FutureWarning")


def draws(name, count=20, **settings):
    return [LESSONS[name](draw=draw, **settings) for draw in range(count)]


@pytest.mark.parametrize("form", ["Additive", "Multiplicative"])
def test_a_decomposition_recovers_the_parts_that_went_in(form):
    for lesson in draws("parts", 5, form=form):
        values, true = lesson.built()
        found = lesson.recovered(values)
        assert np.abs(found["Trend"] / true["Trend"] - 1).mean() < 0.02
        assert np.corrcoef(found["Season"], true["Season"])[0, 1] > 0.97


@pytest.mark.parametrize(("form", "growth"), [("Additive", 1), ("Multiplicative", 3)])
def test_only_multiplicative_swings_grow_with_the_level(form, growth):
    values, parts = LESSONS["parts"](form=form, noise=0, growth=200).built()
    swings = values - parts["Trend"]
    assert np.ptp(swings[-12:]) / np.ptp(swings[:12]) == pytest.approx(growth, rel=0.2)


@pytest.mark.parametrize("settings", [{"swing": 0}, {}, {"growth": 0, "swing": 0, "form": "Multiplicative"}])
def test_a_part_that_was_left_out_is_drawn_flat(settings):
    for trace in LESSONS["parts"](noise=0, **settings).scene().chart.data:
        assert not 0 < np.ptp(trace.y) < 1e-3


def test_the_two_tests_mostly_tell_noise_a_walk_and_a_trend_apart():
    def share(name, test, around="A level"):
        lessons = draws("stationarity", 40, around=around)
        return np.mean([getattr(one.tested(one.series()[name]), test).p_value < 0.05 for one in lessons])

    assert share("White noise", "adf") > 0.95 and share("White noise", "kpss") < 0.15
    assert share("Random walk", "adf") < 0.15 and share("Random walk", "kpss") > 0.6
    assert share("Trend and noise", "kpss") > 0.95
    assert share("Trend and noise", "adf", "A trend") > 0.95


@pytest.mark.parametrize(("length", "least", "most"), [(50, 0, 0.25), (1_000, 0.95, 1)])
def test_adf_needs_a_long_series_to_notice_a_slow_return(length, least, most):
    lessons = draws("stationarity", 30, memory=0.95, length=length)
    assert least <= np.mean([adfuller(one.series()["Fading shocks"])[1] < 0.05 for one in lessons]) <= most


@pytest.mark.parametrize(
    ("wander", "trend", "least", "most"),
    [
        (0, "Fit a line", -0.1, 0.1),
        (0, "Difference", -0.6, -0.4),
        (4, "Fit a line", 0.85, 1),
        (4, "Difference", -0.15, 0.1),
    ],
)
def test_the_right_tool_depends_on_the_kind_of_trend(wander, trend, least, most):
    lessons = draws("removing", 10, wander=wander, trend=trend, pairs=2)
    assert least < np.mean([acf(one.left(), nlags=1)[1] for one in lessons]) < most


def test_a_resemblance_that_is_passed_on_shows_in_the_acf_alone():
    series = [one.series() for one in draws("acf_pacf", first=0.8, second=0)]
    assert np.mean([acf(values, nlags=2)[2] for values in series]) == pytest.approx(0.64, abs=0.03)
    assert np.mean([pacf(values, 2)[2] for values in series]) == pytest.approx(0, abs=0.03)


@pytest.mark.parametrize("lag", [1, 2, 5])
def test_the_tilt_of_what_is_left_is_the_partial_autocorrelation(lag):
    lesson = LESSONS["acf_pacf"](lag=lag, second=-0.5)
    assert np.corrcoef(*lesson.pairs()[1])[0, 1] == pytest.approx(pacf(lesson.series(), lag)[lag], abs=0.02)


def test_the_fitted_arma_recovers_the_rules_of_the_shop():
    fits = [one.fit() for one in draws("arma", 10)]
    assert np.mean([fit.shares for fit in fits], axis=0) == pytest.approx([85, 40, 20], abs=2.5)
    ar, *ma = ARIMA(fits[0].stock[:TRAINING], order=(1, 0, 2)).fit().params[1:4]
    assert fits[0].shares == pytest.approx(100 * np.array([ar, -ma[0], -ma[1]]), abs=0.5)


@pytest.mark.parametrize("shares", [(0, 60, 0), (0, 0, 0), (50, 50, 0), (70, 40, 20), (95, 60, 30)])
def test_the_fit_finds_only_shares_that_a_shop_could_have(shares):
    for lesson in draws("arma", 6, **dict(zip(("carried", "first", "second"), shares, strict=True))):
        fit = lesson.fit()
        assert fit.shares.min() >= 0 and fit.shares[0] < 99 and fit.shares[1:].sum() < 100
        assert fit.errors("Test")[1] == pytest.approx(10, rel=0.08)
        assert shares != (0, 60, 0) or fit.shares == pytest.approx(shares, abs=15)


def test_the_arma_beats_the_mean_a_day_ahead_and_becomes_it_in_a_month():
    for fit in (one.fit() for one in draws("arma", 5)):
        for by_mean, by_model in map(fit.errors, ("Training", "Test")):
            assert by_model < 0.95 * by_mean
            assert by_model == pytest.approx(10, rel=0.08), "the spread of a day's production"
        assert fit.ahead[29] == pytest.approx(fit.mean, abs=0.3)


@pytest.mark.parametrize("puzzle", range(1, len(PUZZLES) + 1))
def test_a_puzzle_s_own_order_beats_every_other_that_is_no_larger(puzzle):
    p, q = map(len, PUZZLES[puzzle - 1])
    guesses = [(ar, ma) for ar in range(3) for ma in range(3) if ar + ma <= p + q]
    scores = {(ar, ma): LESSONS["orders"](puzzle=puzzle, p=ar, q=ma).checked()[1] for ar, ma in guesses}
    assert min(scores, key=scores.get) == (p, q)


def test_a_guess_has_the_textbook_aicc():
    lesson = LESSONS["orders"](puzzle=8, p=2, q=0)
    centred = lesson.series() - lesson.series().mean()
    assert lesson.checked()[1] == pytest.approx(ARIMA(centred, order=(2, 0, 0), trend="n").fit().aicc, abs=0.1)


@pytest.mark.parametrize("noise", [0.2, 1, 3])
@pytest.mark.parametrize("span", [0.05, 0.5, 0.8])
def test_the_dot_for_the_chosen_span_is_on_its_axis(span, noise):
    chart = LESSONS["smoothing"](span=span, noise=noise).scene().chart
    (dot,) = chart.select_traces({"name": "Your span"})
    assert 0 < dot.y[0] < chart.layout.yaxis2.range[1]


@pytest.mark.parametrize("centre", [0, 42, 99])
def test_the_local_line_meets_loess_at_its_centre(centre):
    lesson = LESSONS["smoothing"](centre=centre)
    smooth = Loess(span=lesson.span, degree=1).apply(STEPS, lesson.series())
    assert lesson.local_fit()[1][centre] == pytest.approx(smooth[centre], abs=0.1)


def test_a_wider_span_trades_variance_for_bias_and_pays_when_there_is_more_noise():
    (bias, variance), (_, noisier) = (LESSONS["smoothing"](noise=noise).trade_off() for noise in (1, 3))
    assert np.all(np.diff(bias) > 0) and np.all(np.diff(variance) < 0)
    assert SPANS[0] < SPANS[np.argmin(bias + variance)] < SPANS[np.argmin(bias + noisier)] < SPANS[-1]


def test_a_rolling_mean_is_no_ma_model():
    rolling, model = np.mean([list(rolling_against_ma(draw).values()) for draw in range(5)], axis=0)
    assert model == pytest.approx(1, abs=0.05), "the spread of the shocks"
    assert rolling > 1.15 * model


@pytest.mark.parametrize(
    ("weight", "raised", "top", "stretch"),
    [
        ("alpha", 0.7, 0.95, "after the jump"),
        ("beta", 0.15, 0.5, "on the climb"),
        ("gamma", 0.7, 0.9, "in the new season"),
    ],
)
def test_each_weight_helps_after_its_kind_of_change_and_chases_noise_at_its_top(weight, raised, top, stretch):
    before, after, most = (
        pd.DataFrame([one.misses() for one in draws("exponential", **settings)]).mean()
        for settings in ({}, {weight: raised}, {weight: top})
    )
    assert after[stretch] < 0.85 * before[stretch]
    assert most["while calm"] > after["while calm"] > before["while calm"]


@pytest.mark.parametrize("horizon", [1, 5])
def test_the_table_holds_only_what_was_known_at_the_origin(horizon):
    table = LESSONS["lags"](horizon=horizon).table()
    for lag, column in enumerate(table.columns[1:]):
        np.testing.assert_array_equal(table[column].iloc[-24:], table["target"].shift(horizon + lag).iloc[-24:])


def test_hour_23_lies_next_to_hour_0_only_on_a_circle():
    plain, circle = LESSONS["lags"](), LESSONS["lags"](encoding="Sine and cosine")
    assert (plain.distance(23, 0), plain.distance(23, 22)) == (23, 1)
    assert [circle.distance(23, 0), circle.distance(23, 22)] == pytest.approx([2 * np.sin(np.pi / 24)] * 2)


@pytest.mark.parametrize("scheme", ["Expanding", "Sliding", "Blocked"])
def test_a_shuffled_split_scores_better_than_it_deserves(scheme):
    for lesson in draws("leakage", 3, scheme=scheme):
        errors = lesson.errors()
        assert errors["Shuffled"] < 0.5 * errors["Future"]
        assert errors["By time"] == pytest.approx(errors["Future"], rel=0.15)
        assert all(training.max() < test.min() for training, test in lesson.splits()["By time"])


def test_shuffling_does_not_flatter_on_unrelated_days():
    errors = LESSONS["leakage"](memory=0).errors()
    assert errors["Shuffled"] == pytest.approx(errors["Future"], rel=0.07)


def test_a_band_keeps_its_promise_until_the_process_changes_and_refitting_restores_it():
    lessons = draws("bands", noise=2)
    once, again = (np.array([one.inside(refit) for one in lessons]) for refit in (False, True))
    assert once[:, :200].mean() == pytest.approx(0.8, abs=0.02)
    assert once[:, 200:].mean() == pytest.approx(2 * norm.cdf(norm.ppf(0.9) / 2) - 1, abs=0.03)
    assert again[:, 270:].mean() == pytest.approx(0.8, abs=0.03)


@pytest.mark.parametrize("shape", PLANTED)
def test_a_filter_responds_most_to_its_own_shape(shape):
    assert {int(one.response()[1].argmax()) for one in draws("fancy", shape=shape)} == {PLANTED[shape]}


@pytest.mark.parametrize(("rule", "winner_with_most"), [(0, "linear"), (0.3, "network")])
def test_more_data_changes_the_winner_only_if_there_is_more_to_learn(rule, winner_with_most):
    for draw in range(5):
        linear, network = learning_curves(rule, draw)
        assert linear[SIZES.index(50)] < network[SIZES.index(50)]
        assert ("linear" if linear[-1] < network[-1] else "network") == winner_with_most

import itertools
from dataclasses import replace

import numpy as np
import pytest
from scipy.linalg import toeplitz
from statsmodels.datasets import nile
from statsmodels.tsa.arima_process import arma_acovf

import core
from core.patterns.breaks import Problem, Regression, posterior
from core.patterns.changes import find_changes
from core.patterns.find import find_patterns
from core.patterns.settings import ChangeSearch
from core.recipe import Recipe
from tests.support import dated, seasonal

from .simulations import SEASONAL, changes_in, f1, plain, with_changes


def changes(values, periods=(), **settings):
    return find_changes(np.asarray(values, float), periods, ChangeSearch(**settings)).changes


def noise(length, seed=0):
    return np.random.default_rng(seed).normal(size=length)


@pytest.mark.parametrize("kind", ["level", "trend", "spread"])
def test_planted_changes_are_found_with_an_f1_of_nine_tenths(kind):
    cases, kinds = [], []
    for seed in range(36):
        series, planted = with_changes(seed, kind)
        found = changes_in(series.values, series.step)
        cases.append(([one.at for one in found], planted, 3 if kind == "level" else len(series.signal) // 20))
        kinds += [one.kind for one in found]
    assert f1(cases) >= 0.9
    assert kinds.count(kind) >= 0.9 * len(kinds)


def test_trend_season_and_autocorrelation_raise_a_false_alarm_at_most_one_time_in_twenty():
    assert np.mean([bool(changes_in(series.values, series.step)) for series in map(plain, range(120))]) <= 0.05


@pytest.mark.parametrize(
    "make",
    [
        lambda rng: rng.normal(size=200).cumsum(),
        lambda rng: rng.poisson(0.2, 200),
        lambda rng: 100 * np.exp(0.01 * np.arange(200) + rng.normal(0, 0.05, 200)),
        lambda rng: 20 * np.linspace(-1, 2, 200) ** 2 + rng.normal(size=200),
        lambda rng: rng.normal(size=200) + 30 * (rng.random(200) < 0.02),
    ],
    ids=["random walk", "sparse counts", "steady growth", "smooth bend", "spikes"],
)
def test_other_series_without_a_change_rarely_get_one(make):
    assert sum(bool(changes(make(np.random.default_rng(seed)))) for seed in range(15)) <= 2


@pytest.mark.parametrize(("step", "make"), SEASONAL.values(), ids=SEASONAL)
def test_a_season_that_grows_or_has_come_under_twice_is_no_change_and_hides_none(step, make):
    assert sum(bool(changes_in(make(np.random.default_rng(seed)), step)) for seed in range(15)) <= 2
    values = make(np.random.default_rng(0))
    values[(at := len(values) * 3 // 5) :] *= 1.5
    assert [one.at for one in changes_in(values, step) if one.kind == "level"] == [pytest.approx(at, abs=2)]


def test_a_trend_that_bends_after_its_last_change_says_where_it_ends():
    steps = np.arange(240)
    kinked = -3 * np.maximum(steps - 119, 0) + 0.01 * noise(240)
    *_, way, slope, _, _ = find_patterns(dated(kinked + steps**2 / 100)).changes.bend.split()
    assert (way, float(slope)) == ("rising", pytest.approx(12 * (2 * 239 / 100 - 3), rel=0.05))
    assert not find_patterns(dated(kinked + steps)).changes.bend


def test_two_changes_close_together_each_get_their_own_probability():
    series = dated(noise(400) + 9 * ((np.arange(400) >= 200) & (np.arange(400) < 220)), "D")
    likely = core.find_patterns(series).chances.likely.query("probability > 0.9")
    assert sorted(likely["time"]) == list(series.index[[200, 220]])
    assert (likely["earliest"] == likely["latest"]).all()


def test_the_nile_fell_after_1898():
    found = find_patterns(dated(nile.load_pandas().data["volume"], "YS", "1871"))
    assert list(found.changes.table["kind"]) == ["level"]
    assert found.changes.table["description"][0].startswith("After 1898 the level fell by 2")
    top = found.chances.likely.iloc[0]
    assert (top.kind, top.time.year) == ("level", 1899)
    assert top.probability > 0.5


def test_a_long_series_gets_the_exact_step_though_it_is_searched_in_blocks():
    (found,) = changes(seasonal(20_000, 24, slope=0) + 8 * (np.arange(20_000) >= 12_345), (24,))
    assert (found.at, found.after - found.before) == (12_345, pytest.approx(8, rel=0.05))


def test_sizes_are_given_in_the_series_units_and_its_calendar():
    steps = np.arange(240)
    table = find_patterns(dated(steps - 3 * np.maximum(steps - 119, 0) + 0.01 * noise(240))).changes.table
    assert list(table["description"]) == ["After Dec 2009 the trend went from rising 12 a year to falling 24 a year."]
    (found,) = changes(noise(1_000) * np.repeat([2, 8], 500))
    assert (found.kind, found.before, found.after) == ("spread", pytest.approx(2, rel=0.1), pytest.approx(8, rel=0.1))


@pytest.mark.parametrize("scale", [1e-9, 1, 1e12])
def test_a_perfect_step_is_one_change_at_any_scale(scale):
    assert [(one.kind, one.at) for one in changes(scale * np.repeat([-1, 2], [40, 60]))] == [("level", 40)]
    assert not changes(scale * np.ones(100))
    assert not changes(scale * np.arange(100))
    assert not changes(scale * np.tile([1, 5, 2, 0], 25), (4,))


def test_a_filled_gap_is_no_change():
    values = noise(300)
    values[100:180] = np.nan
    assert find_patterns(dated(values, "D")).changes.table.empty


def test_sensitivity_and_the_shortest_regime_decide_what_counts():
    values = noise(200) + 1.5 * (np.arange(200) >= 100)
    assert not changes(values, sensitivity=1)
    assert changes(values, sensitivity=9)
    pulse = noise(200) + 8 * (abs(np.arange(200) - 100) < 6)
    assert [one.at for one in changes(pulse)] == [95, 106]
    assert np.all(np.diff([one.at for one in changes(pulse, shortest=40) if one.kind == "level"]) >= 40)


def test_training_from_a_change_leaves_no_change():
    series = dated(noise(200) + 6 * (np.arange(200) >= 120))
    recipe = Recipe().set("preparation.start", find_patterns(series).changes.table["time"][0].date())
    assert len(find_patterns(series, recipe=recipe).changes.steps) == 80
    assert find_patterns(series, recipe=recipe).changes.table.empty


def small_problem(noises):
    line = np.linspace(-1, 1, 24)
    values = noise(24, 1) + 1.5 * (np.arange(24) >= 10)
    return Problem(values, np.linalg.qr(np.vander(line, 2))[0], line**2, True, False, 3, 5.0, noises, np.ones(24))


def dense_cost(problem, model, terms):
    """The restricted likelihood, from the noise's whole covariance matrix."""
    covariance = toeplitz(arma_acovf([1, -model[0]], [1, -model[1]], len(problem)))
    whiten = np.linalg.inv(np.linalg.cholesky(covariance))
    fixed, design = whiten @ problem.fixed, whiten @ np.column_stack([problem.fixed, *map(problem.column, terms)])
    error = np.linalg.lstsq(design, whiten @ problem.values)[1][0]
    determinants = np.linalg.slogdet(covariance)[1] + np.linalg.slogdet(fixed.T @ fixed)[1]
    return (len(problem) - 2) * np.log(error) + determinants + problem.penalties[list(terms)].sum() + 3 * bool(model[1])


@pytest.mark.parametrize("model", [(0, 0), (0.7, 0), (0.999, 0.55), (0.55, -0.35)])
def test_the_quick_scan_equals_dense_generalised_least_squares(model):
    problem = small_problem([model])
    costs, without = Regression(problem, model).additions([10, 40])
    assert without == pytest.approx(dense_cost(problem, model, [10, 40]))
    for term in (4, 15, 31, problem.bend_term):
        assert costs[term] == pytest.approx(dense_cost(problem, model, [10, 40, term]))


def test_sampled_probabilities_equal_those_from_listing_every_case():
    problem = replace(small_problem([(0, 0), (0.5, 0)]), kinks=False)
    terms = np.flatnonzero(np.isfinite(problem.penalties))
    pairs = [(a, b) for a, b in itertools.combinations(terms, 2) if b - a >= 3 or b == problem.bend_term]
    exact, total = np.zeros(problem.bend_term + 1), 0
    for model, chosen in itertools.product(problem.noises, [(), *zip(terms), *pairs]):
        # Two slots hold one term, or two, in two ways, and each term has a prior weight of a half.
        weight = (1, 1, 0.5)[len(chosen)] * np.exp(-dense_cost(problem, model, chosen) / 2)
        exact[list(chosen)] += weight
        total += weight
    np.testing.assert_allclose(posterior(problem, (0, 0), [], 2, 600), exact / total, atol=0.02)


def test_the_probability_gathers_at_a_planted_change_and_nowhere_in_noise():
    quiet, shifted = (find_patterns(dated(seasonal(200) + size * (np.arange(200) >= 80))).chances for size in (0, 6))
    assert shifted.table["level"][79:82].sum() > 0.95
    assert quiet.table[["level", "trend", "spread"]].to_numpy().sum() < 0.5


def test_two_summers_that_dip_at_different_times_are_no_change_of_level():
    assert "level" not in list(find_patterns(core.sample("bikes")).changes.table["kind"])

import numpy as np
import pandas as pd
import pytest
from scipy.signal import lfilter

import core
from core.diagnostics.bench import shortest_chain, stage
from core.diagnostics.bench_steps import STEPS
from core.diagnostics.decompose import decompose
from core.diagnostics.giveaways import giveaways
from core.diagnostics.orders import suggest_orders
from core.diagnostics.places import year_over_year
from core.diagnostics.relations import relate
from core.diagnostics.settings import Decomposing
from core.diagnostics.shifts import find_shifts
from tests.support import dataset, dated, seasonal

T = np.arange(144)


def found(values, freq="MS"):
    return {finding.topic: finding for finding in core.explore(dated(values, freq)).findings}


def noises(count=100, length=144):
    return np.random.default_rng(0).normal(size=(count, length))


def subject(values, freq="MS"):
    return core.explore(dated(values, freq)).subject


def test_white_noise_has_no_pattern():
    assert sum(list(found(noise)) == ["nothing"] for noise in noises()) >= 95


def test_planted_trends_are_found_and_not_called_shifts():
    results = [found(0.025 * T + 3 * np.sin(np.pi * T / 6) + noise) for noise in noises()]
    assert sum("trend" in topics and "shift" not in topics for topics in results) >= 95


def test_planted_shifts_are_found_and_dated():
    hits = 0
    for at, noise in enumerate(noises(), 20):
        shift = found(4 * (at <= T) + 0.02 * T + 3 * np.sin(np.pi * T / 6) + noise).get("shift")
        hits += bool(shift and len(shift.marks) == 1 and abs(shift.marks[0] - at) <= 2)
    assert hits >= 95


def test_random_walks_are_seldom_given_a_trend_or_a_shift():
    results = [found(np.cumsum(noise)) for noise in noises()]
    assert max(sum(topic in topics for topics in results) for topic in ("trend", "shift")) <= 5


def test_smooth_curves_are_not_staircases():
    assert sum(bool(find_shifts(6 * np.sin(T / 25) + noise)) for noise in noises()) <= 5


def test_the_teeth_of_a_saw_are_not_new_levels():
    assert find_shifts(np.arange(500) % 110 / 10 + noises(1, 500)[0]) == []
    assert len(find_shifts(6 * (np.arange(500) // 110 % 2) + noises(1, 500)[0])) == 4


def test_shifts_in_a_long_series_are_placed_to_the_step():
    steps = np.arange(50_000)
    shifts = find_shifts(noises(1, 50_000)[0] + 6 * (steps >= 12_345) - 9 * (steps >= 40_001))
    assert [(shift.at, round(shift.size)) for shift in shifts] == [(12_345, 6), (40_001, -9)]


def test_rates_and_peaks_are_in_the_units_of_the_data():
    assert found(5 * T - 100.0)["trend"].headline == "It rises by about 60 a year"
    assert found(100 * 1.2 ** (T / 12))["trend"].headline == "It rises by about 20% a year"
    fridays = 100 + 14 * (pd.date_range("2000-01-01", periods=140).dayofweek == 4)
    assert found(fridays, "D")["season"].detail.startswith("It peaks on Fridays, 12% above the average")


def test_growing_swings_make_the_decomposition_multiplicative():
    growing, steady = core.explore(core.sample("airline")), core.explore(dated(seasonal(144, slope=2)))
    assert (growing.multiplicative, steady.multiplicative) == (True, False)
    assert "swings" in [finding.topic for finding in growing.findings]
    for explored, join in ((growing, np.prod), (steady, np.sum)):
        table = explored.decomposition
        assert join(table[["trend", "season_12", "remainder"]].to_numpy(), axis=1) == pytest.approx(table["value"])
        assert join(table[["adjusted", "season_12"]].to_numpy(), axis=1) == pytest.approx(table["value"])


def test_gaps_keep_the_grid_and_are_marked():
    whole = dated(seasonal(144))
    explored = core.explore(whole.drop(whole.index[[20, 21, 22, 90]]))
    assert explored.decomposition["time"].tolist() == whole.index.tolist()
    assert np.flatnonzero(explored.decomposition["filled"]).tolist() == [20, 21, 22, 90]
    assert explored.acf.to_numpy() == pytest.approx(core.explore(whole).acf.to_numpy(), abs=0.02)
    assert "4 missing values. That is 2.8% of the series, in 2 gaps; the longest is 3 months" in str(explored)


def test_daily_patterns_follow_the_local_clock_and_a_skipped_hour_is_no_gap():
    times = pd.date_range("2024-03-15", periods=800, freq="h", tz="Europe/Paris")
    explored = core.explore(pd.Series(10 + 10 * (times.hour == 8) + 0.1 * noises(1, 800)[0], times))
    assert "It peaks at 08:00" in str(explored)
    assert explored.strengths["season_24"] > 0.99
    assert "missing" not in str(explored)


def test_a_spike_is_an_outlier_and_sparse_demand_is_not():
    assert found(seasonal(144) + 30 * (T == 70))["outliers"].marks == (70,)
    sparse = found(np.random.default_rng(0).poisson(6, 144) * (noises(1)[0] > 0.5))
    assert "intermittency" in sparse
    assert "outliers" not in sparse


def test_a_panel_is_explored_by_the_name_of_a_series():
    panel = dataset({"flat": dated(noises(1)[0]), "waves": dated(seasonal(144))})
    assert [core.explore(panel, name).periods for name in (None, "waves")] == [(), (12,)]


def test_year_over_year_compares_like_with_like():
    assert year_over_year(subject((2 + np.sin(np.pi * T / 6)) * 1.1 ** (T // 12))).tolist() == pytest.approx(
        [0.1] * 132
    )


@pytest.mark.parametrize(
    ("ma", "ar", "name"),
    [
        ([1], [1, -0.7], "(1,0,0)"),
        ([1], [1, -0.5, -0.3], "(2,0,0)"),
        ([1, -0.6], [1, -1], "(0,1,1)"),
        ([1], [1], "(0,0,0)"),
    ],
)
def test_the_suggested_orders_are_mostly_the_true_ones(ma, ar, name):
    splits = [decompose(subject(lfilter(ma, ar, noise), "W"), Decomposing()) for noise in noises(20, 400)]
    assert sum(suggest_orders(split).name == f"ARIMA{name}" for split in splits) >= 13


def test_the_shortest_chain_suits_the_series():
    noise = noises(2, 300)[1]
    cases = {(): noise, ("detrend",): noise + np.arange(300) / 5, ("difference",): np.cumsum(noise)}
    cases["seasonal_means",] = seasonal(300, slope=0)
    for names, values in cases.items():
        assert tuple(step.name for step in shortest_chain(subject(values))) == names


def test_each_bench_step_removes_what_it_is_for():
    wave, series = np.sin(np.pi * T / 6), subject(seasonal(144))
    for step, values in (
        ({"kind": "detrend", "shape": "quadratic"}, T**2.0),
        ("hodrick_prescott", 3.0 * T),
        ("difference", 3.0 * T),
        ("seasonal_difference", wave + T),
        ("seasonal_means", wave**3),
        ("fourier", wave**3),
    ):
        assert STEPS.parse(step).apply(values, [12]).std() < 1e-6
    assert STEPS.parse({"kind": "box_cox", "power": 0}).apply(T + 1.0, []) == pytest.approx(np.log(T + 1))
    assert [stage(series, (STEPS.parse(kind),)).seasons for kind in ("detrend", "fourier")] == [(12,), ()]


def related(target, other):
    data = core.prepare(dataset(dated(target, "D"), other=other))
    return relate(data, core.explore(data).subject, "other")


def test_a_leading_column_is_found_with_its_lag():
    cause, noise = np.cumsum(noises(2, 303), axis=1)
    relation = related(2 * cause[:-3] + noise[3:], cause[3:])
    assert (relation.strongest, relation.helps("forward"), relation.helps("reverse")) == (3, True, False)


def test_shared_trends_and_seasons_make_no_link():
    shared = np.arange(200) + 5 * np.sin(2 * np.pi * np.arange(200) / 7)
    relations = [related(*(shared + np.cumsum(pair, axis=1))) for pair in noises(80, 200).reshape(40, 2, 200)]
    assert sum(relation.strongest is not None for relation in relations) <= 5
    assert sum(relation.helps("forward") for relation in relations) <= 5


def test_columns_that_give_the_target_away_are_named_and_others_are_not():
    price, units, other = 50 + np.cumsum(noises(3), axis=1)
    target = pd.Series(price * units)
    columns = {"price": price, "units": units, "other": other, "row": T, "thousands": target / 1_000}
    columns |= {
        "next": target.shift(-1),
        "last": target.shift(1),
        "growth": target.pct_change(),
        "sum": target.cumsum(),
    }
    flagged = giveaways(core.prepare(dataset(dated(target), **columns)))
    assert [one.columns for one in flagged] == [("thousands",), ("growth",), ("sum",), ("next",), ("price", "units")]
    assert not giveaways(core.prepare(core.sample("macro")))


@pytest.mark.parametrize("months", [30, 40, 58])
def test_a_few_years_of_a_strong_season_are_not_called_hard_to_forecast(months):
    findings = core.explore(dated(seasonal(months, noise=0.5))).findings
    assert not [each.headline for each in findings if "hard to beat" in each.headline]
    assert any("easier to forecast" in each.headline for each in findings) == (months >= 36)


def test_a_shift_within_two_yearly_cycles_is_not_found_again_a_year_away():
    days, hits = np.arange(730), 0
    for at, noise in zip(range(60, 660, 30), noises(20, 730), strict=True):
        shift = found(50 + 20 * np.sin(2 * np.pi * days / 365) + 20 * (days >= at) + 3 * noise, "D").get("shift")
        hits += bool(shift and len(shift.marks) == 1 and abs(shift.marks[0] - at) <= 2)
    assert hits >= 17


def test_a_climb_at_no_steady_rate_is_still_reported():
    results = [found(np.maximum(T - 90, 0) ** 2 / 200 + np.cumsum(noise) / 5) for noise in noises(10)]
    assert all(topics.keys() & {"trend", "course"} for topics in results)
    assert {topics["course"].headline for topics in results if "course" in topics} == {"It ends well above its start"}


def test_a_smooth_season_makes_a_series_foreseeable_further_on():
    steps = np.arange(8 * 288)
    values = 10 * np.sin(2 * np.pi * steps / 288) + lfilter([1], [1, -0.95], noises(1, len(steps))[0])
    finding = found(values, "5min")["foresight"]
    assert "easier to forecast" in finding.headline and finding.detail.startswith("12 hours ahead")


def test_a_temperature_s_season_is_in_degrees_and_not_in_percent():
    values = 15 + 8 * np.sin(np.pi * T / 6) + noises(1)[0]
    details = [core.explore(dated(values, name=name)).findings[0].detail for name in ("Temperature", "Sales")]
    assert ["%" in detail for detail in details] == [False, True]


def test_one_value_among_zeros_is_not_called_white_noise():
    assert found(np.r_[np.zeros(60), 2, 0, 0], "D")["nothing"].detail == "Only 1 of its 63 values is not zero."


@pytest.mark.parametrize("days", [20, 33, 60])
def test_a_yearly_peak_with_sharp_edges_is_no_shift(days):
    for seed in range(8):
        steps = np.arange(800 + 35 * seed)  # With barely two cycles, the season itself can be missed.
        noise = np.random.default_rng(seed).normal(0, 2, len(steps))
        season = 5 * np.sin(2 * np.pi * steps / 365.25) + 30 * ((steps + 47 * seed) % 365.25 < days)
        assert "shift" not in found(100 + season + noise, "D")


def test_a_shift_beside_a_sharp_season_of_two_cycles_keeps_its_date():
    weeks, hits = np.arange(130), 0
    season = 5 * np.sin(2 * np.pi * weeks / 52.18) + 30 * (weeks % 52.18 > 47.5)
    for at, noise in zip(range(33, 93, 3), noises(20, 130), strict=True):
        shift = found(100 + season + 15 * (weeks >= at) + noise, "W").get("shift")
        hits += bool(shift and len(shift.marks) == 1 and abs(shift.marks[0] - at) <= 2)
    assert hits >= 15


@pytest.mark.parametrize("depth", [-250, 250])
def test_the_edge_of_a_brief_dip_or_spike_is_no_shift(depth):
    steps = np.arange(590)
    for noise in noises(30, 590):
        values = np.sign(depth) * -80 * np.cos(2 * np.pi * (steps - 240) / 380) + lfilter([15], [1, -0.8], noise)
        values[185:188] += depth
        assert not [shift for shift in find_shifts(values) if abs(shift.at - 187) < 5]
        assert 400 in [shift.at for shift in find_shifts(values + 200 * (steps >= 400))]


def test_a_large_shift_near_the_end_is_not_taken_for_a_spike():
    assert [shift.at for shift in find_shifts(noises(1)[0] + 20 * (T >= 140))] == [140]

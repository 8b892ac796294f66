import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.lib.stride_tricks import sliding_window_view
from scipy.sparse.csgraph import minimum_spanning_tree
from scipy.stats import norm, zscore

import core
from core.patterns.find import find_patterns
from core.patterns.repeats import matrix_profile, standardised
from core.patterns.symbols import abba, sax
from core.patterns.topology import dissimilarities, persistence
from core.recipe import Recipe
from tests.support import dataset, dated, seasonal


def noise(*shape, seed=0):
    return np.random.default_rng(seed).normal(size=shape)


def test_the_matrix_profile_equals_a_search_of_every_pair():
    stretches = sliding_window_view(noise(150), 10)
    shapes, places = zscore(stretches, axis=1), np.arange(len(stretches))
    every = np.sqrt(((shapes[:, None] - shapes) ** 2).mean(2))
    every[abs(places[:, None] - places) < 10] = np.inf
    profile, _ = matrix_profile(standardised(stretches), np.ones(len(stretches), bool))
    np.testing.assert_allclose(profile, every.min(1), rtol=1e-5)


def test_a_planted_motif_is_the_first():
    values, shape = noise(600), 6 * noise(30, seed=1)
    for start in (50, 300, 480):
        values[start : start + 30] += shape
    motif = find_patterns(dated(values, "D"), recipe=Recipe().set("patterns.repeats.window", 30)).repeats.motifs[0]
    assert list(np.diff(sorted(motif.starts))) == [250, 180]


@pytest.mark.parametrize("period", [24, 168])
def test_a_reversed_cycle_is_the_first_discord_and_a_gap_is_none(period):
    values = seasonal(period * 40, period, slope=0)
    values[20 * period : 21 * period] = values[20 * period : 21 * period][::-1]
    values[5 * period : 7 * period] = np.nan
    found = find_patterns(dated(values, "h"), recipe=Recipe(periods=(period,))).repeats
    assert abs(found.discords[0].starts[0] - 20 * period) < period


def test_days_are_grouped_into_working_days_and_weekends_from_any_first_hour():
    series = dated(noise(24 * 70), "h", "2024-01-03 07:00")
    series += 10 * np.exp(-((series.index.hour - np.where(series.index.dayofweek < 5, 8, 14)) ** 2) / 8)
    found = find_patterns(series).intervals
    assert list(found.table["group"] == 2) == list(found.table["start"].dt.dayofweek >= 5)
    assert found.describe(1).endswith("mostly Saturdays and Sundays.")
    assert found.describe(0).endswith("mostly Mondays, Tuesdays, Wednesdays, Thursdays and Fridays.")
    assert "hardly apart" not in found.headline


def test_groups_cut_from_noise_are_said_to_mean_little():
    assert "hardly apart" in find_patterns(dated(noise(24 * 70), "h")).intervals.headline


@settings(max_examples=40)
@given(
    seed=st.integers(0, 10_000),
    length=st.integers(8, 400),
    shape=st.sampled_from([np.asarray, np.cumsum, np.sign, lambda values: values**5, np.sort]),
    tolerance=st.floats(0.01, 2),
    letters=st.integers(2, 13),
)
def test_what_abbas_string_alone_gives_back_is_within_the_tolerance(seed, length, shape, tolerance, letters):
    values = zscore(shape(np.append([-1, 1], noise(length, seed=seed))))
    spelled = abba(values, tolerance, letters)
    knots = np.vstack([[0, values[0]], spelled.alphabet[spelled.codes]]).cumsum(0)
    decoded = np.interp(np.arange(len(values)), *knots.T)
    np.testing.assert_allclose(decoded, spelled.rebuilt, atol=1e-9)
    assert np.sqrt(np.mean((decoded - values) ** 2)) <= tolerance


def test_abba_spells_a_zigzag_with_two_letters():
    zigzag = np.interp(np.arange(161), np.arange(0, 161, 20), [0, 1] * 4 + [0])
    assert "".join(abba(zscore(zigzag), 0.01, 8).letters) in ("abababab", "babababa")


def test_sax_uses_gaussian_breakpoints_and_1d_sax_adds_the_slope():
    values = zscore(noise(120).cumsum())
    segments = values.reshape(12, 10)
    levels = np.digitize(segments.mean(1), norm.ppf([0.25, 0.5, 0.75]))
    slopes = np.digitize(np.polyfit(range(10), segments.T, 1)[0], norm.ppf([0.25, 0.5, 0.75], scale=0.003**0.5))
    assert list(sax(values, 12, 4).codes) == list(levels)
    assert list(sax(values, 12, 4, 4).codes) == list(4 * levels + slopes)
    np.testing.assert_allclose(sax(values, 12, 4).rebuilt[::10], norm.ppf((levels + 0.5) / 4))


def test_a_stretch_that_needs_a_rare_letter_is_flagged():
    usual = dated(seasonal(1_200, 24, noise=0.3, slope=0), "h")
    odd = usual + 60 * (np.arange(1_200) == 700)
    rare = find_patterns(odd).symbols.rare
    assert rare["start"][0] <= odd.index[700] <= rare["end"][0]
    assert find_patterns(usual).symbols.rare.empty


def test_dissimilarity_is_half_of_one_less_the_correlation():
    window = noise(30, 5)
    np.testing.assert_allclose(dissimilarities(window), (1 - np.corrcoef(window.T)) / 2, atol=1e-12)
    window[:, 0], window[:, 1] = 0.1, np.nan
    assert (dissimilarities(window)[:2, 2:] == 0.5).all()


def test_persistence_finds_the_spanning_tree_and_the_void_of_an_octahedron():
    distances = dissimilarities(noise(30, 9))
    edges = minimum_spanning_tree(distances).data
    assert persistence(distances)["amplitude_0"] == pytest.approx(np.linalg.norm(edges), rel=1e-5)
    corners = np.vstack([np.eye(3), -np.eye(3)])
    found = persistence(np.linalg.norm(corners[:, None] - corners, axis=2))
    assert [found[f"points_{dimension}"] for dimension in range(3)] == [5, 0, 1]
    assert (found["amplitude_2"], found["entropy_0"]) == pytest.approx((2 - 2**0.5, np.log2(5)), rel=1e-5)


def test_the_oscillators_go_from_normal_through_onset_to_synchronised():
    states = find_patterns(core.sample("oscillators")).topology.table.set_index("time")["state"]
    assert set(states[:"2024-01-01 08:00"]) == {"normal"}
    assert "onset" in set(states["2024-01-01 08:00":"2024-01-01 14:00"])
    assert set(states["2024-01-01 16:00":]) == {"synchronised"}


def test_unrelated_random_walks_are_not_synchronised_and_columns_that_join_are():
    walks = {str(seed): dated(noise(600, seed=seed).cumsum(), "D") for seed in range(8)}
    assert "synchronised" not in set(find_patterns(dataset(walks)).topology.table["state"])
    signals = noise(5, 600) + 8 * noise(600, seed=1) * (np.arange(600) >= 300)
    data = dataset(dated(signals[0], "D"), **{f"column {place}": one for place, one in enumerate(signals[1:])})
    states = find_patterns(data).topology.table.set_index("time")["state"]
    assert set(states[: data.frame["time"][299]]) == {"normal"}
    assert set(states[data.frame["time"][330] :]) == {"synchronised"}


def test_signals_that_always_moved_together_are_not_said_to_fall_into_step():
    shops = {str(seed): dated(seasonal(120, seed=seed)) for seed in range(5)}
    assert "move together all through" in find_patterns(dataset(shops)).topology.headline

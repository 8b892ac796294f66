import numpy as np
import pytest

import core
from core.diagnostics.periods import find_periods, period_name
from core.timeline import Timeline

HOURS, DAYS, WEEKS, MONTHS, QUARTERS, YEARS = (
    Timeline(unit=unit) for unit in ("hour", "day", "week", "month", "quarter", "year")
)


def wave(length, period, rng):
    return np.sin(2 * np.pi * (np.arange(length) / period + rng.random()))


@pytest.mark.parametrize(
    ("timeline", "length", "periods"),
    [
        (QUARTERS, 24, [4]),
        (MONTHS, 48, [12]),
        (WEEKS, 160, [52.18]),
        (DAYS, 60, [7]),
        (DAYS, 1_100, [7, 365.25]),
        (HOURS, 1_000, [24, 168]),
        (DAYS, 300, [17.3]),
        (YEARS, 150, [11]),
    ],
)
def test_planted_periods_are_found_under_growth_and_noise(timeline, length, periods):
    rng, hits = np.random.default_rng(0), 0
    for _ in range(100):
        seasons = sum(2 * wave(length, period, rng) for period in periods)
        found = find_periods((50 + seasons + rng.normal(size=length)) * np.geomspace(1, 3, length), timeline)
        hits += all(any(abs(one / period - 1) < 0.02 for one in found) for period in periods)
    assert hits >= 95


@pytest.mark.parametrize("shape", [np.asarray, np.cumsum], ids=["white noise", "random walk"])
@pytest.mark.parametrize(
    ("timeline", "length"),
    [(YEARS, 100), (QUARTERS, 40), (MONTHS, 36), (MONTHS, 144), (WEEKS, 160), (DAYS, 800), (HOURS, 700)],
)
def test_noise_is_seldom_given_a_season(timeline, length, shape):
    rng = np.random.default_rng(1)
    assert sum(bool(find_periods(shape(rng.normal(size=length)), timeline)) for _ in range(300)) <= 15


@pytest.mark.parametrize(
    ("sample", "names"),
    [
        ("airline", ["yearly"]),
        ("bikes", ["weekly", "yearly"]),
        ("co2", ["yearly"]),
        ("sunspots", ["about 11 years"]),
        ("macro", []),
        ("load", ["daily", "weekly"]),
    ],
)
def test_the_samples_have_their_known_periods(sample, names):
    data = core.sample(sample)
    assert [period_name(period, data.timeline) for period in core.explore(data).periods] == names


def test_a_period_needs_two_full_cycles():
    passengers = core.sample("airline").series().to_numpy()
    assert [find_periods(passengers[:length], MONTHS) for length in (5, 14, 23, 24, 36)] == [(), (), (), (12,), (12,)]


def test_a_daily_season_alone_is_not_called_weekly():
    rng = np.random.default_rng(2)
    spiky = 10.0 * (np.arange(2_000) % 24 == 8)
    assert sum(find_periods(spiky + rng.normal(size=2_000), HOURS) == (24,) for _ in range(40)) >= 38


def test_a_wild_spike_neither_makes_a_season_nor_hides_one():
    rng = np.random.default_rng(3)
    noise = rng.normal(size=96) + 1_000 * (np.arange(96) == 50)
    assert find_periods(noise, MONTHS) == ()
    assert find_periods(noise + 3 * wave(96, 12, rng), MONTHS) == (12,)


def test_curves_without_noise_have_no_period_at_any_scale():
    steps = np.arange(120.0)
    for values in (0 * steps, steps, 1e12 + steps, steps**2, 1.05**steps, np.sqrt(steps), 1.0 * (steps > 60)):
        assert find_periods(values, MONTHS) == ()
    for scale in (1e-9, 1, 1e12):
        assert find_periods(scale * (steps % 12 == 3), MONTHS) == (12,)

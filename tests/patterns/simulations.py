"""Seeded series with trend, season and autocorrelation, with and without something planted in them."""

from dataclasses import dataclass

import numpy as np

from core.diagnostics.periods import find_periods
from core.patterns.changes import find_changes
from core.patterns.settings import ChangeSearch
from core.timeline import Timeline

SHAPES = (("month", 12, 240), ("day", 7, 400), ("hour", 24, 720), ("week", 52.18, 260))
MEMORIES = (0.0, 0.4, 0.7)


@dataclass
class Simulated:
    signal: np.ndarray
    shocks: np.ndarray
    memory: float
    step: str

    @property
    def values(self):
        """The noise has a standard deviation of 1 while the shocks do."""
        noise = self.shocks * np.sqrt(1 - self.memory**2)
        noise[0] = self.shocks[0]
        for place in range(1, len(noise)):
            noise[place] += self.memory * noise[place - 1]
        return self.signal + noise

    @property
    def periods(self):
        """As the product finds them, not as they were planted."""
        return find_periods(self.values, Timeline.named(self.step))


def plain(seed):
    rng = np.random.default_rng(seed)
    step, period, length = SHAPES[seed % len(SHAPES)]
    angles = 2 * np.pi * np.arange(length) / period + rng.uniform(0, 6)
    season = rng.uniform(0, 6) * (np.sin(angles) + 0.4 * np.cos(2 * angles))
    signal = 100 + rng.uniform(-20, 20) * np.linspace(0, 1, length) + season
    return Simulated(signal, rng.normal(size=length), MEMORIES[seed % len(MEMORIES)], step)


def with_changes(seed, kind):
    """Shifts of 3 to 5 standard deviations, a kink worth 15 to 25 over half the series, or shocks 3 times as large."""
    series, rng = plain(seed), np.random.default_rng([seed, 1])
    length = len(series.signal)
    count = rng.integers(1, 4) if kind == "level" else 1
    places = ((np.arange(count) + 1 + rng.uniform(-0.3, 0.3, count)) / (count + 1) * length).astype(int)
    for at in places:
        sign = rng.choice([-1, 1])
        if kind == "level":
            series.signal[at:] += sign * rng.uniform(3, 5)
        elif kind == "trend":
            series.signal[at:] += sign * rng.uniform(15, 25) * np.arange(length - at) / (length / 2)
        else:
            series.shocks[slice(at, None) if sign > 0 else slice(at)] *= 3
    return series, places


def with_spikes(seed):
    """Four spikes of 6 to 10 standard deviations."""
    series, rng = plain(seed), np.random.default_rng([seed, 2])
    places = rng.choice(len(series.signal), 4, replace=False)
    series.signal[places] += rng.choice([-1, 1], 4) * rng.uniform(6, 10, 4)
    return series, places


def _wave(rng, length, period):
    return np.sin(2 * np.pi * np.arange(length) / period + rng.uniform(0, 6))


def _growing(rng, length, period):
    return np.linspace(100, 300, length) * (1 + 0.3 * _wave(rng, length, period))


SEASONAL = {
    "growing season and noise": ("month", lambda rng: _growing(rng, 144, 12) * rng.normal(1, 0.04, 144)),
    "growing season, steady noise": ("month", lambda rng: _growing(rng, 144, 12) + rng.normal(0, 5, 144)),
    "two growing years of days": ("day", lambda rng: _growing(rng, 731, 365.25) + rng.normal(0, 20, 731)),
    "a year and a half of days": ("day", lambda rng: 20 * _wave(rng, 550, 365.25) + rng.normal(100, 4, 550)),
}
"""Seasons that a fixed shape does not remove, with no change in them: the step, and a maker."""


def changes_in(values, step):
    """As the page searches."""
    timeline = Timeline.named(step)
    return find_changes(values, find_periods(values, timeline), ChangeSearch(), None, timeline.cycles.values()).changes


def f1(cases):
    """From (found, planted, tolerance) for each series. Each planted place is matched once."""
    hits = total = 0
    for found, planted, tolerance in cases:
        hits += sum(any(abs(at - place) <= tolerance for at in found) for place in planted)
        total += len(found) + len(planted)
    return 2 * hits / total

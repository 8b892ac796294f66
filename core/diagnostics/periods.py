"""Seasonal periods, confirmed on the data. Every model calls this at every origin, so it uses numpy alone."""

import math
from functools import reduce
from statistics import NormalDist

import numpy as np

from ..arrays import Floats
from ..timeline import Timeline
from ..wording import number
from .cycles import find_cycles
from .profiles import detrended, without_season

FALSE_ALARMS = 0.024
"""The chance, shared among the calendar's cycles, that noise is given one of them."""
MOST_BINS = 5_000
_ADJECTIVES = {"hour": "hourly", "day": "daily", "week": "weekly", "year": "yearly"}


def find_periods(values: Floats, timeline: Timeline) -> tuple[float, ...]:
    """The periods, in steps and shortest first, that `values` (no gaps) repeat on. Each has two full cycles.

    Each calendar cycle is tested in turn, after the shorter ones found are taken out. Then the periodogram of
    what is left is searched for cycles off the calendar.
    """
    if len(values) < 8 or not np.ptp(values) > 1e-12 * np.abs(values).max():
        return ()
    whole = detrended(np.log(values) if steadier_in_logs(values) else values)
    if whole.std() < 1e-9 * min(values.std(), 1) or not whole.any():
        return ()
    whole = whole / whole.std()
    # Two years of weeks are 104 values, a shade under twice 52.18.
    candidates = [period for period in timeline.cycles.values() if len(values) >= 2 * math.floor(period)]
    found, rest = _calendar_seasons(whole, candidates)
    cycles = find_cycles(rest, whole, found, candidates)
    if cycles:
        # A strong cycle upsets the calendar's tests, so they are redone without it.
        found = _calendar_seasons(reduce(without_season, cycles, whole), candidates)[0]
    return tuple(sorted({*found, *cycles}))


def _calendar_seasons(values: Floats, candidates: list[float]) -> tuple[list[float], Floats]:
    """Those of the `candidates` that pass their test, and the values without them."""
    found = []
    for period in candidates:
        # The shortest cycle, which matters most to a forecast, gets four shares to each other's one.
        allowance = FALSE_ALARMS * (4 if period == candidates[0] else 1) / (len(candidates) + 3)
        if _season_p_value(values, period, candidates) < allowance:
            found.append(period)
            values = without_season(values, period)
    return found, values


def calendar_cycle(period: float, timeline: Timeline) -> str | None:
    """`hour`, `day`, `week` or `year`, if the period is within 1% of that cycle."""
    return next((name for name, steps in timeline.cycles.items() if abs(period / steps - 1) < 0.01), None)


def period_name(period: float, timeline: Timeline) -> str:
    """A period in words: `weekly`, `about 11 years`."""
    if cycle := calendar_cycle(period, timeline):
        return _ADJECTIVES[cycle]
    units = [(name, steps) for name, steps in timeline.cycles.items() if name != "week" and period >= 2 * steps]
    unit, steps = units[-1] if units else (timeline.unit, 1 / timeline.count)
    return f"about {number(period / steps, 2)} {unit}s"


def steadier_in_logs(values: Floats) -> bool:
    """Whether the changes are likelier as percentages than as amounts, by a Laplace likelihood."""
    if values.min() <= 0 or values.max() < 1.2 * values.min():
        return False
    logs = np.log(values)
    amounts, shares = (np.abs(changes - changes.mean()).mean() for changes in (np.diff(values), np.diff(logs)))
    return bool(shares * np.exp(logs.mean()) < amounts)


def _season_p_value(values: Floats, period: float, calendar: list[float]) -> float:
    """F tests of Fourier terms in an autoregression of the changes, so that drift and memory don't pass for a season.

    A long cycle is first averaged into bins. A smooth season shows in the first harmonics, a spiky one in all of
    them, and one that changes shape in the autocorrelation a cycle apart: the best counts, with Bonferroni's penalty.
    """
    inner = next((round(period / p) for p in calendar if 1 < period / p <= 7 and (period / p).is_integer()), 0)
    bins = int(period) if period <= 31 else 4 * inner or (24 if len(values) >= 5 * period else 12)
    levels = _binned(values, period / bins)
    changes = _tamed(np.diff(levels))
    count = len(changes)
    if not changes.any():
        return 1.0
    harmonics = np.arange(1, (bins if bins == period else bins - 1) // 2 + 1)
    # A week's every seventh harmonic belongs to the day, and is no evidence for the week.
    shared = harmonics % inner == 0 if inner else np.zeros(len(harmonics), bool)
    base = np.column_stack([*_memory(changes, bins, bins != period), _waves(harmonics[shared], bins, count)])
    waves = _waves(harmonics[~shared], bins, count)
    left = changes - base @ np.linalg.solve(_gram(base), base.T @ changes)
    if left.std() < 1e-6:
        return 1.0
    # Ranks see through lopsided noise, such as rainy days, but need many cycles to show a spiky season.
    gram = _gram(np.column_stack([base, waves, _ranks(left) if count >= 10 * bins else left]))
    # The last row of the Cholesky factor holds what each column adds to the fit, given those before it.
    explained = np.linalg.cholesky(gram)[-1] ** 2
    fixed, tests = base.shape[1], []
    for terms in {min(size, waves.shape[1]) for size in (2, 6, bins)}:
        if (freedom := count - fixed - terms) >= 2:
            ratio = explained[fixed : fixed + terms].mean() / (explained[fixed + terms :].sum() / freedom)
            tests.append(_f_tail(ratio, terms, freedom))
    if not inner and count >= 4 * bins:
        echo = left[bins:] @ left[:-bins] / (left @ left) * count / math.sqrt(count - bins)
        tests.append(4 * NormalDist().cdf(-float(echo)))
    p_value = min(tests, default=1.0) * max(1, len(tests) - 1)
    if bins != period and count < 5 * bins:
        # So few changes say little of their own memory: the tests above reject too often, and a wave passes for it.
        return min(2 * p_value, _wave_p_value(changes, bins))
    return p_value


def _wave_p_value(changes: Floats, bins: int) -> float:
    """The test of one wave against a random walk, whose bin means' changes have an autocorrelation of a quarter.

    A smooth curve would pass too, so the changes must also repeat a cycle later.
    """
    earlier, later = changes[:-bins], changes[bins:]
    if earlier @ later <= 0.5 * math.sqrt((earlier @ earlier) * (later @ later)):
        return 1.0
    whitened = changes[1:] - 0.25 * changes[:-1]
    design = np.column_stack([np.ones(len(whitened)), _waves(np.array([1]), bins, len(whitened)), whitened])
    explained, freedom = np.linalg.cholesky(_gram(design))[-1] ** 2, len(whitened) - 3
    return _f_tail(explained[1:3].mean() / (explained[3] / freedom), 2, freedom)


def _gram(design: Floats) -> Floats:
    """XᵀX, nudged so that it can be factored even if the fit is perfect."""
    gram: Floats = design.T @ design
    return gram + np.diag(1e-9 * (1 + gram.diagonal()))


def _ranks(values: Floats) -> Floats:
    """Centred ranks, with ties sharing theirs."""
    _, places, counts = np.unique(values.round(6), return_inverse=True, return_counts=True)
    return np.asarray((np.cumsum(counts) - counts / 2)[places] / len(values) - 0.5)


def _binned(values: Floats, width: float) -> Floats:
    """The means of the latest bins of `width` steps, which need not be whole."""
    if width == 1:
        return values[-MOST_BINS:]
    count = min(MOST_BINS, int(len(values) / width + 0.5))
    recent = values[-math.ceil(count * width) :]
    edges = np.maximum(len(recent) - width * np.arange(count, -1, -1), 0)
    totals = np.interp(edges, np.arange(len(recent) + 1), np.concatenate([[0], np.cumsum(recent)]))
    return np.asarray(np.diff(totals) / np.diff(edges))


def _tamed(changes: Floats) -> Floats:
    """Centred and scaled, with wild values pulled in, so that one spike or shift can't hide a season."""
    ordered = np.sort(changes)
    centred = changes - ordered[len(ordered) // 2]
    limit = 2 * np.sort(np.abs(centred))[int(0.9 * (len(changes) - 1))]
    if limit > 1e-6 * np.ptp(changes):
        centred = np.clip(centred, -limit, limit)
    spread = centred.std()
    return (centred - centred.mean()) / spread if spread > 1e-9 else np.zeros(len(changes))


def _memory(changes: Floats, bins: int, averaged: bool) -> list[Floats]:
    """What explains a change without a season: a drift, the changes before it and the level that it starts from."""
    count = len(changes)
    # With few long cycles, a pull towards a fitted line would make a random walk's bends look seasonal.
    pull = (
        [np.linspace(-1, 1, count), np.cumsum(changes) - changes] if count >= (2.5 if bins <= 4 else 5) * bins else []
    )
    # Every lag takes up some of a real season too, so a short series gets the fewest that keep the test honest.
    fewest = averaged or (not pull and count >= 2.5 * bins)
    lags = range(1, min(max(count // 18 - bool(pull), fewest), max(1, bins - 2), 8) + 1)
    return [np.ones(count), *(np.concatenate([np.zeros(lag), changes[:-lag]]) for lag in lags), *pull]


def _waves(harmonics: np.ndarray, bins: int, count: int) -> Floats:
    """A cosine and a sine for each harmonic, less the sine that is zero at every step."""
    angles = 2 * np.pi * np.outer(np.arange(bins), harmonics) / bins
    cycle = np.stack([np.cos(angles), np.sin(angles)], axis=2).reshape(bins, -1)
    waves: Floats = cycle[:, np.abs(cycle).max(axis=0) > 1e-9][np.arange(count) % bins]
    return waves


def _f_tail(ratio: float, first: int, second: int) -> float:
    """The upper tail of the F distribution: exact for two terms, otherwise by Paulson's (1942) approximation."""
    if first == 2:
        return float((1 + 2 * ratio / second) ** (-second / 2))
    a, b, root = 2 / (9 * first), 2 / (9 * second), ratio ** (1 / 3)
    return NormalDist().cdf(-((1 - b) * root - (1 - a)) / math.sqrt(b * root**2 + a))

"""Changes of level, trend and spread, told apart from seasons, smooth bends, spikes and wandering."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import reduce
from itertools import pairwise
from typing import Literal

import numpy as np

from ..arrays import Floats, Mask
from ..diagnostics.periods import steadier_in_logs
from ..diagnostics.profiles import block_means, detrended, least_squares, running_mean, without_season
from ..preparation.expectation import running_median
from .breaks import Noise, Problem, best_fit, posterior
from .settings import USUAL, ChangeSearch

Kind = Literal["level", "trend", "spread"]
FEWEST = 16
MOST_POINTS = 1_000
MANY_CYCLES = 15
"""With fewer, a change would leak into the seasonal shape, so the two are fitted together."""
_MEMORIES = (0, -0.5, -0.25, 0.15, 0.3, 0.42, 0.53, 0.63, 0.71, 0.78, 0.84, 0.89, 0.93, 0.96, 0.98, 0.999)
_LEVEL_NOISES: tuple[Noise, ...] = (
    *((phi, 0.0) for phi in _MEMORIES),
    *((phi, theta) for phi in (0.8, 0.93, 0.999) for theta in (0.3, 0.55, 0.7, 0.82) if theta < phi),
    *((phi, -0.35) for phi in (0.2, 0.55, 0.8, 0.999)),
    (0.999, -0.7),
)
_SPREAD_NOISES: tuple[Noise, ...] = (
    *((phi, 0.0) for phi in (0, 0.12, 0.25, 0.4, 0.6, 0.8)),
    *((0.8, 0.65), (0.9, 0.8), (0.9, 0.6), (0.97, 0.8)),
)
_LEAST_RATIO = 1.5


@dataclass(frozen=True)
class Change:
    kind: Kind
    at: int
    """The first step of the new regime."""
    before: float
    after: float
    """The level, the slope a step, or the shocks' standard deviation; of the logs, if those were searched."""


@dataclass(frozen=True)
class Search:
    """One search, on the means of blocks of steps."""

    problem: Problem
    block: int
    scale: float
    waves: Floats
    """The rows that make up the slow seasons."""
    unsure_season: bool
    """A long season has been seen under three times."""
    noise: Noise = (0, 0)
    terms: tuple[int, ...] = ()
    sizes: tuple[float, ...] = ()
    cost: float = math.inf

    @property
    def has_breaks(self) -> bool:
        return any(term != self.problem.bend_term for term in self.terms)

    def solved(self) -> Search:
        model, terms = best_fit(self.problem)
        sizes, cost = tuple(model.sizes(terms)), model.plain_cost(terms)
        return replace(self, noise=model.noise, terms=tuple(terms), sizes=sizes, cost=cost)

    def chances(self) -> Floats:
        """The probability of a step, and of a kink if those are sought, in each block."""
        # Schwarz's approximation for the size, a uniform prior on the position, and one change expected in all.
        count = len(self.problem)
        sensitivity = self.problem.penalty - _penalty(count, USUAL)
        penalty = math.log(count) + 2 * math.log(self.problem.bend_term) + sensitivity
        slots = max(6, len(self.terms) + 3)
        found = posterior(replace(self.problem, penalty=penalty), self.noise, self.terms, slots, 900 // slots)
        return found[:-1].reshape(-1, count)


@dataclass(frozen=True)
class Segmentation:
    changes: tuple[Change, ...]
    """In time order."""
    logged: bool
    path: Floats
    """The level that the changes imply, without the season."""
    adjusted: Floats
    """The series without its season."""
    spread: Floats
    """The standard deviation around the path, in each step's regime."""
    searches: tuple[Search, ...]
    """For the level and the trend; then for the spread, if there is any."""

    def in_units(self, values: Floats) -> Floats:
        return np.exp(values) if self.logged else values


def find_changes(
    values: Floats,
    periods: tuple[float, ...],
    settings: ChangeSearch,
    filled: Mask | None = None,
    cycles: Iterable[float] = (),
) -> Segmentation:
    """The changes in `values`, which have no gaps. Those that were `filled` in count for nothing.

    `cycles` are the calendar's. One that has come round too seldom to be among the `periods` may still be a season.
    Level and trend are searched first, then the size of the shocks that are left. If that changes, the first search
    is redone with weights, so that a noisy stretch does not pass for a run of shifts.
    """
    seen = np.ones(len(values), bool) if filled is None else ~filled
    if seen.sum() < FEWEST or not detrended(values).std() > 1e-11 * np.abs(values).max():
        return Segmentation((), False, values, values, np.zeros(len(values)), ())
    logged = _in_logs(values, periods)
    adjusted, slow = _without_quick_seasons(np.log(values) if logged else values, periods)
    # Where most values are zero, the others are the series, and no spikes.
    calm = adjusted if np.mean(values == 0) > 0.5 else _despiked(adjusted, slow)
    least = 1e-3 * max(detrended(calm).std(), 1e-3 * detrended(np.log(values) if logged else values).std())
    level = _search(calm, slow, seen, settings, of_level=True).solved()
    if logged:
        level = _or_a_straight_line(level, np.exp(calm))
    for cycle in cycles:
        if 0.8 * cycle <= len(values) < 3 * cycle and cycle >= 12 and cycle not in periods:
            level = _or_a_season(level, cycle)
    changes, path, season = _read(level, calm, settings, least)
    searches, starts = [level], []
    shocks = _shocks(adjusted - path - season, periods)
    if (typical := np.abs(shocks[seen]).mean()) > least:
        sizes = np.log1p(np.minimum(2 * np.abs(shocks) / typical, 10))
        sizes[~seen] = sizes[seen].mean()
        searches.append(_search(*_without_quick_seasons(sizes, periods), seen, settings, of_level=False).solved())
        starts = _spread_starts(searches[1], np.where(seen, np.minimum(np.abs(shocks) / typical, 8), np.nan))
    if starts:
        noise = _by_regime(shocks, starts, seen)
        weights = level.problem.weights / block_means(np.maximum(noise / noise.max(), 1 / 6), MOST_POINTS)[0]
        searches[0] = replace(level, problem=replace(level.problem, weights=weights / weights.mean())).solved()
        changes, path, season = _read(searches[0], calm, settings, least)
        changes += [Change("spread", at, float(noise[at - 1]), float(noise[at])) for at in starts]
    spread = _by_regime(adjusted - path - season, starts, seen)
    ordered = tuple(sorted(changes, key=lambda change: change.at))
    return Segmentation(ordered, logged, path, adjusted - season, spread, tuple(searches))


def _penalty(count: int, sensitivity: int) -> float:
    return (1.2 * math.log(count) + 9) * 1.22 ** (USUAL - sensitivity)


def _in_logs(values: Floats, periods: tuple[float, ...]) -> bool:
    """Whether the noise is steadier as a percentage. A season that grows with the level does not settle that."""
    if not steadier_in_logs(values):
        return False
    logs = np.log(values)
    amounts, shares = (np.diff(reduce(_without_swelling_season, periods, each)) for each in (values, logs))
    return bool(np.abs(detrended(shares)).mean() * np.exp(logs.mean()) < np.abs(detrended(amounts)).mean())


def _without_quick_seasons(values: Floats, periods: tuple[float, ...]) -> tuple[Floats, list[float]]:
    """The values less the seasons that have many cycles, and the periods that are left."""
    quick = [period for period in periods if len(values) >= MANY_CYCLES * period]
    return reduce(_without_swelling_season, quick, values), [period for period in periods if period not in quick]


def _without_swelling_season(values: Floats, period: float) -> Floats:
    """The values less a season whose size may follow the time and the level."""
    rest, level = without_season(values, period), running_mean(values, period)
    swells = [(values - rest) * each for each in (np.linspace(-1, 1, len(values)), level - level.mean())]
    return np.asarray(level + least_squares(swells, rest - level)[2])


def _or_a_straight_line(search: Search, values: Floats) -> Search:
    """The search of the logs, with the bend that a straight line in `values` makes there, if that does better."""
    line = block_means(values - detrended(values), MOST_POINTS)[0]
    if line.min() <= 0 or line.max() < 1.2 * line.min() or not search.has_breaks:
        return search
    bend = detrended(np.log(line))
    trial = replace(search, problem=replace(search.problem, bend=bend / np.ptp(bend))).solved()
    return min(search, trial, key=lambda each: each.cost)


def _or_a_season(search: Search, cycle: float) -> Search:
    """The search with a smooth season of this length, if that explains the series better than its breaks do."""
    problem, best, least = search.problem, search, search.cost
    for harmonics in (1, 2) if search.has_breaks else ():
        waves = _waves(len(problem), cycle / search.block, harmonics)
        seasonal = replace(problem, fixed=_orthonormal([*problem.fixed.T, *waves]))
        trial = replace(search, problem=seasonal, waves=np.vstack([search.waves, waves])).solved()
        # One wave can imitate one kink, so it must cost more.
        if (cost := trial.cost + (0.5 + 0.75 * harmonics) * _penalty(len(problem), USUAL)) < least:
            best, least = trial, cost
    return best


def _waves(count: int, cycle: float, harmonics: int) -> Floats:
    angles = 2 * np.pi * np.outer(np.arange(1, harmonics + 1), np.arange(count)) / cycle
    return np.vstack([np.cos(angles), np.sin(angles)])


def _orthonormal(columns: list[Floats]) -> Floats:
    basis, lengths, _ = np.linalg.svd(np.column_stack(columns), full_matrices=False)
    return np.asarray(basis[:, lengths > 1e-6 * lengths[0]])


def _despiked(values: Floats, periods: list[float]) -> Floats:
    """Spikes of up to three steps, pulled in. A running median follows a jump, so that stays sharp."""
    rough = detrended(reduce(_without_swelling_season, [period for period in periods if period <= 60], values))
    away = rough - running_median(rough, 7)
    limit = max(4.5 * np.abs(away).mean(), rough.std() / 2)
    return np.asarray(values - np.where(np.abs(away) > limit, away - np.sign(away) * limit / 2, 0))


def _search(values: Floats, periods: list[float], seen: Mask, settings: ChangeSearch, of_level: bool) -> Search:
    means, block = block_means(values, MOST_POINTS)
    count, gaps = len(means), block_means(seen.astype(float), MOST_POINTS)[0] < seen.mean() / 4
    line = np.linspace(-1, 1, count)
    waves = np.empty((0, count))
    for period in periods:
        cycle = period / block
        # A finely drawn season from two cycles could take a change for its own, and report its absence a cycle later.
        detail = 30 if cycle <= 60 else min(10, 2 * count // cycle)
        most = min(cycle / 2, (count - gaps.sum()) / 5, detail if of_level else 3)
        waves = np.vstack([waves, _waves(count, cycle, int(most))])
    waves = waves[np.abs(waves).max(axis=1) > 1e-6][: (count - gaps.sum()) // 2]
    columns = [np.ones(count), line][: 1 + of_level]
    if of_level and len(waves):
        # A season that grows or fades is still a season.
        season = least_squares([*waves, *columns, line**2], means)[0][: len(waves)] @ waves
        waves = np.vstack([waves, season * line / (season.std() or 1)])
    scale = float(detrended(means).std()) or 1.0
    shortest = max(2, -(-settings.shortest // block)) if settings.shortest else max(4 if of_level else 10, count // 40)
    problem = Problem(
        values=(means - means.mean()) / scale,
        fixed=_orthonormal([*columns, *waves]),
        bend=line**2 if of_level else line,
        kinks=of_level,
        bend_or_kinks=len(values) < 4 * max(periods, default=0),
        shortest=shortest,
        penalty=_penalty(count, settings.sensitivity),
        noises=_LEVEL_NOISES if of_level else _SPREAD_NOISES,
        weights=np.where(gaps, 0.01, 1),
        gaps=int(gaps.sum()),
    )
    return Search(problem, block, scale, waves, any(period > max(100, len(values) / 3) for period in periods))


def _read(search: Search, values: Floats, settings: ChangeSearch, least: float) -> tuple[list[Change], Floats, Floats]:
    """The changes that matter, the path that they imply, and the slow seasons, on every step."""
    problem, block, count = search.problem, search.block, len(search.problem)
    sizes = {term: size * search.scale for term, size in zip(search.terms, search.sizes, strict=True)}
    line, means = np.arange(count) - (count - 1) / 2, problem.values * search.scale

    def fitted(terms: dict[int, float]) -> tuple[Floats, Floats, Floats]:
        """The steps keep their sizes. The rest is refitted plainly, so that it runs through the data."""
        steps = sum((size * problem.column(term) for term, size in terms.items() if term < count), np.zeros(count))
        left = means - steps
        shapes = np.array([np.ones(count), line, *(problem.column(term) for term in terms if term >= count)])
        weights, _, wander = least_squares([*shapes, *search.waves], left)
        smooth = weights[: len(shapes)] @ shapes
        return smooth, left - smooth - wander, wander

    smooth, season, wander = fitted(sizes)
    ease, slopes = 1.22 ** (USUAL - settings.sensitivity), np.diff(smooth)

    def matters(term: int) -> bool:
        at = term % count
        if term < count:
            reach = max(30, count // 8)
            around = np.sqrt(np.mean(wander[max(0, at - reach) : at + reach] ** 2))
            # The step must show in the data, and not only against a kink or a season that was fitted along with it.
            jumps = [_jump(means - season, at, problem.shortest)]
            if search.unsure_season:
                # It must also last: the end of a brief dip is no new level, whatever the other year did then.
                long = min(3 * problem.shortest, at, count - at)
                jumps += [_jump(means, at, problem.shortest), _jump(means - running_mean(season, 3 * long), at, long)]
            shows = min(np.sign(sizes[term]) * jump for jump in jumps)
            return bool(2 * shows > abs(sizes[term]) > max(ease * around, 20 * least))
        before, after = slopes[at - 2], slopes[at - 1]
        return bool(abs(after - before) > max(0.2 * ease * max(abs(before), abs(after)), 100 * least / count))

    sizes = {term: size for term, size in sizes.items() if term == problem.bend_term or matters(term)}
    smooth, season, _ = fitted(sizes)
    slopes, centres = np.diff(smooth) / block, np.arange(count) * block + (block - 1) / 2
    path, season = (np.interp(np.arange(len(values)), centres, part) for part in (smooth, season))
    path += values[: count * block].mean()
    starts = []
    for term in sorted(term for term in sizes if term < count):
        first, size = (term - 1) * block, sizes[term]
        # Within a block either side, the step goes where the most values are nearer to their own level.
        nearer = np.sign(size) * ((values - path - season)[first : first + 2 * block] - size / 2)
        starts.append(term if block == 1 else first + 1 + int(nearer.cumsum().argmin()))
        path[starts[-1] :] += size
    changes = [Change("level", at, float(2 * path[at - 1] - path[at - 2]), float(path[at])) for at in starts]
    kinks = [term - count for term in sizes if count <= term < problem.bend_term]
    changes += [Change("trend", at * block, float(slopes[at - 2]), float(slopes[at - 1])) for at in kinks]
    return changes, path, season


def _jump(values: Floats, at: int, width: int) -> float:
    """The change of the mean across `at`, beyond what the series' usual drift over `width` steps gives."""
    drift = np.median(values[width:] - values[:-width])
    return float(values[at : at + width].mean() - values[at - width : at].mean() - drift)


def _shocks(residuals: Floats, periods: tuple[float, ...]) -> Floats:
    """What the latest three values, and those a quick season before, do not explain."""
    lags = {1, 2, 3} | {round(period) for period in periods if len(residuals) >= MANY_CYCLES * period}
    limit = 5 * np.abs(residuals).mean()
    tame = np.clip(residuals, -limit, limit)
    earlier = [np.append(np.zeros(lag), tame[:-lag]) for lag in sorted(lags)]
    return np.asarray(residuals - tame + least_squares(earlier, tame)[2])


def _spread_starts(search: Search, sizes: Floats) -> list[int]:
    """The search's steps, each moved to where a Gaussian likelihood puts it, less those that change little."""
    found = sorted(term * search.block for term in search.terms if term != search.problem.bend_term)
    starts, margin = [0], search.problem.shortest * search.block
    for near, stop in pairwise([*found, len(sizes)]):
        places = starts[-1] + np.flatnonzero(~np.isnan(sizes[starts[-1] : stop]))
        allowed = (np.abs(places - near) <= 2 * margin) & (places >= starts[-1] + margin) & (places <= stop - margin)
        if not allowed[1:].any():
            continue
        totals, counts = np.cumsum(sizes[places] ** 2 + 1e-6), np.arange(1, len(places))
        before, after = totals[:-1] / counts, (totals[-1] - totals[:-1]) / counts[::-1]
        best = np.where(allowed[1:], counts * np.log(before) + counts[::-1] * np.log(after), np.inf).argmin()
        old, new = (part.mean() + 1e-3 for part in np.split(sizes[places], [best + 1]))
        if abs(math.log(new / old)) > math.log(_LEAST_RATIO):
            starts.append(int(places[best + 1]))
    return starts[1:]


def _by_regime(residuals: Floats, starts: list[int], seen: Mask) -> Floats:
    """At each step, its regime's standard deviation, from the mean absolute value since that minds spikes less."""
    edges = [0, *starts]
    means = np.add.reduceat(np.abs(residuals) * seen, edges) / np.maximum(np.add.reduceat(seen * 1.0, edges), 1)
    return np.repeat(means * math.sqrt(math.pi / 2), np.diff([*edges, len(residuals)]))

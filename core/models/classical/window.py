"""What the statistical models share: the span that they are fitted on, and the way back to a `Prediction`."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import ClassVar, Self

import numpy as np

from ...arrays import Floats, Mask
from ...diagnostics.decomposition import stl_parts
from ...wording import listed, number
from ..contract import Model, Request
from ..history import History
from ..prediction import Prediction, normal_quantiles, student_quantiles
from ..spikes import without_spikes
from .calibration import DOUBT, widening
from .harmonics import harmonic_season
from .regressors import Regressors

PATHS = 1_000
LONGEST = 2_000
"""Smoothing has forgotten older values, which would only slow the fit."""
MIXED = "Level and season"
LONGEST_NATIVE_PERIOD = 24
"""Past this, a state or a lag for each step of the season is slow and overfits."""
FURTHEST_REACH = 20_000
LONGEST_STL_PERIOD = 12_000


class Statistical(Model):
    """A model estimated from one series. A constant or a straight line leaves it nothing to estimate."""

    continues_lines: ClassVar[bool] = True

    def fit(self, history: History, request: Request) -> Prediction:
        history, notes = without_spikes(history)
        values = history.values
        slope = (values[-1] - values[0]) / max(len(values) - 1, 1) if self.continues_lines else 0.0
        line = values[0] + slope * np.arange(len(values) + history.horizon)
        fitted, point = line[: len(values)], line[len(values) :]
        if not np.abs(values - fitted).max() <= 1e-14 * np.abs(values).max():
            return replace(estimated := self.estimate(history, request), notes=(*notes, *estimated.notes))
        shape = f"changes by exactly {number(slope)} a step" if slope else "is constant"
        return Prediction(
            point,
            normal_quantiles(point, 0.0),
            fitted,
            description=f"The history {shape}, and the forecast continues it.",
            notes=notes,
            coefficients={"Last value": values[-1], "Slope": slope},
            parts={"Trend" if slope else "Level": line} if request.detail else {},
        )

    def estimate(self, history: History, request: Request) -> Prediction:
        """Forecast a history that is neither."""
        raise NotImplementedError


@dataclass(frozen=True)
class Estimate:
    """A fit on a window's scale."""

    curve: Floats
    """Fitted values, then the forecast."""
    spread: Floats
    freedom: float
    description: str
    coefficients: Mapping[str, float]
    parts: Mapping[str, Floats] = field(default_factory=dict)
    rest: str = "Level"
    """The name for what `parts` leave of the curve. `MIXED` alone would explain nothing, and is left out."""
    deviations: Floats | None = None
    """Sample paths less the forecast."""
    relative: bool = False
    """The spread is already in proportion to the level."""
    doubt: float = DOUBT


@dataclass(frozen=True)
class Window:
    """The latest values of a history, scaled to about 1 and less the seasons that the model cannot carry."""

    history: History
    values: Floats
    scale: float
    shift: float
    periods: tuple[float, ...]
    """The seasons that are still in `values`."""
    regressed: bool = False
    """Whether the model takes regressors."""
    removed: Mapping[str, Floats] = field(default_factory=dict)
    """The other seasons, on the same scale, over the window and the horizon."""
    notes: tuple[str, ...] = ()
    widening: float = 1.0
    """Removed seasons take some noise with them, which the bands get back."""

    @classmethod
    def of(cls, history: History, periods: Sequence[float] = (), regressed: bool = False) -> Self:
        """The whole history."""
        mean, scale = float(history.values.mean()), float(history.values.std()) or 1.0
        # Optimisers step in proportion to the level, so most of one that dwarfs the movements is taken off.
        shift = mean - 10 * scale if abs(mean) > 1_000 * scale else 0.0
        return cls(history, (history.values - shift) / scale, scale, shift, tuple(periods), regressed)

    @classmethod
    def with_one_season(cls, history: History, periods: Sequence[float]) -> Self:
        """For a model that carries one short season at most."""
        window = cls.of(history, periods).without_slow_seasons()
        if len(window.periods) > 1 or window.period > LONGEST_NATIVE_PERIOD:
            window = window.without_stl_seasons()
        return window.latest(LONGEST)

    @classmethod
    def without_seasons(cls, history: History, cycles: int | None = None, robust: bool = False) -> Self:
        """For a model that carries none."""
        return (
            cls.of(history, history.periods).without_slow_seasons().without_stl_seasons(cycles, robust).latest(LONGEST)
        )

    @property
    def length(self) -> int:
        return len(self.values)

    @property
    def start(self) -> int:
        return len(self.history.values) - self.length

    @property
    def period(self) -> int:
        return round(self.periods[0]) if self.periods else 1

    @property
    def positive(self) -> bool:
        """Whether ratios of `values` mean anything."""
        return bool(self.shift == 0 and self.values.min() > 0)

    @property
    def observed(self) -> Mask:
        return self.history.observed[self.start :]

    @cached_property
    def regressors(self) -> Regressors:
        return Regressors.of(self.history, self.length, self.regressed)

    def allowing_for(self, parts: Iterable[str]) -> str:
        """A sentence that names some parts, or nothing."""
        own = set() if self.history.known is None else set(self.history.known.columns)
        names = listed(name if name in own else f"the {name.lower()}" for name in parts)
        return f" It allows for {names}." if names else ""

    def spread_of(self, errors: Floats, estimated: int) -> tuple[float, int]:
        """The standard deviation of the errors at observed times, and its degrees of freedom."""
        usable = np.isfinite(errors)
        errors = errors[usable & self.observed if (usable & self.observed).sum() > estimated else usable]
        freedom = max(len(errors) - estimated, 1)
        return float(np.sqrt(errors @ errors / freedom)), freedom

    def latest(self, longest: int) -> Self:
        """The last `longest` values."""
        skip = max(self.length - longest, 0)
        removed = {name: season[skip:] for name, season in self.removed.items()}
        return replace(self, values=self.values[skip:], removed=removed)

    def with_waves_in_reach(self, longest: int) -> Self:
        """For a model that carries any season that it sees twice in its last `longest` values."""
        window = self.without_slow_seasons(beyond=longest / 2)
        if not self.regressed or self.length <= longest:
            return window.latest(longest)
        # A holiday in the horizon can only be allowed for if the span goes back to its last occurrence.
        regressors, reaches = self.regressors, {}
        for name, column in zip(regressors.names, regressors.raw.T, strict=True):
            moved = column != column[self.length - 1]
            if moved[self.length :].any():
                reaches[name] = self.length - int(np.flatnonzero(moved[: self.length])[-1])
        needed = max((reach for reach in reaches.values() if reach <= FURTHEST_REACH), default=0)
        if lost := [name for name, reach in reaches.items() if reach > FURTHEST_REACH]:
            note = (
                f"Left out {listed(lost)}, last seen over {FURTHEST_REACH:,} steps ago. A coarser step would reach it."
            )
            window = replace(window, notes=(*window.notes, note))
        return window.latest(max(longest, needed + longest // 5))

    def without_slow_seasons(self, beyond: float | None = None) -> Self:
        """Fit sine waves to each period over `beyond` steps; by default, to each that STL would do badly on."""
        year = self.history.timeline.cycles.get("year", 0)

        def slow(period: float) -> bool:
            if beyond is not None:
                return period > beyond
            few_cycles = 2 * period > self.length or (period > LONGEST_NATIVE_PERIOD and period > 0.98 * year > 0)
            return few_cycles or period > LONGEST_STL_PERIOD or abs(period - round(period)) > 0.01

        window = self
        for period in reversed([period for period in self.periods if slow(period)]):
            # Means over a shorter season both remove it and keep the regression small.
            block = max([1, *(round(own) for own in self.periods if own <= period / 50), int(period // 2_000)])
            season = harmonic_season(window.values, period, self.history.horizon, block if period > 400 else 1)
            window = window._less({period: season}, "sine waves")
        return window

    def without_stl_seasons(self, cycles: int | None = None, robust: bool = False) -> Self:
        """Take out every season by STL or MSTL, averaged over `cycles`; each then repeats its last cycle."""
        if not self.periods:
            return self
        cycle = round(self.periods[-1])
        window = self.latest(max(LONGEST + cycle, 10 * cycle))
        seasons = {
            period: np.append(season, np.resize(season[-round(period) :], self.history.horizon))
            for period, season in stl_parts(window.values, self.periods, robust, cycles).seasons.items()
        }
        # A season averaged over k cycles takes about 1/k of the noise out of the fit, and adds as much to a forecast.
        averaged = max(min(window.length / self.periods[-1], 0.7 * (cycles or 11)), 2)
        return replace(window._less(seasons, "STL"), widening=float(np.sqrt((averaged + 1) / (averaged - 1))))

    def _less(self, seasons: Mapping[float, Floats], method: str) -> Self:
        named = {self.history.season_name(period): season for period, season in seasons.items()}
        were = "were" if len(named) > 1 else "was"
        note = f"The {listed(name.lower() for name in named)} {were} taken out by {method}, then added to the forecast."
        return replace(
            self,
            values=self.values - sum(seasons.values(), np.zeros(1))[: self.length],
            periods=tuple(period for period in self.periods if period not in seasons),
            removed={**self.removed, **named},
            notes=(*self.notes, note),
        )

    def prediction(self, estimate: Estimate, request: Request, *notes: str) -> Prediction:
        """An estimate in the history's units, with the removed seasons put back."""
        whole = self.shift + self.scale * (estimate.curve + sum(self.removed.values(), np.zeros(1)))
        point, unfitted = whole[self.length :], np.full(self.start, np.nan)
        parts = {}
        if request.detail and (estimate.parts or self.removed or estimate.rest != MIXED):
            named = {name: self.scale * part for name, part in {**estimate.parts, **self.removed}.items()}
            parts = {estimate.rest: whole - sum(named.values(), np.zeros(1))}
            for name, part in named.items():
                parts[name] = parts.get(name, 0.0) + part
        if self.start:
            notes = (f"Fitted on the last {self.length:,} of {len(self.history.values):,} values, for speed.", *notes)
        seasons = listed(name.lower() for name in self.removed)
        actual, period = self.history.values[self.start :], self.history.period
        allowance = widening(actual, self.observed, whole, period, estimate.doubt, estimate.relative)
        stretch = self.scale * self.widening * allowance
        return Prediction(
            point,
            student_quantiles(point, stretch * estimate.spread, estimate.freedom),
            np.concatenate([unfitted, whole[: self.length]]),
            description=estimate.description + (f" It adds back the {seasons}." if seasons else ""),
            notes=(*self.notes, *notes),
            coefficients={name: float(value) for name, value in estimate.coefficients.items()},
            parts={name: np.concatenate([unfitted, part]) for name, part in parts.items()},
            paths=None if estimate.deviations is None else point + stretch * estimate.deviations,
        )


def shocks(request: Request, *shape: int) -> Floats:
    """Seeded standard normal draws, with one more axis in front for the paths."""
    return np.random.default_rng(request.seed).standard_normal((PATHS, *shape))


def linear_errors(response: Floats, request: Request) -> tuple[Floats, Floats | None]:
    """The spread, and on request the deviations, of a model in which a shock adds `response[j]` j steps later.

    Several independent shocks have a column each.
    """
    responses = response.reshape(len(response), -1)
    spread = np.sqrt(np.cumsum(np.sum(responses**2, axis=1)))
    if not request.detail:
        return spread, None
    from scipy.signal import fftconvolve

    return spread, fftconvolve(shocks(request, *responses.shape), responses[None], axes=1)[:, : len(spread)].sum(axis=2)

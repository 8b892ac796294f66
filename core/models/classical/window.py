"""What the statistical models share: the span that they are fitted on, and the way back to a `Prediction`."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import ClassVar, Self

import numpy as np
import pandas as pd

from ...arrays import Floats, Mask
from ...wording import listed, number
from ..contract import Model, Request
from ..history import History
from ..prediction import Prediction, normal_quantiles, student_quantiles
from .harmonics import harmonic_season

PATHS = 1_000
LONGEST_NATIVE_PERIOD = 24
"""Past this, a state or a lag for each step of the season is slow and overfits."""
LONGEST_STL_PERIOD = 12_000


class Statistical(Model):
    """A model estimated from one series. A constant or a straight line leaves it nothing to estimate."""

    continues_lines: ClassVar[bool] = True

    def fit(self, history: History, request: Request) -> Prediction:
        values = history.values
        slope = (values[-1] - values[0]) / max(len(values) - 1, 1) if self.continues_lines else 0.0
        line = values[0] + slope * np.arange(len(values) + history.horizon)
        fitted, point = line[: len(values)], line[len(values) :]
        if np.abs(values - fitted).max() > 1e-14 * np.abs(values).max():
            return self.estimate(history, request)
        shape = f"changes by exactly {number(slope)} a step" if slope else "is constant"
        return Prediction(
            point,
            normal_quantiles(point, 0.0),
            fitted,
            description=f"The history {shape}, and the forecast continues it.",
            coefficients={"Last value": values[-1], "Slope": slope},
            parts={"Trend" if slope else "Level": line} if request.detail else {},
        )

    def estimate(self, history: History, request: Request) -> Prediction:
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
    """The name for what `parts` leave of the curve."""
    deviations: Floats | None = None
    """Sample paths less the forecast."""


@dataclass(frozen=True)
class Window:
    """The latest values of a history, scaled to about 1 and less the seasons that the model cannot carry."""

    history: History
    values: Floats
    scale: float
    shift: float
    periods: tuple[float, ...]
    """The seasons that are still in `values`."""
    removed: Mapping[str, Floats] = field(default_factory=dict)
    """The other seasons, on the same scale, over the window and the horizon."""
    notes: tuple[str, ...] = ()
    widening: float = 1.0
    """Removed seasons take some noise with them, which the bands get back."""

    @classmethod
    def of(cls, history: History, periods: Sequence[float] = ()) -> Self:
        """The whole history."""
        mean, scale = float(history.values.mean()), float(history.values.std()) or 1.0
        # Optimisers step in proportion to the level, so a level that dwarfs the movements is taken off.
        shift = mean if abs(mean) > 1_000 * scale else 0.0
        return cls(history, (history.values - shift) / scale, scale, shift, tuple(periods))

    @classmethod
    def with_one_season(cls, history: History, periods: Sequence[float], longest: int = 2_000) -> Self:
        """For a model that carries one short season at most."""
        window = cls.of(history, periods).without_slow_seasons()
        if len(window.periods) > 1 or window.period > LONGEST_NATIVE_PERIOD:
            window = window.without_stl_seasons(longest)
        return window.latest(longest)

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

    @property
    def regressors(self) -> pd.DataFrame:
        """Those of the history's regressors that vary within the window, over it and the horizon."""
        table = self.history.regressors.iloc[self.start :]
        return table.loc[:, np.ptp(table.to_numpy()[: self.length], axis=0) > 0]

    def effects(self, names: Sequence[str], effects: Floats) -> dict[str, Floats]:
        """A part for each regressor's column of `effects`; the holidays make one part, and so does a category."""
        known = [] if self.history.known is None else list(self.history.known.columns)
        parts: dict[str, Floats] = {}
        for name, effect in zip(names, effects.T, strict=True):
            part = name if name in known else next((own for own in known if name.startswith(f"{own}: ")), "Holidays")
            parts[part] = parts.get(part, 0.0) + effect
        return parts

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

    def without_slow_seasons(self, beyond: float | None = None) -> Self:
        """Fit sine waves to each period over `beyond` steps; by default, to each that STL would do badly on."""
        year = self.history.timeline.cycles.get("year", 0)

        def slow(period: float) -> bool:
            if beyond is not None:
                return period > beyond
            few_cycles = period > LONGEST_NATIVE_PERIOD and period > 0.98 * year > 0
            return few_cycles or period > LONGEST_STL_PERIOD or abs(period - round(period)) > 0.01

        window = self
        for period in reversed([period for period in self.periods if slow(period)]):
            # Means over a shorter season both remove it and keep the regression small.
            block = max([1, *(round(own) for own in self.periods if own <= period / 50), int(period // 2_000)])
            season = harmonic_season(window.values, period, self.history.horizon, block if period > 400 else 1)
            window = window._less({period: season}, "sine waves")
        return window

    def without_stl_seasons(self, longest: int, smoothness: int = 11, robust: bool = False) -> Self:
        """Take out every season by MSTL (Bandara, Hyndman and Bergmeir, 2021); each repeats its last cycle."""
        from statsmodels.tsa.seasonal import STL

        if not self.periods:
            return self
        window = self.latest(max(longest, 10 * round(self.periods[-1])))
        rest, seasons = window.values, {period: np.zeros(window.length) for period in self.periods}
        for _ in range(min(len(seasons), 2)):
            for index, period in enumerate(self.periods):
                steps, span = round(period), (smoothness + 4 * index) | 1
                jumps = dict.fromkeys(("trend_jump", "low_pass_jump"), steps // 10 + 1)
                rest = rest + seasons[period]
                stl = STL(rest, steps, seasonal=span, seasonal_deg=0, robust=robust, **jumps)
                seasons[period] = np.asarray(stl.fit(inner_iter=2, outer_iter=5 if robust else 0).seasonal)
                rest = rest - seasons[period]
        ahead = self.history.horizon
        seasons = {p: np.append(season, np.resize(season[-round(p) :], ahead)) for p, season in seasons.items()}
        # A season averaged over k cycles takes about 1/k of the noise out of the fit, and adds as much to a forecast.
        cycles = max(min(window.length / self.periods[-1], 0.7 * span), 2)
        return replace(window._less(seasons, "STL"), widening=float(np.sqrt((cycles + 1) / (cycles - 1))))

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
        if request.detail:
            named = {name: self.scale * part for name, part in {**estimate.parts, **self.removed}.items()}
            parts = {estimate.rest: whole - sum(named.values(), np.zeros(1))}
            for name, part in named.items():
                parts[name] = parts.get(name, 0.0) + part
        if self.start:
            notes = (f"Fitted on the last {self.length:,} of {len(self.history.values):,} values, for speed.", *notes)
        stretch = self.scale * self.widening
        return Prediction(
            point,
            student_quantiles(point, stretch * estimate.spread, estimate.freedom),
            np.concatenate([unfitted, whole[: self.length]]),
            description=estimate.description,
            notes=(*self.notes, *notes),
            coefficients={name: float(value) for name, value in estimate.coefficients.items()},
            parts={name: np.concatenate([unfitted, part]) for name, part in parts.items()},
            paths=None if estimate.deviations is None else point + stretch * estimate.deviations,
        )


def shocks(request: Request, horizon: int) -> Floats:
    """Seeded standard normal draws, paths × steps ahead."""
    return np.random.default_rng(request.seed).standard_normal((PATHS, horizon))


def linear_errors(response: Floats, request: Request) -> tuple[Floats, Floats | None]:
    """The spread, and on request the deviations, of a model in which a shock adds `response[j]` j steps later."""
    spread = np.sqrt(np.cumsum(response**2))
    if not request.detail:
        return spread, None
    from scipy.signal import fftconvolve

    return spread, fftconvolve(shocks(request, len(response)), response[None], axes=1)[:, : len(response)]

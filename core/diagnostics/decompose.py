"""The decomposition that the user chose, in the data's units."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from ..arrays import Floats
from ..running.cache import cached
from ..wording import listed, number
from .decomposition import EXACT_UP_TO, FEW_CYCLES, LONG_PERIOD, Parts, classical_parts, stl_parts
from .profiles import least_squares, running_mean
from .settings import Decomposing
from .subject import Subject

STRONG_SEASON = 0.64
"""The seasonal strength above which R's `forecast::nsdiffs` takes a seasonal difference."""


@dataclass(frozen=True)
class Decomposition:
    subject: Subject
    parts: Parts
    """Additive: of the logs, if the decomposition is multiplicative."""
    multiplicative: bool
    description: str

    def in_units(self, part: Floats) -> Floats:
        """A part as an amount, or as a factor if the decomposition is multiplicative."""
        return np.exp(part) if self.multiplicative else part

    @property
    def adjusted(self) -> Floats:
        """The series without its seasons."""
        return self.in_units(self.parts.trend + self.parts.remainder)

    @property
    def trend_strength(self) -> float:
        return self.parts.strength(self.parts.trend)

    @property
    def seasonal_strengths(self) -> dict[float, float]:
        return {period: self.parts.strength(season) for period, season in self.parts.seasons.items()}

    @property
    def table(self) -> pd.DataFrame:
        """`time, value, filled, trend`, a `season_<period>` for each period, `remainder, adjusted`."""
        seasons = {f"season_{period:g}": season for period, season in self.parts.seasons.items()}
        parts = {"trend": self.parts.trend, **seasons, "remainder": self.parts.remainder}
        series = {"time": self.subject.times, "value": self.subject.values, "filled": self.subject.filled}
        return pd.DataFrame(series | {name: self.in_units(part) for name, part in parts.items()}).assign(
            adjusted=self.adjusted
        )


@dataclass(frozen=True)
class Swings:
    """How the size of the swings follows the level."""

    grow: bool
    low: float = 0
    high: float = 0
    """Their standard deviation in the lowest third of the series, and in the highest."""


@cached
def swings(subject: Subject) -> Swings:
    """They grow if the log of each block's spread rises clearly, and at over half the rate of the log of its level."""
    length = len(subject)
    whole = [round(period) for period in subject.periods if length >= 5 * period]
    block = max(whole) if whole else max(6, length // 40)
    block *= max(1, length // block // 60, -(-6 // block))
    if not subject.positive or length < 5 * block:
        return Swings(False)
    values = subject.values
    blocks = (part[length % block :].reshape(-1, block) for part in (values, values - running_mean(values, block)))
    levels, spreads = next(blocks).mean(axis=1), next(blocks).std(axis=1)
    if levels.max() < 1.3 * levels.min() or spreads.min() <= 1e-9 * levels.max():
        return Swings(False)
    (_, slope), (_, error), _ = least_squares([np.ones(len(levels)), np.log(levels)], np.log(spreads))
    ordered, third = spreads[np.argsort(levels)], max(2, len(levels) // 3)
    low, high = float(np.median(ordered[:third])), float(np.median(ordered[-third:]))
    return Swings(bool(slope > 0.55 and slope > 3 * error and high > 1.25 * low), low, high)


@cached
def decompose(subject: Subject, settings: Decomposing) -> Decomposition:
    """A multiplicative STL is the additive one of the logs. Values of zero or less make it additive."""
    multiplicative = subject.positive and (settings.form == "multiplicative" if settings.form else swings(subject).grow)
    periods = subject.periods[:1] if settings.method == "stl" else subject.periods
    if settings.method == "classical":
        parts = classical_parts(subject.values, periods, multiplicative)
        method, notes = "Classical decomposition", ["The trend is held level over the first and last half cycle."]
    else:
        values = np.log(subject.values) if multiplicative else subject.values
        parts = stl_parts(values, periods, settings.robust, settings.window)
        method = ("Robust " if settings.robust else "") + ("A LOESS trend", "STL", "MSTL")[min(len(periods), 2)]
        notes = _stl_notes(subject, periods)
    if rounded := [f"{period:g} as {round(period):,}" for period in periods if period != round(period)]:
        notes.append(f"Periods are taken in whole steps: {listed(rounded)}.")
    form = "multiplicative" if multiplicative else "additive"
    return Decomposition(subject, parts, multiplicative, " ".join([f"{method.replace('t A ', 't ')}, {form}.", *notes]))


def _stl_notes(subject: Subject, periods: tuple[float, ...]) -> list[str]:
    notes = []
    if periods and len(subject) > EXACT_UP_TO:
        notes.append("Fast setting for a long series: each smooth is computed at every tenth of its window.")
    for period in periods:
        if len(subject) < FEW_CYCLES * round(period):
            smoothed = ", and smoothed across neighbouring steps" if period > LONG_PERIOD else ""
            cycles = number(len(subject) / period, 2)
            notes.append(f"{subject.season_title(period)}: only {cycles} cycles, so it is held steady{smoothed}.")
    return notes

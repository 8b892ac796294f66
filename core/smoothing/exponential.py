"""Smoothers that update an estimate as each value arrives."""

import math
from typing import ClassVar

import numpy as np
from pydantic import Field

from ..arrays import Floats
from .contract import Smoother, StepSmoother, ladder


class Exponential(StepSmoother):
    """Moves the level part of the way towards each new value, so older values count for less and less."""

    name: ClassVar[str] = "exponential"
    title: ClassVar[str] = "Exponential smoothing"
    amount: ClassVar[str] = "alpha"

    alpha: float = Field(default=0.3, gt=0, le=1, title="Alpha", description="The weight of the newest value.")

    @property
    def looks_ahead(self) -> bool:
        return False

    def amounts(self, length: int) -> list[float]:
        return ladder(0.9, min(0.05, max(5 / length, 0.0005)))

    def _filter(self, values: Floats, period: int) -> Floats:
        return _holt_winters(values, self.alpha)


class Holt(Exponential):
    """Exponential smoothing that also tracks a slope, so it doesn't lag behind a steady trend."""

    name: ClassVar[str] = "holt"
    title: ClassVar[str] = "Holt"

    beta: float = Field(default=0.1, ge=0, le=1, title="Beta", description="How quickly the slope adapts.")

    def _filter(self, values: Floats, period: int) -> Floats:
        return _holt_winters(values, self.alpha, self.beta)


class HoltWinters(Holt):
    """Tracks a level, a slope and an additive season. The smooth keeps the season and drops the noise."""

    name: ClassVar[str] = "holt_winters"
    title: ClassVar[str] = "Holt-Winters"
    follows_season: ClassVar[bool] = True

    beta: float = Field(default=0.01, ge=0, le=1, title="Beta", description="How quickly the slope adapts.")
    gamma: float = Field(default=0.2, ge=0, le=1, title="Gamma", description="How quickly the season adapts.")
    period: int | None = Field(default=None, ge=2, le=100_000, title="Period", description="In steps.")

    def _filter(self, values: Floats, period: int) -> Floats:
        return _holt_winters(values, self.alpha, self.beta, self.gamma, self.period or period)


def _holt_winters(values: Floats, alpha: float, beta: float = 0, gamma: float = 0, period: int = 1) -> Floats:
    """Level plus season after each value, by the recursions of R's `HoltWinters`. A gap updates nothing.

    The start uses no later value: the first cycle is taken as it is, and gives the first level and season.
    """
    first = int(np.isnan(values).argmin())
    opening = values[first : first + period]
    level, slope = float(np.nanmean(opening)), 0.0
    season = np.nan_to_num(opening - level).tolist()
    gain = gamma * (1 - alpha) if period > 1 else 0
    smooth = values[: first + period].tolist()
    for step, value in enumerate(values[first + period :].tolist()):
        place = step % period
        level += slope
        if not math.isnan(value):
            miss = value - level - season[place]
            level += alpha * miss
            slope += alpha * beta * miss
            season[place] += gain * miss
        smooth.append(level + season[place])
    return np.array(smooth)


class Kalman(Smoother):
    """The best estimate of a level that wanders at random and is measured with noise. It allows for uneven gaps."""

    name: ClassVar[str] = "kalman"
    title: ClassVar[str] = "Kalman"
    amount: ClassVar[str] = "noise"

    noise: float = Field(
        default=10, gt=0, title="Noise ratio", description="The noise's variance over that of the level's step."
    )
    two_sided: bool = Field(
        default=True, title="Use later values", description="On is the Kalman smoother; off is the filter."
    )

    @property
    def looks_ahead(self) -> bool:
        return self.two_sided

    def amounts(self, length: int) -> list[float]:
        return ladder(0.1, max(10, (length / 10) ** 2))

    def _smooth(self, x: Floats, values: Floats, period: int) -> Floats:
        """The local level model from a diffuse start (Durbin and Koopman, 2012, chapter 2)."""
        first = int(np.isnan(values).argmin())
        levels, variances = [float(values[first])], [self.noise]
        waits = np.diff(x[first:]).tolist()
        for wait, value in zip(waits, values[first + 1 :].tolist(), strict=True):
            level, variance = levels[-1], variances[-1] + wait
            if not math.isnan(value):
                gain = variance / (variance + self.noise)
                level, variance = level + gain * (value - level), gain * self.noise
            levels.append(level)
            variances.append(variance)
        if self.two_sided:
            for at in reversed(range(len(waits))):
                levels[at] += variances[at] / (variances[at] + waits[at]) * (levels[at + 1] - levels[at])
        return np.array([levels[0] if self.two_sided else np.nan] * first + levels)

"""Summaries of stretches of the past."""

from collections.abc import Iterator
from functools import partial
from typing import Annotated, Literal

import numpy as np
from pydantic import Field

from ...arrays import Floats
from ..contract import Column, PastFeature, Steps, whole_steps
from ..stack import Reach, Rows, Stack
from ..statistics import Statistic, units_of, windowed
from .lags import PERIOD_HELP


class Windows(PastFeature):
    """Statistics of some windows."""

    family = "windows"

    statistics: tuple[Statistic, ...] = Field(default=("mean",), title="Statistics")
    quantile: float = Field(default=0.9, ge=0, le=1, title="Quantile", description="For the statistic 'quantile'.")

    def summaries(self, where: str, reach: Reach) -> Iterator[Column]:
        for statistic in self.statistics:
            if reach.count != 1 or statistic not in ("spread", "slope"):
                name = f"quantile {self.quantile:g}" if statistic == "quantile" else statistic
                yield self.read(f"{name} {where}", partial(self._track, statistic, reach), reach, units_of(statistic))

    def _track(self, statistic: Statistic, reach: Reach, stack: Stack) -> Floats:
        return windowed(stack, self.values(stack), statistic, reach.count, self.quantile, reach.stride)


class Rolling(Windows):
    """Statistics of the last values up to the origin, at several widths."""

    name = "rolling"
    title = "Rolling windows"

    widths: tuple[Steps, ...] = Field(default=(4, 12), title="Widths", description="In steps.")

    def past_columns(self, stack: Stack) -> Iterator[Column]:
        for width in self.widths:
            yield from self.summaries(f"of last {stack.timeline.span(width)}", Reach(count=width))


class Tiled(Windows):
    """Statistics of windows laid end to end back from the origin: last week, the week before, and so on."""

    name = "tiled"
    title = "Tiled windows"

    width: Steps = Field(default=4, title="Width", description="In steps.")
    tiles: int = Field(default=3, ge=1, le=24, title="Tiles")

    def past_columns(self, stack: Stack) -> Iterator[Column]:
        for tile in range(self.tiles):
            where = f"of tile {tile + 1} ({stack.timeline.span(self.width)})"
            yield from self.summaries(where, Reach(back=tile * self.width, count=self.width))


class Expanding(Windows):
    """Statistics of everything up to the origin."""

    name = "expanding"
    title = "Expanding window"

    def past_columns(self, stack: Stack) -> Iterator[Column]:
        return self.summaries("so far", Reach(count=None))


class SeasonalWindow(Windows):
    """Statistics of the same point in the latest seasons, such as the mean of the last four Mondays."""

    name = "seasonal_window"
    title = "Seasonal window"

    period: float | None = Field(default=None, ge=2, title="Period", description=PERIOD_HELP)
    cycles: int = Field(default=4, ge=2, le=52, title="Cycles")

    def past_columns(self, stack: Stack) -> Iterator[Column]:
        if period := whole_steps(stack, self.period):
            where = f"of {self.cycles} seasonal lags ({stack.timeline.span(period)})"
            yield from self.summaries(where, Reach(count=self.cycles, stride=period, cycle=period))


class Weighted(PastFeature):
    """Means in which a value's weight halves with each half-life of age."""

    name = "weighted"
    title = "Exponentially weighted means"
    family = "windows"

    half_lives: tuple[Annotated[float, Field(gt=0)], ...] = Field(default=(2, 8), title="Half-lives, in steps")

    def past_columns(self, stack: Stack) -> Iterator[Column]:
        for life in self.half_lives:
            yield self.read(f"weighted mean, half-life {life:g}", partial(self._mean, life), Reach(count=None), "level")

    def _mean(self, life: float, stack: Stack) -> Floats:
        from coreforecast.lag_transforms import ExponentiallyWeightedMean

        return stack.run(ExponentiallyWeightedMean(0, 1 - 0.5 ** (1 / life)), self.values(stack))


class SeasonalProfile(PastFeature):
    """How far this point in the season usually lies from the level, and the latest values with that taken out.

    The effect is the average, over the latest cycles, of each value less the mean of the cycle that it ends.
    """

    name = "seasonal_profile"
    title = "Seasonal profile"
    family = "windows"

    period: float | None = Field(default=None, ge=2, title="Period", description=PERIOD_HELP)
    cycles: int = Field(default=4, ge=1, le=52, title="Cycles", description="Fewer are used until there are so many.")
    average: Literal["mean", "median"] = Field(default="median", title="Average")
    widths: tuple[Steps, ...] = Field(default=(1,), title="Adjusted means", description="Their widths, in steps.")

    def past_columns(self, stack: Stack) -> Iterator[Column]:
        if period := whole_steps(stack, self.period):
            which, span = f"({self.cycles} × {stack.timeline.span(period)})", self.cycles * period
            which, reach = which + " mean" * (self.average == "mean"), Reach(count=span, cycle=period)
            yield self.read(f"seasonal effect {which}", partial(self._effect, period), reach)
            for width in self.widths:
                name = f"adjusted last {stack.timeline.span(width)} {which}"
                reach = Reach(count=span + period + width - 1)
                yield self.read(name, partial(self._adjusted, period, width), reach, "level")

    def _effect(self, period: int, stack: Stack) -> Floats:
        values = self.values(stack)
        above = values - windowed(stack, values, "mean", period)
        return windowed(stack, above, self.average, self.cycles, period=period, fewest=1)

    def _adjusted(self, period: int, width: int, stack: Stack) -> Floats:
        expected = Rows(stack, period).behind(self._effect(period, stack))
        return windowed(stack, np.asarray(self.values(stack) - expected), "mean", width)

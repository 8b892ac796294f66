"""Single past values, counted back from the origin."""

from collections.abc import Iterator
from functools import partial
from typing import Literal

import numpy as np
from pydantic import Field

from ...arrays import Floats
from ..contract import Column, PastFeature, Steps, whole_steps
from ..stack import Reach, Rows, Stack
from ..statistics import Statistic, units_of, windowed

LAG_HELP = "Counted from the origin: lag 1 is the last value known when the forecast is made."
PERIOD_HELP = "In steps. Left empty, the shortest seasonal period."


class Lags(PastFeature):
    """The last known value, and those before it."""

    name = "lags"
    title = "Lags"
    family = "lags"

    lags: tuple[Steps, ...] = Field(default=(1, 2, 3), title="Lags", description=LAG_HELP)

    def past_columns(self, stack: Stack) -> Iterator[Column]:
        for lag in self.lags:
            yield self.read(f"lag {lag} from origin", self.values, Reach(back=lag - 1), "level")


class SeasonalLags(PastFeature):
    """The latest known values from the same point in the season, such as the last Mondays for a Monday."""

    name = "seasonal_lags"
    title = "Seasonal lags"
    family = "lags"

    period: float | None = Field(default=None, ge=2, title="Period", description=PERIOD_HELP)
    cycles: int = Field(default=2, ge=1, le=24, title="Cycles")

    def past_columns(self, stack: Stack) -> Iterator[Column]:
        if period := whole_steps(stack, self.period):
            for cycle in range(self.cycles):
                name = f"seasonal lag {cycle + 1} ({stack.timeline.span(period)})"
                yield self.read(name, self.values, Reach(back=cycle * period, cycle=period), "level")


class NestedLags(PastFeature):
    """Sums over ever longer spans that end at the origin, such as two hours, three days and a week."""

    name = "nested_lags"
    title = "Nested sums"
    family = "lags"

    widths: tuple[Steps, ...] = Field(default=(2, 4, 8), title="Widths", description="In steps.")

    def past_columns(self, stack: Stack) -> Iterator[Column]:
        for width in self.widths:
            yield self.read(f"sum of last {stack.timeline.span(width)}", partial(self._sum, width), Reach(count=width))

    def _sum(self, width: int, stack: Stack) -> Floats:
        return windowed(stack, self.values(stack), "sum", width)


class LagPair(PastFeature):
    """The difference, ratio or product of two lags. A ratio to zero is left empty."""

    name = "lag_pair"
    title = "Two lags combined"
    family = "lags"

    operations: tuple[Literal["difference", "ratio", "product"], ...] = Field(default=("difference",), title="Take")
    first: Steps = Field(default=1, title="First lag", description=LAG_HELP)
    second: Steps = Field(default=2, title="Second lag", description=LAG_HELP)

    def past_columns(self, stack: Stack) -> Iterator[Column]:
        reads = Reach(back=self.first - 1), Reach(back=self.second - 1)
        for operation in self.operations:
            name = self.named(f"{operation} of lags {self.first} and {self.second}")
            yield Column(name, partial(self._combine, operation, reads), reads, self.column)

    def _combine(self, operation: str, reads: tuple[Reach, Reach], rows: Rows) -> Floats:
        first, second = (rows.behind(self.values(rows.stack), reach) for reach in reads)
        if operation == "ratio":
            return first / np.where(second == 0, np.nan, second)
        return first - second if operation == "difference" else first * second


class YearBefore(PastFeature):
    """The window around the same time a year before, or as many years as the origin demands."""

    name = "year_before"
    title = "A year before"
    family = "lags"

    width: Steps = Field(default=3, title="Width", description="In steps.")
    statistic: Statistic = Field(default="mean", title="Statistic")

    def past_columns(self, stack: Stack) -> Iterator[Column]:
        year = whole_steps(stack, stack.timeline.cycles.get("year", 1)) or 1
        name = f"{self.statistic} of {stack.timeline.span(self.width)} a year before"
        reach = Reach(count=self.width, cycle=year, lead=self.width // 2)
        yield self.read(name, self._track, reach, units_of(self.statistic))

    def _track(self, stack: Stack) -> Floats:
        return windowed(stack, self.values(stack), self.statistic, self.width)

"""Regimes and anomalies, as they would have been recognised at the time."""

from collections.abc import Callable, Iterator
from functools import lru_cache

import numpy as np
import pandas as pd
from pydantic import Field

from ...arrays import Floats
from ..contract import Column, Feature, Style, Units, from_past, whole_steps
from ..stack import Reach, Stack, carried

_LIMIT = "In standard deviations of what the series has done so far."


class Regime(Feature):
    """Which regime the series is in, since when, and at what level. A new one starts once the latest values have
    moved away from those before them by far more than they usually do."""

    name = "regime"
    title = "Regime"
    family = "history"

    width: int = Field(
        default=6, ge=2, le=10_000, title="Width", description="The latest steps that must have moved, on average."
    )
    limit: float = Field(default=4.0, ge=2, le=10, title="Limit", description=_LIMIT)

    def columns(self, stack: Stack, style: Style) -> Iterator[Column]:
        return _columns(("regime number", "steps in regime", "level of regime"), self._tracks)

    def _tracks(self, stack: Stack) -> list[Floats]:
        from coreforecast.lag_transforms import RollingMean

        width, adjusted = self.width, _adjusted(stack)
        recent, before = (RollingMean(lag, size, size) for lag, size in ((0, width), (width, 2 * width)))
        moves = stack.run(recent, adjusted) - stack.run(before, adjusted)
        alarms = np.abs(_scores(stack, moves, width)) > self.limit
        # A shift rings for as long as it is inside the two windows, and counts once.
        starts = alarms & ~(stack.run(RollingMean(1, 3 * width, 1), alarms * 1.0) > 1e-9)
        first = carried(np.where(starts | (stack.depth == 0), stack.depth, np.nan), stack.edges)
        level = pd.Series(stack.values).groupby(np.cumsum(starts | (stack.depth == 0))).cumsum().to_numpy()
        return [1 + stack.total(starts * 1.0), stack.depth - first, level / (stack.depth - first + 1)]


class Anomaly(Feature):
    """How surprising the latest value was, given its season and the values just before it, and a flag if it was very."""

    name = "anomaly"
    title = "Anomaly flag"
    family = "history"

    limit: float = Field(default=4.0, ge=2, le=10, title="Limit", description=_LIMIT)

    def columns(self, stack: Stack, style: Style) -> Iterator[Column]:
        return _columns(("anomaly score", "anomaly flag"), self._tracks)

    def _tracks(self, stack: Stack) -> list[Floats]:
        from coreforecast.lag_transforms import RollingQuantile

        adjusted = _adjusted(stack)
        scores = _scores(stack, adjusted - stack.run(RollingQuantile(1, 0.5, 7, 3), adjusted), 1)
        return [scores, (stack.observed & (np.abs(scores) > self.limit)) * 1.0]


def _columns(names: tuple[str, ...], tracks: Callable[[Stack], list[Floats]]) -> Iterator[Column]:
    shared = lru_cache(maxsize=1)(tracks)

    def column(place: int, name: str) -> Column:
        units: Units = "level" if name.startswith("level") else "other"
        return from_past(name, lambda stack: shared(stack)[place], Reach(count=None), units=units)

    return (column(place, name) for place, name in enumerate(names))


def _adjusted(stack: Stack) -> Floats:
    """The values less the seasonal shapes that earlier cycles show; NaN until there is one for the shortest."""
    from coreforecast.lag_transforms import RollingMean

    values = stack.values
    for place, given in enumerate(stack.periods):
        period = whole_steps(stack, given) or 1
        # One early year says too little about a day's place in it, and waiting for it would cost two.
        if period < 2 or (place and period > 20 * stack.periods[0]):
            continue
        away = pd.Series(values - stack.run(RollingMean(0, period, period), values))
        phase = stack.series * period + stack.depth % period
        earlier = away.groupby(phase).shift()
        shape = earlier.groupby(phase).cumsum() / earlier.notna().groupby(phase).cumsum()
        values = values - shape.to_numpy()
    return values


def _scores(stack: Stack, moves: Floats, width: int) -> Floats:
    """`moves` against the earlier ones, which overlap over `width` steps. Few of those make the score cautious."""
    from coreforecast.lag_transforms import ExpandingMean, ExpandingQuantile

    away = moves - stack.run(ExpandingQuantile(width, 0.5), moves)
    sizes = np.abs(away)
    # The quantile ignores earlier shifts. The mean takes over where most moves are exactly zero.
    spread = np.maximum(
        stack.run(ExpandingQuantile(width, 0.75), sizes) / 1.15, stack.run(ExpandingMean(width), sizes) / 2
    )
    apart = np.maximum(stack.total(~np.isnan(spread) * 1.0) / width, 1e-9)
    spread = np.maximum(spread, 1e-9 * np.abs(stack.values) + 1e-300) * (1 + 4 / apart)
    return np.where(np.isnan(spread), 0, np.clip(away / spread, -50, 50))

"""Features of the holidays and events in the recipe."""

from collections.abc import Iterator
from typing import Literal

import numpy as np
from pydantic import Field

from ...arrays import Floats, Ints
from ..contract import Column, Feature, Style, from_time
from ..events import covered_days, event_days
from ..stack import Stack

FARTHEST = 366
"""Days. An event further away than this, or none at all, counts as this far."""


class Holidays(Feature):
    """A mark on each holiday and event, and on the chosen days before and after it."""

    name = "holidays"
    title = "Holiday marks"
    family = "holidays"

    each: bool = Field(default=True, title="Each by name", description="Otherwise one column marks them all.")

    def columns(self, stack: Stack, style: Style) -> Iterator[Column]:
        clock = stack.clock
        if self.each:
            for name, marks in clock.holidays.items():
                yield from_time(str(name), marks.to_numpy())
        elif names := [name for name in event_days(clock.times, clock.events) if name in clock.holidays]:
            yield from_time("any holiday or event", clock.holidays[names].max(axis=1).to_numpy())


class EventDistance(Feature):
    """Days since the last holiday or event, and until the next."""

    name = "event_distance"
    title = "Days since and until"
    family = "holidays"

    sides: tuple[Literal["since", "until"], ...] = Field(default=("since", "until"), title="Count")
    scale: Literal["days", "log", "inverse"] = Field(
        default="days", title="Scale", description="Log is log(1 + days), and inverse is 1 / (1 + days)."
    )
    each: bool = Field(default=False, title="Each by name")

    def columns(self, stack: Stack, style: Style) -> Iterator[Column]:
        named = event_days(stack.clock.times, stack.clock.events)
        if named and not self.each:
            named = {"a holiday or event": np.unique(np.concatenate(list(named.values())))}
        unit = "days" if self.scale == "days" else f"{self.scale} days"
        for name, days in named.items():
            for side in self.sides:
                yield from_time(f"{unit} {side} {name}", self._distance(stack, days, side))

    def _distance(self, stack: Stack, days: Ints, side: str) -> Floats:
        first, last = covered_days(stack.clock.times, stack.timeline, stack.clock.events)
        padded = np.concatenate([[-np.inf], days, [np.inf]])
        if side == "since":
            away = first - padded[np.searchsorted(padded, last, "right") - 1]
        else:
            away = padded[np.searchsorted(padded, first)] - last
        away = np.clip(away, 0, FARTHEST)
        return np.asarray({"days": away, "log": np.log1p(away), "inverse": 1 / (1 + away)}[self.scale])

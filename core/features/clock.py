"""The time signature: every part of a date and a time of day, by the local clock."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Literal

import numpy as np
import pandas as pd

from ..arrays import Floats, Ints
from ..timeline import Timeline
from ..timeline.clock import DAY, clock_seconds, instants
from .events import Events, covered_days, event_days, event_table

Part = Literal[
    "index",
    "decimal_date",
    "year",
    "half",
    "quarter",
    "month",
    "iso_week",
    "week_of_month",
    "day_of_year",
    "day_of_month",
    "day_of_week",
    "hour",
    "minute",
    "minute_of_day",
    "hour_of_week",
    "afternoon",
    "part_of_day",
    "weekend",
    "working_day",
    "business_hours",
    "season",
    "daylight_saving",
    "leap_year",
    "days_in_period",
    "working_days_in_period",
]


@dataclass(frozen=True, eq=False)
class Clock:
    """The distinct times of a panel, in order. Whatever depends on the time alone is computed once for each."""

    times: pd.DatetimeIndex
    timeline: Timeline
    events: Events
    seen: int
    """How many of the times belong to the history. Encodings are fitted on those."""
    _parts: dict[str, Floats] = field(default_factory=dict)

    def part(self, name: Part) -> Floats:
        """One part of the time signature, for each time."""
        if name not in self._parts:
            self._parts[name] = np.asarray(PARTS[name].compute(self), float)
        return self._parts[name]

    @cached_property
    def holidays(self) -> pd.DataFrame:
        return event_table(self.times, self.timeline, self.events)

    @cached_property
    def seconds(self) -> Ints:
        """Local seconds since 1970."""
        return clock_seconds(self.times, self.timeline.offsets)

    @cached_property
    def days(self) -> Ints:
        """Local days since 1970."""
        return self.seconds // DAY

    @cached_property
    def minutes(self) -> Ints:
        """Minutes since local midnight."""
        return (self.seconds - self.days * DAY) // 60

    def by_date(self, read: Callable[[pd.DatetimeIndex], Any]) -> Floats:
        """A property of the date, computed once a day however many times the day holds."""
        first, last = self.days.min(), self.days.max()
        dense = last - first < len(self.days) // 2
        days = np.arange(first, last + 1) if dense else self.days
        values = np.asarray(read(pd.DatetimeIndex(days.astype("datetime64[D]"))), float)
        return values[self.days - first] if dense else values

    def working_days(self) -> Ints:
        """Mondays to Fridays in each step, less the public holidays of the chosen country and exchange."""
        public = event_days(self.times, self.events.replace(occasions=(), own=()))
        closed = np.concatenate([np.empty(0, np.int64), *public.values()]).astype("datetime64[D]")
        first, last = (days.astype("datetime64[D]") for days in covered_days(self.times, self.timeline, self.events))
        return np.asarray(np.busday_count(first, last + np.timedelta64(1, "D"), holidays=closed))


def _decimal_date(clock: Clock) -> Floats:
    days = clock.part("day_of_year") - 1 + clock.seconds % DAY / DAY
    return clock.part("year") + days / (365 + clock.part("leap_year"))


def _daylight_saving(clock: Clock) -> Any:
    """Whether the clock is ahead of the earlier of its settings in January and in July of that year."""
    if clock.times.tz is None:
        return np.zeros(len(clock.times))
    years, place = np.unique(clock.part("year").astype(int), return_inverse=True)
    probes = pd.DatetimeIndex([f"{year}-{month}-15" for year in years for month in (1, 7)], tz="UTC")
    offsets = clock_seconds(probes.tz_convert(clock.times.tz), clock.timeline.offsets) - instants(probes)
    return clock.seconds - instants(clock.times) > offsets.reshape(-1, 2).min(axis=1)[place]


def _days_in_period(clock: Clock) -> Ints:
    first, last = covered_days(clock.times, clock.timeline, clock.events)
    return last - first + 1


@dataclass(frozen=True)
class Definition:
    compute: Callable[[Clock], Any]
    lasts: float = 0
    """Days that one value holds for. In data with a much longer step, the part says nothing."""
    cycle: float | None = None
    """After how many of its own units the part repeats."""
    start: int = 0


def _dated(read: Callable[[pd.DatetimeIndex], Any], lasts: float, cycle: float | None = None, start: int = 1) -> Any:
    return Definition(lambda clock: clock.by_date(read), lasts, cycle, start)


PARTS: dict[Part, Definition] = {
    "index": Definition(lambda clock: np.arange(len(clock.times)), np.inf),
    "decimal_date": Definition(_decimal_date, np.inf),
    "year": _dated(lambda dates: dates.year, np.inf),
    "half": _dated(lambda dates: (dates.month + 5) // 6, 183, 2),
    "quarter": _dated(lambda dates: dates.quarter, 92, 4),
    "month": _dated(lambda dates: dates.month, 92, 12),
    "iso_week": _dated(lambda dates: dates.isocalendar()["week"], 14, 365.25 / 7),
    "week_of_month": _dated(lambda dates: (dates.day + 6) // 7, 14, 5),
    "day_of_year": _dated(lambda dates: dates.dayofyear, 92, 365.25),
    "day_of_month": _dated(lambda dates: dates.day, 14, 31),
    "day_of_week": _dated(lambda dates: dates.dayofweek, 6, 7, 0),
    "hour": Definition(lambda clock: clock.minutes // 60, 0.5, 24),
    "minute": Definition(lambda clock: clock.minutes % 60, 0.5, 60),
    "minute_of_day": Definition(lambda clock: clock.minutes, 0.5, 1_440),
    "hour_of_week": Definition(lambda clock: clock.part("day_of_week") * 24 + clock.minutes // 60, 0.5, 168),
    "afternoon": Definition(lambda clock: clock.minutes >= 720, 0.5),
    "part_of_day": Definition(lambda clock: clock.minutes // 360, 0.5, 4),
    "weekend": _dated(lambda dates: dates.dayofweek >= 5, 1),
    "working_day": Definition(Clock.working_days, 1),
    "business_hours": Definition(
        lambda clock: (clock.part("working_day") > 0) & (clock.minutes >= 9 * 60) & (clock.minutes < 17 * 60), 0.5
    ),
    "season": _dated(lambda dates: dates.month % 12 // 3, 92, 4, 0),
    "daylight_saving": Definition(_daylight_saving, 31),
    "leap_year": _dated(lambda dates: dates.is_leap_year, 366),
    "days_in_period": Definition(_days_in_period, np.inf),
    "working_days_in_period": Definition(lambda c: c.working_days() * (c.timeline.seconds > DAY), np.inf),
}

"""Holidays and events on a timeline."""

import datetime
import re
from collections import defaultdict
from collections.abc import Iterator
from functools import lru_cache
from typing import Any, Literal, Self

import numpy as np
import pandas as pd
from pydantic import Field, model_validator

from ..arrays import Floats, Ints
from ..errors import LagwiseError
from ..spec import Spec
from ..timeline import Timeline
from ..timeline.clock import DAY
from ..timeline.timeline import MONTHS
from ..wording import counted, listed
from .occasions import OCCASIONS, Occasion

_EPOCH = datetime.date(1970, 1, 1).toordinal()
_IN_LIEU = " (observed)"
_ASIDE = re.compile(r"\s*\((observed|estimated)[^)]*\)")


class Event(Spec):
    """One of the user's own events. Several with one name share one effect."""

    name: str = Field(min_length=1)
    start: datetime.date
    end: datetime.date | None = None
    """The last day, if it lasts longer than one."""

    @model_validator(mode="after")
    def _in_order(self) -> Self:
        if self.end is not None and self.end < self.start:
            raise ValueError(f"'{self.name}' ends on {self.end}, before it starts on {self.start}. Swap the dates")
        return self


class Events(Spec):
    """Holidays and the user's own events. Every model that takes regressors is given them."""

    country: str | None = Field(default=None, title="Country")
    region: str | None = Field(default=None, title="Region")
    exchange: str | None = Field(default=None, title="Stock exchange")
    occasions: tuple[Occasion, ...] = Field(default=(), title="Shopping and family days")
    own: tuple[Event, ...] = Field(default=(), max_length=10_000)
    left_out: tuple[str, ...] = Field(default=(), title="Leave out")
    before: int = Field(default=0, ge=0, le=14, title="Days before", description="Each gets an effect of its own.")
    after: int = Field(default=0, ge=0, le=14, title="Days after", description="Each gets an effect of its own.")
    week_label: Literal["first_day", "last_day"] | None = Field(
        default=None,
        title="A week's date is its",
        description="Left empty, a Friday or a Saturday ends its week, and any other day starts it.",
    )

    @property
    def chosen(self) -> bool:
        """Whether there is any holiday or event at all."""
        return bool(self.country or self.exchange or self.occasions or self.own)


def event_table(times: pd.DatetimeIndex, timeline: Timeline, events: Events) -> pd.DataFrame:
    """One 0/1 column for each named holiday or event, and one row for each of `times`, numbered from 0.

    A day counts in the step that contains it: its week, its month, or each of its hours.
    """
    table: dict[str, Floats] = {}
    if events.chosen and len(times):
        first, last = covered_days(times, timeline, events)
        coarse = timeline.seconds > DAY
        for name, days in event_days(times, events).items():
            own = _holds(days, first, last)
            if name.endswith(_IN_LIEU):
                marks = {} if coarse else {name: own}
            else:
                around = {f"{name}, {when}": _holds(near, first, last) for when, near in _around(days, events, coarse)}
                marks = {name: own} | {label: mark & ~own for label, mark in around.items()}
            table |= {label: mark.astype(float) for label, mark in marks.items() if mark.any()}
    return pd.DataFrame(table, index=pd.RangeIndex(len(times)))


def _around(days: Ints, events: Events, coarse: bool) -> Iterator[tuple[str, Ints]]:
    """The days before and after. Within a week or a month they cannot be told apart, so each side is then one."""
    for side, sign, count in (("before", -1, events.before), ("after", 1, events.after)):
        if coarse:
            yield f"days {side}", np.sort((days[:, None] + sign * np.arange(1, count + 1)).ravel())
        else:
            yield from ((f"{counted(offset, 'day')} {side}", days + sign * offset) for offset in range(1, count + 1))


def event_days(times: pd.DatetimeIndex, events: Events) -> dict[str, Ints]:
    """Each holiday's and event's days since 1970, in order, from the year before `times` to the year after."""
    return _event_days(events, times[0].year - 1, times[-1].year + 1)


def covered_days(times: pd.DatetimeIndex, timeline: Timeline, events: Events) -> tuple[Ints, Ints]:
    """The first and the last local day, since 1970, of each step."""
    local = timeline.clock(times).to_numpy()
    days = local.astype("datetime64[D]").astype(np.int64)
    if timeline.unit in MONTHS:
        months, size = local.astype("datetime64[M]").astype(np.int64), MONTHS[timeline.unit]
        # A date at a month's end, or in the last month of a calendar quarter or year, closes its period.
        closes = size > 1 and (timeline.month_end or months[0] % size == size - 1)
        edges = months - closes * (size - 1) + np.array([[0], [size * timeline.count]])
        first, following = edges.astype("datetime64[M]").astype("datetime64[D]").astype(np.int64)
        return first, following - 1
    more = max(0, round(timeline.seconds / DAY) - 1)
    label = events.week_label or ("last_day" if times[0].dayofweek in (4, 5) else "first_day")
    return (days - more, days) if timeline.unit == "week" and label == "last_day" else (days, days + more)


def _holds(days: Ints, first: Ints, last: Ints) -> Any:
    return np.searchsorted(days, last, "right") > np.searchsorted(days, first)


@lru_cache(maxsize=32)
def _event_days(events: Events, first_year: int, last_year: int) -> dict[str, Ints]:
    years = range(max(first_year, 1), min(last_year, 9_999) + 1)
    found: dict[str, set[int]] = defaultdict(set)
    for calendar in _calendars(events, years):
        for day in sorted(calendar):
            for name in calendar.get_list(day):
                # A day off in lieu counts as the holiday, and has a second mark for how the two differ.
                base = _ASIDE.sub("", name)
                for label in (base, base + _IN_LIEU) if "(observed" in name else (base,):
                    found[label].add(day.toordinal())
    for occasion in events.occasions:
        title, rule = OCCASIONS[occasion]
        found[title].update(rule(year).toordinal() for year in years)
    for event in events.own:
        start, end = max(event.start, datetime.date(years[0], 1, 1)), event.end or event.start
        found[event.name].update(range(start.toordinal(), min(end, datetime.date(years[-1], 12, 31)).toordinal() + 1))
    gone = {name + ending for name in events.left_out for ending in ("", _IN_LIEU)}
    kept = {name: days for name, days in found.items() if days and name not in gone}
    return {name: np.array(sorted(days), np.int64) - _EPOCH for name, days in kept.items()}


def _calendars(events: Events, years: range) -> list[Any]:
    if not (events.country or events.exchange):
        return []
    import holidays

    calendars = []
    if events.country:
        regions = holidays.list_supported_countries().get(events.country)
        if regions is None:
            raise LagwiseError(f"There is no calendar for '{events.country}'. Give a country code such as US or DE.")
        if events.region and events.region not in regions:
            remedy = f"Choose {listed(regions, most=20, last='or')}." if regions else "Leave the region empty."
            raise LagwiseError(f"{events.country} has no region '{events.region}'. {remedy}")
        calendars.append(holidays.country_holidays(events.country, events.region, years, language="en_US"))
    if events.exchange:
        if events.exchange not in holidays.list_supported_financial():
            raise LagwiseError(f"There is no calendar for the exchange '{events.exchange}'. Give a code such as XNYS.")
        calendars.append(holidays.financial_holidays(events.exchange, years=years, language="en_US"))
    return calendars

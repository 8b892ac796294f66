"""A step with its anchor and open times, and the dates that follow from them."""

import re
from functools import lru_cache
from typing import Literal, Self

import numpy as np
import pandas as pd
from pydantic import Field

from ..arrays import Ints, Mask
from ..errors import LagwiseError
from ..spec import Spec
from ..wording import counted
from .clock import DAY, MONDAY, Offsets, as_times, clock_seconds, from_clock, instants
from .opening import Hours, Opening, opening, weekly_slots

Unit = Literal["second", "minute", "hour", "day", "week", "half-month", "month", "quarter", "year"]

YEAR = 365.25 * DAY
SECONDS: dict[Unit, float] = {
    "second": 1,
    "minute": 60,
    "hour": 3_600,
    "day": DAY,
    "week": 7 * DAY,
    "half-month": YEAR / 24,
    "month": YEAR / 12,
    "quarter": YEAR / 4,
    "year": YEAR,
}
MONTHS: dict[Unit, int] = {"month": 1, "quarter": 3, "year": 12}
EVERY_DAY = (0, 1, 2, 3, 4, 5, 6)
WORKING_DAYS = (0, 1, 2, 3, 4)
MOST_STEPS = 5_000_000
TRADING_DAYS = 252

_HORIZONS = {"year": 5, "quarter": 8, "month": 12, "half-month": 12, "week": 13, "day": 28}
_SHORT = {"s": "second", "sec": "second", "min": "minute", "h": "hour", "d": "day", "w": "week"}
_SHORT |= {"halfmonth": "half-month"}


class Timeline(Spec):
    """When a series has a value: every `count` `unit`s, while open. The zone is that of the times themselves."""

    unit: Unit
    count: int = Field(default=1, ge=1)
    anchor: int | None = None
    """Any one time on the timeline, in clock seconds since 1970. None takes it from the first time given."""
    month_end: bool = False
    rolled: bool = False
    """A monthly date that falls on a weekend moves to a weekday: back for month ends, otherwise forward."""
    month_days: tuple[int, int] = (1, 16)
    """The two days of the month that half-months fall on. In a shorter month, a later day is its last."""
    weekdays: tuple[int, ...] = Field(default=EVERY_DAY, min_length=1)
    hours: Hours = ()
    exchange: str | None = None
    open_on: tuple[int, ...] = ()
    """The exchange's holidays, in days since 1970, that have a value all the same."""
    offsets: Offsets = ()
    elapsed: bool = False
    """Steps of over an hour keep their length through a clock change, as shorter ones do. The anchor is in UTC."""

    @classmethod
    def named(cls, name: str) -> Self:
        """The timeline of a step such as `month`, `business_day`, `15min` or `2 weeks`."""
        text = re.sub(r"[\s_-]", "", name.lower())
        if text in ("businessday", "businessdays"):
            return cls(unit="day", weekdays=WORKING_DAYS)
        count, word = re.split(r"(?!\d)", text, maxsplit=1)
        unit = _SHORT.get(word, word.removesuffix("s"))
        if unit not in SECONDS or (unit == "half-month" and count) or len(count) > 6 or int(count or 1) < 1:
            raise LagwiseError(f"'{name}' is not a step. Write one such as 15min, hour, business_day, week or month.")
        return cls.parse({"unit": unit, "count": int(count or 1)})

    @property
    def name(self) -> str:
        """The step as `Dataset.summary` gives it: `month`, `business_day`, `15min`."""
        if self.unit == "day" and self.weekdays == WORKING_DAYS:
            return "business_day"
        return self.unit if self.count == 1 else f"{self.count}{'min' if self.unit == 'minute' else self.unit}"

    @property
    def seconds(self) -> float:
        """The nominal length of one step."""
        return SECONDS[self.unit] * self.count

    @property
    def closes(self) -> bool:
        """Whether some days or hours are not on the timeline."""
        return self.seconds <= DAY and bool(self.hours or self.exchange or len(self.weekdays) < 7)

    @property
    def cycles(self) -> dict[str, float]:
        """The calendar's cycles (`hour`, `day`, `week`, `year`) in steps, shortest first."""
        lengths = {"hour": 3_600 if self.seconds < 300 else 0, "day": DAY, "week": 7 * DAY, "year": YEAR}
        steps = {name: length / self.seconds for name, length in lengths.items()}
        if self.closes:
            week, day = _open_steps(int(self.seconds), self.weekdays, self.hours)
            weeks = TRADING_DAYS / 5 if self.exchange else YEAR / (7 * DAY)
            steps |= {"day": day, "week": week, "year": week * weeks}
        return {name: round(float(length), 4) for name, length in steps.items() if length >= 2}

    def span(self, steps: int) -> str:
        """A number of steps in words: `28 days`, and `48 hours` for 2,880 minutes."""
        kind = "" if not self.closes else "trading " if self.exchange else "business " if "_" in self.name else "open "
        hours, rest = divmod(steps * self.seconds, 3_600)
        if hours and not rest and self.seconds < 3_600:
            return counted(int(hours), f"{kind}hour")
        if hours >= 2 and self.unit == "minute":
            return f"{counted(int(hours), f'{kind}hour')} {counted(int(rest // 60), 'minute')}"
        return counted(steps * self.count, kind + self.unit)

    def label(self, time: pd.Timestamp) -> str:
        """One time, written no finer than the step."""
        if self.offsets:
            time = self.clock(pd.DatetimeIndex([time]))[0]
        if self.unit == "quarter":
            return f"{time.year} Q{time.quarter}"
        patterns = {"year": "%Y", "month": "%b %Y", "minute": "%d %b %Y %H:%M", "second": "%d %b %Y %H:%M:%S"}
        return str(time.strftime(patterns.get("minute" if self.unit == "hour" else self.unit, "%d %b %Y")).lstrip("0"))

    def default_horizon(self, length: int) -> int:
        """How far to look ahead unasked, given `length` steps of history."""
        usual = _HORIZONS.get(self.unit) or min(288, round(2 * self.cycles.get("day", DAY / self.seconds)))
        return max(1, min(usual, length // 2))

    def grid(self, first: pd.Timestamp, last: pd.Timestamp) -> pd.DatetimeIndex:
        """Every time from `first` to `last`, both on the timeline."""
        ends = pd.DatetimeIndex([first, last])
        timeline = self.anchored(ends)
        start, stop = timeline.positions(ends).tolist()
        timeline.check_length(stop - start + 1)
        return timeline.times_at(np.arange(start, stop + 1), ends)

    def after(self, last: pd.Timestamp, steps: int) -> pd.DatetimeIndex:
        """The `steps` times that follow `last`."""
        like = pd.DatetimeIndex(np.array([last.asm8]))
        like = like if last.tz is None else like.tz_localize("UTC").tz_convert(last.tz)
        timeline = self.anchored(like)
        return timeline.times_at(timeline.positions(like)[0] + np.arange(1, steps + 1), like)

    def clock(self, times: pd.DatetimeIndex) -> pd.DatetimeIndex:
        """`times` on the local clock, with no zone. Take hours and weekdays from these."""
        return times if times.tz is None else as_times(clock_seconds(times, self.offsets), times.unit)

    def anchored(self, times: pd.DatetimeIndex) -> Self:
        """This timeline, through the first of `times` if it has no anchor yet."""
        return self if self.anchor is not None else self.model_copy(update={"anchor": int(self._read(times[:1])[0])})

    def positions(self, times: pd.DatetimeIndex, floor: bool = False) -> Ints:
        """The number of each time's step: the nearest, or with `floor` the last begun. Closed times have none of
        their own, and take that of the open step before."""
        if self.unit in MONTHS:
            months = MONTHS[self.unit] * self.count
            return (months_of(self._read(times)) - months_of(self._anchor) + (0 if floor else months // 2)) // months
        if self.unit == "half-month":
            seconds = self._read(times) + (0 if floor else int(self.seconds) // 2)
            first = 2 * months_of(seconds)
            return np.asarray(first - 1 + (seconds >= self._halves(first)) + (seconds >= self._halves(first + 1)))
        snapped = self._snapped(times, floor)
        return self._opening.numbers(snapped) if self.closes else (snapped - self._anchor) // int(self.seconds)

    def is_open(self, times: pd.DatetimeIndex, floor: bool = False) -> Mask:
        """False for a time on a closed day or at a closed hour."""
        if not self.closes:
            return np.ones(len(times), bool)
        return np.asarray(self._opening.seconds(self.positions(times, floor)) == self._snapped(times, floor))

    def times_at(self, positions: Ints, like: pd.DatetimeIndex) -> pd.DatetimeIndex:
        """The times of numbered steps, in the zone and resolution of `like`."""
        if self.unit in MONTHS:
            seconds = self._monthly(positions)
        elif self.unit == "half-month":
            seconds = self._halves(positions)
        else:
            seconds = self._opening.seconds(positions) if self.closes else self._anchor + positions * int(self.seconds)
        if self.counts_elapsed:
            return as_times(seconds, like.unit, like.tz)
        return from_clock(seconds, like.unit, like.tz, self.offsets)

    def check_length(self, steps: int) -> None:
        if steps > MOST_STEPS:
            raise LagwiseError(
                f"From the first time to the last there are {steps:,} steps of {self.span(1)}, and the limit is "
                f"{MOST_STEPS:,}. Check the first and last dates, or keep a shorter span or a longer step."
            )

    @property
    def counts_elapsed(self) -> bool:
        """Whether steps count elapsed time, so that a day can have 23 or 25 hours, or follow the local clock."""
        return self.elapsed or (self.seconds <= 3_600 and not self.closes)

    @property
    def _anchor(self) -> int:
        return MONDAY if self.anchor is None else self.anchor

    @property
    def _opening(self) -> Opening:
        step = int(self.seconds)
        return opening(step, self._anchor % step, self.weekdays, self.hours, self.exchange, self.open_on)

    def _read(self, times: pd.DatetimeIndex) -> Ints:
        return instants(times) if self.counts_elapsed else clock_seconds(times, self.offsets)

    def _snapped(self, times: pd.DatetimeIndex, floor: bool) -> Ints:
        step, hour = int(self.seconds), self._anchor % DAY
        # A daily reading belongs to its date, unless readings are taken around midnight and fall either side of it.
        early = 0 if floor else hour if step == DAY and 3 * 3_600 < hour < 21 * 3_600 else step // 2
        return self._anchor + (self._read(times) - self._anchor + early) // step * step

    def _halves(self, positions: Ints) -> Ints:
        months, day = positions // 2, np.take(self.month_days, positions % 2)
        return np.asarray((np.minimum(first_days(months) + day, first_days(months + 1)) - 1) * DAY + self._anchor % DAY)

    def _monthly(self, positions: Ints) -> Ints:
        first = months_of(self._anchor)
        months = first + positions * MONTHS[self.unit] * self.count
        day = 31 if self.month_end else self._anchor // DAY - first_days(first)
        days = np.minimum(first_days(months) + day, first_days(months + 1) - 1)
        if self.rolled:
            days = np.busday_offset(days.astype("datetime64[D]"), 0, "backward" if self.month_end else "forward")
        return np.asarray(days.astype(np.int64) * DAY + self._anchor % DAY)


def months_of(seconds: Ints | int) -> Ints:
    """Months since January 1970."""
    return np.asarray(seconds).astype("datetime64[s]").astype("datetime64[M]").astype(np.int64)


def first_days(months: Ints) -> Ints:
    """The first day of each month, in days since 1970."""
    return np.asarray(months).astype("datetime64[M]").astype("datetime64[D]").astype(np.int64)


@lru_cache(16)
def _open_steps(step: int, weekdays: tuple[int, ...], hours: Hours) -> tuple[int, int]:
    """The steps in a week, and in a day: 0 if open days differ in length, so that no daily cycle keeps in phase."""
    slots = weekly_slots(step, 0, weekdays, hours)
    sizes = np.unique(slots // DAY, return_counts=True)[1]
    return len(slots), int(sizes[0]) if np.ptp(sizes) == 0 else 0

"""A step with its anchor and open days, and the dates that follow from them."""

from typing import Literal

import pandas as pd
from pydantic import Field

from ..spec import Spec
from ..wording import counted

Unit = Literal["second", "minute", "hour", "day", "week", "month", "quarter", "year"]

DAY = 86_400.0
YEAR = 365.25 * DAY
SECONDS: dict[Unit, float] = {
    "second": 1,
    "minute": 60,
    "hour": 3_600,
    "day": DAY,
    "week": 7 * DAY,
    "month": YEAR / 12,
    "quarter": YEAR / 4,
    "year": YEAR,
}
_MONTHS = {"month": 1, "quarter": 3, "year": 12}
_HORIZONS = {"year": 5, "quarter": 8, "month": 12, "week": 13, "day": 28}


class Timeline(Spec):
    """When a series has a value: every `count` `unit`s."""

    unit: Unit
    count: int = Field(default=1, ge=1)
    month_end: bool = False
    weekdays: tuple[int, ...] = (0, 1, 2, 3, 4, 5, 6)

    @property
    def name(self) -> str:
        """The step as `Dataset.summary` gives it: `month`, `business_day`, `15min`."""
        if self.unit == "day" and self.weekdays == (0, 1, 2, 3, 4):
            return "business_day"
        return self.unit if self.count == 1 else f"{self.count}{'min' if self.unit == 'minute' else self.unit}"

    @property
    def seconds(self) -> float:
        """The nominal length of one step."""
        return SECONDS[self.unit] * self.count

    @property
    def cycles(self) -> dict[str, float]:
        """The calendar's cycles (`hour`, `day`, `week`, `year`) in steps, shortest first."""
        share = len(self.weekdays) / 7
        lengths = {"hour": 3_600, "day": DAY, "week": 7 * DAY * share, "year": YEAR * share}
        if self.seconds >= 300:
            del lengths["hour"]
        steps = {name: round(length / self.seconds, 4) for name, length in lengths.items()}
        return {name: length for name, length in steps.items() if length >= 2}

    def span(self, steps: int) -> str:
        """A number of steps in words: `28 days`."""
        return counted(steps * self.count, self.unit)

    def label(self, time: pd.Timestamp) -> str:
        """One time, written no finer than the step."""
        if self.unit == "quarter":
            return f"{time.year} Q{time.quarter}"
        pattern = {"year": "%Y", "month": "%b %Y", "week": "%d %b %Y", "day": "%d %b %Y"}
        return str(time.strftime(pattern.get(self.unit, "%d %b %Y %H:%M")).lstrip("0"))

    def default_horizon(self, length: int) -> int:
        """How far to look ahead unasked, given `length` steps of history."""
        usual = _HORIZONS.get(self.unit) or min(288, round(2 * DAY / self.seconds))
        return max(1, min(usual, length // 2))

    def grid(self, first: pd.Timestamp, last: pd.Timestamp) -> pd.DatetimeIndex:
        """Every time from `first` to `last`, both on the timeline."""
        return pd.date_range(first, last, freq=self._offset(first))

    def after(self, last: pd.Timestamp, steps: int) -> pd.DatetimeIndex:
        """The `steps` times that follow `last`."""
        return pd.date_range(last, periods=steps + 1, freq=self._offset(last))[1:]

    def _offset(self, time: pd.Timestamp) -> pd.DateOffset:
        if self.unit in _MONTHS:
            months = _MONTHS[self.unit] * self.count
            if self.month_end:
                return pd.offsets.MonthEnd(months)
            return pd.offsets.MonthBegin(months) if time.day == 1 else pd.DateOffset(months=months)
        if len(self.weekdays) < 7:
            return pd.offsets.CustomBusinessDay(weekmask=[day in self.weekdays for day in range(7)])
        return pd.Timedelta(seconds=self.seconds)

"""Where each time falls in a cycle, in words, and the tables behind the seasonal pictures."""

import calendar
from dataclasses import dataclass

import numpy as np
import pandas as pd

from ..arrays import Floats, Ints
from ..timeline.clock import DAY
from ..timeline.timeline import SECONDS
from .periods import calendar_cycle
from .subject import Subject

WEEKDAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")
MONTHS = tuple(calendar.month_name[1:])


@dataclass(frozen=True)
class Places:
    """A grouping of the times: `names[codes[t]]` is time t's group."""

    unit: str
    codes: Ints
    names: tuple[str, ...]

    def means(self, values: Floats) -> Floats:
        """The mean of each group, with NaN for none."""
        return np.asarray(pd.Series(values).groupby(self.codes).mean().reindex(range(len(self.names))))


def calendar_units(subject: Subject) -> list[str]:
    """Those of `hour`, `weekday`, `month` and `quarter` that tell the times apart."""
    step, span = subject.timeline.seconds, (subject.times[-1] - subject.times[0]).total_seconds()
    fits = {
        "hour": step < DAY and span > 3_600,
        "weekday": step <= DAY and span > DAY,
        "month": step < SECONDS["quarter"] and span > 45 * DAY,
        "quarter": SECONDS["quarter"] <= step < SECONDS["year"],
    }
    return [unit for unit, applies in fits.items() if applies]


def by_calendar(times: pd.DatetimeIndex, unit: str) -> Places:
    """The times by `minute`, `hour`, `weekday`, `month` or `quarter`."""
    field, first, names = {
        "minute": ("minute", 0, tuple(f"minute {minute}" for minute in range(60))),
        "hour": ("hour", 0, tuple(f"{hour:02}:00" for hour in range(24))),
        "weekday": ("dayofweek", 0, WEEKDAYS),
        "month": ("month", 1, MONTHS),
        "quarter": ("quarter", 1, ("Q1", "Q2", "Q3", "Q4")),
    }[unit]
    return Places(unit, np.asarray(getattr(times, field), np.int64) - first, names)


def by_place(subject: Subject, period: float) -> Places:
    """The times by their part of a cycle: a calendar unit where it has one, otherwise up to 24 equal parts."""
    cycle = calendar_cycle(period, subject.timeline)
    if cycle:
        yearly = "quarter" if subject.timeline.seconds >= SECONDS["quarter"] else "month"
        return by_calendar(subject.times, {"hour": "minute", "day": "hour", "week": "weekday", "year": yearly}[cycle])
    parts = min(24, round(period))
    codes = ((np.arange(len(subject)) + 1e-6) % period / period * parts).astype(np.int64)
    return Places("step", codes, tuple(f"step {round(part * period / parts) + 1}" for part in range(parts)))


def by_cycle(subject: Subject, period: float) -> tuple[Ints, Floats]:
    """Each time's cycle, numbered from 0, and how far through it the time is, in the units of `by_place`."""
    times, cycle = subject.times, calendar_cycle(period, subject.timeline)
    if cycle == "year":
        cycles, along = np.asarray(times.year), np.asarray(times.month) - 1.0
        if subject.timeline.seconds >= SECONDS["quarter"]:
            along = along // 3
        elif subject.timeline.seconds < SECONDS["month"]:
            along += np.asarray((times.day - 1 + times.hour / 24) / times.days_in_month)
    elif cycle:
        length, unit = {"hour": (3_600, 60), "day": (DAY, 3_600), "week": (7 * DAY, DAY)}[cycle]
        cycles, within = np.divmod(np.asarray((times - pd.Timestamp("1970-01-05")).total_seconds()), length)
        along = within / unit
    else:
        cycles, within = np.divmod(np.arange(len(times)), period)
        along = within / period * min(24, round(period))
    return (cycles - cycles[0]).astype(np.int64), np.asarray(along, float)


def year_over_year(subject: Subject) -> pd.Series:
    """The mean of each month (or quarter or year) as a change on the same one a year before, for whole ones only.

    A share if every value is positive, otherwise an amount.
    """
    seconds = subject.timeline.seconds
    code, lag = ("Y", 1) if seconds >= SECONDS["year"] else ("Q", 4) if seconds >= SECONDS["quarter"] else ("M", 12)
    groups = pd.Series(subject.actual).groupby(subject.times.to_period(code))
    means = groups.mean().where(groups.count() >= 0.75 * groups.size().median())
    earlier = means.reindex(means.index - lag).to_numpy()
    return (means / earlier - 1 if subject.positive else means - earlier).to_timestamp().dropna()

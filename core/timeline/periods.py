"""The calendar or fiscal period that each time falls in."""

from typing import Literal

import numpy as np
import pandas as pd

from .clock import instants
from .infer import period_timeline
from .timeline import MONTHS, Timeline

PeriodUnit = Literal["day", "week", "month", "quarter", "year"]


def periods_of(times: pd.DatetimeIndex, timeline: Timeline, unit: PeriodUnit, fiscal_start: int = 1) -> pd.DataFrame:
    """A row for each time: its period's `start` and `label`, and the `steps` of `timeline` in the whole period.

    Weeks start on Monday. Quarters and years start in the month `fiscal_start`, and a fiscal year is named after
    the year that it ends in. A step counts in the period that holds its date.
    """
    periods = period_timeline(Timeline(unit=unit, offsets=timeline.offsets), times, fiscal_start)
    numbers, place = np.unique(periods.positions(times, floor=True), return_inverse=True)
    starts = periods.times_at(numbers, times)
    steps = steps_between(timeline.anchored(times), starts, periods.times_at(numbers + 1, times))
    labels = [_label(start, unit, fiscal_start) for start in periods.clock(starts)]
    return pd.DataFrame({"start": starts, "label": labels, "steps": steps}).iloc[place].reset_index(drop=True)


def steps_between(timeline: Timeline, starts: pd.DatetimeIndex, stops: pd.DatetimeIndex) -> np.ndarray:
    """How many times of `timeline` lie from each start up to, but not at, each stop."""

    def before(times: pd.DatetimeIndex) -> np.ndarray:
        numbers = timeline.positions(times, floor=True)
        return np.asarray(numbers + (instants(timeline.times_at(numbers, times)) < instants(times)))

    return np.asarray(before(stops) - before(starts))


def _label(start: pd.Timestamp, unit: PeriodUnit, fiscal_start: int) -> str:
    if unit not in MONTHS or unit == "month" or fiscal_start == 1:
        return ("Week of " if unit == "week" else "") + Timeline(unit=unit).label(start)
    year = f"FY{start.year + (start.month >= fiscal_start)}"
    return year if unit == "year" else f"{year} Q{(start.month - fiscal_start) % 12 // 3 + 1}"

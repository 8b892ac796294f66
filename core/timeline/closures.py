"""Finding the days and hours on which a series is closed."""

import numpy as np
import pandas as pd

from ..arrays import Ints, Mask
from .clock import DAY, MONDAY, clock_seconds
from .exchanges import closed_days, exchange_that_fits
from .timeline import WORKING_DAYS, Timeline

RARELY = 0.1
"""A time of the week with a value less often than this, against the others, is closed."""


def with_closures(timeline: Timeline, times: pd.DatetimeIndex, events: bool = False) -> Timeline:
    """`timeline` less the weekdays, hours and exchange holidays that sorted `times` avoid.

    For `events`, only times that never have one are closed, so that no event is left out.
    """
    step = int(timeline.seconds)
    if DAY % step:
        return timeline
    phase = (timeline.anchor or 0) % step
    clock = pd.DatetimeIndex(clock_seconds(times, timeline.offsets).astype("datetime64[s]"))
    slots = Timeline(unit=timeline.unit, count=timeline.count, anchor=MONDAY + phase).positions(clock, floor=events)
    if (np.diff(slots) <= 1).all():
        return timeline
    slots, per_day = np.unique(slots), DAY // step
    days, rarely = np.unique(slots // per_day), 0 if events else RARELY
    open_days = ~_closed(*_tally(days, 7), rarely)
    if open_days.all() and _skips_weekends(days):
        open_days[5:] = False
    seen, possible = (counts.reshape(7, per_day) * open_days[:, None] for counts in _tally(slots, 7 * per_day))
    is_open = open_days[:, None] & ~_closed(seen.sum(0), possible.sum(0), rarely)
    is_open &= ~_closed((seen * is_open).ravel(), (possible * is_open).ravel(), rarely).reshape(7, per_day)
    weekdays = tuple(np.flatnonzero(is_open.any(1)).tolist())
    timeline = timeline.replace(weekdays=weekdays)
    if not is_open[list(weekdays)].all():
        edges = np.flatnonzero(np.diff(is_open.ravel(), prepend=False, append=False)).reshape(-1, 2) - [0, 1]
        timeline = timeline.replace(hours=(edges * step + phase).tolist())
    if timeline.closes:
        timeline = timeline.replace(anchor=MONDAY + phase)
    if weekdays == WORKING_DAYS and (code := exchange_that_fits(days + MONDAY // DAY)):
        return on_exchange(timeline, code, times)
    return timeline


def on_exchange(timeline: Timeline, code: str, times: pd.DatetimeIndex) -> Timeline:
    """`timeline`, closed on an exchange's holidays, except those among `times`."""
    traded = np.intersect1d(closed_days(code), clock_seconds(times, timeline.offsets) // DAY)
    return timeline.replace(exchange=code, open_on=traded.tolist())


def _tally(numbers: Ints, cycle: int) -> tuple[Ints, Ints]:
    """For each place in a cycle: how often it has a value, and how often it comes round."""
    places = np.arange(cycle)
    possible = (numbers[-1] - places) // cycle - (numbers[0] - 1 - places) // cycle
    return np.bincount(numbers % cycle, minlength=cycle), possible


def _closed(seen: Ints, possible: Ints, rarely: float) -> Mask:
    """The places that are empty more often than chance gaps would explain, at 5% over all of them."""
    empty = (seen <= rarely * possible * seen.sum() / possible.sum()) & (possible >= 2)
    missed = (possible[~empty].sum() - seen[~empty].sum() + 1) / (possible[~empty].sum() + 2)
    return np.asarray(empty & (missed ** (possible - seen) * np.count_nonzero(possible) < 0.05))


def _skips_weekends(days: Ints) -> bool:
    """Whether a span too short for the test of chance has nearly every weekday, and passes over a weekend."""
    span = np.arange(days[0], days[-1] + 1) % 7
    return bool(len(days) >= 5 and (days % 7 < 5).all() and (span >= 5).any() and len(days) >= 0.8 * (span < 5).sum())

"""A time index, described."""

import calendar
from dataclasses import dataclass

import numpy as np
import pandas as pd

from ..arrays import Ints
from ..wording import counted, listed, number
from .clock import DAY, as_times, instants
from .exchanges import exchanges
from .timeline import MONTHS, SECONDS, Timeline


@dataclass(frozen=True)
class TimeSummary:
    first: pd.Timestamp
    last: pd.Timestamp
    calendar: str
    """The step, anchor and open times in words."""
    steps: int
    spacing: dict[str, float]
    """The commonest distances between neighbouring times, in words, and the share of each."""
    missing: int
    """Steps with no row, inside each series' own span."""
    gaps: int
    """Runs of missing steps."""
    longest_gap: int
    duplicates: int
    """Rows that repeat an earlier row's series and time."""


def summarise_times(times: pd.DatetimeIndex, timeline: Timeline, series: Ints | None = None) -> TimeSummary:
    """Span, step, spacing, gaps and duplicates, of times sorted within each of the `series` codes."""
    timeline = timeline.anchored(times)
    within = slice(None) if series is None else np.diff(series) == 0
    positions = timeline.positions(times)
    jumps, distances = np.diff(positions)[within], np.diff(instants(times))[within]
    sizes, counts = np.unique(distances[distances > 0], return_counts=True)
    spacing: dict[str, float] = {}
    for place in np.argsort(-counts, kind="stable")[:5]:
        words = _duration(int(sizes[place]))
        spacing[words] = spacing.get(words, 0) + float(counts[place] / counts.sum())
    return TimeSummary(
        first=times.min(),
        last=times.max(),
        calendar=describe(timeline),
        steps=int(np.ptp(positions)) + 1,
        spacing=spacing,
        missing=int((jumps[jumps > 1] - 1).sum()),
        gaps=int((jumps > 1).sum()),
        longest_gap=int(jumps.max(initial=1)) - 1,
        duplicates=int((np.diff(times.asi8)[within] == 0).sum()),
    )


def describe(timeline: Timeline) -> str:
    """A timeline in words: `every week, on Fridays`."""
    parts = [f"every {timeline.unit if timeline.count == 1 else counted(timeline.count, timeline.unit)}"]
    anchor = as_times(np.array([timeline.anchor or 0]))[0]
    if timeline.unit == "week" and timeline.anchor is not None:
        parts.append(f"on {anchor.day_name()}s")
    if timeline.unit in MONTHS and (timeline.month_end or timeline.rolled or anchor.day > 1):
        day = "the last day" if timeline.month_end else f"day {anchor.day}"
        parts.append(f"on {day} of the month{', moved off weekends' if timeline.rolled else ''}")
    if timeline.unit == "half-month":
        early, late = timeline.month_days
        parts.append(f"on day {early} and {'the last day' if late == 31 else f'day {late}'} of the month")
    if closed := [f"{calendar.day_name[day]}s" for day in range(7) if day not in timeline.weekdays]:
        parts.append(f"except on {listed(closed)}")
    if timeline.hours:
        stretches = dict.fromkeys(f"{_hour(first)} to {_hour(last)}" for first, last in timeline.hours)
        parts.append(f"from {listed(stretches, most=3, last='or')}")
    if timeline.exchange:
        parts.append(f"without the holidays of the {exchanges()[timeline.exchange]}")
    return ", ".join(parts)


def _hour(seconds: int) -> str:
    return f"{seconds % DAY // 3_600:02}:{seconds % 3_600 // 60:02}"


def _duration(seconds: int) -> str:
    for unit, length in reversed(SECONDS.items()):
        count = round(seconds / length)
        if count and abs(seconds - count * length) <= (2.5 * DAY if unit in MONTHS and seconds != 28 * DAY else 0):
            return counted(count, unit)
    return f"{number(seconds)} seconds"

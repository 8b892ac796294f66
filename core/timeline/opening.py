"""Counting only the steps that are open."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from ..arrays import Ints
from .clock import DAY, MONDAY, WEEK
from .exchanges import closed_days

Hours = tuple[tuple[int, int], ...]
"""The first and last open time of each stretch in a week, in seconds from Monday 00:00."""


@dataclass(frozen=True)
class Opening:
    """A weekly pattern of open times, less some holidays. Open times are numbered without a break."""

    slots: Ints
    """Seconds from Monday 00:00."""
    skipped: Ints
    """The numbers that the holidays' slots would have had."""

    def numbers(self, seconds: Ints) -> Ints:
        """The number of the last open time at or before each clock time."""
        weeks, within = np.divmod(seconds - MONDAY, WEEK)
        weekly = weeks * len(self.slots) + np.searchsorted(self.slots, within, side="right") - 1
        return np.asarray(weekly - np.searchsorted(self.skipped, weekly, side="right"))

    def seconds(self, numbers: Ints) -> Ints:
        """The clock time of each numbered open time."""
        weekly = numbers + np.searchsorted(self.skipped - np.arange(len(self.skipped)), numbers, side="right")
        weeks, slot = np.divmod(weekly, len(self.slots))
        return np.asarray(MONDAY + weeks * WEEK + self.slots[slot])


def weekly_slots(step: int, phase: int, weekdays: tuple[int, ...], hours: Hours) -> Ints:
    """The open times of one week, for a step that divides a day."""
    stretches = hours or [(day * DAY + phase, (day + 1) * DAY - 1) for day in weekdays]
    return np.concatenate([np.arange(first, last + 1, step) for first, last in stretches])


@lru_cache(16)
def opening(
    step: int, phase: int, weekdays: tuple[int, ...], hours: Hours, exchange: str | None, open_on: tuple[int, ...]
) -> Opening:
    slots = weekly_slots(step, phase, weekdays, hours)
    weekly = Opening(slots, np.empty(0, np.int64))
    if exchange is None:
        return weekly
    midnights = np.setdiff1d(closed_days(exchange), open_on) * DAY
    spans = zip(weekly.numbers(midnights - 1) + 1, weekly.numbers(midnights + DAY - 1) + 1, strict=True)
    return Opening(slots, np.concatenate([weekly.skipped, *(np.arange(*span) for span in spans)]))

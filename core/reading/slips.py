"""Slips that a spreadsheet or a meter makes on every row. The order of the rows gives them away."""

from dataclasses import replace

import numpy as np
import pandas as pd

from .numeric_times import from_parts
from .times import Times, evenness, full_years

_TOP = 2_000
_DAY = np.timedelta64(1, "D")


def mended(times: Times) -> Times:
    """`times` with the first remedy that puts the rows in order."""
    top = times.clock[:_TOP][~np.isnat(times.clock[:_TOP])]
    if times.grain not in ("day", "clock") or times.rivals or (turns := _turns(top)) < 2:
        return times
    for remedy, note in _REMEDIES.items():
        better = remedy(top)
        if not np.isnat(better).any() and 3 * _turns(better) < turns and evenness(better)[0] >= evenness(top)[0] - 0.05:
            return replace(times, clock=remedy(times.clock), note=note)
    return times


def _turns(clock: np.ndarray) -> int:
    """How often the times move against their usual direction."""
    moves = np.diff(clock).view("i8")
    return int(min(np.count_nonzero(moves > 0), np.count_nonzero(moves < 0)))


def _split(clock: np.ndarray) -> tuple[np.ndarray, ...]:
    times = pd.DatetimeIndex(clock)
    return *(part.to_numpy(float) for part in (times.year, times.month, times.day)), clock - clock.astype(
        "datetime64[D]"
    )


def _swapped(clock: np.ndarray) -> np.ndarray:
    year, month, day, time = _split(clock)
    swap = (day <= 12) & (np.nanmax(day) > 12)
    return np.where(swap, from_parts(year, day, month) + time, clock)


def _as_months(clock: np.ndarray) -> np.ndarray:
    year, month, day, time = _split(clock)
    months = from_parts(full_years(day), month)
    one_run = np.nanmin(year) == np.nanmax(year) and (np.abs(np.diff(12 * day + month)) == 1).mean() > 0.9
    return months if one_run and not time.view("i8").any() else clock


def _closing(clock: np.ndarray) -> np.ndarray:
    since = clock - np.roll(clock, 1)
    closes = (_split(clock)[3] == np.timedelta64(0, "s")) & (since > -_DAY) & (since <= np.timedelta64(-23, "h"))
    return np.where(closes, clock + _DAY, clock)


_REMEDIES = {
    _swapped: "Day and month had changed places in dates up to the 12th, as a spreadsheet can do; they are put back.",
    _as_months: "A spreadsheet had taken months such as Jan-19 for days of one year; they are read as months.",
    _closing: "Each day's rows end with 00:00, which is read as the midnight that closes the day.",
}

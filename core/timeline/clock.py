"""Instants and the local clock, as whole seconds since 1970."""

import datetime
import zoneinfo
from functools import lru_cache

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from ..arrays import Ints
from ..errors import LagwiseError

DAY = 86_400
WEEK = 7 * DAY
MONDAY = 4 * DAY
"""5 January 1970, from which weeks are counted."""

Offsets = tuple[tuple[int, int], ...]
"""For times written with changing offsets: the instant that each offset is first seen, and its seconds east of UTC."""

_TICKS = {"s": 1, "ms": 10**3, "us": 10**6, "ns": 10**9}


def instants(times: pd.DatetimeIndex) -> Ints:
    """Seconds in UTC; for times with no zone, as written."""
    return np.asarray(times.asi8 // _TICKS[times.unit])


def clock_seconds(times: pd.DatetimeIndex, offsets: Offsets = ()) -> Ints:
    """Seconds on the local clock."""
    if times.tz is None:
        return instants(times)
    return instants(times) + _offset_at(instants(times), offsets) if offsets else instants(times.tz_localize(None))


def as_times(seconds: Ints, unit: str = "s", zone: datetime.tzinfo | None = None) -> pd.DatetimeIndex:
    """The inverse of `instants`."""
    if len(seconds) and np.abs(seconds).max() >= min(2**63 // _TICKS[unit], 8_000 * 365 * DAY):
        raise LagwiseError("The dates would run past the end of the calendar. Choose a shorter horizon.")
    times = pd.DatetimeIndex((seconds * _TICKS[unit]).view(f"datetime64[{unit}]"))
    return times if zone is None else times.tz_localize("UTC").tz_convert(zone)


def from_clock(seconds: Ints, unit: str, zone: datetime.tzinfo | None, offsets: Offsets = ()) -> pd.DatetimeIndex:
    """The inverse of `clock_seconds`. A doubled time is taken the first time round, and a skipped one moves on."""
    if zone is None:
        return as_times(seconds, unit)
    if offsets:
        on_clock = tuple((start + offset, offset) for start, offset in offsets)
        return as_times(seconds - _offset_at(seconds, on_clock), unit, zone)
    first = np.ones(len(seconds), bool)
    return as_times(seconds, unit).tz_localize(zone, ambiguous=first, nonexistent="shift_forward")


def _offset_at(seconds: Ints, offsets: Offsets) -> Ints:
    starts, sizes = np.array(offsets).T
    return np.asarray(sizes[np.maximum(np.searchsorted(starts, seconds, side="right") - 1, 0)])


def from_offsets(written: pd.DatetimeIndex, east: ArrayLike) -> tuple[pd.DatetimeIndex, Offsets]:
    """Times in the last offset, and the offsets' changes, from local times and each one's seconds `east` of UTC.

    Times that are all at one hour of the local day are dates: they keep that hour, and have no changes.
    """
    sizes = np.asarray(east, np.int64)
    utc = written - pd.to_timedelta(sizes, unit="s")
    order = np.argsort(utc.asi8, kind="stable")
    zone = datetime.timezone(datetime.timedelta(seconds=int(sizes[order[-1]])))
    if np.ptp(sizes) == 0 or np.ptp(instants(written) % DAY) == 0:
        return written.tz_localize(zone), ()
    changes = order[np.flatnonzero(np.diff(sizes[order], prepend=-DAY))]
    offsets = tuple(zip(instants(utc)[changes].tolist(), sizes[changes].tolist(), strict=True))
    return utc.tz_localize("UTC").tz_convert(zone), offsets


def zones_that_fit(times: pd.DatetimeIndex, offsets: Offsets = ()) -> list[str]:
    """The named zones that had the same offsets as `times`, tried either side of each change and across the span."""
    if times.tz is None:
        return []
    seconds = np.unique(instants(times))
    changes = np.searchsorted(seconds, [start for start, _ in offsets[-20:]]).astype(int)
    spread = np.linspace(0, len(seconds) - 1, 24).astype(int)
    probes = seconds[np.clip(np.concatenate([changes, changes - 1, spread]), 0, len(seconds) - 1)]
    moments = as_times(probes, zone=datetime.UTC).to_pydatetime()
    sizes = (clock_seconds(as_times(probes, zone=times.tz), offsets) - probes).tolist()
    return [
        name
        for name in zone_names()
        for zone in [zoneinfo.ZoneInfo(name)]
        if all(at.astimezone(zone).utcoffset().total_seconds() == size for at, size in zip(moments, sizes, strict=True))
    ]


@lru_cache(1)
def zone_names() -> tuple[str, ...]:
    """UTC, and the zones named for a place."""
    areas = ("Africa", "America", "Asia", "Atlantic", "Australia", "Europe", "Indian", "Pacific")
    return ("UTC", *sorted(name for name in zoneinfo.available_timezones() if name.startswith(areas) and "/" in name))

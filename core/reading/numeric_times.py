"""Times written as plain numbers."""

import datetime
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from .times import NAT, Times, evenness, full_years, seconds

_EPOCH = np.datetime64("1970-01-01", "us")
_EXCEL_EPOCH = np.datetime64("1899-12-30", "us")


def from_parts(year: np.ndarray, month: np.ndarray | int = 1, day: np.ndarray | int = 1) -> np.ndarray:
    """Dates from their parts; NaT where there is no such date."""
    real = (year >= 1000) & (year < 3000) & (year % 1 == 0) & (month >= 1) & (month <= 12) & (day >= 1) & (day <= 31)
    months = np.where(real, (year - 1970) * 12 + month - 1, 0).astype(int)
    first = months.astype("datetime64[M]")
    days = first + np.where(real, day - 1, 0).astype(int).astype("timedelta64[D]")
    return np.where(real & (days.astype("datetime64[M]") == first), days.astype("datetime64[us]"), NAT)


def from_weeks(year: np.ndarray, week: np.ndarray) -> np.ndarray:
    """The Monday of each ISO week. If a year has a week 53 that ISO lacks, these are US weeks, from Sunday."""
    fourth = from_parts(year, 1, 4)
    weekday = (fourth.astype("datetime64[D]").view("i8") + 3) % 7
    long_years = np.unique(year[(week == 53) & ~np.isnat(fourth)]).astype(int).tolist()
    if any(datetime.date(long_year, 12, 28).isocalendar().week < 53 for long_year in long_years):
        weekday = (weekday + 1) % 7
    return np.asarray(fourth + seconds(86_400 * (7 * np.where((week >= 0) & (week <= 53), week - 1, np.nan) - weekday)))


def numeric_times(values: np.ndarray, named: bool) -> Times | None:
    """The times that a column of numbers spells, if any. Unless it is `named` as a time, they must be regular."""
    given = values[~np.isnan(values)]
    if not len(given):
        return None
    low, high = np.quantile(given, [0.1, 0.9], method="nearest")
    for times in _spellings(values, low, high, not (given % 1).any()):
        read = times.valid if times.coarser is None else times.valid | times.coarser
        if read.sum() >= 0.9 * len(given) and (named or _is_regular(times.clock)):
            return times
    return None


def _is_regular(clock: np.ndarray) -> bool:
    """Measurements can fall in the range of years or serials, but they don't run in order on a grid."""
    moves = np.sign(np.diff(clock[~np.isnat(clock)]).view("i8"))
    ordered = abs(moves.sum()) >= 0.5 * np.abs(moves).sum() > 0
    return bool(ordered and evenness(clock)[0] >= 0.65 and _steady(clock))


def _steady(clock: np.ndarray) -> bool:
    gaps = np.diff(np.unique(clock[~np.isnat(clock)])).view("i8")
    return bool(np.isclose(gaps, np.quantile(gaps, 0.5, method="lower"), rtol=0.11).mean() >= 0.7)


def _spellings(values: np.ndarray, low: float, high: float, whole: bool) -> Iterator[Times]:
    def digits(first: int, count: int) -> np.ndarray:
        return np.asarray(values // 10.0 ** (length - first - count) % 10**count)

    length = len(f"{max(high, 0):.0f}")
    if low >= 1000 and high < 2300:
        yield Times(from_parts(values), "year") if whole else _fractional_years(values)
    if whole and length == 6:
        yield from _short_days(values)
    if whole and low // 10 ** (length - 4) >= 1600 and high // 10 ** (length - 4) < 2200:
        year = np.where((values >= 10.0 ** (length - 1)) & (values < 10.0**length), digits(0, 4), np.nan)
        if length == 5:
            yield Times(from_parts(year, 3 * digits(4, 1) - 2), "quarter")
        if length == 6:
            place = np.where(np.isnan(year), np.nan, digits(4, 2))
            # Some offices add a month 13 for the year as a whole.
            if not (place > 13).mean() > 0.02:
                yield Times(from_parts(year, place), "month", coarser=(place == 13) | (values < 3_000))
            yield Times(from_weeks(year, place), "week")
        if length == 7:
            yield Times(from_parts(year) + seconds(86_400 * np.where(digits(4, 3) <= 366, digits(4, 3) - 1, np.nan)))
        if length in (8, 10, 12, 14):
            times = Times(from_parts(year, digits(4, 2), digits(6, 2)))
            for first, size, most in ((8, 3_600, 24), (10, 60, 59), (12, 1, 59))[: (length - 8) // 2]:
                times = times.shifted(seconds(size * np.where(digits(first, 2) <= most, digits(first, 2), np.nan)))
            yield times
    if whole and length == 8:
        for style, day, month in (("day_first", 0, 2), ("month_first", 2, 0)):
            if np.nanmax(digits(day, 2)) > 12:
                yield Times(from_parts(digits(4, 4), digits(month, 2), digits(day, 2)), style=style)
    if low >= 10_000 and high < 73_000:
        clock = _EXCEL_EPOCH + seconds(np.round(values * 86_400))
        if not whole and evenness(clock)[1] * 1_440 >= 4.5:
            # A serial with few decimals is some seconds off its minute.
            clock = _EXCEL_EPOCH + seconds(np.round(values * 1_440) * 60)
        yield Times(clock, "day" if whole else "clock", note="The times are read as spreadsheet serial numbers.")
    if low >= 5e8 and np.nanmin(values) > 0 and np.nanmax(values) > 500 * np.nanmin(values):
        # Some feeds go over to a finer unit part way through.
        alike = values / 1e3 ** np.floor(np.log10(values / 1e8) / 3)
        if np.nanmin(alike) >= 5e8 and np.nanmax(alike) < 4.2e9:
            note = "The times are read as seconds or finer units since 1970, in UTC."
            yield Times(_EPOCH + seconds(np.round(alike, 3)), "clock", note=note)
    for scale, unit in ((1, "seconds"), (1e3, "milliseconds"), (1e6, "microseconds"), (1e9, "nanoseconds")):
        if 1e8 <= high / scale < 4.2e9 and low / scale > -2.3e9:
            times = Times(_EPOCH + seconds(np.round(values / scale, 3)), "clock")
            yield replace(times, note=f"The times are read as {unit} since 1970, in UTC.")


def _short_days(values: np.ndarray) -> Iterator[Times]:
    """210315 or 150321 as a date, if the days then follow each other and the digits are no year with its weeks."""
    first, middle, last = values // 10_000, values // 100 % 100, values % 100
    weeks = from_weeks(values // 100, last)
    if np.nanmax(values) < 206_000 and np.nanmin(values) > 160_000 and evenness(weeks)[0] > 0.9:
        return
    orders = {"year_first": (first, middle, last), "day_first": (last, middle, first)}
    for style, (year, month, day) in (orders | {"month_first": (last, first, middle)}).items():
        clock = from_parts(full_years(year), month, day)
        fill, step = evenness(clock)
        if fill > 0.6 and step <= 7 and np.nanmax(day) > 13:
            yield Times(clock, style=style)


def _fractional_years(values: np.ndarray) -> Times:
    """1871.01 to 1871.12 are months, 2020.1 to 2020.4 quarters, and 1958.208 a share of the year."""
    year, share = np.floor(values), np.round(values % 1, 6)
    hundredths = set(np.round(share[~np.isnan(share)] * 100, 3))
    if hundredths <= set(range(1, 13)):
        return Times(from_parts(year, np.round(share * 100)), "month")
    if hundredths <= {10, 20, 30, 40}:
        return Times(from_parts(year, 3 * np.round(share * 10) - 2), "quarter")
    gaps = np.diff(np.unique(values[~np.isnan(values)]))
    if len(gaps) and np.median(gaps) > 0.07:
        return Times(from_parts(year, np.minimum(12, np.floor(share * 12 + 0.15) + 1)), "month", "fraction")
    length = (from_parts(year + 1) - from_parts(year)) / np.timedelta64(1, "D")
    return Times(from_parts(year) + seconds(86_400 * np.floor(share * length + 0.05)), style="fraction")

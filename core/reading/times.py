"""From one column to times."""

import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from .dates import ANY, CLOCK, GRAINS, PERIODS, SPELLINGS, Date, readings
from .settings import DateOrder
from .table import Cells, encoded, sample_of, unadorned
from .words import folded

NAT = np.datetime64("NaT", "us")
ORDERS = ("day_first", "month_first", "year_first")
_STYLES = ("fiscal", "fy", "month", "week", "named", *ORDERS, ANY)
_LATEST_SHORT_YEAR = 45
_ZONES = {"z": 0, "utc": 0, "gmt": 0, "cet": 1, "mez": 1, "cest": 2, "mesz": 2, "bst": 1, "eet": 2, "eest": 3}
_ZONES |= {"est": -5, "edt": -4, "cst": -6, "cdt": -5, "mst": -7, "mdt": -6, "pst": -8, "pdt": -7}


@dataclass(frozen=True)
class Times:
    """Times on the clock as written; NaT where a cell has none."""

    clock: np.ndarray
    grain: str = "day"
    style: str = ANY
    offsets: np.ndarray | None = None
    """Seconds ahead of UTC, where the file gives them."""
    zone: str | None = None
    rivals: tuple[tuple[str, np.ndarray], ...] = ()
    """Other date orders that fit as well, each with its times."""
    coarser: np.ndarray | None = None
    """The rows that hold a longer period than the rest, such as the years among months."""
    note: str = ""

    @property
    def valid(self) -> np.ndarray:
        return np.asarray(~np.isnat(self.clock))

    def shifted(self, by: np.ndarray) -> Times:
        rivals = tuple((style, clock + by) for style, clock in self.rivals)
        return replace(self, clock=self.clock + by, grain="clock", rivals=rivals)


def seconds(counts: np.ndarray) -> np.ndarray:
    """Seconds as a span that can be added to times. NaN gives NaT."""
    return np.round(np.where(np.abs(counts) < 1e11, counts, np.nan) * 1e6).astype("timedelta64[us]")


def four_weekly(years: np.ndarray, periods: np.ndarray) -> Times:
    """Thirteen periods a year, 28 days apart without a break from the first year's first ISO week."""
    year = int(np.nanmin(years))
    start = pd.Timestamp.fromisocalendar(year, 1, 1)
    note = (
        "Each year has 13 periods, read as four weeks each. The file gives no dates, so period 1 of "
        f"{year} is dated {start.day} {start:%B %Y}. For other dates, add a column of them."
    )
    steps = PERIODS * (years - year) + periods - 1
    return Times(start.to_datetime64().astype("datetime64[us]") + seconds(28 * 86_400 * steps), "week", note=note)


def parse_times(cells: Cells, order: DateOrder | None = None) -> Times:
    """Read a column of dates, with or without times of day."""
    if pa.types.is_timestamp(cells.type):
        return _typed(cells)
    if all(re.fullmatch(r"\d{4}-\d\d-\d\d([ T][\d:.]+)?", cell) for cell in sample_of(cells, 20)):
        try:
            return _typed(cells.cast(pa.timestamp("us")))
        except pa.ArrowInvalid:
            pass
    codes, written = encoded(cells)
    dates, clock, offsets = split_clock(written)
    date_codes, texts = encoded(dates)
    date_codes = np.concatenate([date_codes, [-1]])[codes]
    times = _parse_dates([folded(text) for text in texts.to_pylist()], date_codes, order)
    if np.nansum(clock) > 0:
        times = times.shifted(seconds(np.append(np.nan_to_num(clock, posinf=np.inf), 0)[codes]))
    if np.isfinite(offsets).any():
        times = replace(times, offsets=pd.Series(np.append(offsets, np.nan)[codes]).ffill().bfill().to_numpy())
    return times


def _typed(cells: Cells) -> Times:
    index = pd.DatetimeIndex(cells.to_pandas()).as_unit("us")
    clock = index.tz_localize(None).to_numpy()
    whole_days = not (clock[~np.isnat(clock)].view("i8") % 86_400_000_000).any()
    times = Times(clock, "day" if whole_days else "clock")
    if index.tz is None:
        return times
    offsets = (clock - index.tz_convert(None).to_numpy()) / np.timedelta64(1, "s")
    return replace(times, offsets=offsets, zone=None if cells.type.tz[0] in "+-" else cells.type.tz)


def split_clock(written: Cells) -> tuple[Cells, np.ndarray, np.ndarray]:
    """Each cell's date as text, its seconds since midnight and its offset. NaN is absent, and infinity impossible."""
    text = pc.utf8_lower(unadorned(written))
    for pattern, spelled in SPELLINGS:
        if any(re.search(pattern, cell) for cell in sample_of(text, 20)):
            text = pc.replace_substring_regex(text, pattern, spelled)
    found = pc.extract_regex(text, CLOCK)
    parts = dict(zip(found.type.names, found.flatten(), strict=True))

    def each(name: str, read: Callable[[str], float]) -> Any:
        codes, values = encoded(parts[name])
        return np.array([*(read(value) if value else np.nan for value in values.to_pylist()), np.nan])[codes]

    hour = np.fmax(each("hour", float), each("bare", float))
    afternoon = np.fmax(each("noon", "ap".index), each("half", "ap".index))
    hour = np.where(np.isnan(afternoon) | (hour > 12), hour, hour % 12 + 12 * afternoon)
    minute = np.nan_to_num(each("minute", float))
    second = np.nan_to_num(each("second", lambda value: float(value.replace(",", "."))))
    clock = np.where((hour > 24) | (minute > 59) | (second >= 61), np.inf, 3_600 * hour + 60 * minute + second)
    offsets = each("offset", _offset)
    offsets = np.where(np.isnan(offsets), each("zone", lambda name: 3_600 * _ZONES.get(name, np.nan)), offsets)
    return pc.coalesce(parts["date"], text), clock, offsets


def _offset(text: str) -> float:
    digits = text[1:].replace(":", "").ljust(4, "0")
    size = 3_600 * int(digits[:2]) + 60 * int(digits[2:])
    return np.nan if size > 14 * 3_600 else -size if text[0] == "-" else size


def _parse_dates(texts: list[str], codes: np.ndarray, order: DateOrder | None) -> Times:
    """The whole column decides the style; then regular spacing; what still fits as well is a rival."""
    options = [readings(text) for text in texts]
    numbered = [found.get("period") for found in options]
    if any(date and date.day == PERIODS for date in numbered) and sum(map(bool, numbered)) > len(texts) / 2:
        years, periods = np.array([(date.year, date.day) if date else (np.nan, np.nan) for date in (*numbered, None)]).T
        return four_weekly(full_years(years)[codes], periods[codes])
    styles = [style for style in _STYLES if any(style in found for found in options)] or [ANY]
    if order in styles or (order and set(styles) & {"day_first", "month_first"}):
        styles = [str(order)]
    picked = {style: [_pick(found, style) for found in options] for style in styles}
    days = {style: _with_centuries(dates) for style, dates in picked.items()}
    counts = {style: int((~np.isnat(read)).sum()) for style, read in days.items()}
    # One slip must not turn a year of months into weeks.
    slack = {"week": max(1, len(texts) // 10), "year_first": len(texts) // 10}
    merit = {style: count - slack.get(style, 0) * (len(styles) > 1) for style, count in counts.items()}
    fitting = [style for style in styles if merit[style] == max(merit.values())]
    if "year_first" in styles and counts["year_first"] >= counts[fitting[0]]:
        fitting = list(dict.fromkeys([*fitting, "year_first"]))
    style, *rivals = _most_regular({style: days[style] for style in fitting}, texts)
    grains = np.array([GRAINS.index(date.grain) if date else -1 for date in picked[style]] + [-1])
    month, full = GRAINS.index("month"), grains[:-1] == GRAINS.index("day")
    months = days[style].astype("datetime64[M]")
    if month in grains and 2 < len(np.unique(months[full])) == full.sum():
        # With one date a month, a typed `Jan 2021` is a row like the others, and no subtotal.
        days[style], grains[:-1][full] = np.where(full, months, days[style]), month
    finest = max((g for g in set(grains) if g >= 0 and (grains == g).mean() > 0.2), default=max(grains.max(), 0))
    coarser = ((grains >= 0) & (grains < finest))[codes]

    def spread(style: str) -> np.ndarray:
        return np.where(coarser, NAT, np.append(days[style], NAT)[codes])

    if _lacks_years(texts, picked[style]):
        return Times(np.full(len(codes), NAT))
    note = "Each fiscal year is dated 1 January of the first year in its name." if style in ("fiscal", "fy") else ""
    others = tuple((rival, spread(rival)) for rival in rivals)
    return Times(spread(style), GRAINS[finest], style, rivals=others, coarser=coarser, note=note)


def _pick(found: dict[str, Date], style: str) -> Date | None:
    return found.get(style) or found.get(ANY) or found.get("named" if style in ORDERS else "month" * (style == ANY))


def _lacks_years(texts: list[str], dates: list[Date | None]) -> bool:
    """In `Jan 1, Jan 2, … Jan 31, Feb 1` the numbers are days, and nothing gives the year."""
    short = [date for date in dates if date and date.grain == "month" and date.year <= 31]
    runs = sum(a.month == b.month and abs(a.year - b.year) == 1 for a, b in pairwise(short))
    return len(short) > 0.9 * len(texts) and runs > 0.7 * len(short) and len({date.month for date in short}) > 1


def full_years(years: np.ndarray) -> np.ndarray:
    """Two-digit years as one unbroken run that ends by 2045: 98, 99, 00 are 1998 to 2000, and 49 to 60 are 1900s."""
    short = np.unique(years[years < 100])
    if not len(short):
        return years
    last = short[np.diff(short, append=short[0] + 100).argmax()]
    end = last + (2000 if last <= _LATEST_SHORT_YEAR else 1900)
    return np.where(years < 100, end - (last - years) % 100, years)


def _with_centuries(dates: list[Date | None]) -> np.ndarray:
    years = full_years(np.array([date.year if date else 2000 for date in dates], int)).tolist()
    days = [date and date.in_year(year) for date, year in zip(dates, years, strict=True)]
    return np.array(days, "datetime64[D]").astype("datetime64[us]")


def evenness(clock: np.ndarray) -> tuple[float, float]:
    """The share of a regular grid that the times fill, and the grid's step in days."""
    gaps = np.diff(np.unique(clock[~np.isnat(clock)])) / np.timedelta64(1, "D")
    if not len(gaps):
        return 0.0, 0.0
    step = float(np.quantile(gaps, 0.5, method="lower"))
    return len(gaps) / float(np.maximum(1, np.round(gaps / step)).sum()), step


def _beats(fill: float, other: float) -> bool:
    return other < fill and (fill == 1 or (fill >= 0.6 and other < fill / 2))


def settled(times: Times) -> Times:
    """Without its rivals if, now that the times of day are known, one date order alone gives regular spacing."""
    clocks = dict([(times.style, times.clock), *times.rivals])
    fills = {style: evenness(clock)[0] for style, clock in clocks.items()}
    best = max(fills, key=fills.__getitem__)
    clear = all(_beats(fills[best], fill) for style, fill in fills.items() if style != best)
    return replace(times, clock=clocks[best], style=best, rivals=()) if clear else times


def _most_regular(days: dict[str, np.ndarray], texts: list[str]) -> list[str]:
    """The best style, then any that gives other dates and that the spacing cannot rule out."""
    if len(days) == 1:
        return list(days)
    if "day_first" in days and any(re.match(r"\d+\. ?\d+\. ?\d+", text) for text in texts[:5]):
        # No country writes the month first with points.
        days = {style: read for style, read in days.items() if style != "month_first"}
    fits = {style: evenness(read) for style, read in days.items()}
    usual = max((fit for style, fit in fits.items() if style != "year_first"), default=(0, 0))
    if "year_first" in fits and (fits["year_first"][0] < max(usual[0], 0.6) or fits["year_first"][1] >= usual[1] > 0):
        del fits["year_first"]
    ranked = sorted(fits, key=lambda style: -fits[style][0]) or list(days)
    best = ranked[0]

    def stands(style: str) -> bool:
        beaten = _beats(fits[best][0], fits[style][0])
        return style in ORDERS and not beaten and not np.array_equal(days[style], days[best], equal_nan=True)

    return [best, *filter(stands, ranked[1:])]

"""A time that is split over columns: year, month, day, hour and the like."""

import calendar
import re
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from .dates import GRAINS, PERIODS, ROMAN
from .numeric_times import from_parts, from_weeks
from .table import Cells, Table, encoded, is_numeric, sample_of
from .times import Times, four_weekly, seconds, split_clock
from .words import MONTHS, SIDE_TIME, TIME, folded, part_named, says, words_of

_RANGES = {"quarter": (1, 4), "month": (1, 12), "week": (0, 53), "day": (1, 31), "day_of_year": (1, 366)}
_RANGES |= {"hour": (0, 2400), "minute": (0, 59), "second": (0, 59), "period": (1, 100)}
_SPELLED = {
    "quarter": r"(?:q|qtr|quarter|t|k) ?0?([1-4])|([1-4])(?:st|nd|rd|th|er|e|\.)? ?(?:q|qtr|quarter|quartal|trimestre)",
    "month": r"m(\d\d)|(\d\d?)\W+[a-z]{3,}",
    "week": r"(?:w|wk|week|kw) ?(\d\d?)",
    "hour": r"(?:he|h|hour) ?(\d\d?)",
    "period": r"(?:p|period) ?(\d\d?)",
}
_INITIALS = "djfmamjjasondj"
"""A season such as DJF is dated by its middle month."""
_RUN = ("month", "day")
_PERIODS_IN_YEAR = {4: "quarter", 12: "month", 52: "week", 53: "week"}
_COUNTS = {"day": (24, 48, 96), "year": (PERIODS,)}
_TOP = 100_000
_PERIOD_MINUTES = ((25, 60), (50, 30), (100, 15))


@dataclass(frozen=True)
class Part:
    column: str
    values: np.ndarray
    """For `clock`, seconds since midnight."""


def part_number(cell: str, part: str) -> float:
    """The number of a month, quarter, week or hour that is spelled out, as in `Feb`, `Q3` or `W07`. Else NaN."""
    text = folded(cell).strip(". *")
    if part == "month" and text in MONTHS:
        return MONTHS[text]
    if part == "month" and len(text) == 3 and text in _INITIALS:
        return _INITIALS.index(text) + 1
    if part == "quarter" and text in ROMAN:
        return float(ROMAN[text])
    if part == "hour" and (span := re.fullmatch(r"([0-9]{1,2})h? ?(?:-|to) ?([0-9]{1,2})h?", text)):
        return float(span[1]) if (int(span[2]) - int(span[1])) % 24 == 1 else np.nan
    found = re.fullmatch(_SPELLED.get(part, "(?!)"), text)
    return float(found[found.lastindex or 0]) if found else np.nan


def _numbers(cells: Cells, part: str) -> np.ndarray:
    if is_numeric(cells):
        return np.asarray(cells.cast(pa.float64(), safe=False).to_numpy(zero_copy_only=False))
    codes, texts = encoded(cells)
    read = [float(t) if re.fullmatch(r"[0-9]{1,4}(\.0*)?", t) else part_number(t, part) for t in texts.to_pylist()]
    return np.take([*read, np.nan], codes)


def calendar_run(table: Table, year: str) -> dict[str, Part]:
    """The two columns after `year` as month and day, whatever their names, if the rows then run through a calendar."""
    names = list(table.columns)[list(table.columns).index(year) :][:3]
    top = [table.columns[name][:400] for name in names]
    if len(names) < 3 or any(pa.types.is_timestamp(cells.type) for cells in top):
        return {}
    years, months, days = (_numbers(cells, "day") for cells in top)
    gaps = np.abs(np.diff(from_parts(years, months, days)) / np.timedelta64(1, "D"))
    # With many rows a day, the first rows hold few days, so every one must follow on.
    hourly = np.isin(gaps, (0, 1)).all() and 2 <= gaps.sum() <= len(gaps) / 3
    if len(gaps) < 20 or not (hourly or max(np.mean(gaps == step) for step in (1, 7)) >= 0.75):
        return {}
    return {part: Part(name, _numbers(table.columns[name], part)) for part, name in zip(_RUN, names[1:], strict=True)}


def find_parts(table: Table, names: list[str], after_year: str | None, trusted: bool) -> dict[str, Part]:
    """The columns among `names` that hold a part of a time, by their names or by what they hold.

    Unnamed columns that follow the column `after_year` are tried as month, day and hour.
    """
    parts = calendar_run(table, after_year) if after_year and not trusted else {}
    taken = {part.column for part in parts.values()}
    following = names[names.index(after_year) + 1 :] if after_year in names else []
    unnamed = dict(zip(following, ("month", "day", "hour", "minute"), strict=False))
    for name in names:
        cells = table.columns[name]
        if pa.types.is_timestamp(cells.type) or name in taken:
            continue
        cells = _with_colons(cells) if says(TIME, name) else cells
        sample = sample_of(cells, 30)
        if _holds_clocks(sample) and (trusted or not says(SIDE_TIME, name) or says(TIME, name)):
            codes, texts = encoded(cells)
            parts.setdefault("clock", Part(name, np.append(split_clock(texts)[1], np.nan)[codes]))
            continue
        part = _spelled_part(sample) or part_named(name) or ("hour" if words_of(name) == "time" else None)
        part = "minute" if words_of(name) == "mm" and {"month", "hour"} <= set(parts) else part
        guessed = part is None and (trusted or name.startswith("Column ")) and name in unnamed
        part = unnamed[name] if guessed else part
        if part in _RANGES and part not in parts:
            values = _numbers(cells, part)
            low, high = _RANGES[part]
            inside = np.where((values >= low) & (values <= high) & (values % 1 == 0), values, np.nan)
            if np.isfinite(inside).sum() >= (0.99 if guessed else 0.7) * max(1, len(cells) - cells.null_count):
                parts[part] = Part(name, inside)
                continue
        if guessed:
            unnamed = {}
    return parts


def counting_part(table: Table, name: str, times: Times) -> dict[str, Part]:
    """A column as the hour or the period, if it counts through each day, or to 13 in each year."""
    cells = table.columns[name]
    if times.grain not in _COUNTS or pa.types.is_timestamp(cells.type):
        return {}
    values = _numbers(cells[:_TOP], "period")
    given = np.isfinite(values) & times.valid[:_TOP]
    if given.mean() < 0.9 or (values[given] % 1).any():
        return {}
    counts = pd.Series(values[given]).groupby(times.clock[:_TOP][given]).agg(["min", "max", "nunique"])
    low, high, count = counts.mode().iloc[0] if len(counts) > 3 else counts.loc[counts["nunique"].idxmax()]
    if count not in _COUNTS[times.grain] or high - low + 1 != count or low not in (1, int(count != 24)):
        return {}
    return {"hour" if count == 24 else "period": Part(name, _numbers(cells, "period"))}


def _with_colons(cells: Cells) -> Cells:
    """Times of day that are written 18.30.00 or 183000."""
    sample = sample_of(cells, 30)
    if not is_numeric(cells) and all(re.fullmatch(r"[0-2]?\d(\.[0-5]\d){1,2}", cell) for cell in sample):
        return pc.replace_substring(cells, ".", ":")
    packed = all(re.fullmatch(r"([01]\d|2[0-4])[0-5]\d00", cell.zfill(6)) for cell in sample)
    if packed and any(len(cell) > 4 for cell in sample):
        return pc.replace_substring_regex(pc.utf8_lpad(cells.cast(pa.string()), 6, "0"), r"^(..)(..)", r"\1:\2:")
    return cells


def _spelled_part(sample: list[str]) -> str | None:
    if all(cell.replace(".", "").isdigit() or cell.lower() in ROMAN for cell in sample):
        return None
    return next(
        (part for part in _SPELLED if part != "period" and _mostly([part_number(cell, part) for cell in sample])), None
    )


def _mostly(values: list[float]) -> bool:
    return bool(values and np.isfinite(values).mean() >= 0.6)


def _holds_clocks(sample: list[str]) -> bool:
    if not any(re.search(r"\d(:|h\d| ?[ap]\.?m)", cell, re.IGNORECASE) for cell in sample):
        return False
    dates, clock, _ = split_clock(pa.array(sample))
    # A spreadsheet puts a bare time of day on its day zero.
    bare = [date in ("", "1899-12-30", "1899-12-31", "1900-01-01") for date in dates.to_pylist()]
    return _mostly(np.where(bare, clock, np.nan).tolist())


def refined(times: Times, parts: dict[str, Part], trusted: bool) -> tuple[Times, list[str]]:
    """`times` made finer by each part that tells its repeated rows apart, and the columns used."""
    used: list[str] = []

    def take(part: str) -> np.ndarray | None:
        if part not in parts:
            return None
        valid = times.clock[times.valid]
        # A minute that never changes, such as ten to the hour, tells no rows apart but is still part of the time.
        steady = part == "minute" and np.nanmin(parts[part].values) == np.nanmax(parts[part].values)
        if not (trusted or steady) and part != "month" and len(np.unique(valid)) == len(valid):
            return None
        used.append(parts[part].column)
        return parts[part].values

    def most(part: str) -> int:
        return int(np.nanmax(parts[part].values)) if part in parts else 0

    def year() -> np.ndarray:
        return np.where(times.valid, times.clock.astype("datetime64[Y]").view("i8") + 1970, np.nan)

    if times.grain == "year":
        if not {"month", "day"} <= set(parts) and (days := take("day_of_year")) is not None:
            times = Times(times.clock + seconds(86_400 * (days - 1)))
        elif not {"month", "day"} <= set(parts) and (weeks := take("week")) is not None:
            times = Times(from_weeks(year(), weeks), "week")
        elif (months := take("month")) is not None:
            times = _with_months(year(), months, times.style)
        elif (quarters := take("quarter")) is not None:
            times = replace(times, clock=from_parts(year(), 3 * quarters - 2), grain="quarter")
        elif most("period") == PERIODS and (numbers := take("period")) is not None:
            times = four_weekly(year(), numbers)
        elif (count := most("period")) in _PERIODS_IN_YEAR and (numbers := take("period")) is not None:
            unit = _PERIODS_IN_YEAR[count]
            start = from_weeks(year(), numbers) if count > 12 else from_parts(year(), 12 / count * (numbers - 1) + 1)
            times = Times(start, unit, note=f"Period 1 is read as the first {unit} of the calendar year.")
    if times.grain == "month" and (days := take("day")) is not None:
        times = Times(from_parts(year(), times.clock.astype("datetime64[M]").view("i8") % 12 + 1, days))
    if GRAINS.index(times.grain) < GRAINS.index("day"):
        return times, used
    if times.grain == "day":
        if (clock := take("clock")) is not None:
            times = times.shifted(seconds(clock))
        elif (hours := take("hour")) is not None:
            times = _with_hours(times, hours)
            if (count := most("period")) in (2, 4, 6, 12) and (within := take("period")) is not None:
                times = times.shifted(seconds(3_600 / count * (within - 1)))
        elif (periods := take("period")) is not None:
            minutes = next(length for limit, length in _PERIOD_MINUTES if most("period") <= limit)
            times = replace(_numbered(times, periods, 60 * minutes), note="Period 1 starts at midnight.")
        else:
            return times, used
        for part, size in (("minute", 60), ("second", 1)):
            if clock is None and (counts := take(part)) is not None:
                times = times.shifted(seconds(size * counts))
    return times, used


def _with_months(years: np.ndarray, months: np.ndarray, style: str) -> Times:
    """Years may be fiscal, by their names or because the rows pass from December to January within one."""
    given = np.isfinite(years + months)
    moves, same = np.diff(months[given]), np.diff(years[given]) == 0
    turns = moves == -11
    fiscal = turns.any() and same[turns].all() and np.isin(moves, (0, 1, -11)).mean() > 0.9 and not same.all()
    if not given.any() or not (fiscal or style in ("fiscal", "fy")):
        return Times(from_parts(years, months), "month")
    opens = int(months[given][1:][~same][0] if fiscal else months[given][0])
    # 2019/20 opens in 2019. A single number is the calendar year that holds most of the months, or June.
    early = int(style != "fiscal" and opens >= 7)
    first = int(years[given][0])
    note = f"The years are fiscal: the first opens in {calendar.month_name[opens]} {first - early}." * (opens > 1)
    return Times(from_parts(years + (months < opens) - early, months), "month", note=note)


def _numbered(times: Times, periods: np.ndarray, length: int) -> Times:
    """Periods of `length` seconds, counted from 1 at midnight. A day of 23 or 25 hours changes its clock at night."""
    by_day = pd.Series(periods).groupby(times.clock, dropna=False)
    hours, count = (by_day.transform(how).to_numpy() * length / 3_600 for how in ("max", "nunique"))
    sunday = times.clock.astype("datetime64[D]").view("i8") % 7 == 3
    short = (hours == 23) & (count == 23) & sunday & (times.clock != np.fmax.reduce(times.clock))
    since = (periods - 1) * length
    change = 1 * (short & (since >= 7_200)) - 1 * ((hours == 25) & (count == 25) & (since >= 10_800))
    return times.shifted(seconds(since + 3_600 * change))


def _with_hours(times: Times, hours: np.ndarray) -> Times:
    if np.nanmin(hours) == 1 and np.nanmax(hours) in (48, 50):
        return replace(_numbered(times, hours, 1_800), note="Half-hour 1 starts at midnight.")
    if np.nanmax(hours) > 25:
        return times.shifted(seconds(3_600 * (hours // 100) + 60 * np.where(hours % 100 < 60, hours % 100, np.nan)))
    if np.nanmax(hours) >= 24 and np.nanmin(hours) > 0:
        note = "The hours run from 1 to 24, so each is dated by its start: hour 1 is 00:00."
        return replace(_numbered(times, hours, 3_600), note=note)
    return times.shifted(seconds(3_600 * hours))

"""Which columns hold the time, and each row's time."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd
import pyarrow as pa

from ..errors import LagwiseError
from ..timeline import Timeline
from ..wording import listed
from .dates import GRAINS, PERIODS, is_time
from .half_days import with_afternoons
from .keys import count_distinct
from .numbers import holds_numbers, parse_numbers
from .numeric_times import from_parts, numeric_times
from .questions import NoTime, Question, quoted
from .settings import Reading
from .short_dates import completed, with_years
from .slips import mended
from .table import Cells, Table, encoded, sample_of
from .time_parts import Part, calendar_run, counting_part, find_parts, refined
from .times import Times, full_years, parse_times, settled
from .weekdays import WEEKDAY, on_weekdays
from .words import COORDINATE, FLOW, IDENTIFIER, SIDE_TIME, TIME, part_named, says, words_of

_VAGUE = r"column \d+|[vx] ?\d+|p|pd|per|(time )?(slot|block)|half ?hour|isp|ptu"
"""Names that leave open whether a column numbers times or series."""
_ORDER_WORDS = {"day_first": "Day first", "month_first": "Month first", "year_first": "Year first"}


@dataclass(frozen=True)
class Timing:
    times: Times
    columns: list[str]
    """The columns that the time is made of."""
    repeats: list[str]
    """Other columns that hold times, or parts of them."""


def find_time(table: Table, reading: Reading) -> Timing:
    # In a wide table the steps run across, and the last column but one holds their headings.
    across = list(table.columns)[-2:-1] if table.spread else []
    if reading.start:
        places = encoded(table.columns[across[0]])[0] if across else table.rows
        return Timing(_counted_from(reading.start, reading, places), across, [])
    trusted = bool(reading.time)
    names = [table.name(name) for name in reading.time] if reading.time else list(table.columns)
    if reading.target and not trusted:
        names = [name for name in names if name != reading.target]
    whole = dict(_whole_times(table, names, reading, trusted))
    years = next((name for name, times in whole.items() if times.grain == "year"), None)
    parts = find_parts(table, [name for name in names if name not in whole or name == years], years, trusted)
    parts = {part: found for part, found in parts.items() if found.column != years}
    options = [(name, *refined(times, parts, trusted)) for name, times in whole.items()]
    if not options:
        raise _no_time(table, names, trusted)
    options = [option for option in options if option[0] in across] or options
    name, times, used = options[0] if len(options) == 1 else _main(options)
    if counter := _counter(table, [other for other in names if other not in (name, *used)], times, reading):
        times, more = refined(times, counter, True)
        used += more
        if not trusted:
            raise _times_or_series([name, *used])
    if times.rivals and (times := settled(times)).rivals:
        raise _which_order(table, name, times)
    if times.coarser is not None and part_named(name) == "period":
        _check_thirteenths(table, name, times)
    written = (cell for part in (name, *used) for cell in sample_of(table.columns[part][:400], 5))
    if not any(re.search(r"(?i)\d ?[ap]\.?m", cell) for cell in written):
        times = with_afternoons(times)
    times = mended(times)
    if across == [WEEKDAY]:
        times, used = on_weekdays(times, name, table.columns[WEEKDAY]), [*used, WEEKDAY]
    others = [other for other in whole if other != name and _tells_time(table, other)]
    repeats = [other for other in others if not _names_series(whole[other].clock, times.clock)]
    repeats += [other for other, cells in list(table.columns.items())[:12] if _is_year_fraction(cells, times)]
    repeats += [part.column for kind, part in parts.items() if kind in ("month", "quarter", "week", "day", "clock")]
    repeats += [other for other in table.columns if part_named(other) == "year" and times.grain != "year"]
    return Timing(times, [name, *used], [other for other in dict.fromkeys(repeats) if other not in (name, *used)])


def _counter(table: Table, names: list[str], times: Times, reading: Reading) -> dict[str, Part]:
    """The first column that counts through each day or year, of those chosen as the time or with no telling name."""
    if not reading.time:
        keys = set(map(words_of, reading.keys or ()))
        names = [name for name in names if re.fullmatch(_VAGUE, words_of(name)) and words_of(name) not in keys]
    repeated = len(pd.unique(top := times.clock[:10_000].view("i8"))) < len(top) or len(top) < len(times.clock)
    return next((part for name in names[:4] if repeated and (part := counting_part(table, name, times))), {})


def _times_or_series(columns: list[str]) -> Question:
    return Question(
        f"{quoted(columns[-1])} counts up within each {quoted(columns[0])}, so it could number hours or periods, or "
        f"series such as stores. Choose {listed(map(quoted, columns))} as the time, or {quoted(columns[-1])} as a key.",
        {"It numbers hours or periods": {"time": tuple(columns)}, "It numbers series": {"keys": (columns[-1],)}},
    )


def _check_thirteenths(table: Table, name: str, times: Times) -> None:
    """`202113` is the year as a whole if it holds the sum or the mean of the months. Otherwise it may be a period."""
    codes = parse_numbers(table.columns[name], None, "point").values
    last = (codes > 100_000) & (codes % 100 == PERIODS)
    if not last.any():
        return
    for other, cells in list(table.columns.items())[:12]:
        if other != name and holds_numbers(cells):
            values = pd.Series(parse_numbers(cells).values)
            years, months = (values[rows].groupby(codes[rows] // 100).mean() for rows in (last, times.valid))
            ratios = (years / months).dropna()
            if len(ratios) and max(np.isclose(ratios, size, rtol=0.01).mean() for size in (1, 12)) > 0.6:
                return
    raise LagwiseError(
        f"In {quoted(name)}, {codes[last][0]:.0f} could be the last of 13 four-week periods or the year as a whole. "
        "Write periods as 2021 P13, or remove the rows for whole years."
    )


def _tells_time(table: Table, name: str) -> bool:
    return says(TIME, name) or name.startswith("Column ") or not holds_numbers(table.columns[name])


def _is_year_fraction(cells: Cells, times: Times) -> bool:
    """Whether a column only repeats each row's time, as 1974.379 does."""
    if not all(re.fullmatch(r"[12]\d{3}\.\d+", cell) for cell in sample_of(cells[:400], 5)):
        return False
    years = 1970 + (times.clock[:400] - np.datetime64(0, "D")) / np.timedelta64(1, "D") / 365.2425
    return bool(np.mean(np.abs(parse_numbers(cells[:400], "point").values - years) < 0.09) > 0.9)


def _whole_times(table: Table, names: list[str], reading: Reading, trusted: bool) -> Iterator[tuple[str, Times]]:
    """Each column that gives at least a year."""
    written, varying = False, 0
    numeric = []
    years = next((table.columns[name] for name in names if part_named(name) == "year"), None)
    for name in names:
        cells = table.columns[name]
        cells = completed(with_years(cells, years) if years is not None and says(TIME, name) else cells)
        if written and not says(TIME, name) and all(cell.replace(".", "", 1).isdigit() for cell in sample_of(cells, 5)):
            continue
        sample = sample_of(cells, 40)
        if pa.types.is_timestamp(cells.type) or sum(map(is_time, sample)) > 0.3 * len(sample):
            times = parse_times(cells, reading.date_order)
            if times.valid.any() or (reading.date_order and any(re.search(r"\d\W\d+\W\d", cell) for cell in sample)):
                written = written or not (says(SIDE_TIME, name) or (len(set(sample)) == 1 and not says(TIME, name)))
                yield name, times
        elif sample:
            numeric.append((name, cells, varying))
            varying += len(set(sample)) > 1
    for name, cells, place in numeric:
        named = trusted or (says(TIME, name) and not (says(FLOW, name) and part_named(name) is None))
        plausible = (place < 3 or name.lower() in ("t", "d", "x")) and not any(
            says(words, name) for words in (FLOW, COORDINATE)
        )
        plausible = plausible and (not says(IDENTIFIER, name) or name.lower() == "index")
        if (named or (plausible and not written)) and holds_numbers(cells):
            values = parse_numbers(cells, None, "point").values
            if part_named(name) == "year" and not written and 1 < np.nanmax(values, initial=0) < 100:
                full = full_years(values)
                note = f"The years in {quoted(name)} are read as {np.nanmin(full):.0f} to {np.nanmax(full):.0f}."
                yield name, Times(from_parts(full), "year", note=note)
            elif part_named(name) == "year" and np.nanmin(values, initial=1) <= 0 and np.mean(values > 1_000) > 0.5:
                yield name, Times(from_parts(values), "year")
            elif found := numeric_times(values, named or bool(calendar_run(table, name))):
                yield name, found


def _main(options: list[tuple[str, Times, list[str]]]) -> tuple[str, Times, list[str]]:
    """The column that dates the rows: it varies, is the main date, is full, is the finest and has many times."""
    distinct = {name: pd.unique(times.clock[times.valid]) for name, times, _ in options}

    def rank(option: tuple[str, Times, list[str]]) -> tuple[object, ...]:
        name, times, _ = option
        count, aside = len(distinct[name]), says(SIDE_TIME, name) or times.style == "fraction"
        # A time of day that tells no two rows apart, such as that of the day's high, is no finer than its date.
        daily = times.grain == "clock" and len(pd.unique(distinct[name].astype("datetime64[D]").view("i8"))) == count
        few = 2 * count <= max(map(len, distinct.values()))
        return count < 2, aside, times.valid.mean() < 0.6, -GRAINS.index("day" if daily else times.grain), few

    return min(options, key=rank)


def _names_series(other: np.ndarray, main: np.ndarray) -> bool:
    """Whether a second time, such as a cohort or a contract's month, has few values and tells rows apart."""
    (codes, values), (places, times) = (pd.factorize(clock.view("i8")) for clock in (other, main))
    return 2 * len(values) <= len(times) and count_distinct([codes, places]) >= 1.5 * len(times)


def _counted_from(start: str, reading: Reading, rows: np.ndarray) -> Times:
    """One step a row. An empty row between two others is a step with no value."""
    if not reading.step:
        raise NoTime("A start needs a step too, such as day, week or month.")
    times = parse_times(pa.array([start.strip()]), reading.date_order)
    if times.rivals or not times.valid[0]:
        raise NoTime(f"The start {quoted(start)} is not a clear date. Write it as 2024-01-31 or 2024-01-31 09:00.")
    first, timeline = pd.DatetimeIndex(times.clock), Timeline.named(reading.step)
    if timeline.unit in ("month", "quarter", "year") and first[0].is_month_end:
        timeline = timeline.replace(month_end=True)
    places = (rows - rows[0]) // max(1, np.gcd.reduce(np.diff(rows)))
    clock = first.append(timeline.after(first[0], int(places[-1]))).as_unit("us").to_numpy()[places]
    return Times(clock, "clock", note=f"The values are dated from {start}, one step ({reading.step}) apart.")


def _no_time(table: Table, names: list[str], trusted: bool) -> LagwiseError:
    if trusted:
        example = next(iter(sample_of(table.columns[names[0]], 1)), "")
        return NoTime(
            f"{listed(map(quoted, names))} holds no dates with a year; one cell is {quoted(example)}. "
            "Choose another time column, or give a start and a step."
        )
    if not any(map(holds_numbers, table.columns.values())):
        return LagwiseError("The file has no column of dates and none of numbers. Open a table that has both.")
    return NoTime(
        f"No column holds dates with a year; the columns are {listed(map(quoted, names))}. "
        "Add a date column, or give the start and the step."
    )


def _which_order(table: Table, name: str, times: Times) -> Question:
    clocks = dict([(times.style, times.clock), *times.rivals])
    at = int(np.argmax((times.clock != times.rivals[0][1]) & times.valid))
    days = {style: pd.Timestamp(clock[at]) for style, clock in clocks.items()}
    answers = {
        f"{_ORDER_WORDS.get(style, 'Day first')}: {day.day} {day:%B %Y}": {
            "date_order": style.replace("named", "day_first")
        }
        for style, day in days.items()
        if day is not pd.NaT
    }
    return Question(
        f"The dates in {quoted(name)} can be read in more than one way: {quoted(table.columns[name][at])} in row "
        f"{table.rows[at]:,} is {listed((label.split(': ')[1] for label in answers), last='or')}. "
        f"Choose the date order: {listed((answer['date_order'] for answer in answers.values()), last='or')}.",
        answers,
    )

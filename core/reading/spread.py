"""Tables with their times across the columns, turned into one row for each value."""

import calendar
import re
from collections import Counter
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ..wording import counted, listed
from .dates import PERIODS, is_time
from .headers import heads_periods
from .kinds import Kind, kind_of
from .limits import check_shape
from .numbers import holds_numbers
from .table import Cells, Table, as_mask, distinct, sample_of, tidied
from .time_parts import part_number
from .weekdays import WEEKDAY, weekday_columns
from .words import MONTHS, folded, part_named

_NUMBERED = r"(?:h|he|hr|hour|d|day|w|wk|week|m|p|period|value)?[ _]?(\d\d?)"
_PERIOD = r"(?:1[89]|20)\d\d(?:[-MQKW]{1,2}\d\d?)?"
_FEWEST_STEPS = 24
_PARTS_BY_COUNT = {4: "Quarter", 12: "Month", 24: "Hour", 25: "Hour", 31: "Day", 48: "Period", 52: "Week", 53: "Week"}


def gather(table: Table, from_start: bool = False) -> Table:
    """The table in long form, if its columns are dates, years, months, quarters, days or hours.

    If the steps are counted `from_start`, only a long run of numbered columns is taken for them.
    """
    table = _named_days(_split_labels(table))
    found = _steps(table) if from_start else _periods(table)
    if found is None:
        return table
    heading, labels = found
    names = list(table.columns)
    first = names.index(next(iter(labels)))
    beside = [name for name in names[first:] if name not in labels]
    summaries = [name for name in beside if holds_numbers(table.columns[name]) or name.startswith("Column ")]
    kept = names[:first] + [name for name in beside if name not in summaries and name[:-1] not in labels]
    check_shape(len(table) * len(labels), len(kept) + 3)
    table = _without_flag_rows(table, [table.columns[name] for name in list(labels)[-8:]])
    down, across = np.divmod(np.arange(len(table) * len(labels)), len(labels))
    columns = {name: _filled_down(table.columns[name], at == 0).take(down) for at, name in enumerate(kept)}
    measure, heading, value = distinct(["Measure", heading, "Value"], kept)
    if len(set(labels.values())) < len(labels) == len(stemmed := _stemmed(list(labels))):
        columns[measure] = pa.array([stem for stem, _ in stemmed.values()]).take(across)
    columns[heading] = pa.array(list(labels.values())).take(across)
    cells = [table.columns[name] for name in labels]
    if len({column.type for column in cells}) > 1:
        cells = [column.cast(pa.string()) for column in cells]
    columns[value] = pa.concat_arrays(cells).take(across * len(table) + down)
    notes = [f"The {len(labels):,} columns from '{names[first]}' to '{list(labels)[-1]}' are read as times."]
    if named := [name for name in summaries if not name.startswith("Column ")]:
        notes.append(f"Left out the summary columns {listed(named)}.")
    return replace(table, columns=columns, rows=table.rows[down], spread=value).noting(*notes)


def _without_flag_rows(table: Table, columns: list[Cells]) -> Table:
    """The table less the rows that hold a letter in each of `columns`, where other rows hold their values."""
    if not all(pa.types.is_string(cells.type) for cells in columns):
        return table
    flags = np.logical_and.reduce([as_mask(pc.match_substring_regex(cells, "^[A-Z]{1,2}$")) for cells in columns])
    if not flags.any() or flags.all():
        return table
    return table.keeping(~flags).noting(f"Left out {counted(int(flags.sum()), 'row')} of flags.")


def _filled_down(cells: Cells, leading: bool) -> Cells:
    """A label that heads a group of rows is often written only once."""
    return pc.fill_null_forward(cells) if leading and len(cells) and cells[0].is_valid else cells


def _split_labels(table: Table) -> Table:
    """A first column headed `unit,geo\\time` holds several labels in each cell."""
    first, cells = next(iter(table.columns.items()))
    names = first.split("\\")[0].split(",")
    if "\\" not in first or not pa.types.is_string(cells.type):
        return table
    pieces = pc.split_pattern(cells, ",")
    if set(pc.list_value_length(pieces).to_pylist()) != {len(names)}:
        return table
    rest = {name: column for name, column in table.columns.items() if name != first}
    labels = {name: tidied(pc.list_element(pieces, at)) for at, name in enumerate(distinct(names, rest))}
    return replace(table, columns=labels | rest)


def _named_days(table: Table) -> Table:
    """With no header, a year, a day from 1 to 31 and twelve more columns are a grid of days by months."""
    cells = list(table.columns.values())
    if len(cells) != 14 or table.found.get("header_row") != 0 or not _holds_years(cells[0]):
        return table
    if cells[1][:32].to_pylist() != [str(day) for day in (*range(1, 32), 1)]:
        return table
    return replace(table, columns=dict(zip(["Year", "Day", *calendar.month_abbr[1:]], cells, strict=True)))


def _steps(table: Table) -> tuple[str, dict[str, str]] | None:
    """Columns numbered in turn, such as d_1 to d_1913, if they outnumber the rows or follow a label."""
    numbers = {name: int(found[1]) for name in table.columns if (found := re.fullmatch(r"\D{0,6}([0-9]{1,5})", name))}
    if len(numbers) < _FEWEST_STEPS or (np.diff(list(numbers.values())) != 1).any():
        return None
    if len(numbers) < len(table) and holds_numbers(next(iter(table.columns.values()))):
        return None
    return "Step", {name: name for name in numbers}


def _stemmed(names: list[str]) -> dict[str, tuple[str, str]]:
    """The measure and the time in headings such as `pop2010` or `2020M01 Men`, where a measure has several times."""
    patterns = (rf"(?P<stem>.*\D)(?P<time>{_PERIOD})", rf"(?P<time>{_PERIOD})[ _](?P<stem>[^\W\d].*)")
    found = {name: parts for name in names for pattern in patterns if (parts := re.fullmatch(pattern, name))}
    counts = Counter(parts["stem"] for parts in found.values())
    return {
        name: (parts["stem"].strip(" _-"), parts["time"]) for name, parts in found.items() if counts[parts["stem"]] > 3
    }


def _periods(table: Table) -> tuple[str, dict[str, str]] | None:
    """What the columns stand for, and the label of each."""
    names = list(table.columns)
    dated = any(_holds_times(table.columns[name]) for name in names[:8])
    if (
        len(names) == 13
        and all(name.startswith("Column ") for name in names)
        and _runs_by_year(table.columns[names[0]])
    ):
        return "Month", {name: str(month) for month, name in enumerate(names[1:], 1)}
    times = {name: re.sub(r"^(X|YR|Y|F)(?=\d{4})", "", name) for name in names}
    times = {name: label for name, label in times.items() if is_time(label) or kind_of(label) == Kind.YEAR}
    # Y1961F beside Y1961 holds its flags.
    times = {name: label for name, label in times.items() if not (name[-1].isalpha() and name[:-1] in times)}
    yearly = any(part_named(name) == "year" for name in names) or _holds_years(table.columns[names[0]])
    if len(times) < 2 and not yearly and (stemmed := _stemmed(names)):
        times = {name: time for name, (_, time) in stemmed.items()}
    clocks = all(re.match(r"\d\d?[:h]\d\d", label) for label in times.values())
    if clocks and len(times) > 2 and re.fullmatch(r"0?0:00(:00)?", times[last := list(times)[-1]]):
        times[last] = "24:00"
    # Beside many columns of times, a date further in says when the row was launched or last updated.
    aside = len(times) >= 6 and not _holds_times(table.columns[names[0]]) and not holds_numbers(table.columns[names[0]])
    if len(times) >= 2 and (clocks or aside or not dated):
        return "Time" if clocks or any(map(is_time, times.values())) else "Year", times
    months = {name: name for name in names if folded(name).strip(". ") in MONTHS}
    if len(months) >= 3 and len({MONTHS[folded(name).strip(". ")] for name in months}) == len(months) and not dated:
        return "Month", months
    quarters = {name: name for name in names if not name.isdigit() and part_number(name, "quarter") > 0}
    if len(quarters) == 4 and not dated:
        return "Quarter", quarters
    if (dated or (yearly and "week" in map(part_named, names))) and (days := weekday_columns(table)):
        return WEEKDAY, {name: name for name in days}
    numbered = {name: found[1] for name in names if (found := re.fullmatch(_NUMBERED, folded(name)))}
    periods = len(numbered) == PERIODS and all(name[0] in "pP" or name.isdigit() for name in numbered)
    if periods and yearly and not dated and heads_periods(["label", *numbered.values()]):
        return "Period", numbered
    if len(numbered) in _PARTS_BY_COUNT and heads_periods(["label", *numbered.values()]):
        part = _PARTS_BY_COUNT[len(numbered)]
        daily = dated or any(part_named(name) == "day" for name in names)
        if daily if part in ("Hour", "Period") else yearly and not dated:
            return part, numbered
    serials = {name: name for name in names if name.isdigit() and len(name) >= 5}
    return ("Time", serials) if not dated and heads_periods(["label", *serials]) else None


def _holds_times(cells: Cells) -> bool:
    """Whether a column holds whole dates. A fiscal year such as 2020/21 leaves room for months across."""
    sample = sample_of(cells, 20)
    whole = [cell for cell in sample if is_time(cell) and not re.fullmatch(r"(?i)(fy ?)?\d{2,4}([-/]\d{2,4})?", cell)]
    return pa.types.is_timestamp(cells.type) or (len(whole) > len(sample) / 2 and len(set(whole)) > 1)


def _runs_by_year(cells: Cells) -> bool:
    return _holds_years(cells) and len(pc.unique(cells)) > 0.9 * len(cells)


def _holds_years(cells: Cells) -> bool:
    sample = sample_of(cells, 20)
    return sum(kind_of(cell) == Kind.YEAR for cell in sample) > len(sample) / 2

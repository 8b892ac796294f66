"""One file as typed rows, each with a time."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd

from ..errors import LagwiseError
from ..wording import counted, listed, number
from .groups import with_labels_repeated
from .keys import holds_codes
from .numbers import Numbers, holds_numbers, is_missing, mark_shown, missing_codes, parse_numbers
from .questions import Question, quoted
from .settings import Mark, Reading
from .spread import gather
from .table import Cells, Table, encoded, is_numeric, sample_of
from .time_columns import Timing, find_time
from .times import ORDERS
from .words import IDENTIFIER, TIME, TOTAL, folded, says, words_of

SKIP = {"Leave out such rows": {"skip_bad_times": True}}
_MOST_LABELS = 20_000


@dataclass(frozen=True)
class Records:
    stamps: pd.DataFrame
    """Each row's `clock` time as written, its `row` in the file and, where given, its `offset` from UTC in seconds."""
    columns: pd.DataFrame
    """Floats for numbers, and categories for text."""
    time_name: str
    zone: str | None = None
    spread: str | None = None
    found: dict[str, Any] = field(default_factory=dict)
    notes: tuple[str, ...] = ()
    remarks: dict[str, list[str]] = field(default_factory=dict)
    """Notes on single columns."""
    doubts: dict[str, Question] = field(default_factory=dict)
    """What must be asked if a column is the target."""
    aliases: Mapping[Any, str] = field(default_factory=dict)
    coded: frozenset[str] = frozenset()
    """The text columns that are mostly numbers, such as 101, 102 and X4."""

    @property
    def numeric(self) -> list[str]:
        return [name for name, dtype in self.columns.dtypes.items() if dtype.kind == "f"]

    def keeping(self, keep: np.ndarray, *notes: str) -> Records:
        stamps, columns = (table[keep].reset_index(drop=True) for table in (self.stamps, self.columns))
        return replace(self, stamps=stamps, columns=columns, notes=(*self.notes, *notes))


def to_records(table: Table, reading: Reading) -> Records:
    if not len(table) or not table.columns:
        raise LagwiseError("The table has no rows of data. Add rows with a date and a number.")
    table = _own_block(table, reading)
    if reading.start or not (reading.time and set(reading.time) <= set(table.columns)):
        table = gather(table, from_start=bool(reading.start))
    timing = find_time(table, reading)
    times, valid = timing.times, timing.times.valid
    stamps = pd.DataFrame({"clock": times.clock, "row": table.rows})
    if times.offsets is not None:
        stamps["offset"] = times.offsets
    wanted = {name for name in (reading.target, *reading.roles, *(reading.keys or ())) if name}
    dropped = {*timing.columns, *(name for name in timing.repeats if name not in wanted)}
    cells = {name: column for name, column in table.columns.items() if name not in dropped}
    notes = [*table.notes, *_time_notes(timing)]
    if not valid.all():
        notes += _undated(table, timing, cells, reading)
        kept = replace(table, columns=cells).keeping(valid)
        cells, stamps = kept.columns, stamps[valid].reset_index(drop=True)
    cells = with_labels_repeated(cells, stamps["clock"].to_numpy())
    found = (
        table.found | {"time": tuple(timing.columns)} | ({"date_order": times.style} if times.style in ORDERS else {})
    )
    name = " + ".join(timing.columns) if len(timing.columns) < 3 and not table.spread else "Time"
    name = "Time" if not name or name.startswith("Column ") or name == "Title" else name
    records = Records(
        stamps,
        pd.DataFrame(index=stamps.index),
        name,
        times.zone,
        table.spread,
        found,
        tuple(notes),
        aliases=table.aliases,
    )
    return _typed(records, cells, reading)


def _own_block(table: Table, reading: Reading) -> Table:
    """Of tables that stand side by side, each with its own dates, the one with the time or target asked for."""
    first, *others = names = list(table.columns)
    starts = [at for at, name in enumerate(others, 1) if re.fullmatch(rf"{re.escape(first)} \(\d+\)", name)]
    if not says(TIME, first) or all(table.columns[names[at]].equals(table.columns[first]) for at in starts):
        return table
    blocks = [names[start:stop] for start, stop in pairwise([0, *starts, len(names)])]
    if min(map(len, blocks)) < 2:
        return table
    asked = {words_of(name) for name in reading.time or (reading.target or "",)}
    block = next((block for block in blocks if asked & set(map(words_of, block))), blocks[0])
    note = f"{len(blocks)} tables stand side by side. This is the one dated by {quoted(block[0])}; choose another time"
    return replace(table, columns={name: table.columns[name] for name in block}).noting(f"{note} to read another.")


def _time_notes(timing: Timing) -> list[str]:
    notes = [timing.times.note] if timing.times.note else []
    if len(timing.columns) > 1:
        notes.append(f"The time is put together from {listed(map(quoted, timing.columns))}.")
    if timing.times.style in ORDERS:
        notes.append(f"The dates are read {timing.times.style.replace('_', ' ')}.")
    return notes


def _undated(table: Table, timing: Timing, cells: dict[str, Cells], reading: Reading) -> list[str]:
    """Account for the rows with no time. One that has numbers and looks like a mistyped date stops the reading."""
    times = timing.times
    coarser = np.zeros(len(table), bool) if times.coarser is None else times.coarser
    places = np.flatnonzero(~times.valid & ~coarser)
    numeric = [column.take(places) for column in cells.values() if holds_numbers(column)]
    if numeric:
        places = places[np.logical_or.reduce([np.isfinite(parse_numbers(column).values) for column in numeric])]
    written = list(zip(*(table.columns[name].take(places[:1_000]).to_pylist() for name in timing.columns), strict=True))
    if times.grain == "year" and _are_ancient([str(parts[0]) for parts in written]):
        return [f"Left out {counted(len(places), 'row')} from before the year 1000."]
    for place, parts in zip(places, written, strict=False):
        text = " ".join(str(part) for part in parts if part is not None)
        prose = len(text) > 40 and len(re.findall(r"[^\W\d]", text)) > len(text) / 2
        remark = (
            re.match(r"\d{4} ?[-–] ?\d{4}\b", text)
            or says(TOTAL, text)
            or text.startswith("#")
            or prose
            or not re.search(r"\d", text)
        )
        # In a grid of months by days, the 31st of a short month holds a filler.
        filler = table.spread is not None and len(parts) > 2
        if not (remark or filler or None in parts or reading.skip_bad_times) or not times.valid.any():
            raise Question(
                f"Row {table.rows[place]:,} has {quoted(text)} in {listed(map(quoted, timing.columns))}, which is not "
                "a date like the others. Correct it, check the date order, or skip bad times.",
                SKIP,
            )
    notes = []
    if len(rows := np.unique(table.rows[places])):
        where = listed((f"{row:,}" for row in rows[:1_000]), most=5) if len(rows) <= 1_000 else f"{rows[0]:,} and on"
        notes.append(f"Left out numbers with no time, such as totals, in {counted(len(rows), 'row')}: {where}.")
    if coarser.any():
        notes.append(f"Left out {counted(int(coarser.sum()), 'value')} for periods longer than a {times.grain}.")
    return notes


def _are_ancient(years: list[str]) -> bool:
    """Whether years run back to antiquity, as against one that has lost a digit."""
    return all(re.fullmatch(r"-\d+|\d{1,3}", year) for year in years) and any(int(year) <= 1 for year in years)


def _typed(records: Records, cells: dict[str, Cells], reading: Reading) -> Records:
    numeric = [
        name
        for name, column in cells.items()
        if holds_numbers(column) and (name == records.spread or not _is_label(name, column))
    ]
    keys, clock = set(map(words_of, reading.keys or ())), records.stamps["clock"].to_numpy()
    coded = frozenset(
        name
        for name in numeric
        if words_of(name) not in (words_of(records.spread or ""), words_of(reading.target or ""))
        and holds_codes(name, cells[name], clock, words_of(name) in keys)
    )
    numeric = [name for name in numeric if name not in coded]
    texts = (cell for name in numeric[:50] if not is_numeric(cells[name]) for cell in sample_of(cells[name], 100))
    usual: Mark | None = mark_shown(texts) or records.found.get("decimal")
    columns: dict[str, Any] = {}
    remarks, doubts = {}, {}
    rows = records.stamps["row"].to_numpy()
    for name, column in cells.items():
        if name in numeric:
            read = parse_numbers(column, reading.decimal, usual)
            columns[name], remarks[name] = _without_codes(name, read.values, reading)
            remarks[name] += _remarks(name, read, column, rows)
            if read.doubtful is not None:
                cell, row = str(column[read.doubtful]), int(rows[read.doubtful])
                if records.found.get("separator") == "semicolon" or _is_continental(records):
                    doubts[name] = _which_mark(name, cell, row)
                elif records.found.get("separator") != "comma":
                    remarks[name].append(f"In {quoted(name)}, {quoted(cell)} is read with a decimal point.")
        elif column.null_count < len(column):
            codes, labels = encoded(column)
            # M and F may each mean no value, but together they are labels.
            if len(labels) > 1 or not is_missing(labels[0].as_py()) or name in (reading.keys or ()):
                columns[name], remarks[name] = _labels(name, codes, labels.to_pylist(), clock)
    found = records.found | {"decimal": reading.decimal or usual or "point"}
    frame = pd.DataFrame(columns, index=records.stamps.index, copy=False)
    return replace(records, columns=frame, found=found, remarks=remarks, doubts=doubts, coded=coded)


def _labels(name: str, codes: np.ndarray, labels: list[str], clock: np.ndarray) -> tuple[pd.Categorical, list[str]]:
    """Text as categories. Labels that differ only in case, accents or a full stop are one, unless they share times."""
    plain = [" ".join(folded(label).rstrip(".").split()) for label in labels] if len(labels) <= _MOST_LABELS else labels
    if len(set(plain)) == len(plain):
        return pd.Categorical.from_codes(codes, labels), []
    counts = np.bincount(codes + 1, minlength=len(labels) + 1)[1:]
    usual: dict[str, int] = {}
    merged = np.arange(len(labels))
    for at in np.argsort(-counts, kind="stable"):
        main = usual.setdefault(plain[at], at)
        if main != at and (
            counts[at] < counts[main] / 2 or not np.isin(clock[codes == at], clock[codes == main]).any()
        ):
            merged[at] = main
    changed = np.flatnonzero(merged != np.arange(len(labels)))
    pairs = listed((f"{quoted(labels[at])} as {quoted(labels[merged[at]])}" for at in changed), most=3)
    column = pd.Categorical.from_codes(np.append(merged, -1)[codes], labels).remove_unused_categories()
    return column, [f"In {quoted(name)}, read {pairs}."] if pairs else []


def _is_continental(records: Records) -> bool:
    """Where dates are day first and no comma separates the cells, 1.234 and 1,234 could be either."""
    return records.found.get("date_order") == "day_first" and records.found.get("separator") != "comma"


def _is_label(name: str, cells: Cells) -> bool:
    """Codes such as 007, 12B or `5 years` look like numbers, but name things."""
    if is_numeric(cells):
        return False
    sample = sample_of(cells, 60)
    padded = any(re.fullmatch(r"0\d+", cell) for cell in sample) and all(cell.isdigit() for cell in sample)
    lettered = sum(bool(re.fullmatch(r"\d+ ?[^\W\d].*|\d+\+", cell)) for cell in sample) > len(sample) / 2
    # R1 and EUR1 are no sums of money, which would run to several digits or have cents.
    lettered = lettered or all(re.fullmatch(r"[A-Z]+\d{1,2}|[A-Z]+10+", cell) for cell in sample)
    few = len(set(sample)) <= len(sample) / 3
    return (padded or lettered) and (few or says(IDENTIFIER, name))


def _without_codes(name: str, values: np.ndarray, reading: Reading) -> tuple[np.ndarray, list[str]]:
    if reading.missing is None:
        codes = missing_codes(values)
    else:
        codes = [float(code) for code in reading.missing if re.fullmatch(r"-?\d*\.?\d+", code)]
    if not codes or not (coded := np.isin(values, codes)).any():
        return values, []
    shown = listed((number(code, 7).replace(",", "") for code in codes), last="or")
    return np.where(coded, np.nan, values), [
        f"In {quoted(name)}, {shown} means no value: {counted(int(coded.sum()), 'cell')}."
    ]


def _remarks(name: str, read: Numbers, cells: Cells, rows: np.ndarray) -> list[str]:
    remarks = []
    if read.unreadable:
        first = read.unreadable[0]
        remarks.append(
            f"In {quoted(name)}, text that is not a number counts as missing: {counted(len(read.unreadable), 'cell')}, "
            f"such as {quoted(cells[first])} in row {rows[first]:,}."
        )
    if read.below:
        remarks.append(f"In {quoted(name)}, a bound such as <1 counts as half of it: {counted(read.below, 'cell')}.")
    return remarks


def _which_mark(name: str, cell: str, row: int) -> Question:
    digits = re.sub(r"[^\d.,]", "", cell)
    whole, small = re.sub("[.,]", "", digits), f"about {re.split('[.,]', digits)[0]}"
    point, comma = (small, whole) if "." in digits else (whole, small)
    return Question(
        f"The numbers in {quoted(name)} can be read in two ways: {quoted(cell)} in row {row:,} is {point} with a "
        f"decimal point, or {comma} with a decimal comma. Choose the decimal mark: point or comma.",
        {f"Decimal point: {point}": {"decimal": "point"}, f"Decimal comma: {comma}": {"decimal": "comma"}},
    )

"""Which sheet of a file holds the data, or which sheets it runs through."""

from dataclasses import replace
from functools import reduce
from itertools import pairwise

import numpy as np
import pyarrow as pa

from ..errors import LagwiseError
from ..source import Source
from ..wording import listed
from .attach import stitched
from .containers import Sheets, sheets_in
from .folded_years import unfolded
from .kinds import Kind, kind_of
from .layout import find_table
from .questions import Question, quoted
from .records import Records, to_records
from .settings import Reading
from .table import Grid, Table, matching, sample_of
from .time_parts import part_number
from .times import evenness
from .words import part_named


def chosen(sheets: Sheets, reading: Reading) -> list[str]:
    return [matching(reading.sheet, list(sheets), "sheet")] if reading.sheet and "" not in sheets else list(sheets)


def table_in(cells: Grid | Table, reading: Reading) -> Table:
    if isinstance(cells, Table):
        return cells
    return (unfolded(cells) if reading.header_row is None else None) or find_table(cells, reading.header_row)


def records_of(source: Source, reading: Reading, mark: str | None = None) -> Records:
    """The typed rows of the sheet that holds the target, or else the most dated numbers.

    `mark` is the decimal mark to assume where the file shows none.
    """
    sheets = sheets_in(source.content, reading)
    options: list[tuple[float, str, Records | LagwiseError]] = []
    for name in chosen(sheets, reading):
        size = 0
        try:
            table = table_in(sheets[name](), reading)
            table, size = _with_year(table, name), len(table) * len(table.columns)
            records = to_records(replace(table, found={"decimal": mark} | table.found), reading)
            options.append((_merit(records, reading.target) if len(sheets) > 1 else 0, name, records))
        except LagwiseError as error:
            # A sheet that raises a question may well be the one with the data.
            asks = isinstance(error, Question) and bool(error.answers)
            options.append((size / 2 if asks else -1 / (size + 1), name, error))
    _, name, best = max(options, key=lambda option: option[0])
    if isinstance(best, LagwiseError):
        raise best
    if len(sheets) == 1:
        return best
    sound = {name: records for _, name, records in options if isinstance(records, Records)}
    if len(parts := _continuing(sound, name)) > 1:
        note = f"The data runs on through {listed(map(quoted, parts))}. Choose a sheet to read only that one."
        return replace(reduce(stitched, map(sound.__getitem__, parts)), notes=(note, *best.notes))
    note = f"The data is from {quoted(name)}, one of {len(sheets)} sheets or files."
    return replace(best, found=best.found | {"sheet": name}, notes=(note, *best.notes))


def _with_year(table: Table, sheet: str) -> Table:
    """A sheet that is named after a year may give only months or quarters in its rows."""
    if kind_of(sheet) != Kind.YEAR or any(part_named(name) == "year" for name in table.columns) or not table.columns:
        return table
    labels = sample_of(next(iter(table.columns.values())), 20)
    bare = sum(part_number(label, "month") > 0 or part_number(label, "quarter") > 0 for label in labels)
    return (
        replace(table, columns={"Year": pa.repeat(sheet, len(table))} | table.columns)
        if bare > len(labels) / 2
        else table
    )


def _continuing(sound: dict[str, Records], best: str) -> list[str]:
    """The sheets with the columns of the best, in time order, if they follow on at one step, such as a sheet a year."""
    heads = {
        name: (list(rows.stamps), list(rows.columns), {*rows.numeric, *rows.coded}) for name, rows in sound.items()
    }
    clocks = {name: np.unique(sound[name].stamps["clock"]) for name in sound if heads[name] == heads[best]}
    names = sorted((name for name in clocks if len(clocks[name]) > 1), key=lambda name: clocks[name][0])
    steps = [evenness(clocks[name])[1] for name in names]
    follow = all(clocks[earlier][-1] < clocks[later][0] for earlier, later in pairwise(names))
    return names if best in names and follow and max(steps) <= 2 * min(steps) else [best]


def _merit(records: Records, target: str | None) -> float:
    numbers = int(records.columns[records.numeric].count().sum()) * (records.stamps["clock"].nunique() > 1)
    return float(numbers * (1e9 if target in records.columns else 1))

"""The `read` verb: bytes, cells, the table, typed rows, a dataset."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import reduce
from itertools import pairwise
from os import PathLike
from pathlib import Path
from typing import IO, Any

import numpy as np
import pandas as pd
import pyarrow as pa

from ..dataset import Dataset
from ..errors import LagwiseError
from ..recipe import Recipe
from ..running.cache import cached
from ..source import Source
from ..wording import listed
from .assemble import assemble
from .attach import aligned, append, stitched
from .choosing import choose, narrowed, stacked
from .containers import Sheets, sheets_in
from .layout import find_table
from .limits import check_size
from .questions import Question, quoted
from .records import Records, to_records
from .settings import Reading
from .table import Grid, Table, matching
from .times import evenness

File = str | PathLike[str] | IO[Any] | bytes | Source
RAW_ROWS = 60
RAW_COLUMNS = 40
_SHARED = ("time", "encoding", "separator", "header_row", "decimal", "missing", "skip_bad_times")


@dataclass(frozen=True)
class Examined:
    """A dataset, with how its first file was read."""

    data: Dataset
    found: Reading
    """What each setting came to, whether chosen or worked out."""
    measures: list[str]
    """The columns that could be the target."""
    others: list[str]
    """The columns besides the time, which could be keys."""
    attached: Sequence[str]
    """For each further file, `append` or `join`."""


@dataclass(frozen=True)
class Glance:
    """The top of a file before any of it is interpreted."""

    cells: pd.DataFrame
    columns: list[str]
    sheets: list[str]


def read(
    path_or_buffer: File | pd.DataFrame | list[File] | tuple[File, ...],
    target: str | None = None,
    *,
    append: File | None = None,
    join: File | None = None,
    recipe: Recipe | None = None,
    **overrides: Any,
) -> Dataset:
    """Read a file or a pandas table. `overrides` are the fields of `Reading`.

    `append` is a file of newer rows, and `join` a file of further columns or events. Given a list of files,
    the others are attached to the first as the recipe says, or as their columns suggest.
    """
    for name in ("time", "keys", "missing"):
        if isinstance(overrides.get(name), str | int | float):
            overrides[name] = [overrides[name]]
    if overrides.get("missing"):
        overrides["missing"] = [str(code) for code in overrides["missing"]]
    reading = (recipe or Recipe()).reading.replace(**overrides | ({"target": target} if target else {}))
    files = list(path_or_buffer) if isinstance(path_or_buffer, list | tuple) else [path_or_buffer]
    if not files:
        raise LagwiseError("The list of files is empty. Pass at least one.")
    first, *others = files
    more = {how: file for how, file in (("append", append), ("join", join)) if file is not None}
    if more:
        reading = reading.replace(attached=[*reading.attachments(len(others)), *({"how": how} for how in more)])
    further = tuple(map(to_source, (*others, *more.values())))
    if isinstance(first, pd.Series | pd.DataFrame):
        return _examine(to_records(Table.of_frame(pd.DataFrame(first)), reading), further, reading).data
    return load((to_source(first), *further), reading)


def to_source(given: File) -> Source:
    """The name and bytes of a path or an open file."""
    if isinstance(given, Source):
        return given
    if isinstance(given, str | PathLike):
        path = Path(given)
        try:
            check_size(path.stat().st_size)
            return Source(path.name, path.read_bytes())
        except (OSError, ValueError) as error:
            cause = getattr(error, "strerror", None) or error
            raise LagwiseError(f"{quoted(path)} cannot be opened: {str(cause).lower()}. Check the path.") from None
    if not isinstance(given, bytes) and not hasattr(given, "read"):
        raise LagwiseError("Pass a path, an open file, bytes or a pandas DataFrame.")
    content = given if isinstance(given, bytes) else given.read()
    name = Path(str(getattr(given, "name", "data"))).name
    return Source(name, content.encode(errors="replace") if isinstance(content, str) else content)


def load(sources: tuple[Source, ...], reading: Reading) -> Dataset:
    """The dataset in the first of `sources`, with any others appended or joined."""
    return examine(sources, reading).data


@cached
def examine(sources: tuple[Source, ...], reading: Reading) -> Examined:
    return _examine(records_of(sources[0], reading), sources[1:], reading)


def _examine(records: Records, further: tuple[Source, ...], reading: Reading) -> Examined:
    first = records
    records = narrowed(stacked(records) if reading.stack else records, reading.target)
    choice = choose(records, reading)
    joined, hows = [], []
    attachments = reading.attachments(len(further))
    for place, source in enumerate(further):
        more = _further(source, reading, len(further), place, first)
        more = aligned(
            stacked(more) if reading.stack and attachments[place].how != "join" else more, list(records.columns)
        )
        alike = choice.target in more.columns if choice.target else set(more.columns) == set(records.columns)
        hows.append(attachments[place].how or ("append" if alike else "join"))
        if hows[-1] == "append":
            records = append(records, more, source.name, choice.target, choice.keys)
        else:
            joined.append((source.name, more))
    data = assemble(records, choice, reading, joined)
    settled = {"target": choice.target, "keys": choice.keys, "step": data.timeline.name, "merge": data.about.merge}
    found = reading.replace(**records.found | settled)
    return Examined(data, found, records.numeric, list(records.columns), hows)


def _further(source: Source, reading: Reading, count: int, place: int, first: Records) -> Records:
    """A further file. A newer export of the first is read as that was; any other borrows only what it leaves open."""
    attachments = reading.attachments(count)
    own, mark = attachments[place].reading, first.found.get("decimal")
    alike = {name: getattr(reading, name) for name in _SHARED} | {"date_order": first.found.get("date_order")}
    with suppress(LagwiseError):
        more = records_of(source, Reading(**alike | own.changed()), mark)
        if set(more.columns) == set(first.columns):
            return more
    try:
        return records_of(source, own, mark)
    except LagwiseError as error:
        answers = error.answers if isinstance(error, Question) else {}
        for answer in answers.values():
            if all(first.found.get(name) == value for name, value in answer.items()):
                return records_of(source, own.replace(**answer), mark)
        changes = {}
        for label, answer in answers.items():
            attachments[place] = attachments[place].replace(reading=own.replace(**answer))
            changes[label] = {"attached": tuple(attachments)}
        raise Question(f"In {quoted(source.name)}: {error}", changes) from None


def _chosen(sheets: Sheets, reading: Reading) -> list[str]:
    return [matching(reading.sheet, list(sheets), "sheet")] if reading.sheet and "" not in sheets else list(sheets)


def _table(cells: Grid | Table, reading: Reading) -> Table:
    return cells if isinstance(cells, Table) else find_table(cells, reading.header_row)


def records_of(source: Source, reading: Reading, mark: str | None = None) -> Records:
    """The typed rows of the sheet that holds the target, or else the most dated numbers.

    `mark` is the decimal mark to assume where the file shows none.
    """
    sheets = sheets_in(source.content, reading)
    options: list[tuple[float, str, Records | LagwiseError]] = []
    for name in _chosen(sheets, reading):
        size = 0
        try:
            table = _table(sheets[name](), reading)
            size = len(table) * len(table.columns)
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


def _continuing(sound: dict[str, Records], best: str) -> list[str]:
    """The sheets with the columns of the best, in time order, if they follow on at one step, such as a sheet a year."""
    heads = {name: (list(rows.stamps), list(rows.columns), rows.numeric) for name, rows in sound.items()}
    clocks = {name: np.unique(sound[name].stamps["clock"]) for name in sound if heads[name] == heads[best]}
    names = sorted((name for name in clocks if len(clocks[name]) > 1), key=lambda name: clocks[name][0])
    steps = [evenness(clocks[name])[1] for name in names]
    follow = all(clocks[earlier][-1] < clocks[later][0] for earlier, later in pairwise(names))
    return names if best in names and follow and max(steps) <= 2 * min(steps) else [best]


def _merit(records: Records, target: str | None) -> float:
    numbers = int(records.columns[records.numeric].count().sum()) * (records.stamps["clock"].nunique() > 1)
    return float(numbers * (1e9 if target in records.columns else 1))


@cached
def glance(source: Source, reading: Reading) -> Glance:
    """A file's first rows as text, numbered as in the file, its columns' names and its sheets."""
    sheets = sheets_in(source.content, reading)
    cells = sheets[_chosen(sheets, reading)[0]]()
    try:
        names = list(_table(cells, reading).columns)
    except LagwiseError:
        names = []
    columns = cells.columns if isinstance(cells, Table) else {str(at): c for at, c in enumerate(cells.columns, 1)}
    top = {name: columns[name][:RAW_ROWS].cast(pa.string()).to_pylist() for name in list(columns)[:RAW_COLUMNS]}
    table = pd.DataFrame(top, dtype=object).fillna("")
    return Glance(table.set_axis(table.index + 1), names, list(sheets) if len(sheets) > 1 else [])

"""The `read` verb: bytes, cells, the table, typed rows, a dataset."""

from dataclasses import dataclass, replace
from os import PathLike
from pathlib import Path
from typing import IO, Any

import pandas as pd
import pyarrow as pa

from ..dataset import Dataset
from ..errors import LagwiseError
from ..recipe import Recipe
from ..running.cache import cached
from ..source import Source
from .assemble import assemble
from .attach import aligned, append
from .choosing import choose, narrowed, stacked
from .containers import Sheets, sheets_in
from .layout import find_table
from .limits import check_size
from .questions import Question, quoted
from .records import Records, to_records
from .settings import Attachment, Reading
from .table import Grid, Table, matching

File = str | PathLike[str] | IO[Any] | bytes | Source
RAW_ROWS = 60
RAW_COLUMNS = 40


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
    attached: list[str]
    """For each further file, `append` or `join`."""


@dataclass(frozen=True)
class Glance:
    """The top of a file before any of it is interpreted."""

    cells: pd.DataFrame
    columns: list[str]
    sheets: list[str]


def read(
    path_or_buffer: File | pd.DataFrame,
    target: str | None = None,
    *,
    append: File | None = None,
    join: File | None = None,
    recipe: Recipe | None = None,
    **overrides: Any,
) -> Dataset:
    """Read a file or a pandas table. `overrides` are the fields of `Reading`.

    `append` is a file of newer rows, and `join` a file of further columns or events.
    """
    for name in ("time", "keys", "missing"):
        if isinstance(overrides.get(name), str | int | float):
            overrides[name] = [overrides[name]]
    if overrides.get("missing"):
        overrides["missing"] = [str(code) for code in overrides["missing"]]
    reading = (recipe or Recipe()).reading.replace(**overrides | ({"target": target} if target else {}))
    more = {how: to_source(file) for how, file in (("append", append), ("join", join)) if file is not None}
    if more:
        reading = reading.replace(attached=[{"how": how} for how in more])
    if isinstance(path_or_buffer, pd.Series | pd.DataFrame):
        records = to_records(Table.of_frame(pd.DataFrame(path_or_buffer)), reading)
        return _examine(records, tuple(more.values()), reading).data
    return load((to_source(path_or_buffer), *more.values()), reading)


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
    return _examine(_records(sources[0], reading), sources[1:], reading)


def _examine(records: Records, further: tuple[Source, ...], reading: Reading) -> Examined:
    records = narrowed(stacked(records) if reading.stack else records, reading.target)
    choice = choose(records, reading)
    joined, hows = [], []
    attachments = reading.attachments(len(further))
    for place, source in enumerate(further):
        more = _further(source, attachments, place, records)
        more = aligned(
            stacked(more) if reading.stack and attachments[place].how != "join" else more, list(records.columns)
        )
        hows.append(attachments[place].how or ("append" if choice.target in more.columns else "join"))
        if hows[-1] == "append":
            records = append(records, more, source.name, choice.target, choice.keys)
        else:
            joined.append((source.name, more))
    data = assemble(records, choice, reading, joined)
    settled = {"target": choice.target, "keys": choice.keys, "step": data.timeline.name, "merge": data.about.merge}
    found = reading.replace(**records.found | settled)
    return Examined(data, found, records.numeric, list(records.columns), hows)


def _further(source: Source, attachments: list[Attachment], place: int, first: Records) -> Records:
    """A further file. What it leaves open is taken from the first file, or else asked."""
    before, attachment, after = attachments[:place], attachments[place], attachments[place + 1 :]
    try:
        return _records(source, attachment.reading)
    except LagwiseError as error:
        answers = error.answers if isinstance(error, Question) else {}
        for answer in answers.values():
            if all(first.found.get(name) == value for name, value in answer.items()):
                return _records(source, attachment.reading.replace(**answer))
        changes = {
            label: {"attached": [*before, attachment.replace(reading=attachment.reading.replace(**answer)), *after]}
            for label, answer in answers.items()
        }
        raise Question(f"In {quoted(source.name)}: {error}", changes) from None


def _chosen(sheets: Sheets, reading: Reading) -> list[str]:
    return [matching(reading.sheet, list(sheets), "sheet")] if reading.sheet and "" not in sheets else list(sheets)


def _table(cells: Grid | Table, reading: Reading) -> Table:
    return cells if isinstance(cells, Table) else find_table(cells, reading.header_row)


def _records(source: Source, reading: Reading) -> Records:
    """The sheet that holds the target, or else the most dated numbers."""
    sheets = sheets_in(source.content, reading)
    options: list[tuple[float, str, Records | LagwiseError]] = []
    for name in _chosen(sheets, reading):
        size = 0
        try:
            table = _table(sheets[name](), reading)
            size = len(table) * len(table.columns)
            records = to_records(table, reading)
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
    note = f"The data is from {quoted(name)}, one of {len(sheets)} sheets or files."
    return replace(best, found=best.found | {"sheet": name}, notes=(note, *best.notes))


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

"""The `read` verb: bytes, cells, the table, typed rows, a dataset."""

from collections.abc import Sequence
from contextlib import suppress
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
from .assemble import assemble, known_ahead
from .attach import aligned
from .choosing import choose, extended, narrowed, stacked
from .containers import sheets_in
from .limits import check_size
from .questions import Question, quoted
from .records import Records, to_records
from .settings import Reading
from .sheets import chosen, records_of, table_in
from .table import Table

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
        more = _further(source, reading, len(further), place, first, choice.keys)
        more = aligned(
            stacked(more) if reading.stack and attachments[place].how != "join" else more, list(records.columns)
        )
        alike = choice.target in more.columns if choice.target else set(more.columns) == set(records.columns)
        hows.append(attachments[place].how or ("append" if alike else "join"))
        if hows[-1] == "append":
            choice = replace(choice, known=choice.known | known_ahead(records, choice, reading))
            records, choice = extended(records, more, source.name, choice, reading)
        else:
            joined.append((source.name, more))
    data = assemble(records, choice, reading, joined)
    settled = {"target": choice.target, "keys": choice.keys, "step": data.timeline.name, "merge": data.about.merge}
    found = reading.replace(**records.found | settled)
    return Examined(data, found, records.numeric, list(records.columns), hows)


def _further(source: Source, reading: Reading, count: int, place: int, first: Records, keys: list[str]) -> Records:
    """A further file. A newer export of the first is read as that was; any other borrows only what it leaves open."""
    attachments = reading.attachments(count)
    own, mark = attachments[place].reading, first.found.get("decimal")
    alike = {name: getattr(reading, name) for name in _SHARED} | {"date_order": first.found.get("date_order")}
    keyed = own.replace(keys=own.keys or keys)
    with suppress(LagwiseError):
        more = records_of(source, Reading(**alike | keyed.changed()), mark)
        if set(more.columns) == set(first.columns):
            return more
    try:
        return records_of(source, keyed, mark)
    except LagwiseError as error:
        answers = error.answers if isinstance(error, Question) else {}
        for answer in answers.values():
            if all(first.found.get(name) == value for name, value in answer.items()):
                return records_of(source, keyed.replace(**answer), mark)
        changes = {}
        for label, answer in answers.items():
            attachments[place] = attachments[place].replace(reading=own.replace(**answer))
            changes[label] = {"attached": tuple(attachments)}
        raise Question(f"In {quoted(source.name)}: {error}", changes) from None


@cached
def glance(source: Source, reading: Reading) -> Glance:
    """A file's first rows as text, numbered as in the file, its columns' names and its sheets."""
    sheets = sheets_in(source.content, reading)
    cells = sheets[chosen(sheets, reading)[0]]()
    try:
        names = list(table_in(cells, reading).columns)
    except LagwiseError:
        names = []
    columns = cells.columns if isinstance(cells, Table) else {str(at): c for at, c in enumerate(cells.columns, 1)}
    top = {name: columns[name][:RAW_ROWS].cast(pa.string()).to_pylist() for name in list(columns)[:RAW_COLUMNS]}
    table = pd.DataFrame(top, dtype=object).fillna("")
    return Glance(table.set_axis(table.index + 1), names, list(sheets) if len(sheets) > 1 else [])

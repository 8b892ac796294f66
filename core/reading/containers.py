"""From bytes to cells. The content decides what a file is; its suffix plays no part."""

import datetime
import gzip
import io
import re
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from ..errors import LagwiseError, reason
from . import limits
from .delimited import split_text
from .json_records import json_cells, looks_like_json
from .kinds import Kind, kind_of
from .markup import looks_like_markup, markup_cells
from .settings import Reading
from .table import Grid, Table, sample_of

Sheets = dict[str, Callable[[], Grid | Table]]
"""The tables that a file may hold, by name, each read when called. A file with just one names it ''."""

_KINDS = "Open a CSV, text, Excel, ODS, Parquet or JSON file."
_NOT_TABLES = {
    "a picture": (b"\x89PNG", b"\xff\xd8\xff", b"GIF8", b"RIFF", b"II*\x00", b"MM\x00*", b"<svg"),
    "a PDF document": (b"%PDF",),
    "an archive that is neither zip nor gzip": (b"7z\xbc\xaf", b"Rar!", b"\xfd7zXZ", b"BZh9"),
}
_WORKBOOK_PARTS = {"xl/workbook.xml", "xl/workbook.bin", "content.xml"}
_MAX_NESTING = 2


def sheets_in(content: bytes, reading: Reading, nesting: int = 0) -> Sheets:
    limits.check_size(len(content), "Unpacked, the file" if nesting else "The file")
    if not content or content.isspace():
        raise LagwiseError("The file is empty. Open one with a column of dates and a column of numbers.")
    if nesting > _MAX_NESTING:
        raise LagwiseError("The file is an archive within archives. Unpack it, and open the file inside.")
    for kind, starts in _NOT_TABLES.items():
        if content[:200].lstrip().startswith(starts):
            raise LagwiseError(f"The file is {kind}, not a table. {_KINDS}")
    if content.startswith(b"\x1f\x8b"):
        with _unpacking("gzip file"):
            inner = gzip.GzipFile(fileobj=io.BytesIO(content)).read(limits.MAX_BYTES + 1)
        return sheets_in(inner, reading, nesting + 1)
    if content.startswith(b"PK\x03\x04"):
        return _zipped(content, reading, nesting)
    if content.startswith(b"\xd0\xcf\x11\xe0"):
        return _workbook(content, reading)
    if content.startswith(b"PAR1"):
        return {"": partial(_parquet, content)}
    return {"": partial(_text, content, reading)}


@contextmanager
def _unpacking(kind: str) -> Iterator[None]:
    from python_calamine import CalamineError

    faults = (OSError, EOFError, ValueError, RuntimeError, zlib.error, zipfile.BadZipFile, pa.ArrowException)
    try:
        yield
    except (*faults, CalamineError) as error:
        raise LagwiseError(
            f"The {kind} is damaged, too large or has a password ({reason(error)}). Save just the table afresh."
        ) from None


def _zipped(content: bytes, reading: Reading, nesting: int) -> Sheets:
    with _unpacking("zip archive or workbook"):
        archive = zipfile.ZipFile(io.BytesIO(content))
        members = [member for member in archive.infolist() if member.file_size]
        limits.check_size(sum(member.file_size for member in members), "Unpacked, the file")
        if _WORKBOOK_PARTS & set(archive.namelist()):
            for member in members:
                if member.filename.startswith("xl/worksheets/"):
                    _check_extent(archive.open(member).read(2_000))
            return _workbook(content, reading)

    def inside(member: zipfile.ZipInfo) -> Sheets:
        with _unpacking("zip archive"):
            inner = archive.open(member).read(member.file_size)
        return sheets_in(inner, reading, nesting + 1)

    members = [member for member in members if not re.search(r"(^|/)(\.|__MACOSX)", member.filename)]
    sheets: Sheets = {}
    refusal = LagwiseError(f"The zip archive holds no file. {_KINDS}")
    for member in sorted(members, key=lambda member: -member.file_size)[:50]:
        try:
            sheets |= {f"{member.filename}: {name}".removesuffix(": "): read for name, read in inside(member).items()}
        except LagwiseError as error:
            refusal = error
    if not sheets:
        raise refusal
    return sheets


def _check_extent(sheet_start: bytes) -> None:
    """A sheet is loaded as a full rectangle, however few of its cells are filled."""
    if corner := re.search(rb'<dimension ref="\w+:([A-Z]{1,3})(\d{1,9})"', sheet_start):
        width = sum((letter - 64) * 26**place for place, letter in enumerate(reversed(corner[1])))
        limits.check_shape(int(corner[2]), width)


def _workbook(content: bytes, reading: Reading) -> Sheets:
    from python_calamine import CalamineWorkbook, SheetVisibleEnum

    with _unpacking("workbook"):
        book = CalamineWorkbook.from_filelike(io.BytesIO(content))

    def read(name: str) -> Grid:
        with _unpacking("workbook"):
            rows = book.get_sheet_by_name(name, load_merged_cells=False).to_python(skip_empty_area=False)
        return _unbundled(Grid.of_rows([[_cell_text(cell) for cell in row] for row in rows]), reading)

    shown = [sheet.name for sheet in book.sheets_metadata if sheet.visible == SheetVisibleEnum.Visible]
    return {name: partial(read, name) for name in shown or book.sheet_names}


def _unbundled(grid: Grid, reading: Reading) -> Grid:
    """A spreadsheet that was given the wrong separator holds each whole line in one cell, and saves it so."""
    if len(grid.columns) != 1 or any(kind_of(cell) > Kind.TEXT for cell in sample_of(grid.columns[0][1:], 5)):
        return grid
    return split_text("\n".join(grid.columns[0].fill_null("").to_pylist()), reading.separator)


def _cell_text(cell: Any) -> str:
    if isinstance(cell, float):
        text = repr(cell).removesuffix(".0")
        # A fourth decimal keeps a true number from being taken for one with a thousands mark.
        return text + "0" if text[-4:-3] == "." and "e" not in text else text
    if isinstance(cell, datetime.datetime):
        # A spreadsheet holds a time as a fraction of a day, so 10:00 can come back as 09:59:59.999.
        return str((cell + datetime.timedelta(milliseconds=500)).replace(microsecond=0))
    if isinstance(cell, datetime.timedelta):
        minutes, seconds = divmod(round(cell.total_seconds()), 60)
        return f"{minutes // 60:02}:{minutes % 60:02}:{seconds:02}"
    return str(cell)


def _parquet(content: bytes) -> Table:
    import pyarrow.parquet as pq

    with _unpacking("Parquet file"):
        file = pq.ParquetFile(pa.BufferReader(content))
        facts = file.metadata
        limits.check_shape(facts.num_rows, facts.num_columns)
        unpacked = sum(facts.row_group(group).total_byte_size for group in range(facts.num_row_groups))
        limits.check_size(unpacked, "Unpacked, the file")
        # A label is stored once, however many rows repeat it.
        labels = [column.path for column in file.schema if column.physical_type == "BYTE_ARRAY"]
        table = pq.ParquetFile(pa.BufferReader(content), read_dictionary=labels).read()
        chunks = [chunk for column in table.columns if pa.types.is_dictionary(column.type) for chunk in column.chunks]
        sizes = (pc.sum(pc.binary_length(chunk.dictionary).take(chunk.indices)).as_py() or 0 for chunk in chunks)
        limits.check_size(sum(sizes), "Unpacked, the file")
        if "period[" in str(table.schema.pandas_metadata):
            return Table.of_frame(table.to_pandas())
        return Table.of_arrow(table)


def _text(content: bytes, reading: Reading) -> Grid | Table:
    if not looks_like_json(content[:1_000].decode("ascii", "ignore")):
        limits.check_shape(max(content.count(b"\n"), content.count(b"\r") if b"\r" in content else 0) - 1)
    text, encoding = _decoded(content, reading.encoding)
    if looks_like_json(text):
        cells = json_cells(text)
    elif not looks_like_markup(text):
        cells = _unbundled(split_text(text, reading.separator), reading)
    elif not (cells := markup_cells(text)).columns:
        raise LagwiseError(f"The file is a web page or XML with no table in it. {_KINDS}")
    return replace(cells, found=cells.found | {"encoding": encoding})


def _decoded(content: bytes, encoding: str | None) -> tuple[str, str]:
    from charset_normalizer import from_bytes

    if encoding:
        try:
            return content.decode(encoding).removeprefix("\ufeff"), encoding
        except LookupError, ValueError:
            raise LagwiseError(f"The file is not {encoding} text. Name another encoding, such as utf-8.") from None
    # Judged as prose, a table's digits and symbols can make sound UTF-8 lose to cp1252, so the prose sample is least.
    match = from_bytes(content, steps=1, chunk_size=1, threshold=9, cp_isolation=["utf_8", "utf_16", "cp1252"]).best()
    if match is None or len(re.findall("[\x00-\x08]", str(match)[:2_000])) > 5:
        raise LagwiseError(
            f"The file is not a table, or its encoding is unusual. {_KINDS} Or name the encoding, such as utf-16-le."
        )
    return str(match).removeprefix("\ufeff"), match.encoding.replace("_", "-")

"""The table inside JSON or JSON Lines."""

import json
import re
from collections.abc import Iterator
from typing import Any

import numpy as np

from ..errors import LagwiseError
from .dates import is_time
from .json_stat import json_stat
from .limits import check_depth, check_shape
from .table import Grid, Table, distinct
from .words import TIME, says

Record = dict[str, Any]
_PLAIN = {str, bool, type(None)}
"""What a plain value is parsed as, since numbers stay text."""


def looks_like_json(text: str) -> bool:
    return bool(re.match(r'[\s\x00]*(\{[\s\x00]*["}]|\[[\s\x00]*([\[{"\]]|-?\d[\d.]*\s*,))', text[:1_000]))


def json_cells(text: str) -> Grid | Table:
    """The longest list of records in the text. Numbers stay as they were written."""
    check_depth(text.encode())
    decoder = json.JSONDecoder(parse_float=str, parse_int=str, parse_constant=str, strict=False)
    documents, at, gap = [], 0, re.compile(r"[\s,]*")
    try:
        while (space := gap.match(text, at)) and space.end() < len(text):
            document, at = decoder.raw_decode(text, space.end())
            documents.append(document)
    except json.JSONDecodeError as error:
        raise LagwiseError(
            f"The JSON is broken at line {error.lineno}: {error.msg}. Mend or export it again."
        ) from None
    if len(documents) == 1 and (cube := json_stat(documents[0])) is not None:
        return cube
    records = _records(documents[0] if len(documents) == 1 else documents, "value")
    names = list(dict.fromkeys(name for record in records for name in record))
    check_shape(len(records), len(names))
    grid = Grid.of_rows([[_text(record.get(name)) for name in names] for record in records])
    if all(name.isdigit() and int(name) < len(names) for name in names):
        # Rows that are plain lists may begin with their header.
        return Grid(grid.columns, {"decimal": "point"})
    columns = dict(zip(distinct(names), grid.columns, strict=True))
    return Table(columns, np.arange(1, len(records) + 1), {"decimal": "point"})


def _text(value: Any) -> str | None:
    if value is None or (type(value) is str and value.isascii()):
        return value
    # An escape can spell half of a character, which is not valid text.
    return str(value).encode(errors="replace").decode()


def _records(node: Any, name: str) -> list[Record]:
    """The rows under a node, whether it lists records, holds columns or is keyed by time."""
    if isinstance(node, list):
        if all(isinstance(item, list) for item in node) and node:
            return [{str(at): cell for at, cell in enumerate(item) if _is_scalar(cell)} for item in node]
        if all(map(_is_scalar, node)):
            return [{name: item} for item in node]
        if all(type(item) is dict and _PLAIN.issuperset(map(type, item.values())) for item in node):
            return node
        groups = [_within(item, name) for item in node]
        # A page of metadata can stand beside the list of records.
        lists = [group for item, group in zip(node, groups, strict=True) if isinstance(item, list)]
        return max(lists, key=len) if lists else [record for group in groups for record in group]
    if not isinstance(node, dict):
        return []
    if _keyed_by_time(node):
        return [
            {"time": key, **dict(_flat(item, "" if isinstance(item, dict) else name))} for key, item in node.items()
        ]
    if split := _split_records(node):
        return split
    columns = dict(_columns(node))
    length = max(map(len, columns.values()), default=0)
    columns = {key: column for key, column in columns.items() if len(column) == length}
    nested = {key: _records(item, key) for key, item in node.items() if not _is_scalar(item)}
    longest = max(nested.values(), key=len, default=[])
    if len(columns) > 1 and length >= len(longest):
        return [dict(zip(columns, cells, strict=True)) for cells in zip(*columns.values(), strict=True)]
    alike = {key: rows for key, rows in nested.items() if len(rows) > 1 and rows[0].keys() == longest[0].keys()}
    if len(alike) > 1:
        return [{"group": key, **row} for key, rows in alike.items() for row in rows]
    return longest


def _within(item: Any, name: str) -> list[Record]:
    """An item of a list as one record, or as the dated records that it holds, each with the item's own fields."""
    if not isinstance(item, dict):
        return _records(item, name)
    own = dict(_flat(item, ""))
    holds_rows = any(isinstance(v, list) or (isinstance(v, dict) and _keyed_by_time(v)) for v in item.values())
    inner = _records(item, name) if holds_rows or not own else []
    if len(inner) > 1 and (_has_time(inner[0]) or "1" in inner[0] or not _has_time(own)):
        return [own | record for record in inner]
    return [own]


def _has_time(record: Record) -> bool:
    return any(is_time(str(cell)) or says(TIME, name) for name, cell in record.items())


def _flat(node: Any, path: str) -> Iterator[tuple[str, Any]]:
    if _is_scalar(node):
        yield path, node
    elif isinstance(node, dict) and not _keyed_by_time(node):
        for key, item in node.items():
            yield from _flat(item, f"{path}.{key}" if path else key)


def _columns(node: Record) -> Iterator[tuple[str, list[Any]]]:
    """Every list of plain values under a node, and every mapping from row numbers or times to them."""
    for key, item in node.items():
        if isinstance(item, list) and len(item) == 1 and isinstance(item[0], dict):
            item = item[0]
        if isinstance(item, list) and all(map(_is_scalar, item)):
            yield key, item
        elif isinstance(item, dict) and _keyed_by_time(item):
            if all(map(_is_scalar, item.values())):
                times = sorted({time for other in node.values() if isinstance(other, dict) for time in other})
                times = [time for time in times if time.isdigit() or is_time(time)]
                yield from (("time", times), (key, [item.get(time) for time in times]))
        elif isinstance(item, dict):
            yield from _columns(item)


def _split_records(node: Record) -> list[Record]:
    """Rows that are plain lists, under the names in a list beside them."""
    lists = {key: item for key, item in node.items() if isinstance(item, list) and item}
    names = next((item for key, item in lists.items() if re.search("column|field|header", key.lower())), [])
    names = [str(name.get("name", name.get("id")) if isinstance(name, dict) else name) for name in names]
    rows = next(
        (item for item in lists.values() if all(isinstance(r, list) and len(r) == len(names) for r in item)), []
    )
    records = [dict(zip(names, row, strict=True)) for row in rows]
    return (
        [{"time": at} | row for at, row in zip(lists["index"], records, strict=False)] if "index" in lists else records
    )


def _keyed_by_time(node: Record) -> bool:
    return len(node) > 1 and all(key.isdigit() or is_time(key) for key, _ in zip(node, range(20), strict=False))


def _is_scalar(value: Any) -> bool:
    return not isinstance(value, (list, dict))

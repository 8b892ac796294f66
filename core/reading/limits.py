"""The most that Lagwise reads. Each check runs before the memory that it guards is taken."""

import numpy as np

from ..errors import LagwiseError

MAX_BYTES = 200 * 2**20
MAX_ROWS = 5_000_000
MAX_COLUMNS = 20_000
MAX_CELLS = 100_000_000
MAX_DEPTH = 20

_NOT_STRUCTURE = bytes(set(range(256)) - set(b'"[]{},'))
_CHUNK = 2**22


def check_size(size: int, what: str = "The file") -> None:
    if size > MAX_BYTES:
        raise LagwiseError(f"{what} is over the limit of {MAX_BYTES // 2**20} MB. Keep only the columns you need.")


def check_shape(rows: int, columns: int = 1) -> None:
    for count, limit, noun in (
        (rows, MAX_ROWS, "rows"),
        (columns, MAX_COLUMNS, "columns"),
        (rows * columns, MAX_CELLS, "cells"),
    ):
        if count > limit:
            raise LagwiseError(
                f"The table has {count:,} {noun}, over the limit of {limit:,}. Split it, or keep only what you need."
            )


def check_depth(text: bytes) -> None:
    """Refuse JSON that nests too deep or has too many records, without parsing it."""
    marks = text.replace(b"\\\\", b"").replace(b'\\"', b"").translate(None, _NOT_STRUCTURE)
    if b"," * MAX_ROWS in marks.translate(None, b'"'):
        raise LagwiseError(f"The JSON has a list of over {MAX_ROWS:,} values, the limit on rows. Split it.")
    marks = marks.translate(None, b",")
    depth, in_string, on_level = 0, False, np.zeros(MAX_DEPTH + 1, int)
    for start in range(0, len(marks), _CHUNK):
        chunk = np.frombuffer(marks[start : start + _CHUNK], np.uint8)
        quoted = np.logical_xor.accumulate(chunk == ord('"')) ^ in_string
        opens, closes = ((chunk == a) | (chunk == b) for a, b in (b"[{", b"]}"))
        depths = depth + np.cumsum((opens.astype(np.int8) - closes) * ~quoted, dtype=np.int32)
        if depths.max() > MAX_DEPTH:
            raise LagwiseError(f"The JSON nests deeper than the limit of {MAX_DEPTH}. Save it as a list of records.")
        # The lists and records on one level are the rows, if that level holds the table.
        on_level += np.bincount(depths[opens & ~quoted].clip(0), minlength=MAX_DEPTH + 1)
        check_shape(int(on_level.max()))
        depth, in_string = int(depths[-1]), bool(quoted[-1])

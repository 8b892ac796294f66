"""Cells, before and after their header is known."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from ..errors import LagwiseError
from ..wording import listed
from .limits import check_shape
from .questions import quoted
from .words import words_of

Cells = Any
"""An Arrow array: trimmed text with nulls for empty cells, or values that the file itself has typed."""
Row = Sequence[str | None]

FOOTNOTE = r" ?[⁰¹²³⁴-⁹]+[⁾)]?$"
_GOLDEN = (5**0.5 - 1) / 2
_SPACES = " \t\r\n\x00\xa0\u2009\u202f\u200b\ufeff\u3000"


@dataclass(frozen=True)
class Grid:
    """Every cell of a sheet or a text file, as text."""

    columns: list[Cells]
    found: dict[str, Any] = field(default_factory=dict)
    """The settings of `Reading` that gave these cells."""

    @classmethod
    def of_rows(cls, rows: Sequence[Row]) -> Grid:
        lists = pa.array(rows, pa.list_(pa.string()))
        starts, lengths = lists.offsets.to_numpy()[:-1], pc.list_value_length(lists).to_numpy()
        width, cells = int(lengths.max(initial=0)), tidied(lists.values)
        check_shape(len(rows) - 1, width)
        return cls([cells.take(pa.array(starts + at, mask=lengths <= at)) for at in range(width)])

    def __len__(self) -> int:
        return len(self.columns[0]) if self.columns else 0

    def rows(self, positions: Iterable[int]) -> list[Row]:
        wanted = pa.array(list(positions), pa.int64())
        return list(zip(*(column.take(wanted).to_pylist() for column in self.columns), strict=True))


@dataclass(frozen=True)
class Table:
    """Named columns, with the number that each row has in the file."""

    columns: dict[str, Cells]
    rows: np.ndarray
    found: dict[str, Any] = field(default_factory=dict)
    notes: tuple[str, ...] = ()
    spread: str | None = None
    """The column that holds the values of a table that had its times across the columns."""
    aliases: Mapping[Any, str] = field(default_factory=dict)
    """The cells of the other header rows, such as a series' code, and the column that each stands over."""

    @classmethod
    def of_arrow(cls, table: Any) -> Table:
        """A table whose columns are already named and typed."""
        check_shape(table.num_rows, table.num_columns)
        columns = {}
        for name, chunks in zip(distinct(table.column_names), table.columns, strict=True):
            cells = chunks.combine_chunks()
            cells = cells.dictionary_decode() if pa.types.is_dictionary(cells.type) else cells
            if pa.types.is_nested(cells.type) or "binary" in str(cells.type):
                continue
            typed = is_numeric(cells) or pa.types.is_timestamp(cells.type)
            columns[name] = cells if typed else tidied(cells.cast(pa.string()))
        return cls(columns, np.arange(1, table.num_rows + 1), {"decimal": "point"})

    @classmethod
    def of_frame(cls, frame: pd.DataFrame) -> Table:
        """A pandas table. An index that does more than number the rows becomes columns."""
        if any(frame.index.names) or frame.index.dtype.kind not in "iu" or frame.index.min() > 1_000:
            names = [name or "time" for name in frame.index.names]
            frame = frame.rename_axis(index=names).reset_index(allow_duplicates=True)
        arrays = []
        for _, column in frame.items():
            if isinstance(column.dtype, pd.PeriodDtype):
                column = column.dt.to_timestamp()
            plain = column.dtype.kind in "fiubM"
            arrays.append(pa.array(column if plain else column.astype("string"), from_pandas=True))
        names = [" ".join(map(str, name)) if isinstance(name, tuple) else str(name) for name in frame.columns]
        return cls.of_arrow(pa.Table.from_arrays(arrays, names))

    def __len__(self) -> int:
        return len(self.rows)

    def keeping(self, keep: np.ndarray) -> Table:
        mask = pa.array(keep)
        return replace(self, columns={n: c.filter(mask) for n, c in self.columns.items()}, rows=self.rows[keep])

    def noting(self, *notes: str) -> Table:
        return replace(self, notes=(*self.notes, *notes))

    def name(self, wanted: str) -> str:
        """The column that the user means, whatever the letter case, accents and spaces."""
        return matching(wanted, list(self.columns), "column")


def matching(wanted: str, names: Sequence[str], noun: str) -> str:
    if wanted in names:
        return wanted
    for fold in (lambda name: " ".join(name.split()), words_of):
        if close := [name for name in names if fold(name) == fold(wanted)]:
            return close[0]
    choices = listed(map(quoted, names), most=15, last="or")
    raise LagwiseError(f"There is no {noun} named {quoted(wanted)}. Choose {choices}.")


def distinct(names: Iterable[str | None], taken: Iterable[str] = ()) -> list[str]:
    """Names with their spaces tidied, a number for any repeat, and `Column 3` for a blank."""
    seen, result = dict.fromkeys(taken, 1), []
    for place, given in enumerate(names, 1):
        name = stem = " ".join((given or "").split()) or f"Column {place}"
        while name in seen:
            seen[stem] += 1
            name = f"{stem} ({seen[stem]})"
        seen[name] = 1
        result.append(name)
    return result


def tidied(cells: Cells) -> Cells:
    """Text without spaces around it, and null where nothing is left."""
    cells = pc.utf8_trim(cells, _SPACES)
    empty = pc.equal(pc.binary_length(cells), 0)
    return pc.if_else(empty, None, cells) if pc.any(empty).as_py() else cells


def unadorned(cells: Cells) -> Cells:
    """Text in plain characters, less any raised footnote mark, which would otherwise become one more digit."""
    return pc.utf8_normalize(pc.replace_substring_regex(cells, FOOTNOTE, ""), "NFKC")


def is_numeric(cells: Cells) -> bool:
    return bool(pa.types.is_integer(cells.type) or pa.types.is_floating(cells.type) or pa.types.is_decimal(cells.type))


def is_filled(cells: Cells) -> np.ndarray:
    return as_mask(cells.is_valid())


def as_mask(flags: Cells) -> np.ndarray:
    return np.asarray(flags.fill_null(False).to_numpy(zero_copy_only=False))


def encoded(cells: Cells) -> tuple[np.ndarray, Cells]:
    """Each cell's code, and the distinct cells as text, in the order met. An empty cell's code is -1."""
    coded = cells.dictionary_encode()
    return coded.indices.fill_null(-1).to_numpy(), coded.dictionary.cast(pa.string())


def sample_of(cells: Cells, size: int = 200) -> list[str]:
    """Filled cells from all along a column, as text."""
    cells = cells.drop_null()
    if len(cells) > size:
        # Even spacing could land on the same place in every cycle.
        cells = cells.take(np.sort(np.arange(size) * _GOLDEN % 1 * len(cells)).astype(int))
    return list(cells.cast(pa.string()).to_pylist())

"""Find the table among the cells: where its rows begin and end, and which rows name its columns."""

import re
from collections import Counter
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..errors import LagwiseError
from ..wording import counted
from .groups import captions
from .headers import column_names, heads_periods
from .kinds import Kind, kind_of
from .table import Cells, Grid, Row, Table, is_filled
from .words import IDENTIFIER, TIME, says

_HEAD = 400
_WIDEST = 60
"""How many rows from the top, and columns from the left, show the layout."""


@dataclass(frozen=True)
class _Profile:
    """Which columns hold times and which hold numbers, in most rows."""

    times: list[int]
    numbers: list[int]

    @classmethod
    def of(cls, rows: list[Row]) -> _Profile:
        kinds = [[kind_of(cell) for cell in row] for row in rows if not _is_comment(row)]
        kinds = [row for row in kinds if max(row) >= Kind.NUMBER]
        dated = sorted(row.count(Kind.TIME) for row in kinds)
        # A row with many more times than the others is a header.
        kinds = [row for row in kinds if row.count(Kind.TIME) < dated[(len(dated) - 1) // 2] + 2]
        times, numbers, stray = [], [], int(len(kinds) > 2)
        for at, column in enumerate(zip(*kinds, strict=True)):
            seen = Counter(column)
            filled = len(column) - seen[Kind.EMPTY]
            if seen[Kind.TIME] > max(stray, 0.2 * len(column)) and seen[Kind.TIME] + seen[Kind.YEAR] >= filled / 2:
                times.append(at)
            elif filled and seen[Kind.TEXT] + seen[Kind.TIME] <= filled / 2 and filled > seen[Kind.TEXT] + stray:
                numbers.append(at)
        return cls(times, numbers)

    def fits(self, row: Row) -> bool:
        kinds = [kind_of(row[at]) for at in self.numbers]
        wrong = kinds.count(Kind.TEXT) + kinds.count(Kind.TIME)
        if _is_comment(row) or (Kind.TIME in kinds and wrong > len(kinds) / 2):
            return False
        if self.times:
            dated = [kind_of(row[at]) for at in self.times]
            return max(dated) >= Kind.YEAR and (dated[0] != Kind.TEXT or (len(dated) > 1 and Kind.NUMBER in kinds))
        if 0 in self.numbers and max(kinds) < Kind.NUMBER:
            return False
        return len(kinds) - kinds.count(Kind.EMPTY) > 2 * wrong and not _is_rule(row)

    def heads(self, row: Row) -> bool:
        """Whether a row has words where the table has times and numbers."""
        kinds = [kind_of(row[at]) for at in self.times + self.numbers if row[at]]
        return len(kinds) >= max(2, len(self.times + self.numbers) / 2) and max(kinds) <= Kind.MISSING


def _is_comment(row: Row) -> bool:
    return bool(row[0] and re.match(r"#(\s|#|$)|//", row[0]))


def _gives_span(row: Row, below: Row) -> bool:
    """Whether a row holds only the first and the last year of the wide table below it."""
    return [kind_of(cell) for cell in row if cell] == [Kind.YEAR] * 2 and sum(map(bool, below)) > 8


def _is_long(row: Row) -> bool:
    return sum(kind_of(cell) in (Kind.NUMBER, Kind.YEAR) for cell in row) > 8


def _is_flags(row: Row) -> bool:
    """A wide table may have a row of one-letter flags below each row of values."""
    letters = [cell for cell in row if cell and len(cell) == 1]
    return len(letters) > 2 * len(set(letters)) + 4


def _is_rule(row: Row) -> bool:
    return all(not cell or re.fullmatch(r"[-=_*:+ ]+", cell) for cell in row)


@dataclass(frozen=True)
class _Layout:
    grid: Grid

    @cached_property
    def used(self) -> np.ndarray:
        """The rows that have a cell."""
        if any(column.null_count == 0 for column in self.grid.columns):
            return np.arange(len(self.grid))
        return np.flatnonzero(np.logical_or.reduce([is_filled(column) for column in self.grid.columns]))

    def rows(self, positions: np.ndarray) -> list[Row]:
        return Grid(self.grid.columns[:_WIDEST]).rows(positions)

    @cached_property
    def profile(self) -> _Profile:
        return _Profile.of(self.rows(self.used[np.unique(np.linspace(0, len(self.used) - 1, 150).astype(int))]))

    def start(self) -> int:
        """The first row that fits the profile and has others like it below, but is no row of years."""
        head = self.rows(self.used[:_HEAD])
        for at, row in enumerate(head):
            below = head[at + 1 : at + 5]
            if not (self.profile.fits(row) or (below and self._is_mistyped(row) and self.profile.fits(below[0]))):
                continue
            if below and _gives_span(row, below[0]):
                continue
            if below and self.profile.heads(below[0]) and below[0] not in head[:at] and not _is_flags(below[0]):
                continue
            if not at and len(head) > 1 and not self.profile.fits(below[0]) and not self.profile.times:
                continue
            if len(below) < 4 or sum(map(self.profile.fits, below)) >= 2 or _is_long(row):
                return int(self.used[min(self._past_periods(head, at), len(self.used) - 1)])
        return int(self.used[min(1, len(self.used) - 1)])

    def _past_periods(self, head: list[Row], start: int) -> int:
        widest = 0
        for at, row in enumerate(head[start : start + 15], start):
            filled = sum(map(bool, row))
            if filled > 1.5 * widest and heads_periods(row):
                return next((to for to in range(at + 1, len(head)) if self.profile.fits(head[to])), at + 1)
            widest = max(widest, filled)
        return start

    def stop(self, start: int, header: list[Row]) -> tuple[int, list[str]]:
        """The row after the last, which may be where a second table or a footer begins."""
        body = self.used[self.used >= start]
        notes = []
        for gap in np.flatnonzero(np.diff(body) > 1)[:100] + 1:
            heads = [row for row in self.rows(body[gap : gap + 6]) if self.profile.heads(row)]
            if heads and not set(heads) & {row[:_WIDEST] for row in header}:
                notes.append(f"Left out another table, from row {body[gap] + 1:,} down. Set the header row to read it.")
                body = body[:gap]
                break
        tail = self.rows(body[-100:])
        footer = next((count for count, row in enumerate(reversed(tail)) if not self._is_footer(row)), 0)
        if footer:
            first = body[-footer] + 1
            notes.append(f"Left out {counted(footer, 'row')} of totals or remarks at the end, from row {first:,}.")
        return int(body[len(body) - footer - 1]) + 1, notes

    def _is_footer(self, row: Row) -> bool:
        dated = [row[at] or "" for at in self.profile.times]
        undated = bool(dated) and not any(dated) and any(row[at] for at in self.profile.numbers)
        if sum(map(bool, row)) == 1 and len(self.profile.numbers) > 3:
            return True
        return not (self.profile.fits(row) or self._is_mistyped(row) or undated)

    def _is_mistyped(self, row: Row) -> bool:
        """A first or last row with a mistyped date is no heading or footer: it is reported later, with its number."""
        numbers = any(kind_of(row[at]) in (Kind.NUMBER, Kind.YEAR) for at in self.profile.numbers)
        return numbers and any(re.fullmatch(r"\d[\d\W]{5,}", row[at] or "") for at in self.profile.times)


def find_table(grid: Grid, header_row: int | None = None) -> Table:
    """The table in a grid. `header_row` counts from 1; 0 means that there is none."""
    layout = _Layout(grid)
    if not grid.columns or not len(layout.used):
        raise LagwiseError("The table is empty. Open one with a column of dates and a column of numbers.")
    if header_row:
        if header_row > layout.used[-1]:
            raise LagwiseError(f"There are no rows below row {header_row:,}. Choose an earlier header row.")
        below = Grid([column[header_row - 1 :] for column in grid.columns])
        layout = _Layout(below)
    skipped = header_row - 1 if header_row else 0
    if len(layout.used) == 1 and not layout.profile.fits(layout.rows(layout.used)[0]):
        raise LagwiseError("The file has one line, and no rows of data. Add rows with a date and a number.")
    start = max(layout.start(), 1 if header_row else 0)
    above = np.array([0]) if header_row else layout.used[layout.used < start][-40:][: 0 if header_row == 0 else None]
    header = layout.grid.rows(above)
    stop, notes = layout.stop(start, header)
    keep = layout.used[(layout.used >= start) & (layout.used < stop)]
    whole = len(keep) == stop - start
    columns = [column[start:stop] if whole else column.take(keep) for column in layout.grid.columns]
    filled = [at for at, column in enumerate(columns) if column.null_count < len(column)]
    rules = [place for place, row in enumerate(header) if not _is_rule(row)]
    names, main = column_names([header[place] for place in rules], above[rules], filled, len(columns))
    if main is not None:
        names = _realigned(names, columns, filled, keep + skipped + 1, grid.found.get("separator") == "comma")
    found = {"header_row": 0 if main is None else main + skipped + 1}
    if start + skipped > 1:
        notes.insert(0, f"The data starts at row {start + skipped + 1:,}, below titles or headings.")
    named = {
        names[at]: columns[at] for at in range(len(columns)) if at in filled or not names[at].startswith("Column ")
    }
    named |= {name: cells for name, cells in captions(columns, header).items() if name not in named}
    aliases = (
        {row[at]: names[at] for row in header[-15:] for at in filled if row[at] and row.count(row[at]) == 1}
        if len(header) > 1
        else {}
    )
    return Table(named, keep + skipped + 1, grid.found | found, tuple(notes), aliases=aliases)


def _realigned(names: list[str], columns: list[Cells], filled: list[int], rows: np.ndarray, commas: bool) -> list[str]:
    """The names, when the rows have one cell more than the header: a row number, or half of a split number."""
    blank = [at for at in filled if names[at].startswith("Column ")]
    if len(blank) != 1 or blank[0] == 0:
        return names
    extra = blank[0]
    top = [int(cell) for cell in columns[0][:3].to_pylist() if cell and re.fullmatch("[0-9]{1,9}", cell)]
    shifted = top[:1] in ([0], [1]) or (says(TIME, names[0]) and kind_of(columns[1][0].as_py()) == Kind.TIME)
    if np.diff(top).tolist() == [1, 1] and shifted and not says(IDENTIFIER, names[0]):
        return ["Column 1", *names[:extra], *names[extra + 1 :]]
    if commas and extra == filled[-1]:
        places = np.flatnonzero(is_filled(columns[extra]))[:50]
        pairs = [f"{columns[extra - 1][at]},{columns[extra][at]}" for at in places]
        if all(re.fullmatch(r"[-$€£]?\d+,(\d{1,3}|\d{3}\.\d+)", pair) for pair in pairs):
            raise LagwiseError(
                f"Row {rows[places[0]]:,} has more cells than the header, as if {pairs[0]} were one number. "
                "Put such numbers in quotes, or give the last column a name."
            )
    return names

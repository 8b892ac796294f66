"""Grids of years by months that take several rows for a year, such as January to June above July to December."""

import calendar
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from ..errors import LagwiseError
from .kinds import Kind, kind_of
from .table import Grid, Row, Table, distinct
from .words import MONTHS, folded

_WIDTHS = (3, 4, 6)
_MOST_COLUMNS = 14
_MOST_ROWS = 50_000
_TOP = 40
_SPAN = r"([^\W\d]{3,})\.? ?(?:[-–]|to) ?([^\W\d]{3,})\.?"
_REMEDY = "Put each year on one row, under twelve columns headed Jan to Dec."

Labels = tuple[str | None, ...]


@dataclass(frozen=True)
class _Run:
    """Months that follow each other, from the column `at` on."""

    at: int
    first: int
    width: int

    @property
    def months(self) -> list[int]:
        return [(self.first + step - 1) % 12 + 1 for step in range(self.width)]


@dataclass(frozen=True)
class _Line:
    row: int
    labels: Labels
    runs: tuple[_Run, ...]
    """The months that its values may stand for: the first run for a year's first row, and so on."""
    values: Row


def unfolded(grid: Grid) -> Table | None:
    """The grid with one row for each year, if its years are folded."""
    if not 3 < len(grid.columns) <= _MOST_COLUMNS or len(grid) > _MOST_ROWS:
        return None
    top = grid.rows(range(min(_TOP, len(grid))))
    if not any(_headings(row) or _spanned(row) for row in top):
        _refuse_unnamed(top)
        return None
    rows = grid.rows(range(len(grid)))
    lines = list(_lines(rows))
    counts = Counter(line.labels for line in lines)
    months = list(dict.fromkeys(month for line in lines for run in line.runs for month in run.months))
    if len(months) < 12:
        if len(counts) > 1 and sum(count * len(months) == 12 for count in counts.values()) >= len(counts) / 2:
            raise LagwiseError(f"Each year takes several rows, but only {len(months)} months are named. {_REMEDY}")
        return None
    years = _joined(lines, counts)
    width = len(lines[0].labels)
    header = next((row for row in rows[: lines[0].row - 1] if _headings(row)), [None] * width)
    given = ["Year" if _is_year(cell) else name for cell, name in zip(lines[0].labels, header, strict=False)]
    names = distinct([*given, *(calendar.month_abbr[month] for month in months)])
    cells = Grid.of_rows([[*labels, *map(values.get, months)] for labels, values in years.items()]).columns
    columns = {name: column for name, column in zip(names, cells, strict=True) if column.null_count < len(column)}
    starts = {line.labels: line.row for line in reversed(lines)}
    note = "Each year takes several rows, which are read as one run of twelve months."
    return Table(columns, np.array([starts[labels] for labels in years]), grid.found, (note,))


def _headings(row: Row) -> list[_Run]:
    """The runs of months that a row names: one for `Jan, Feb, …`, and two for `Jan/Jul, Feb/Aug, …`."""
    named = [[MONTHS.get(word.strip(". "), 0) for word in folded(cell or "").split("/")] for cell in row]
    places = [at for at, months in enumerate(named) if all(months)]
    if len(places) not in _WIDTHS or places[-1] - places[0] >= len(places):
        return []
    given = [list(months) for months in zip(*(named[at] for at in places), strict=False)]
    runs = [_Run(places[0], months[0], len(places)) for months in given]
    return runs if [run.months for run in runs] == given else []


def _spanned(row: Row) -> _Run | None:
    """The months of a row that is labelled `Jul-Dec`, if it has a cell for each."""
    for at, cell in enumerate(row, 1):
        if (ends := re.search(_SPAN, folded(cell or "")[:40])) and ends[1] in MONTHS and ends[2] in MONTHS:
            width = (MONTHS[ends[2]] - MONTHS[ends[1]]) % 12 + 1
            return _Run(at, MONTHS[ends[1]], width) if width == len(row) - at == 6 else None
    return None


def _lines(rows: list[Row]) -> Iterator[_Line]:
    """The rows of values. A blank label repeats the one above."""
    runs: list[_Run] = []
    labels: Labels = ()
    below, measures = True, False
    for place, row in enumerate(rows, 1):
        if named := _headings(row):
            runs, below = named if below else [*runs, *named], False
            continue
        own = None if measures and not runs else _spanned(row)
        if not (own or runs):
            # Under headings that are words, a row for January to June holds measures and not months.
            measures = measures or all(cell and not re.fullmatch(r"(?i)(m|month ?)?\d", cell) for cell in row[-6:])
            continue
        run = own or runs[0]
        values = row[run.at : run.at + run.width]
        written = [re.sub(_SPAN, "", cell).strip() if own and cell else cell for cell in row[: run.at]]
        if any(written) or any(values):
            labels = tuple(cell or (labels[at] if at < len(labels) else None) for at, cell in enumerate(written))
        if any(map(_is_year, labels)) and any(kind_of(cell) >= Kind.MISSING for cell in values):
            below = True
            yield _Line(place, labels, (own,) if own else tuple(runs), values)


def _joined(lines: list[_Line], counts: Counter[Labels]) -> dict[Labels, dict[int, str | None]]:
    """Each year's values by month. Only the last year may stop short, as any other could lack either part."""
    latest = max(filter(_is_year, (cell for labels in counts for cell in labels)), key=str)
    years: dict[Labels, dict[int, str | None]] = {}
    for line in lines:
        values = years.setdefault(line.labels, {})
        run = next((run for run in line.runs if run.first not in values), None)
        short = counts[line.labels] < len(line.runs) and latest not in line.labels
        if run is None or short or len(line.labels) != len(lines[0].labels):
            raise LagwiseError(
                f"Each year takes several rows, but the months of row {line.row:,} are unclear. {_REMEDY}"
            )
        values.update(zip(run.months, line.values, strict=False))
    return years


def _refuse_unnamed(top: list[Row]) -> None:
    """With no headings, two rows of six numbers for each year could be months, or six measures of each half."""
    rows = [row for row in top if sum(map(bool, row)) > 2]
    if len(top[0]) != 7 or len(rows) < 4 or any(kind_of(cell) == Kind.TEXT for row in rows for cell in row):
        return
    firsts, seconds = [row[0] for row in rows[::2]], [row[0] for row in rows[1::2]]
    paired = all(second in (None, first) for first, second in zip(firsts, seconds, strict=False))
    if paired and all(map(_is_year, firsts)) and len(set(firsts)) == len(firsts):
        raise LagwiseError(
            "Each year takes two rows of six numbers, and no heading says what they are. Add headings: "
            "for months, a row of Jan to Jun above a row of Jul to Dec."
        )


def _is_year(cell: str | None) -> bool:
    return kind_of(cell) == Kind.YEAR or bool(re.fullmatch(r"(?i)(fy ?)?\d{4}([-/]\d{2,4})?", cell or ""))

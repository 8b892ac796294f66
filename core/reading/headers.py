"""Column names, from the rows above the data."""

import re
from collections import Counter

import numpy as np

from .kinds import Kind, kind_of
from .table import Row, distinct
from .words import METADATA, TIME, part_named, says, words_of

_UNIT = re.compile(
    r"\d+ ?= ?100|in .*|"
    r"[(\[].*[)\]]|[%$€£°].{0,6}|[kmg]?wh?|mm|kg|deg ?[cf]|eur|usd|gbp|units?|m/s|hpa|days|hours",
    re.I,
)


def heads_periods(row: Row) -> bool:
    """Whether the numbers in a row are the headings of columns: years, `202103`, or 1, 2, 3 and so on."""
    kinds = [kind_of(cell) for cell in row]
    digits = [
        re.match(r"\d+(?![.,]?\d)", cell) for cell, kind in zip(row, kinds, strict=True) if cell and kind > Kind.MISSING
    ]
    if Kind.TIME in kinds or len(digits) < 2 or not all(digits):
        return False
    numbers = np.array([float(found[0]) for found in digits if found])
    steps = np.diff(numbers)
    if not ((steps > 0).all() or (steps < 0).all()):
        return False
    even = bool((steps == steps[0]).all()) and (len(steps) > 1 or abs(steps[0]) == 1)
    if set(kinds) & {Kind.NUMBER, Kind.YEAR} == {Kind.YEAR}:
        return even or len(steps) >= 4
    counting = numbers[0] <= 1 and even and steps[0] == 1 and len(numbers) in (4, 12, 13, 24, 25, 31, 48, 52, 53)
    serial = numbers.min() > 30_000 and len(steps) >= 3 and np.mean(np.abs(steps) <= 31) > 0.7
    return bool((counting and Kind.TEXT in kinds) or (serial and (even or len(steps) >= 5) and kinds[0] <= Kind.TEXT))


def column_names(rows: list[Row], places: np.ndarray, filled: list[int], width: int) -> tuple[list[str], int | None]:
    """A name for each column, and the place of the main header row. `filled` are the columns that hold data."""
    rows = [[re.sub(r"^#+ *(?=\S)", "", cell) if at == 0 and cell else cell for at, cell in enumerate(r)] for r in rows]
    block = _block(rows, places, filled)
    if not block:
        return distinct([None] * width), None
    main = max(block, key=lambda at: (_merit(rows[at], filled), at))
    names = list(rows[main])
    others = [at for at in block if at != main]
    for column in filled:
        above = [rows[at][column] for at in others]
        # The time's own heading often sits on a row of its own.
        if column == filled[0] and not says(TIME, names[column] or ""):
            names[column] = next((cell for cell in above if cell and _is_time_word(cell)), names[column])
        if not names[column] and column != filled[0]:
            names[column] = next((cell for cell in above if cell), None)
    for at in sorted(others, key=lambda at: abs(at - main)):
        names = _qualified(names, rows[at], before=at < main)
    return distinct(names), int(places[main])


def _is_time_word(cell: str) -> bool:
    return says(TIME, cell) and not says(METADATA, cell) and len(words_of(cell).split()) == 1


def _block(rows: list[Row], places: np.ndarray, filled: list[int]) -> list[int]:
    """The rows that may be headings: those next to the lowest row that spans the table."""
    counts = [sum(bool(row[at]) for at in filled) for row in rows]
    enough = max(min(2, len(filled)), len(filled) / 2)
    spanning = [at for at, count in enumerate(counts) if count >= enough]
    # A lone heading over the values, with none over the times.
    spanning = spanning or [at for at, count in enumerate(counts) if count and not rows[at][filled[0]]]
    if not spanning:
        return []
    top = spanning[-1]
    while top:
        keyed = says(METADATA, rows[top - 1][0] or "")
        reach = 1 if counts[top - 1] < enough else 3 if keyed and len(filled) > 2 else 2
        if places[top] - places[top - 1] > reach or not (keyed or any(rows[top - 1][at] for at in filled[1:])):
            break
        top -= 1
    return list(range(top, len(rows)))


def _merit(row: Row, filled: list[int]) -> float:
    cells = [cell for at in filled if (cell := row[at])]
    if not cells:
        return 0
    label = row[filled[0]] or ""
    units = sum(bool(_UNIT.fullmatch(cell)) and not part_named(cell) for cell in cells)
    numbers = sum(kind_of(cell) == Kind.NUMBER for cell in cells) * (not heads_periods(row))
    merit = (len(set(cells)) + len(cells)) / 2 - 0.7 * units - numbers
    if words_of(label) == "title":
        return merit + 0.2
    if label.endswith(":") or (
        says(METADATA, label) and not any(says(TIME, cell) and len(cell.split()) < 3 for cell in cells[1:])
    ):
        return 0.6 * merit
    return merit + 0.4 * any(says(TIME, cell) for cell in cells) + 0.6 * (not label)


def _qualified(names: list[str | None], row: Row, before: bool) -> list[str | None]:
    """Repeated names, told apart by another header row, whose merged cells span the columns to their right."""
    given = [name for name in names if name]
    years = sum(kind_of(cell) == Kind.YEAR for cell in row)
    repeated = {name for name, count in Counter(given).items() if count > 1}
    spans = [row[at] for at in np.maximum.accumulate([at if cell else 0 for at, cell in enumerate(row)])]
    if not repeated and not (years and before and len(given) > 2):
        return names
    if len({span for span, name in zip(spans, names, strict=True) if name in repeated}) == 1:
        return names
    return [
        (f"{span} {name}" if before else f"{name} {span}")
        if name and span and (name in repeated or kind_of(span) == Kind.YEAR)
        else name
        for name, span in zip(names, spans, strict=True)
    ]

"""A row for each week, with its days across the columns."""

import re
from dataclasses import replace

import numpy as np

from ..errors import LagwiseError
from .numbers import holds_numbers
from .questions import quoted
from .table import Cells, Table, encoded, sample_of
from .times import Times, seconds
from .words import weekday_numbers, words_of

WEEKDAY = "Weekday"
_ENDS = r"\b(end\w*|w ?e|to|bis|fin|\w+ende)\b"
_STARTS = r"\b(start\w*|begin\w*|commenc\w*|w ?[cb]|of|from|ab|debut|inicio|\w+beginn)\b"


def weekday_columns(table: Table) -> list[str]:
    """The columns that are named for days of the week, unless they only flag each row's own day."""
    names = [name for name in weekday_numbers(list(table.columns)) if holds_numbers(table.columns[name])]
    cells = {cell for name in names for cell in sample_of(table.columns[name], 30)}
    return [] if all(re.fullmatch(r"(?i)[01](\.0*)?|true|false", cell) for cell in cells) else names


def on_weekdays(times: Times, name: str, headings: Cells) -> Times:
    """Each value's own day, from its week's date in the column `name` and the heading that it stood under."""
    codes, labels = encoded(headings)
    numbers = np.array(list(weekday_numbers(labels.to_pylist()).values()))
    # Counted from the first column, so that a week may run from Sunday or Saturday.
    places = (numbers - numbers[0]) % 7
    dated = (times.clock.astype("datetime64[D]").view("i8") + 3 - numbers[0]) % 7
    usual = int(np.bincount(dated[times.valid], minlength=7).argmax())
    ends, starts = (bool(re.search(words, words_of(name))) for words in (_ENDS, _STARTS))
    if times.grain == "week":
        # A numbered week is dated by its Monday or its Sunday, which may be the day after or before the first column's.
        shifts = places[codes] - (dated + 3) % 7 + 3
    elif times.grain != "day" or np.mean(dated[times.valid] == usual) < 0.8:
        raise LagwiseError(
            f"The columns are days of the week, but the dates in {quoted(name)} are not a week apart. "
            f"Correct them, or choose {quoted(name)} as the time to keep the columns as they are."
        )
    elif ends != starts or usual in (0, places.max()):
        closing = ends if ends != starts else usual > 0
        shifts = -((dated - places[codes]) % 7) if closing else (places[codes] - dated) % 7
    else:
        raise LagwiseError(
            f"The columns are days of the week, but the dates in {quoted(name)} could start or end each week. "
            "Head that column 'Week starting' or 'Week ending'."
        )
    note = "Each row is a week, and each value is dated by the day that heads its column."
    return replace(times, clock=times.clock + seconds(86_400 * shifts), grain="day", note=note)

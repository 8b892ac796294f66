"""What one cell looks like."""

import re
from enum import IntEnum
from functools import lru_cache

from .dates import is_time
from .numbers import is_missing, is_number

_USUAL_TIME = re.compile(r"\d{4}-\d\d-\d\d([ T]\d\d:\d\d(:\d\d)?)?|[12]\d{3}-(0[1-9]|1[0-2])|\d\d?/\d\d?")


class Kind(IntEnum):
    EMPTY = 0
    TEXT = 1
    MISSING = 2
    NUMBER = 3
    YEAR = 4
    """Four digits, which may be a number or a time."""
    TIME = 5


@lru_cache(maxsize=2**15)
def kind_of(cell: str | None) -> Kind:
    if not cell:
        return Kind.EMPTY
    if len(cell) > 80:
        return Kind.TEXT
    if re.fullmatch(r"(1[6-9]|2[01])\d\d( ?(\*+|\(?[a-zA-Z]\)?))?", cell):
        return Kind.YEAR
    if re.fullmatch(r"-?\d*[.,]?\d+", cell):
        return Kind.NUMBER
    if _USUAL_TIME.fullmatch(cell):
        return Kind.TIME
    if is_missing(cell):
        return Kind.MISSING
    if is_time(cell):
        return Kind.TIME
    return Kind.NUMBER if is_number(cell) else Kind.TEXT

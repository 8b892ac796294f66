"""Dates that only make sense beside the rows around them."""

import re

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from .table import Cells, encoded, is_filled, sample_of
from .time_parts import part_number

_WRAPPED = r"^/Date\((-?\d+)(?:[-+]\d{4})?\)/$"
"""Milliseconds since 1970, as .NET services write them."""
_DAY_AND_MONTH = r"\d\d?[-/]\d\d?|\d\d?[-. ]+[^\W\d]{3,9}\.?|[^\W\d]{3,9}[-. ]+\d\d?"
_QUARTER = r"^(\d{4})([-/]|:0?)([1-4])$"


def completed(cells: Cells) -> Cells:
    """A column with what its cells leave to their neighbours written out in each."""
    cells = _filled_down(cells)
    if not pa.types.is_string(cells.type) or not (sample := sample_of(cells, 20)):
        return cells
    if all(re.fullmatch(_WRAPPED, cell) for cell in sample):
        return pc.replace_substring_regex(cells, _WRAPPED, r"\1")
    if all(re.fullmatch(r"\d\d?-\d\d", cell) for cell in sample):
        return _as_months(cells)
    if all(re.fullmatch(_QUARTER, cell) for cell in sample) and len({cell[:4] for cell in sample}) > 1:
        # Months that are written this way go past 4 somewhere.
        quarters = pc.match_substring_regex(cells, _QUARTER)
        return pc.replace_substring_regex(cells, _QUARTER, r"\1q\3") if pc.all(quarters).as_py() else cells
    bare = sum(part_number(cell, "month") > 0 or part_number(cell, "quarter") > 0 for cell in sample)
    return _under_years(cells) if bare > len(sample) / 2 else cells


def with_years(cells: Cells, years: Cells) -> Cells:
    """Days such as `5-Jan` or `1/5` with the year from another column. `Jan-19` beside 2019 stays as it is."""
    if not pa.types.is_string(cells.type) or not all(
        re.fullmatch(_DAY_AND_MONTH, cell) for cell in sample_of(cells, 20)
    ):
        return cells
    if len(pc.unique(cells[:400])) <= 12 * len(pc.unique(years[:400])):
        return cells
    return pc.binary_join_element_wise(cells, _filled_down(years).cast(pa.string()), "/")


def _filled_down(cells: Cells) -> Cells:
    """A year or a date that heads a group of rows is often written only once."""
    blank = ~is_filled(cells) if cells.null_count else np.zeros(0, bool)
    heads_groups = len(blank) and not blank[0] and blank.mean() >= 0.3 and np.diff(blank).sum() >= 3
    return pc.fill_null_forward(cells) if heads_groups else cells


def _under_years(cells: Cells) -> Cells:
    """`2019 Jan, Feb, Mar`, or the months below each year of a pivot table."""
    years = pc.extract_regex(cells, r"\b(?P<year>[12]\d{3})\b").flatten()[0]
    if not years[0].is_valid:
        return cells
    return pc.if_else(years.is_valid(), cells, pc.binary_join_element_wise(pc.fill_null_forward(years), cells, " "))


def _as_months(cells: Cells) -> Cells:
    """`19-01` or `01-19`, if the rows run from month to month. Age bands and days of a month don't."""
    codes, texts = encoded(cells)
    pairs = [re.fullmatch(r"([0-9]{1,2})-([0-9]{2})", text) for text in texts.to_pylist()]
    first, second = np.array([[int(pair[1]), int(pair[2])] if pair else [0, 0] for pair in pairs]).T
    for year, month in ((first, second), (second, first)):
        real = (month >= 1) & (month <= 12)
        if len(texts) > 12 and real.mean() > 0.9 and np.mean(np.abs(np.diff(12 * year + month)) == 1) > 0.9:
            written = [
                f"{y:02}m{m:02}" if ok else text for y, m, ok, text in zip(year, month, real, texts, strict=True)
            ]
            return pa.array([*map(str, written), None]).take(codes % (len(texts) + 1))
    return cells

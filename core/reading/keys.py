"""What it means when rows share a time: several series, transactions or repeated readings."""

import re
from collections.abc import Sequence
from typing import Literal

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from .numbers import is_missing, parse_numbers
from .table import Cells, distinct, encoded, is_numeric
from .targets import is_measure
from .words import FLAG, FLOW, IDENTIFIER, LEVEL, TARGETS, says

_MOST_CANDIDATES = 16
_STRAY_REPEATS = 0.01
"""The share of rows that may repeat a series and a time, as in the hour that a clock change doubles."""


def codes_of(column: pd.Series) -> np.ndarray:
    """A number for each distinct cell, from 0 in the order met. Empty cells are one more kind."""
    if isinstance(column.dtype, pd.CategoricalDtype):
        column = column.cat.codes
    return np.asarray(pd.factorize(column, use_na_sentinel=False)[0])


def combined(codes: Sequence[np.ndarray]) -> np.ndarray:
    result = codes[0]
    for more in codes[1:]:
        result = pd.factorize(result * (more.max() + 1) + more)[0]
    return result


def count_distinct(codes: Sequence[np.ndarray]) -> int:
    """How many combinations of the codes occur. Sorting is quicker than hashing when nearly all differ."""
    packed = combined(codes[:-1]) * (codes[-1].max() + 1) + codes[-1] if len(codes) > 1 else codes[0]
    return int(np.count_nonzero(np.diff(np.sort(packed)))) + 1


def find_keys(columns: pd.DataFrame, times: np.ndarray, target: str | None, spread: bool) -> list[str]:
    """The fewest columns that make (key, time) unique, if their values recur on most dates.

    `times` are codes in time order. In a table that was `spread` over columns, each row was a series.
    """
    dates = int(times.max()) + 1
    if len(times) - dates <= _STRAY_REPEATS * len(times):
        return []
    codes = {name: codes_of(columns[name]) for name in _candidates(columns, dates)[:_MOST_CANDIDATES] if name != target}
    codes = {name: code for name, code in codes.items() if code.max() > 0 and (spread or _recurs(code, times))}

    def count(names: Sequence[str]) -> int:
        return count_distinct([*(codes[name] for name in names), times])

    keys: list[str] = []
    reached = dates
    for name in codes:
        if reached < len(times) and (more := count([*keys, name])) > reached:
            keys, reached = [*keys, name], more
    for name in reversed(keys[:-1]):
        if count(rest := [key for key in keys if key != name]) == reached:
            keys = rest
    if not keys or spread:
        return keys
    unique = len(times) - reached <= _STRAY_REPEATS * len(times) or reached == _distinct_rows(columns, times)
    return keys if unique and _recurs(combined([codes[name] for name in keys]), times) else []


def _distinct_rows(columns: pd.DataFrame, times: np.ndarray) -> int:
    return count_distinct([times, *(codes_of(column) for _, column in columns.items())])


def _candidates(columns: pd.DataFrame, dates: int) -> list[str]:
    """Text first, then ids, then other numbers with few values; flags last."""
    ranks, numbers, most = {}, columns.select_dtypes("float").columns, 1.5 * len(columns) / dates
    for name, column in columns.items():
        if column.dtype.kind != "f":
            ranks[name] = 3 if says(FLAG, name) else 0
        elif not is_measure(name, column.to_numpy()):
            ranks[name] = 1
        elif len(numbers) == 1 or any(says(words, name) for words in (*TARGETS, FLOW, LEVEL, FLAG)):
            continue
        elif column[: int(4 * most)].nunique() <= most and column.nunique() <= most:
            ranks[name] = 2
    return sorted(ranks, key=ranks.__getitem__)


def _recurs(codes: np.ndarray, times: np.ndarray) -> bool:
    """Whether each value is there on most dates from its first to its last, and lasts."""
    dates = times.max() + 1
    pairs = np.sort(codes * dates + times)
    firsts = np.flatnonzero(np.diff(pairs // dates, prepend=-1))
    spans = pairs[np.append(firsts[1:], len(pairs)) - 1] - pairs[firsts] + 1
    seen = np.count_nonzero(np.diff(pairs)) + 1
    return bool(seen > 0.5 * spans.sum() and seen / len(firsts) >= min(3, 0.75 * dates))


def holds_codes(name: str, cells: Cells, clock: np.ndarray, is_key: bool) -> bool:
    """Whether a column of mostly numbers names series with codes, such as 101, 102 and X4, that must stay text."""
    if is_numeric(cells):
        return False
    plain = pc.mean(pc.ascii_is_decimal(cells.cast(pa.string()))).as_py()
    if plain == 1 or (plain <= 0.5 and not is_key):
        return False
    codes, labels = encoded(cells)
    odd = np.array([bool(re.search(r"[^\W\d]", label)) and not is_missing(label) for label in labels.to_pylist()])
    if not odd.any():
        return False
    values = parse_numbers(labels).values
    merges = bool(pd.Series(values[odd | np.isfinite(values)]).duplicated().any())
    if is_key:
        return merges or plain > 0
    dates, times = np.unique(clock, return_inverse=True)
    codes, times = codes[codes >= 0], times[codes >= 0]
    if len(times) - len(dates) <= _STRAY_REPEATS * len(times) or not _recurs(codes, times):
        return False
    if not is_measure(name, np.ones(1)):
        return True
    if not merges or len(dates) < 3 or any(says(words, name) for words in (*TARGETS, FLOW, LEVEL)):
        return False
    # With no telling name, a code must have as many rows on one date as on the next.
    rows = pd.DataFrame({"code": codes, "time": times}).value_counts()
    return bool((rows == rows.groupby("code").transform("median")).mean() > 0.9)


def name_series(columns: pd.DataFrame, keys: list[str], codes: np.ndarray) -> pd.DataFrame:
    """The keys as text, one row for each series in the order of `codes`, indexed by the series' names."""
    first = columns[keys].iloc[np.flatnonzero(np.diff(np.maximum.accumulate(codes), prepend=-1))]
    table = pd.DataFrame({key: [_label(cell) for cell in first[key]] for key in keys}, index=range(len(first)))
    names = [" / ".join(filter(None, cells)) or "(blank)" for cells in table.to_numpy().tolist()] or ["Row"] * len(
        first
    )
    if len(keys) == 1 and columns[keys[0]].dtype.kind == "f":
        names = [f"{keys[0]} {name}" for name in names]
    elif len(keys) == 1 and not any(re.fullmatch(r"0\d+", name) for name in names):
        # A numbered series keeps its name when a lettered one is added.
        names = [f"{keys[0]} {name}" if name.isdecimal() else name for name in names]
    return table.set_axis(pd.Index(distinct(names), name="series"))


def _label(cell: object) -> str:
    return "" if pd.isna(cell) else f"{cell:.15g}" if isinstance(cell, float) else str(cell)


def choose_merge(target: str, columns: pd.DataFrame, slots: np.ndarray, step: float | None) -> Literal["sum", "mean"]:
    """Transactions are summed and readings averaged. `slots` are codes for each row's series and time.

    `step` is in seconds, or None for irregular times. Within a day, a clock change can repeat more of a short file.
    """
    repeats = len(slots) - int(slots.max()) - 1
    if step and (
        repeats <= (0.1 if step <= 3_600 else 0.02) * len(slots)
        or _distinct_rows(columns, slots) == len(slots) - repeats
    ):
        return "mean"
    if says(FLOW, target) != says(LEVEL, target) and not says(TARGETS[1], target):
        return "sum" if says(FLOW, target) else "mean"
    receipts = any(says(IDENTIFIER, name) and columns[name].nunique() > len(columns) / 10 for name in columns)
    if says(FLOW, target) or (receipts and "close" not in target.lower()):
        return "sum"
    counts = np.bincount(slots)
    return "sum" if not says(LEVEL, target) and counts.mean() > 1.5 and counts.std() > 0.25 * counts.mean() else "mean"

"""Which column to forecast, when the user has named none."""

from itertools import combinations

import numpy as np
import pandas as pd

from ..wording import listed
from .questions import quoted
from .words import COORDINATE, FLAG, FLOW, IDENTIFIER, KEY, SIDE_MEASURE, TARGETS, part_named, says, words_of

_NAME_MERIT = (6, 4, 2.5, 1.5)
_SUM_MERIT = 3
_SAMPLE = 300
_MOST_COLUMNS = 40


def is_row_number(name: str, values: np.ndarray) -> bool:
    """A column that counts the rows from 0 or 1, or from anywhere if its name says so."""
    counts = len(values) > 2 and values[1] - values[0] == 1 and bool((np.diff(values) >= 1).all())
    counts = counts and np.mean(np.diff(values) == 1) > 0.9
    unnamed = name.startswith("Column ") or name.lower() in ("x", "n", "t", "#")
    return bool(counts and (says(IDENTIFIER, name) or (unnamed and values[0] <= 1)))


def is_measure(name: str, values: np.ndarray) -> bool:
    """False for an id, a row number, a date part or a coordinate."""
    whole = not (values[:1_000] % 1 > 0).any()
    named_id = says(IDENTIFIER, name) and ("index" not in words_of(name).split() or is_row_number(name, values))
    a_key = bool(KEY.fullmatch(words_of(name)))
    a_part = part_named(name) is not None and words_of(name) not in ("min", "mm", "q", "sp")
    *before, last = words_of(name).split() or [""]
    if part_named(last) in ("hour", "month", "week") and len(before) == 1 and not says(FLOW, name):
        a_part = a_part or bool(((values >= 0) & (values <= 53)).all() and (values == 1).any())
    return not (says(COORDINATE, name) and len(words_of(name).split()) < 3) and not (
        whole and (named_id or a_key or a_part or is_row_number(name, values))
    )


def choose_target(columns: pd.DataFrame) -> tuple[str, str] | None:
    """The likeliest of some numeric columns, and the reason as a sentence."""
    names = [name for name in columns if is_measure(name, columns[name].to_numpy()) and columns[name].notna().any()]
    names = (
        names[:_MOST_COLUMNS]
        + [name for name in names[_MOST_COLUMNS:] if any(says(w, name) for w in TARGETS)][:_MOST_COLUMNS]
    )
    if len(names) < 2:
        return (names[0], "") if names else None
    sample = columns[names].iloc[:: len(columns) // _SAMPLE + 1]
    sums = _sums(sample.iloc[:, :_MOST_COLUMNS])
    fullest = max(1, sample.count().max())

    def merit(name: str) -> float:
        named = next((merit for merit, words in zip(_NAME_MERIT, TARGETS, strict=True) if says(words, name)), 0)
        named += _NAME_MERIT[0] * (name == "c" and {"o", "h", "l"} <= set(names))
        values = sample[name].dropna()
        coded = values.nunique() <= 1 or set(values) <= {0, 1}
        faults = 8 * coded + 4 * says(FLAG, name) + 1.5 * says(SIDE_MEASURE, name) + 5 * (len(values) < fullest / 2)
        faults += 8 * bool((np.diff(columns[name].to_numpy()[:50]) == 1).all())
        return float(named + _SUM_MERIT * (name in sums) - faults)

    best = max(names, key=merit)
    if best in sums:
        why = f"it is the sum of {listed(map(quoted, sums[best]), most=4)}"
    elif any(says(words, best) for words in TARGETS):
        why = "its name suggests the main measure"
    else:
        why = "it is the first measure"
    return best, f"{quoted(best)} is the target, since {why}."


def _sums(sample: pd.DataFrame) -> dict[str, list[str]]:
    """The columns that add up two others, or a run of their neighbours."""
    names = [name for name in sample if sample[name].nunique() > 2]
    values = sample[names].to_numpy().T
    runs = [range(start, stop) for start in range(len(names)) for stop in range(start + 3, len(names) + 1)]
    found: dict[str, list[str]] = {}
    size = np.abs(values)
    for group in (*runs, *combinations(range(len(names)), 2)):
        total = values[list(group)].sum(axis=0)
        agree = (np.abs(values - total) <= 1e-4 * size).sum(axis=1)
        for at in np.flatnonzero(agree >= max(3, 0.95 * np.isfinite(total).sum())):
            # If a = b + c with c negative, then b is the whole and a the remainder.
            if at not in group and not (values[list(group)] < 0).any():
                found.setdefault(names[at], [names[part] for part in group])
    return found

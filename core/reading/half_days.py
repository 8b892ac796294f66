"""Times on a 12-hour clock with no AM or PM. The order of the rows tells morning from afternoon."""

from dataclasses import replace

import numpy as np
import pandas as pd

from ..errors import LagwiseError
from .times import Times, seconds

_HOUR = 3_600
_NOON = 12 * _HOUR
_LATEST_SMALL_HOUR = 5
_TOP = 2_000


def with_afternoons(times: Times) -> Times:
    """`times` on a 24-hour clock, if their hours stay within 1 to 12 and go round within a day."""
    if times.grain != "clock" or not _on_dial(_split(times.clock[:_TOP])[1]):
        return times
    days, since = _split(times.clock)
    if not _on_dial(since):
        return times
    order = slice(None, None, -1 if np.sign(np.diff(days)).sum() < 0 else 1)
    days, since = days[order], since[order]
    by_day = np.argsort(days, kind="stable")
    if not _goes_round(days[by_day], since[by_day]):
        return times
    later = _afternoons(days, since % _NOON)
    clock = times.clock.copy()
    clock[times.valid] += seconds((_NOON * later + since % _NOON - since)[order])
    note = "The times have no AM or PM, so morning and afternoon are told by the order of the rows."
    return replace(times, clock=clock, note=note)


def _split(clock: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The day of each time, and its seconds since midnight."""
    return np.divmod(clock[~np.isnat(clock)].astype("datetime64[s]").view("i8"), 2 * _NOON)


def _on_dial(since: np.ndarray) -> bool:
    return bool(len(since) and since.min() >= _HOUR and since.max() < _NOON + _HOUR)


def _goes_round(days: np.ndarray, since: np.ndarray) -> bool:
    """False for the times of true mornings, such as 08:00 to 12:00, in whatever order."""
    hours, within = set(np.unique(since // _HOUR).tolist()), np.diff(days) == 0
    moves = np.diff(since)[within]
    if not ((moves > 0).any() and (moves < 0).any()):
        # Sorting as text puts the two rows of each time together.
        if len(hours) == 12 and np.count_nonzero(moves == 0) >= 0.4 * len(days):
            raise _refusal(days[0])
        return False
    passes_twelve = 12 in hours and min(hours) <= _LATEST_SMALL_HOUR
    opens_at_twelve = len(hours) > 1 and np.mean(since[np.append(True, ~within)] >= _NOON) > 0.6
    return bool(passes_twelve or opens_at_twelve or {1, 11} <= hours)


def _afternoons(days: np.ndarray, dial: np.ndarray) -> np.ndarray:
    """1 for each row after its day's hands pass twelve, else 0. `dial` is the seconds since the last twelve."""
    opens = np.append(True, np.diff(days) != 0)
    run, firsts = np.cumsum(opens) - 1, np.flatnonzero(opens)
    lasts = np.append(firsts[1:], len(days)) - 1
    later = pd.Series(np.append(False, np.diff(dial) < 0) & ~opens).groupby(run).cumsum().to_numpy()
    whole = later[lasts] == 1
    if later.max() > 1 or not whole.any() or 2 * len(firsts) > len(days):
        raise _refusal(days[np.argmax(later)])
    # A day that never passes twelve takes the half that fits the hours of the others, or that joins the next day.
    morning, evening = dial[firsts] >= dial[firsts][whole].min(), dial[lasts] <= dial[lasts][whole].max()
    joins = np.diff(days[firsts]) == 1
    follows, precedes = np.append(False, joins), np.append(joins, False)
    morning, evening = morning & ~(evening & precedes), evening & ~(morning & follows)
    if (unclear := ~whole & (morning == evening)).any():
        raise _refusal(days[firsts][unclear][0])
    return np.asarray(later + (~whole & evening)[run])


def _refusal(day: int) -> LagwiseError:
    return LagwiseError(
        "The times look like a 12-hour clock with no AM or PM, and the order of the rows for "
        f"{np.datetime64(int(day), 'D')} does not tell morning from afternoon. "
        "Add AM or PM to each time, or export them on a 24-hour clock."
    )

"""Holidays and special days as terms of the regression."""

import numpy as np
import pandas as pd

from ...arrays import Floats, Mask
from ...timeline.timeline import DAY
from .effects import HOLIDAYS, Term
from .situation import Situation
from .special_days import find_special_days
from .spikes import running_median, usual_values

YEAR_END = "Christmas and New Year"
_YEAR_END = {1224: 0.5, 1225: 1, 1226: 0.7, 1227: 0.4, 1228: 0.4, 1229: 0.4, 1230: 0.4, 1231: 0.5, 101: 1, 102: 0.3}
"""How much like a day off each date is taken to be, until the history shows it."""


def special_days(situation: Situation) -> dict[str, Mask]:
    """The times that fall on days which stand out every year, judged on daily means of up to ten years."""
    length = len(situation.values)
    if situation.seconds > DAY or (situation.clock[length - 1] - situation.clock[0]).days < 370:
        return {}
    numbers = situation.clock.to_numpy("datetime64[D]").astype(int)
    first = max(numbers[0], numbers[length - 1] - 3_652)
    numbers, recent = numbers - first, numbers[:length] >= first
    seen = recent & situation.observed
    counts = np.bincount(numbers[:length][seen], minlength=numbers[length - 1] + 1)
    sums = np.bincount(numbers[:length][seen], situation.values[seen], len(counts))
    whole = counts > 0.8 * np.median(counts[counts > 0])
    means = np.interp(np.arange(len(counts)), np.flatnonzero(whole), sums[whole] / counts[whole])
    means = np.log(means + means.mean() / 2) if means.min() >= 0 and means.max() > 0 else means
    days = pd.DatetimeIndex((first + np.arange(numbers[-1] + 1)).astype("datetime64[D]"))
    misses = means - usual_values(means, 7)
    typical = np.quantile(np.abs(misses[whole]), 0.8) / 1.2 + 1e-3 * means.std() + 1e-12
    gap = np.abs(_gap_to_day_off(means, days))
    working = 0.15 + 0.85 * gap / gap.max() if gap.max() > typical else np.ones(len(days))
    found = find_special_days(days, np.where(whole, misses / typical, np.nan), working)
    return {name: on[np.maximum(numbers, 0)] & (numbers >= 0) for name, on in found.items()}


def _gap_to_day_off(values: Floats, clock: pd.DatetimeIndex) -> Floats:
    """At each time of `clock`, the usual value on a Sunday at that hour less the usual value on that weekday."""
    hours, labels = pd.factorize(clock - clock.normalize())
    weekdays, length = np.asarray(clock.weekday), len(values)
    swings = pd.Series(values - running_median(values, 7 * len(labels)))
    usual = swings.groupby((weekdays * len(labels) + hours)[:length]).median()
    table = usual.reindex(range(7 * len(labels))).to_numpy().reshape(7, -1)
    return np.nan_to_num(table[6] - table)[weekdays, hours]


def day_terms(values: Floats, situation: Situation, special: dict[str, Mask], weekly: bool) -> list[Term]:
    """For each named day a fixed effect and, where weekdays differ, one that makes it more like a Sunday."""
    clock, length = situation.clock, len(values)
    named = {name: on * 1.0 for name, on in (special | situation.holidays).items()}
    terms = [Term(HOLIDAYS, on) for on in named.values() if on[:length].any()]
    if not weekly or situation.seconds > DAY:
        return terms
    gap = _gap_to_day_off(values, clock)
    terms += [Term(HOLIDAYS, on * gap) for on in named.values() if on[:length].any()]
    dates = np.asarray(100 * clock.month + clock.day)
    year_end = pd.Series(_YEAR_END).reindex(dates, fill_value=0).to_numpy()
    terms.append(Term(HOLIDAYS, year_end * gap, expected=0 if (dates[:length] == 1225).any() else 1))
    if named:
        terms.append(Term(HOLIDAYS, np.max(list(named.values()), axis=0) * gap))
    # A holiday at the weekend is often taken on the Friday or Monday next to it.
    fixed = [on for name, on in special.items() if name[0].isdigit() and name.split()[0] not in ("24", "31")]
    if fixed and situation.seconds == DAY:
        on, weekdays = np.any(fixed, axis=0), np.asarray(clock.weekday)
        terms += [Term(HOLIDAYS, np.roll(on, shift) * (weekdays == day) * gap) for shift, day in ((1, 0), (-1, 4))]
    return terms

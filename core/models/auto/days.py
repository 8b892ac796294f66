"""Holidays and special days as terms of the regression."""

from datetime import timedelta

import numpy as np
import pandas as pd

from ...arrays import Floats, Mask
from ...timeline.clock import DAY
from .effects import HOLIDAYS, Term
from .profiles import by_cycle
from .situation import Situation
from .special_days import days_from_easter, find_special_days
from .spikes import running_median, usual_values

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
    gap = np.abs(_weekly_pattern(means, days)[1])
    working = 0.15 + 0.85 * gap / gap.max() if gap.max() > typical else np.ones(len(days))
    found = find_special_days(days, np.where(whole, misses / typical, np.nan), working)
    return {name: on[np.maximum(numbers, 0)] & (numbers >= 0) for name, on in found.items()}


def _weekly_pattern(values: Floats, clock: pd.DatetimeIndex) -> tuple[Floats, Floats]:
    """At each time of `clock`, the usual swing on that weekday, and how far a Sunday at that hour is above it."""
    hours, labels = pd.factorize(clock - clock.normalize())
    weekdays, length = np.asarray(clock.weekday), len(values)
    swings = pd.Series(values - running_median(values, 7 * len(labels)))
    usual = swings.groupby((weekdays * len(labels) + hours)[:length]).median()
    table = usual.reindex(range(7 * len(labels))).to_numpy().reshape(7, -1)
    return np.nan_to_num(table)[weekdays, hours], np.nan_to_num(table[6] - table)[weekdays, hours]


def day_terms(values: Floats, situation: Situation, special: dict[str, Mask]) -> dict[str, Term]:
    """For each holiday or special day, an effect of its own and one that makes it more like a Sunday.

    The keys are the same on any stretch of one history.
    """
    clock, length = situation.clock, len(values)
    named = {name: on.astype(float) for name, on in (special | situation.holidays).items()}
    if situation.seconds > DAY:
        yearly = situation.seconds == 7 * DAY and "Yearly season" in situation.seasons
        columns = named | (_peak_weeks(values, clock) if yearly else {})
        return {name: Term(HOLIDAYS, column) for name, column in columns.items()}
    usual, gap = _weekly_pattern(values, clock)
    # A holiday takes little from the quiet hours of the night. A flat effect would read them as a higher level.
    busy = usual - usual.min() if "Daily season" in situation.seasons else 1
    columns, year_end = {name: on * busy for name, on in named.items()}, _year_end(clock)
    weekly = "Weekly season" in situation.seasons
    if weekly or any(year_end[on].any() for on in special.values()):
        christmas = year_end * busy * (clock.month == 12)
        columns |= {"Christmas week": christmas, "New Year": year_end * busy - christmas}
        latest = np.asarray(abs(clock - clock[length - 1]).days < 21)
        if (christmas * ~latest)[:length].any():
            # Weather and weekdays make each Christmas its own, and the latest must not pass for a new level.
            columns["Latest Christmas"] = christmas * latest
    if weekly:
        columns |= {f"{name}, like Sunday": on * gap for name, on in (named | {"Year's end": year_end}).items()}
    if weekly and named:
        # Shared by all, so that a holiday with no past borrows from the others.
        columns["Any holiday"] = np.max(list(named.values()), axis=0) * gap
    # A holiday at the weekend is often taken on the Friday or Monday next to it.
    fixed = [on for name, on in special.items() if name[0].isdigit() and name.split()[0] not in ("24", "31")]
    if weekly and fixed and situation.seconds == DAY:
        on, weekdays = np.any(fixed, axis=0), np.asarray(clock.weekday)
        for name, shift, day in (("Monday in lieu", 1, 0), ("Friday in lieu", -1, 4)):
            columns[name] = np.roll(on, shift) * (weekdays == day) * gap
    assumed = {"Year's end, like Sunday": float(_first_christmas(situation))}
    return {name: Term(HOLIDAYS, column, assumed.get(name, 0)) for name, column in columns.items()}


def is_near_a_holiday(situation: Situation, special: dict[str, Mask]) -> bool:
    """Whether the last week or the horizon holds a holiday, a special day or the year's end."""
    start = max(0, len(situation.values) - round(7 * DAY / situation.seconds))
    days = [*special.values(), *situation.holidays.values(), _year_end(situation.clock)]
    return any(on[start:].any() for on in days)


def _year_end(clock: pd.DatetimeIndex) -> Floats:
    return np.asarray(pd.Series(_YEAR_END).reindex(100 * clock.month + clock.day, fill_value=0), float)


def _first_christmas(situation: Situation) -> bool:
    """Whether little is known of Christmas: the history lacks a whole one, and no holiday calendar leaves it out."""
    past = situation.clock[: len(situation.values)]
    if (past[(past.month == 1) & (past.day == 3)] >= past[0] + timedelta(days=9)).any():
        return False
    christmas = (situation.clock.month == 12) & (situation.clock.day == 25)
    return not situation.holidays or any(on[christmas].any() for on in situation.holidays.values())


def day_notes(situation: Situation) -> tuple[str, ...]:
    """Says so when the forecast rests on the assumption about Christmas."""
    weekly = "Weekly season" in situation.seasons and situation.seconds <= DAY
    if weekly and _first_christmas(situation) and _year_end(situation.clock[len(situation.values) :]).any():
        return (
            "The history has no earlier Christmas, so the days from 24 December to 2 January are forecast to be more "
            "like Sundays. If it is no holiday where you are, choose your country on the Features page.",
        )
    return ()


def _peak_weeks(values: Floats, clock: pd.DatetimeIndex) -> dict[str, Floats]:
    """The weeks around Easter and, in a few years of data, weeks that stand out in every one of them.

    Left in, a few such peaks would hide how smooth the rest of the year is. Weeks are counted in years of 52, which
    slip against the calendar, so this is not tried on a long history.
    """
    since = days_from_easter(clock)
    weeks = {f"Easter {week:+}": (since // 7 == week).astype(float) for week in (-2, -1, 0, 1)}
    if len(values) < 5 * 52:
        swings = values - running_median(values, 13)
        table, limit = by_cycle(swings, 52), 2.5 * np.median(np.abs(swings))
        peaks = np.flatnonzero((np.nanmin(table, axis=0) > limit) | (np.nanmax(table, axis=0) < -limit))
        weeks |= {f"Week {week}": (np.arange(len(clock)) % 52 == week).astype(float) for week in peaks}
    return weeks

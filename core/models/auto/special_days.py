"""Days that stand out every year, found in the data, so that holidays count even when no country is named."""

import calendar
from collections.abc import Iterator
from datetime import timedelta
from math import comb

import numpy as np
import pandas as pd
from dateutil.easter import easter

from ...arrays import Floats, Ints, Mask

MOST = 40
_ORDINALS = ("first", "second", "third", "fourth")
_AROUND_EASTER = {
    -48: "Carnival Monday",
    -47: "Shrove Tuesday",
    -3: "Maundy Thursday",
    -2: "Good Friday",
    -1: "Easter Saturday",
    0: "Easter Sunday",
    1: "Easter Monday",
    39: "Ascension Day",
    40: "the day after Ascension Day",
    49: "Whit Sunday",
    50: "Whit Monday",
    60: "Corpus Christi",
}
_FAMILIAR = {
    *("1 January", "2 January", "6 January", "26 January", "14 February", "25 April", "1 May", "1 July", "4 July"),
    *("14 July", "15 August", "3 October", "31 October", "1 November", "11 November"),
    *("24 December", "25 December", "26 December", "31 December"),
    *("the third Monday of January", "the third Monday of February", "the first Monday of May"),
    *("the last Monday of May", "the last Monday of August", "the first Monday of September"),
    *("the second Monday of October", "the fourth Thursday of November"),
    "the day after the fourth Thursday of November",
    *(name for offset, name in _AROUND_EASTER.items() if offset > -7),
}
"""Days that are kept in a large country, and so need less evidence."""


def days_from_easter(days: pd.DatetimeIndex) -> Ints:
    """How many days each is after the Western Easter Sunday of its year."""
    sundays = np.array([easter(year) for year in range(days[0].year, days[-1].year + 1)], "datetime64[D]")
    return np.asarray(days.to_numpy("datetime64[D]") - sundays[days.year - days[0].year]).astype(np.int64)


def _rules(days: pd.DatetimeIndex) -> Iterator[tuple[dict[int, str], Ints, float]]:
    """For each kind of rule: names by number, the number that each day falls under, and the bar to pass."""
    months = calendar.month_name
    dates = {100 * month + day: f"{day} {months[month]}" for month in range(1, 13) for day in range(1, 32)}
    yield dates, np.asarray(100 * days.month + days.day), 4.0
    for shift, before in ((0, ""), (1, "the day after "), (-1, "the day before "), (2, "two days after ")):
        moved = days - timedelta(days=shift)
        base = np.asarray(100 * moved.month + 10 * moved.weekday)
        names = {
            100 * month + 10 * weekday + order: f"{before}the {ordinal} {calendar.day_name[weekday]} of {months[month]}"
            for month in range(1, 13)
            for weekday in range(7)
            for order, ordinal in enumerate((*_ORDINALS, "last"))
        }
        week = np.asarray((moved.day - 1) // 7)
        bar = 4.5 + 0.3 * abs(shift)
        yield names, np.where(week < 4, base + week, -1), bar
        yield names, np.where(moved.days_in_month - moved.day < 7, base + 4, -1), bar
    yield {100 + offset: name for offset, name in _AROUND_EASTER.items()}, 100 + days_from_easter(days), 3.3


def find_special_days(days: pd.DatetimeIndex, scores: Floats, working: Floats) -> dict[str, Mask]:
    """The rules whose days miss the usual value in one direction year after year, strongest first.

    `days` run on past `scores`, which are each day's miss over the typical miss, and NaN where it is unknown.
    `working` is near 1 on working days and near 0 on days off, when a holiday changes little.
    """
    left, known = np.nan_to_num(scores), np.isfinite(scores)
    length = len(scores)
    found: dict[int, Floats] = {}
    names, rows, bars = [], [], []
    for labels, numbers, bar in _rules(days):
        counts = np.bincount(numbers[:length][known & (numbers[:length] >= 0)])
        chosen = [number for number in np.flatnonzero(counts >= 2).tolist() if number in labels]
        names += [labels[number] for number in chosen]
        rows += [_places(numbers, np.array(chosen, int), len(days) // 365 + 2)]
        bars += [bar] * len(chosen)
    if not names:
        return {}
    places = np.concatenate(rows)
    inside = np.minimum(places, length - 1)
    seen = (places < length) & known[inside]
    # Two rainy days can share a date by chance, so twice is enough only for a strong effect or a well-known date.
    familiar = [name in _FAMILIAR for name in names]
    limits = np.array(bars) * np.where(familiar, 1, 1 + 2.4 / seen.sum(axis=1) ** 2)
    for _ in range(MOST):
        misses = left[inside]
        strength = np.maximum(_strength(misses, seen.astype(float)), _strength(misses, seen * working[inside])) / limits
        best = int(strength.argmax())
        if strength[best] < 1:
            break
        found[best] = left[inside[best][seen[best]]]
        left[inside[best][seen[best]]] = 0
    # Weather and outages have heavier tails than a t-ratio allows for, so the days that no rule explains judge each.
    return {
        names[rule]: np.isin(np.arange(len(days)), places[rule])
        for rule, misses in found.items()
        if _chance(misses, left[known]) < (0.05 if familiar[rule] else 0.1 / len(names))
    }


def _chance(misses: Floats, others: Floats) -> float:
    """The chance that days drawn from `others` would miss, in one direction, even half as much as some of these."""
    side = np.sign(misses.sum())
    sizes = np.sort(side * misses)[::-1]
    shares = (side * others >= sizes[:, None] / 2).mean(axis=1)
    return float(min(comb(len(sizes), count) * shares[count - 1] ** count for count in range(2, len(sizes) + 1)))


def _places(numbers: Ints, chosen: Ints, width: int) -> Ints:
    """For each chosen number, the positions that hold it, padded with a position past the end."""
    order = np.argsort(numbers, kind="stable")
    slots = np.searchsorted(numbers[order], chosen)[:, None] + np.arange(width)
    positions = order[np.minimum(slots, len(order) - 1)]
    return np.where((slots < len(order)) & (numbers[positions] == chosen[:, None]), positions, len(numbers))


def _strength(misses: Floats, shape: Floats) -> Floats:
    """The t-ratio of one effect of this shape, with the largest miss cut to the next: once is not every year."""
    sizes = np.sort(np.abs(misses) * (shape > 0), axis=1)
    misses = np.clip(misses, -sizes[:, -2:-1], sizes[:, -2:-1]) * (shape > 0)
    weight = (shape**2).sum(axis=1) + 1e-9
    effect = (misses * shape).sum(axis=1) / weight
    scatter = ((misses - effect[:, None] * shape) ** 2).sum(axis=1)
    return np.asarray(np.abs(effect) * np.sqrt(weight) / np.sqrt((scatter + 6) / ((shape > 0).sum(axis=1) + 5)))

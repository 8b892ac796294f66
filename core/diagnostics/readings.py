"""One sentence on what each picture shows."""

import numpy as np
import pandas as pd

from ..wording import number, percent
from .places import WEEKDAYS, Places
from .spectrum import periodogram
from .subject import Subject


def of_groups(subject: Subject, places: Places) -> str:
    means = places.means(subject.actual)
    high, low = (f"{places.names[at]}, at {number(means[at])}" for at in (np.nanargmax(means), np.nanargmin(means)))
    return f"The mean is highest for {high}, and lowest for {low}. Over all, it is {number(subject.mean)}."


def of_extremes(subject: Subject) -> str:
    places = (int(np.nanargmax(subject.actual)), int(np.nanargmin(subject.actual)))
    high, low = (f"{number(subject.values[at])} ({subject.label(at)})" for at in places)
    return f"The highest value is {high}, and the lowest is {low}."


def of_week(subject: Subject) -> str:
    names = tuple(f"{day} {hour:02}:00" for day in WEEKDAYS for hour in range(24))
    return of_groups(subject, Places("hour", np.asarray(subject.times.dayofweek * 24 + subject.times.hour), names))


def of_years(subject: Subject, changes: pd.Series) -> str:
    """Of the changes that `year_over_year` gives."""
    sized = percent if subject.positive else number
    latest, typical = (f"{sized(abs(c))} {'below' if c < 0 else 'above'}" for c in (changes.iloc[-1], changes.median()))
    return f"The latest whole period is {latest} the same one a year before. The typical period is {typical}."


def of_distribution(subject: Subject) -> str:
    low, lower, middle, upper, high = np.nanquantile(subject.actual, [0.05, 0.25, 0.5, 0.75, 0.95])
    above, below = high - middle, middle - low
    tail = " It has a long upper tail." if above > 2 * below else " It has a long lower tail." * int(below > 2 * above)
    return f"The median is {number(middle)}, and half the values lie from {number(lower)} to {number(upper)}.{tail}"


def of_rolling(subject: Subject, window: int) -> str:
    ends = (subject.values[:window], subject.values[-window:])
    first, last = (f"{number(part.mean())} ± {number(part.std(ddof=1))}" for part in ends)
    return f"The mean and spread are {first} in the first {subject.timeline.span(window)}, and {last} in the last."


def of_spectrum(subject: Subject) -> str:
    shares = periodogram(subject.values)
    period = float(shares.idxmax())
    drift = " So long a period can't be told from a bend in the trend." if period > len(subject) / 2.5 else ""
    return f"The highest peak is at {number(period)} steps, with {percent(shares.max())} of the variance.{drift}"

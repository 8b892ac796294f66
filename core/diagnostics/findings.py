"""What is in a series, in sentences, each with its evidence and the step that follows from it."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

import numpy as np

from ..arrays import Floats
from ..preparation.outliers import find_outliers
from ..running.cache import cached
from ..timeline.timeline import DAY, YEAR
from ..wording import counted, listed, number, percent
from .correlation import acf
from .decompose import Decomposition, decompose, swings
from .places import by_place
from .settings import Decomposing
from .shifts import find_shifts
from .subject import Subject
from .trend import foresight, trend_slope

Topic = Literal["trend", "season", "swings", "shift", "outliers", "gaps", "intermittency", "foresight", "nothing"]
FEWEST = 8


@dataclass(frozen=True)
class NextStep:
    """A change to the recipe."""

    label: str
    path: str
    value: object


@dataclass(frozen=True)
class Finding:
    topic: Topic
    headline: str
    detail: str
    weight: float
    """From 0 to 1: how much it matters, for ranking."""
    step: NextStep | None = None
    marks: tuple[int, ...] = ()
    """The steps of the series that it is about."""
    period: float | None = None


@cached
def findings(subject: Subject, settings: Decomposing) -> tuple[Finding, ...]:
    """The findings, most important first."""
    if not subject.varies:
        return (Finding("nothing", "No pattern found", f"Every value is {number(subject.values[0])}.", 1),)
    if (known := int(np.sum(~subject.filled))) < FEWEST:
        return (Finding("nothing", "Too short to tell", f"{counted(known, 'value')} can't show a pattern.", 1),)
    split = decompose(subject, settings)
    sparse = list(_intermittency(subject))
    # In intermittent demand every sale would count as an outlier.
    wild = np.zeros(len(subject), bool) if sparse else find_outliers(subject.actual, subject.periods).mask
    calm = _calm(split, wild)
    shifts = [] if sparse else find_shifts(calm)
    for shift in shifts:
        calm[shift.at :] -= shift.size
    found = [*_trend(split, calm), *_seasons(split), *_swings(subject), *sparse]
    found += _shifts(split, [shift.at for shift in shifts], [shift.size for shift in shifts])
    found += _foresight(subject, bool(found))
    found += [*_outliers(split, np.flatnonzero(wild)), *_gaps(subject)]
    return tuple(sorted(found, key=lambda finding: -finding.weight))


def _calm(split: Decomposition, wild: np.ndarray) -> Floats:
    """The adjusted series, bridged over lone outliers. A run of them may be the start of a shift, and stays."""
    adjusted = split.parts.trend + split.parts.remainder
    kept = np.flatnonzero(~(wild & (np.convolve(wild, np.ones(7))[3:-3] <= 2)))
    return np.interp(np.arange(len(adjusted)), kept, adjusted[kept])


def _amount(split: Decomposition, change: float) -> str:
    """The size of a change on the decomposition's scale: a percentage if that is multiplicative."""
    return percent(abs(np.expm1(change))) if split.multiplicative else number(abs(change))


def _trend(split: Decomposition, calm: Floats) -> Iterator[Finding]:
    subject = split.subject
    if not (slope := trend_slope(calm)):
        return
    span = (subject.times[-1] - subject.times[0]).total_seconds()
    units = {"a year": YEAR, "a month": YEAR / 12, "a day": DAY, "an hour": 3_600, "a minute": 60, "a second": 0}
    unit = next(name for name, seconds in units.items() if span >= 1.5 * seconds)
    steps = (len(subject) - 1) * max(units[unit], 1) / span
    edge = max(1, len(subject) // 20)
    first, last = (number(np.mean(part)) for part in np.split(split.in_units(split.parts.trend), [edge, -edge])[::2])
    detail = f"The underlying level went from about {first} in {subject.label(0)} to {last} in {subject.label(-1)}."
    recent = len(calm) // 4
    if recent >= 12 and (lately := trend_slope(calm[-recent:])) and not 0.6 < lately / slope < 1.6:
        way = "risen" if lately > 0 else "fallen"
        detail += f" Since {subject.label(-recent)} it has {way} by {_amount(split, lately * steps)} {unit}."
    share = min(1.0, (slope * len(calm)) ** 2 / 12 / calm.var())
    headline = f"It {'rises' if slope > 0 else 'falls'} by about {_amount(split, slope * steps)} {unit}"
    yield Finding("trend", headline, detail, 0.4 + 0.55 * share)


def _seasons(split: Decomposition) -> Iterator[Finding]:
    subject = split.subject
    for period, strength in split.seasonal_strengths.items():
        season, places = split.parts.seasons[period], by_place(subject, period)
        effects = places.means(season)
        high, low = int(np.nanargmax(effects)), int(np.nanargmin(effects))
        level = np.mean(split.parts.trend)
        shares = not split.multiplicative and subject.values.min() >= 0 and level > np.nanmax(np.abs(effects))
        up, down = (percent(abs(e) / level) if shares else _amount(split, e) for e in effects[[high, low]])
        if places.unit == "step":
            peak = len(season) - round(period) + int(season[-round(period) :].argmax())
            detail = f"It runs from {down} below the trend to {up} above, and last peaked in {subject.label(peak)}."
        else:
            word = {"weekday": "on {}s", "month": "in {}", "quarter": "in {}"}.get(places.unit, "at {}")
            top, bottom = word.format(places.names[high]), word.format(places.names[low])
            detail = f"It peaks {top}, {up} above the trend, and is lowest {bottom}, {down} below."
        grade = "strong" if strength >= 0.64 else "moderate" if strength >= 0.3 else "weak"
        headline = f"A {grade} {subject.season_title(period).lower()}"
        detail += f" Period {number(period, 5 if period > 50 else 4)}, strength {strength:.2f}."
        yield Finding("season", headline, detail, 0.4 + 0.55 * strength, period=period)


def _swings(subject: Subject) -> Iterator[Finding]:
    if (found := swings(subject)).grow:
        detail = f"They are about ±{number(found.low)} where it is low, and ±{number(found.high)} where it is high."
        step = NextStep("Use a log scale", "preparation.log", True)
        yield Finding("swings", "The swings grow with the level", detail, 0.6, step)


def _shifts(split: Decomposition, places: list[int], sizes: list[float]) -> Iterator[Finding]:
    if not places:
        return
    subject = split.subject
    moves = [
        f"{'up' if size > 0 else 'down'} {_amount(split, size)} from {subject.label(at)}"
        for at, size in zip(places, sizes, strict=True)
    ]
    enough = len(subject) - places[-1] >= max(24, 2 * min(subject.periods, default=0))
    step = NextStep(f"Train from {subject.label(places[-1])}", "preparation.start", subject.times[places[-1]].date())
    headline = "The level shifts" + (" once" if len(places) == 1 else f" {len(places)} times")
    yield Finding("shift", headline, f"It steps {listed(moves)}.", 0.7, step if enough else None, tuple(places))


def _outliers(split: Decomposition, places: np.ndarray) -> Iterator[Finding]:
    subject = split.subject
    if len(places):
        worst = int(places[np.abs(split.parts.remainder[places]).argmax()])
        detail = f"The most extreme is {number(subject.values[worst])}, at {subject.label(worst)}."
        step = NextStep("Replace them in training", "preparation.outliers", "replace")
        yield Finding("outliers", counted(len(places), "outlier"), detail, 0.38, step, tuple(places.tolist()))


def _gaps(subject: Subject) -> Iterator[Finding]:
    edges = np.flatnonzero(np.diff(subject.filled, prepend=False, append=False)).reshape(-1, 2)
    if len(edges):
        start, stop = edges[np.diff(edges).argmax()].tolist()
        share = float(subject.filled.mean())
        detail = (
            f"That is {percent(share)} of the series, in {counted(len(edges), 'gap')}; the longest is "
            f"{subject.timeline.span(stop - start)} from {subject.label(start)}. They are filled in here, and marked."
        )
        yield Finding("gaps", counted(int(subject.filled.sum()), "missing value"), detail, min(0.9, 0.3 + share))


def _intermittency(subject: Subject) -> Iterator[Finding]:
    """The classes of Syntetos, Boylan and Croston (2005)."""
    values = subject.values[~subject.filled]
    sales = values[values > 0]
    if values.min() == 0 and (interval := len(values) / len(sales)) > 1.32:
        kind = "lumpy" if sales.var() / sales.mean() ** 2 > 0.49 else "intermittent"
        detail = (
            f"{percent(1 - 1 / interval)} of the values are zero, and the others average {number(sales.mean())}. "
            "A forecast of the average rate is more use than one of the likeliest value."
        )
        yield Finding("intermittency", f"The series is {kind}", detail, 0.97)


def _foresight(subject: Subject, patterned: bool) -> Iterator[Finding]:
    from scipy.special import chdtrc

    correlations, count = acf(subject.actual, 10).values[1:], int(np.sum(~subject.filled))
    ljung_box = count * (count + 2) * np.sum(correlations**2 / np.maximum(count - 1 - np.arange(len(correlations)), 1))
    if not patterned and chdtrc(len(correlations), ljung_box) > 0.005:
        detail = f"It looks like white noise, so its average, {number(np.nanmean(subject.actual))}, is the best guess."
        yield Finding("nothing", "No pattern found", detail, 1)
    elif misses := foresight(subject.values, ~subject.filled, subject.periods):
        simple = min(misses.by_average, misses.by_last)
        if misses.by_pattern < 0.9 * simple:
            headline = (
                f"Its past makes it {'much' if misses.by_pattern < 0.6 * simple else 'somewhat'} easier to forecast"
            )
        else:
            headline = f"Its {'last value' if simple == misses.by_last else 'average'} is hard to beat as a forecast"
        floor = 1e-9 * subject.values.std()
        pattern, last, average = (
            number(m if m > floor else 0) for m in (misses.by_pattern, misses.by_last, misses.by_average)
        )
        detail = (
            f"{subject.timeline.span(1)} ahead, a simple pattern missed by {pattern} on recent data that it hadn't "
            f"seen. Repeating the last value missed by {last}, and the average by {average}."
        )
        yield Finding("foresight", headline, detail, 0.39)

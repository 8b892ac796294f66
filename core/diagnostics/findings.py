"""What is in a series, in sentences, each with its evidence and the step that follows from it."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

import numpy as np

from ..arrays import Floats
from ..forecasting.measures import is_proportional
from ..preparation.outliers import find_outliers
from ..running.cache import cached
from ..timeline.clock import DAY
from ..timeline.timeline import YEAR
from ..wording import counted, listed, number, percent
from .correlation import acf
from .decompose import STRONG_SEASON, Decomposition, swings
from .places import by_place
from .profiles import detrended
from .shifts import Shift, find_shifts, without_echoes
from .subject import Subject
from .trend import foresight, trend_slope

Topic = Literal[
    "trend", "course", "season", "swings", "shift", "outliers", "gaps", "intermittency", "foresight", "nothing"
]
FEWEST = 8
_RATES = {"a year": YEAR, "a month": YEAR / 12, "a day": DAY, "an hour": 3_600, "a minute": 60, "a second": 1}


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
def findings(split: Decomposition, outlier_limit: float) -> tuple[Finding, ...]:
    """The findings, most important first."""
    subject = split.subject
    if not subject.varies:
        return (Finding("nothing", "No pattern found", f"Every value is {number(subject.values[0])}.", 1),)
    if (known := int(np.sum(~subject.filled))) < FEWEST:
        return (Finding("nothing", "Too short to tell", f"{counted(known, 'value')} can't show a pattern.", 1),)
    if 0 < (others := np.count_nonzero(subject.values[~subject.filled])) < 3:
        detail = f"Only {others} of its {counted(known, 'value')} {'is' if others == 1 else 'are'} not zero."
        return (Finding("nothing", "Too little to tell", detail, 1),)
    sparse = list(_intermittency(split))
    year = subject.timeline.cycles.get("year", 0)
    # In intermittent demand every sale would count as an outlier, and every busy spell as a shift.
    scores = np.zeros(len(subject))
    if not sparse:
        scores = np.abs(find_outliers(subject.actual, subject.periods, year=year).scores)
    calm = _calm(split, scores > outlier_limit)
    noticeable = 0.2 * np.std(split.parts.seasonal)
    shifts = [] if sparse else [shift for shift in find_shifts(calm) if abs(shift.size) > noticeable]
    shifts = without_echoes(shifts, calm, split.parts.seasons)
    # A slope between many steps, like the teeth of a saw, says nothing of where the series is going.
    stepped = 0 < len(shifts) <= 2
    for shift in shifts if stepped else ():
        calm[shift.at :] -= shift.size
    found = [*_trend(split, calm, stepped), *_seasons(split), *_swings(subject), *_shifts(split, shifts), *sparse]
    found += _foresight(subject, bool(found))
    found += [*_outliers(subject, scores, outlier_limit), *_gaps(subject)]
    return tuple(sorted(found, key=lambda finding: -finding.weight))


def _calm(split: Decomposition, wild: np.ndarray) -> Floats:
    """The adjusted series, bridged over lone outliers. A run of them may be the start of a shift, and stays."""
    adjusted = split.parts.trend + split.parts.remainder
    kept = np.flatnonzero(~(wild & (np.convolve(wild, np.ones(7))[3:-3] <= 2)))
    return np.interp(np.arange(len(adjusted)), kept, adjusted[kept])


def _amount(change: float, in_logs: bool) -> str:
    """The size of a change: a percentage if it is one of logs."""
    return percent(abs(np.expm1(change))) if in_logs else number(abs(change))


def _trend(split: Decomposition, calm: Floats, shifted: bool) -> Iterator[Finding]:
    subject, in_logs = split.subject, split.multiplicative
    if not in_logs and calm.min() > 0 and calm.max() > 2 * calm.min():
        logs = np.log(calm)
        if np.exp(logs.mean()) * detrended(logs).std() < 0.7 * detrended(calm).std():
            calm, in_logs = logs, True
    slope, recent = trend_slope(calm), len(calm) // 4
    end = max(2, len(calm) // 12)
    opening, closing = calm[:end].mean(), calm[-end:].mean()
    apart = abs(closing - opening) > max(2 * calm.std(), 3 * np.diff(calm).std(), 1e-12 * abs(opening))
    if not slope and (shifted or not apart):
        return
    span = (subject.times[-1] - subject.times[0]).total_seconds()
    unit = next(name for name, seconds in _RATES.items() if span >= 1.5 * seconds)
    steps = (len(subject) - 1) * _RATES[unit] / span
    edge, levels = max(1, len(subject) // 50), split.in_units(split.parts.trend)
    first, last = number(levels[:edge].mean()), number(levels[-edge:].mean())
    detail = f"The underlying level went from about {first} {subject.when(0)} to {last} {subject.when(-1)}."
    if recent >= 12 and (lately := trend_slope(calm[-recent:])) and not 0.6 < slope / lately < 1.6:
        way = "risen" if lately > 0 else "fallen"
        detail += f" Since {subject.label(-recent)} it has {way} by {_amount(lately * steps, in_logs)} {unit}."
    if not slope:
        headline = f"It ends well {'above' if closing > opening else 'below'} its start"
        yield Finding("course", headline, f"{detail} Over the whole span there is no steady rate to count on.", 0.7)
        return
    share = min(1.0, (slope * len(calm)) ** 2 / 12 / calm.var())
    headline = f"It {'rises' if slope > 0 else 'falls'} by about {_amount(slope * steps, in_logs)} {unit}"
    yield Finding("trend", headline + ", shifts apart" * shifted, detail, 0.4 + 0.55 * share)


def _seasons(split: Decomposition) -> Iterator[Finding]:
    subject, parts = split.subject, split.parts
    proportional = is_proportional(subject.name, subject.values)
    for period, strength in split.seasonal_strengths.items():
        season, places, fit = parts.seasons[period], by_place(subject, period), parts.trend + parts.seasonal
        with_it, without = (places.means(split.in_units(values)) for values in (fit, fit - season))
        effects = with_it / without if split.multiplicative else with_it - without
        level = np.nanmean(effects if split.multiplicative else without)
        effects -= np.nanmean(effects)
        high, low = int(np.nanargmax(effects)), int(np.nanargmin(effects))
        shares = split.multiplicative or (proportional and 0 < level < 30 * (effects[high] - effects[low]))
        up, down = (percent(size / level) if shares else number(size) for size in np.abs(effects[[high, low]]))
        if places.unit == "step":
            peak = len(season) - round(period) + int(season[-round(period) :].argmax())
            detail = f"It runs from {down} below the average to {up} above, and last peaked {subject.when(peak)}."
        else:
            word = {"weekday": "on {}s", "month": "in {}", "quarter": "in {}"}.get(places.unit, "at {}")
            top, bottom = word.format(places.names[high]), word.format(places.names[low])
            detail = f"It peaks {top}, {up} above the average, and is lowest {bottom}, {down} below."
        grade = "strong" if strength >= STRONG_SEASON else "moderate" if strength >= 0.4 else "weak"
        headline = f"A {grade} {subject.season_title(period).lower()}"
        detail += f" Period {period:,.5g}, strength {strength:.2f}."
        yield Finding("season", headline, detail, 0.4 + 0.55 * strength, period=period)


def _swings(subject: Subject) -> Iterator[Finding]:
    if (found := swings(subject)).grow:
        detail = f"They are about ±{number(found.low)} where it is low, and ±{number(found.high)} where it is high."
        step = NextStep("Use a log scale", "preparation.log", True)
        yield Finding("swings", "The swings grow with the level", detail, 0.6, step)


def _shifts(split: Decomposition, shifts: list[Shift]) -> Iterator[Finding]:
    if not shifts:
        return
    subject, places = split.subject, [shift.at for shift in shifts]
    moves = [
        f"{'up' if shift.size > 0 else 'down'} {_amount(shift.size, split.multiplicative)} {subject.when(shift.at)}"
        for shift in shifts
    ]
    enough = len(subject) - places[-1] >= max(12, 2 * min(subject.periods, default=0))
    start = subject.times[places[-1]]
    day = subject.label(places[-1]) if subject.timeline.seconds >= DAY else f"{start.day} {start:%b %Y}"
    step = NextStep(f"Train from {day}", "preparation.start", start.date())
    headline = "The level shifts " + {1: "once", 2: "twice"}.get(len(places), f"{len(places)} times")
    yield Finding(
        "shift",
        headline,
        f"It steps {listed(moves)}.",
        0.7,
        step if enough and start.date() > subject.times[0].date() else None,
        tuple(places),
    )


def _outliers(subject: Subject, scores: Floats, limit: float) -> Iterator[Finding]:
    if len(places := np.flatnonzero(scores > limit)):
        worst = int(scores.argmax())
        detail = (
            f"{'The most extreme' if len(places) > 1 else 'It'} is {number(subject.values[worst])} "
            f"{subject.when(worst)}, {number(scores[worst], 2)} standard deviations from what was expected."
        )
        step = NextStep("Replace outliers in training", "preparation.outliers", "replace")
        yield Finding("outliers", counted(len(places), "outlier"), detail, 0.38, step, tuple(places.tolist()))


def _gaps(subject: Subject) -> Iterator[Finding]:
    edges = np.flatnonzero(np.diff(subject.missing, prepend=False, append=False)).reshape(-1, 2)
    if len(edges):
        start, stop = edges[np.diff(edges).argmax()].tolist()
        share = float(subject.missing.mean())
        detail = (
            f"That is {percent(share)} of the series, in {counted(len(edges), 'gap')}; the longest is "
            f"{subject.timeline.span(stop - start)} from {subject.label(start)}. The analysis fills them in."
        )
        yield Finding("gaps", counted(int(subject.missing.sum()), "missing value"), detail, min(0.9, 0.3 + share))


def _intermittency(split: Decomposition) -> Iterator[Finding]:
    """The classes of Syntetos, Boylan and Croston (2005). A few quiet spells, or zeros every night, are neither."""
    values = np.trim_zeros(split.subject.values[~split.subject.filled])
    sales, spells = values[values > 0], np.sum((values[1:] == 0) & (values[:-1] > 0))
    regular = max(split.seasonal_strengths.values(), default=0) >= STRONG_SEASON
    if spells >= 3 and not regular and values.min() == 0 and (interval := len(values) / len(sales)) > 1.32:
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
    # The first lag is also tested alone, since ten of them dilute the evidence in a short series.
    memory = min(chdtrc(len(correlations), ljung_box), chdtrc(1, (count + 2) * correlations[0] ** 2)) < 0.003
    misses = foresight(subject.values, ~subject.filled, subject.periods)
    if not patterned and not (memory and misses):
        detail = f"It looks like white noise, so its average, {number(subject.mean)}, is the best guess."
        if memory or count < 30:
            detail = f"No trend or season is clear, though {counted(count, 'value')} could hide one."
        yield Finding("nothing", "No pattern found", detail, 1)
    elif misses:
        if misses.ratio >= 0.9 and subject.periods:
            # A smooth season shows only further on: the next minute is like this one, but the evening is not.
            later = foresight(subject.values, ~subject.filled, subject.periods, int(min(subject.periods) / 2))
            misses = later if later and later.ratio < 0.9 else misses
        if misses.ratio < 0.9:
            headline = f"Its past makes it {'much' if misses.ratio < 0.6 else 'somewhat'} easier to forecast"
        else:
            rule = "last value" if misses.by_last < 0.9 * misses.by_average else "average"
            headline = f"Its {rule} is hard to beat as a forecast"
        floor = 1e-9 * subject.values.std()
        pattern, last, average = (
            number(m if m > floor else 0) for m in (misses.by_pattern, misses.by_last, misses.by_average)
        )
        detail = (
            f"{subject.timeline.span(misses.ahead)} ahead, a simple pattern missed by {pattern} on recent data "
            f"that it hadn't seen. Repeating the last value missed by {last}, and the average by {average}."
        )
        yield Finding("foresight", headline, detail, 0.39)

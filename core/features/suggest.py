"""A good set of features for a step, a horizon and a length of history. It looks at no value, so it cannot leak."""

from ..diagnostics.periods import calendar_cycle
from ..timeline.clock import DAY
from .clock import Part
from .contract import Family, Feature, whole_steps
from .kinds.calendar import Calendar, Fourier
from .kinds.columns import Interaction, KnownColumns, PastColumns
from .kinds.extracted import Traits
from .kinds.history import LifeSoFar
from .kinds.holidays import Holidays
from .kinds.lags import Lags, SeasonalLags, YearBefore
from .kinds.windows import Rolling, SeasonalProfile
from .stack import Stack

MOST_PAST_COLUMNS = 30


def suggested(stack: Stack, horizon: int) -> tuple[Feature, ...]:
    """The default features. A short history gets fewer, since each costs rows to fit."""
    length, main = stack.clock.seen, main_period(stack)
    rows = int(len(stack.values) * length / len(stack.clock.times))
    features = _calendar(stack)
    features.append(Holidays())
    if stack.clock.events.chosen and stack.timeline.seconds <= DAY:
        features.append(Holidays(each=False))
    features.append(Lags(lags=(1, 2, 3)[: 1 + (rows >= 24) + (rows >= 100)]))
    periods = [steps for period in stack.periods if (steps := whole_steps(stack, period)) and steps <= main]
    for period in periods:
        # A few years of one series say too little about each single week, which splines and one lag cover better.
        weeks = stack.timeline.unit == "week" and period > 50
        if length >= 3 * period and not (weeks and len(stack.born) == 1):
            cycles = min(6, length // period - 1)
            widths = sorted({1, 3, max(1, periods[0] // 2)}) if period == main and rows >= 100 else [1]
            features.append(SeasonalProfile(period=period, cycles=cycles, widths=tuple(widths)))
        if rows >= 200 or weeks:
            features.append(SeasonalLags(period=period, cycles=1))
    if stack.timeline.unit == "day" and 1 < main < max(stack.periods) and length >= 2.5 * max(stack.periods):
        # The day a year before, against the month around it, shows the holidays that nobody has named.
        features += [YearBefore(width=1), YearBefore(width=4 * main + 1)]
    base = main if main > 1 else 4
    spans = {*periods, base, 4 * base, *([max(horizon, 13 * base)] if rows >= 300 else [])}
    if spans := {span for span in spans if span <= length // 4 or span == main > 1}:
        features.append(Rolling(widths=tuple(sorted(spans))))
    past, most = stack.columns("past"), max(1, min(MOST_PAST_COLUMNS, rows // 10))
    return *features, PastColumns(names=None if len(past) <= most else tuple(past[:most])), KnownColumns()


def starter(family: Family) -> Feature:
    """What ticking a family adds to a set that has none of it."""
    kinds: tuple[type[Feature], ...] = (Calendar, Holidays, Lags, Rolling, LifeSoFar, Traits, PastColumns, KnownColumns)
    return next(kind() for kind in kinds if kind.family == family)


def main_period(stack: Stack) -> int:
    """The season that sets the windows, in steps: the longest, though not the year if there is a shorter; or 1."""
    shorter = [period for period in stack.periods if calendar_cycle(period, stack.timeline) != "year"]
    return whole_steps(stack, max(shorter or stack.periods, default=1)) or 1


def _calendar(stack: Stack) -> list[Feature]:
    timeline = stack.timeline
    parts: list[Part] = []
    features: list[Feature] = []
    time_of_day: Part = "hour" if timeline.seconds >= 3_600 else "minute_of_day"
    for period in stack.periods:
        cycle = calendar_cycle(period, timeline)
        if cycle == "hour":
            parts.append("minute")
        elif cycle == "day":
            parts.append(time_of_day)
        elif cycle == "week":
            parts.append("day_of_week")
            if timeline.seconds < DAY:
                parts.append("working_day")
                features.append(Interaction(part=time_of_day))
        elif cycle == "year" and timeline.unit in ("month", "quarter"):
            parts.append("month" if timeline.unit == "month" else "quarter")
        elif cycle == "year":
            parts.append("day_of_year")
        elif period == round(period):
            features.append(Fourier(period=period, order=min(4, int(period // 2))))
    return [Calendar(parts=tuple(parts)), *features] if parts else features

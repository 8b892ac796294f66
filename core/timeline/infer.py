"""The timeline that fits a set of times, whatever their gaps, duplicates and jitter."""

import numpy as np
import pandas as pd

from ..arrays import Ints
from ..errors import LagwiseError
from .clock import DAY, MONDAY, Offsets, clock_seconds, instants
from .closures import with_closures
from .timeline import MONTHS, SECONDS, Timeline, first_days, months_of

_USUAL_STEPS = np.array([1, 2, 5, 10, 15, 20, 30, 60, 120, 180, 300, 600, 900, 1_200, 1_800])
_USUAL_STEPS = np.concatenate([_USUAL_STEPS, 3_600 * np.array([1, 2, 3, 4, 6, 8, 12, 24, 168, 336])])
_FOR_TRANSACTIONS = ("second", "minute", "hour")
_FOR_READINGS = ("second", "10s", "minute", "5min", "15min", "hour", "2h", "3h", "6h", "12h")


class StrayTime(LagwiseError):
    """One time lies far from all the others."""

    def __init__(self, time: pd.Timestamp) -> None:
        self.time = time
        written = time.date() if time == time.normalize() else time
        super().__init__(f"The time {written} is far from all the others. Correct its year, or remove its row.")

    def __reduce__(self) -> tuple[type, tuple[pd.Timestamp]]:
        return type(self), (self.time,)


def infer_timeline(times: pd.DatetimeIndex, offsets: Offsets = ()) -> Timeline:
    """The timeline of the times that have a value, in any order. Irregular events get their gathering step."""
    return timeline_and_irregularity(times, offsets)[0]


def timeline_and_irregularity(times: pd.DatetimeIndex, offsets: Offsets = ()) -> tuple[Timeline, bool]:
    """`infer_timeline` and `is_irregular` in one pass."""
    times = _distinct(times)
    regular = _regular(times, offsets)
    timeline = regular or _gathering(times, offsets, _FOR_READINGS, 56)
    first, last = timeline.positions(times[:: len(times) - 1]).tolist()
    timeline.check_length(last - first + 1)
    return timeline, regular is None


def is_irregular(times: pd.DatetimeIndex, offsets: Offsets = ()) -> bool:
    """Whether the times keep to no step, and so are events."""
    return _regular(_distinct(times), offsets) is None


def gathering_timeline(times: pd.DatetimeIndex, offsets: Offsets = ()) -> Timeline:
    """The step to add up transactions on: the shortest that leaves at most half the steps empty, from a day up if they
    span four weeks."""
    return _gathering(_distinct(times), offsets, _FOR_TRANSACTIONS, 28)


def period_timeline(step: Timeline, times: pd.DatetimeIndex, fiscal_start: int = 1) -> Timeline:
    """`step`, anchored where its calendar periods start: midnight, Monday, or the first month of the fiscal year."""
    if step.unit in (*MONTHS, "half-month"):
        return step.replace(anchor=int(first_days(np.array(fiscal_start - 1))) * DAY)
    if step.seconds > DAY:
        # The calendar has no fortnights, so they start with the first day or week of the data.
        first, unit = int(clock_seconds(times[:1], step.offsets)[0]), int(SECONDS[step.unit])
        return step.replace(anchor=first - (first - MONDAY) % unit)
    east = int((clock_seconds(times[-1:], step.offsets) - instants(times[-1:]))[0]) if step.counts_elapsed else 0
    return step.replace(anchor=MONDAY - east)


def _distinct(times: pd.DatetimeIndex) -> pd.DatetimeIndex:
    if not (np.diff(times.asi8) > 0).all() or times.hasnans:
        times = times.dropna().unique().sort_values()
    if len(times) < 2:
        raise LagwiseError("There is only one date, so there is no step to continue. Add rows for more dates.")
    _refuse_strays(times)
    return times


def _refuse_strays(times: pd.DatetimeIndex) -> None:
    """A stray is one of the outermost few times, cut off by a gap longer than 300 days, 100 steps and all the rest."""
    seconds, few = instants(times), max(1, len(times) // 100)
    gaps = np.diff(seconds)
    if len(times) < 5 or gaps.max() <= 300 * DAY:
        return
    wide = np.flatnonzero(gaps > max(300 * DAY, 100 * np.median(gaps), seconds[-1 - few] - seconds[few]))
    if len(wide):
        raise StrayTime(times[wide[0] if wide[0] < few else wide[0] + 1])


def _gathering(times: pd.DatetimeIndex, offsets: Offsets, within_day: tuple[str, ...], enough_days: int) -> Timeline:
    by_day = (times[-1] - times[0]).days >= enough_days or np.median(np.diff(instants(times))) >= 0.75 * DAY
    for name in (*(() if by_day else within_day), "day", "week", "month", "year"):
        timeline = period_timeline(Timeline.named(name).replace(offsets=offsets), times)
        if name in ("hour", "day"):
            timeline = with_closures(timeline, times, events=True)
        steps = np.diff(timeline.positions(times, floor=True))
        if np.count_nonzero(steps) >= steps.sum() / 2:
            break
    return timeline


def _regular(times: pd.DatetimeIndex, offsets: Offsets) -> Timeline | None:
    seconds, clock = instants(times), clock_seconds(times, offsets)
    typical = np.median(np.diff(seconds))
    timeline = _by_date(clock) if typical >= 0.75 * DAY else None
    if timeline is None and (step := _exact_step(np.diff(seconds)) or _rough_step(np.diff(seconds))):
        # Steps of over an hour may keep to the local clock or to elapsed time; the times show which.
        elapsed = step > 3_600 and bool(_commonest(seconds % step)[1] > _commonest(clock % step)[1])
        timeline = _fixed(step, _phase(clock, step)).replace(offsets=offsets)
        if not elapsed and (closed := with_closures(timeline, times)).closes:
            return closed
        timeline = timeline.replace(elapsed=elapsed)
        return timeline.replace(anchor=_phase(seconds, step)) if timeline.counts_elapsed else timeline
    if timeline is None:
        return None
    timeline = with_closures(timeline.replace(offsets=offsets), times)
    steps = np.diff(timeline.positions(times))
    return timeline if np.mean(steps == 1) >= 0.3 or timeline.seconds > DAY else None


def _by_date(clock: Ints) -> Timeline | None:
    """The timeline of times that are about a day or more apart."""
    hour = _phase(clock, DAY)
    days = np.unique(Timeline(unit="day", anchor=hour).positions(pd.DatetimeIndex(clock.astype("datetime64[s]"))))
    if len(days) < max(2, 0.9 * len(clock)):
        return None
    gaps = np.diff(days)
    monthly, share = _monthly(days, hour) if np.median(gaps) >= 27 else (None, 0.0)
    if monthly and share >= 0.8:
        return monthly
    if 13 <= np.median(gaps) <= 17 and (halves := _twice_monthly(days, hour)):
        return halves
    step = _exact_step(gaps)
    if monthly and not step:
        return monthly
    if not step and np.median(gaps) >= 6:
        step = _rough_step(gaps * DAY) // DAY
    step = step or 1
    return _fixed(step * DAY, _commonest(days % step)[0] * DAY + hour)


def _monthly(days: Ints, hour: int) -> tuple[Timeline | None, float]:
    """The likeliest timeline in whole months, and the share of `days` that fall on its dates."""
    months = months_of(days * DAY)
    step = _exact_step(np.diff(months))
    if not step:
        return None, 0.0
    unit = next(unit for unit in reversed(MONTHS) if step % MONTHS[unit] == 0)
    day = _commonest(days - first_days(months))[0]
    # The anchor's month must be long enough to hold the day.
    options = np.arange(_commonest(months % step)[0], 48 * step, step)
    start = first_days(options[np.argmax(first_days(options + 1) - first_days(options))])
    base = Timeline(unit=unit, count=step // MONTHS[unit])
    times = pd.DatetimeIndex((days * DAY + hour).astype("datetime64[s]"))
    best, most = base, -1.0
    ends = (True, False) if day >= 25 else (False,)
    for month_end, rolled in ((end, roll) for roll in (False, True) for end in ends):
        anchor = int(start + (0 if month_end else day)) * DAY + hour
        timeline = base.model_copy(update={"anchor": anchor, "month_end": month_end, "rolled": rolled})
        share = float(np.mean(timeline.times_at(timeline.positions(times), times).asi8 == times.asi8))
        if share > most:
            best, most = timeline, share
        if share == 1:
            break
    return best, most


def _twice_monthly(days: Ints, hour: int) -> Timeline | None:
    """The timeline of two days in each month, such as the 15th and the last, if most of `days` fall on them."""
    months = months_of(days * DAY)
    of_month = np.where(days + 1 == first_days(months + 1), 31, days + 1 - first_days(months))
    counts = np.bincount(of_month, minlength=32)
    early, late = sorted(np.argsort(-counts, kind="stable")[:2].tolist())
    # A pay day that falls on a weekend moves, so up to two in seven are elsewhere.
    fits = counts[early] + counts[late] > 0.6 * len(days) and 13 <= late - early <= 17 and (np.diff(days) % 14).any()
    return Timeline(unit="half-month", anchor=hour, month_days=(early, late)) if fits else None


def _exact_step(gaps: Ints) -> int:
    """The longest common gap that divides nearly all the others, or 0."""
    sizes, counts = np.unique(gaps, return_counts=True)
    for size in sizes[(counts >= 0.2 * len(gaps)) & (sizes > 0)][::-1]:
        if counts[(sizes % size == 0) & (sizes > 0)].sum() >= 0.9 * len(gaps):
            return int(size)
    return 0


def _rough_step(gaps: Ints) -> int:
    """The usual step that most gaps come within a quarter of, or 0."""
    step = _USUAL_STEPS[np.argmin(np.abs(np.log(_USUAL_STEPS / max(float(np.median(gaps)), 0.1))))]
    multiples = np.round(gaps / step)
    near = (np.abs(gaps / step - multiples) <= 0.25) & (multiples > 0)
    return int(step) if near.mean() >= 0.8 and np.mean(near & (multiples == 1)) >= 0.5 else 0


def _phase(seconds: Ints, step: int) -> int:
    """Where in each step the times fall: the commonest place, or with jitter the circular mean, made round."""
    phase, share = _commonest(seconds % step)
    if share > 0.5:
        return phase
    mean = np.angle(np.exp(2j * np.pi * (seconds % step) / step).sum()) * step / (2 * np.pi)
    grain = max(size for size in (1, 5, 60, 300, 900, 3_600) if size <= max(1, step / 4))
    return int(round(mean / grain) * grain % step)


def _commonest(values: Ints) -> tuple[int, float]:
    found, counts = np.unique(values, return_counts=True)
    return int(found[counts.argmax()]), counts.max() / len(values)


def _fixed(step: int, anchor: int) -> Timeline:
    unit = next(unit for unit in reversed(SECONDS) if SECONDS[unit] <= 7 * DAY and step % SECONDS[unit] == 0)
    return Timeline(unit=unit, count=int(step // SECONDS[unit]), anchor=anchor)

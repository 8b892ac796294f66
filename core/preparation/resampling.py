"""Longer steps, with a count of what is missing from each, and part periods left out."""

from dataclasses import replace

import numpy as np
import pandas as pd

from ..arrays import Mask
from ..dataset import Dataset
from ..errors import LagwiseError
from ..timeline import Timeline
from ..timeline.clock import DAY, instants
from ..timeline.periods import steps_between
from ..wording import counted
from .gathering import Ways, gather, times_of, trimmed, way_of, with_values

MISSING = "missing steps"
"""The column, with no role, that counts the shorter steps that each period has no value for."""
ESTIMATED = "scaled up"
"""The column, with no role, that marks with 1 each total that is over 1% estimate, and so is no observed actual."""
_STATISTICS = {"minimum": "min", "maximum": "max", "spread": "std"}


def with_statistics(data: Dataset, names: tuple[str, ...], ways: Ways) -> tuple[Dataset, Ways]:
    """`data` with a past-only copy of its value for each statistic, and the ways that turn the copies into those."""
    added = {f"{data.target}: {name} within": _STATISTICS.get(name, name) for name in names}
    if not added:
        return data, ways
    about = data.about.replace(roles=data.about.roles | dict.fromkeys(added, "past"))
    frame = data.frame.assign(**dict.fromkeys(added, data.frame["value"]))
    return replace(data, frame=frame, about=about), {**ways, **added}


def resample(data: Dataset, timeline: Timeline, how: str, ways: Ways) -> Dataset:
    """Arranged readings in longer periods.

    A total is scaled up for the steps that it lacks, and is missing if it lacks over half. A total or a count of a
    period that the series covers only in part is left out, as is any other figure for under half a period.
    """
    if timeline.seconds < data.timeline.seconds:
        step = data.timeline.span(1)
        raise LagwiseError(f"The data has a step of {step}, and cannot be split. Choose a longer step.")
    read = len(data.frame)
    data = in_days(data, timeline, how, ways)
    base, frame = data.timeline, data.frame
    result = gather(data, timeline, how, True, ways)
    times = times_of(result.frame)
    whole = steps_between(base, times, timeline.times_at(timeline.positions(times) + 1, times))
    rows, seen = _tallies(frame, result.frame, timeline)
    result = replace(result, frame=result.frame.assign(**{MISSING: whole - seen}))
    result = result.changing("step", read, f"Took the {how} of each {_period(timeline)}.")
    if how == "sum" and (count := int(((seen < rows) & (rows >= whole)).sum())):
        scale = np.where(2 * seen >= rows, rows / np.maximum(seen, 1), np.nan)
        text = f"Scaled up {counted(count, 'total')} for missing steps. One that lacks over 1% is never scored, and "
        text += "one that lacks over half counts as missing."
        scaled = {"value": result.frame["value"].to_numpy() * scale, ESTIMATED: 1.0 * (scale > 1.01)}
        result = replace(result, frame=result.frame.assign(**scaled)).changing("step", count, text)
    if how in ("sum", "count") and base.seconds > DAY and np.ptp(whole):
        text = (
            f"A period holds from {whole.min()} to {base.span(whole.max())}, which makes totals uneven; means are not."
        )
        result = result.changing("step", 0, text)
    return _without(result, rows < (whole if how in ("sum", "count") else whole / 2))


def in_days(data: Dataset, timeline: Timeline, how: str, ways: Ways) -> Dataset:
    """Weekly totals shared evenly among their days, so that no month of `timeline` holds four weeks and the next five.

    Any other data is left as it is.
    """
    if how != "sum" or data.timeline.unit != "week" or timeline.unit == "week":
        return data
    weeks, days, times = data.timeline, 7 * data.timeline.count, times_of(data.frame)
    ending = "end" in data.about.time_name.lower() or weeks.clock(times[:1])[0].dayofweek in (4, 5)
    rows, day = np.divmod(np.arange(len(times) * days), days)
    daily = weeks.replace(unit="day", count=1)
    frame = data.frame.iloc[rows].reset_index(drop=True)
    frame["time"] = daily.times_at(daily.positions(times)[rows] + day - (days - 1) * ending, times)
    for name in frame.select_dtypes("number"):
        way = way_of(name, "sum", ways)
        frame[name] = frame[name] / days if way == "sum" else frame[name].where((day == days // 2) | (way == "mean"))
    text = f"Shared each total among the {days} days that {'end' if ending else 'start'} on its date."
    return replace(data, frame=frame, about=data.about.replace(timeline=daily)).changing("step", len(times), text)


def scaled_future(data: Dataset, later: Dataset, rows: Dataset, names: list[str]) -> Dataset:
    """`data` with the totals `names` in its future scaled up for the shorter steps that `later` does not give.

    A step with no transaction, or a blank in a column that is often blank in `rows`, counts as 0 up to the last row.
    """
    timeline, base, future, count = data.timeline, later.timeline, data.future, 0
    starts, times = times_of(future), times_of(later.frame)
    stops = timeline.times_at(timeline.positions(starts) + 1, starts)
    whole = steps_between(base, starts, stops)
    steps = pd.Series(base.positions(times, floor=True))
    reached = whole - steps_between(base, base.times_at(np.array([steps.max() + 1]), times), stops).clip(0)
    periods = [later.frame["series"].array, timeline.positions(times, floor=True)]
    wanted = pd.MultiIndex.from_arrays([future["series"], timeline.positions(starts)])
    for name in names:
        seen = reached
        if not rows.about.irregular and rows.about.merge != "sum" and rows.frame[name].isna().mean() < 0.25:
            given = steps.where(later.frame[name].notna().to_numpy() & base.is_open(times))
            seen = given.groupby(periods, observed=True).nunique().reindex(wanted).to_numpy()
        part = (seen > 0) & (seen < whole) & future[name].notna().to_numpy()
        future = future.assign(**{name: future[name] * np.where(part, whole / np.maximum(seen, 1), 1)})
        count += int(part.sum())
    text = f"Scaled up {counted(count, 'known-ahead total')} for future steps that the data does not give."
    return replace(data, future=future).changing("step", count, text) if count else data


def _tallies(frame: pd.DataFrame, result: pd.DataFrame, timeline: Timeline) -> tuple[np.ndarray, np.ndarray]:
    """The rows, and the values, of `frame` in each row of `result`."""
    periods = frame.groupby(["series", timeline.positions(times_of(frame), floor=True)], observed=True)["value"]
    wanted = pd.MultiIndex.from_arrays([result["series"], timeline.positions(times_of(result))])
    rows, seen = periods.agg(["size", "count"]).reindex(wanted, fill_value=0).to_numpy().T
    return rows, seen


def without_part_periods(data: Dataset, events: pd.DatetimeIndex) -> Dataset:
    """Gathered events without a first or last period that the data covers only in part.

    That is one whose wait from its edge to the nearest event is half as long again as in any other period, and
    longer than 99% of the waits between events.
    """
    timeline, events = data.timeline, events.unique().sort_values()
    numbers, firsts = np.unique(timeline.positions(events, floor=True), return_index=True)
    if len(numbers) < 3:
        return data
    seconds, usual = instants(events), np.quantile(np.diff(instants(events)), 0.99)
    heads = seconds[firsts] - instants(timeline.times_at(numbers, events)) + np.diff(seconds).min()
    tails = instants(timeline.times_at(numbers + 1, events)) - seconds[np.append(firsts[1:], 0) - 1]
    part = [numbers[0]] * bool(heads[0] > max(1.5 * heads[1:].max(), usual))
    part += [numbers[-1]] * bool(tails[-1] > max(1.5 * tails[:-1].max(), usual))
    return _without(data, np.isin(timeline.positions(times_of(data.frame)), part))


def _without(data: Dataset, part: Mask) -> Dataset:
    if not part.any():
        return data
    if part.all():
        raise LagwiseError(f"The data covers no whole {_period(data.timeline)}. Choose a shorter step.")
    times = times_of(data.frame)[part].unique().sort_values()
    labels = [("the week of " if data.timeline.unit == "week" else "") + data.timeline.label(t) for t in times[:2]]
    which = " and ".join(labels) if len(times) <= 2 else counted(len(times), "period")
    text = f"Left out {which}, which the data covers only in part."
    values = np.where(part, np.nan, data.frame["value"])
    return trimmed(with_values(data, values)).changing("step", int(part.sum()), text)


def _period(timeline: Timeline) -> str:
    return timeline.span(1).removeprefix("1 ")

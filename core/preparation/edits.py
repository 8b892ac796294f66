"""Changes to arranged values: corrections, stock-outs, running totals, ends and derived columns."""

import datetime
from dataclasses import replace

import numpy as np
import pandas as pd

from ..arrays import Floats, Mask
from ..dataset import OWN_COLUMNS, Dataset
from ..errors import LagwiseError
from ..timeline import Timeline
from ..timeline.clock import DAY, instants
from ..timeline.periods import steps_between
from ..wording import counted
from .gathering import codes_of, times_of, trimmed, with_values
from .lifetime import after_the_end
from .rows import between, column_of
from .settings import Correction, Derived, Span


def within(span: Span, times: pd.DatetimeIndex, timeline: Timeline) -> Mask:
    """The steps dated in a span. If it is too short to hold a step's date, the step that holds it."""
    inside = between(times, timeline, span.start, span.end)
    if timeline.seconds <= DAY:
        return inside
    timeline = timeline.anchored(times)
    ends = pd.DatetimeIndex(np.array([span.start, span.end + datetime.timedelta(days=1)], "datetime64[s]"))
    if steps_between(timeline, ends[:1], ends[1:])[0]:
        return inside
    holder = timeline.positions(ends[:1], floor=True)
    # A step that is dated by its last day holds the days before its date.
    holder += timeline.month_end and timeline.times_at(holder, ends)[0] < ends[0]
    return np.asarray(timeline.positions(times) == holder)


def step_at(data: Dataset, time: datetime.datetime) -> datetime.datetime:
    """The local time of the step of one series that holds a local `time`."""
    times, timeline = data.series().index, data.timeline
    clock = timeline.clock(times)
    if timeline.seconds < DAY:
        waits = instants(pd.DatetimeIndex(np.array([time], "datetime64[s]"))) - instants(clock)
        found = clock[(waits >= 0) & (waits < timeline.seconds)]
    else:
        found = clock[within(Span(start=time.date(), end=time.date()), times, timeline)]
    if found.empty:
        first, last = timeline.label(times[0]), timeline.label(times[-1])
        raise LagwiseError(f"The series has no step then. Choose an open time from {first} to {last}.")
    return datetime.datetime.fromisoformat(found[0].isoformat())


def _rows_of(data: Dataset, name: str | None) -> slice:
    return slice(None) if name is None else data.rows.get(name, slice(0))


def corrected(data: Dataset, corrections: list[Correction]) -> Dataset:
    if not corrections:
        return data
    values, clock, count = data.frame["value"].to_numpy(copy=True), data.timeline.clock(times_of(data.frame)), 0
    for correction in corrections:
        rows = _rows_of(data, correction.series)
        chosen = clock[rows] == correction.time
        values[rows][chosen] = np.nan if correction.value is None else correction.value
        count += int(chosen.sum())
    text = f"Corrected {counted(count, 'value')} by hand."
    return trimmed(with_values(data, values)).changing("corrections", count, text)


def out_of_stock(data: Dataset, spans: tuple[Span, ...], column: str | None) -> Dataset:
    """Sales while out of stock say nothing about demand, so they become missing."""
    flagged, times = np.zeros(len(data.frame), bool), times_of(data.frame)
    if column is not None:
        flags = column_of(data, column)
        said = flags.astype(str).str.lower().isin(["true", "yes", "y", "x"])
        flagged |= (said | (pd.to_numeric(flags, errors="coerce").fillna(0) != 0)).to_numpy(bool)
    for span in spans:
        if len(times[rows := _rows_of(data, span.series)]):
            flagged[rows] |= within(span, times[rows], data.timeline)
    count = int((flagged & data.frame["value"].notna()).sum())
    if count == data.frame["value"].count():
        raise LagwiseError("Every value would count as out of stock. Choose another column or a shorter span.")
    text = f"Counted {counted(count, 'value')} as missing, for being out of stock."
    return with_values(data, np.where(flagged, np.nan, data.frame["value"])).changing("stockouts", count, text)


def ended(data: Dataset) -> Dataset:
    """Zeros after the end of each series that stops well before the panel does."""
    values, series = data.frame["value"].to_numpy(copy=True), 0
    for rows in data.rows.values():
        if count := after_the_end(values[rows], data.timeline):
            values[rows.stop - count : rows.stop] = 0
            series += 1
    if not series:
        return data
    count = int(data.frame["value"].isna().sum() - np.isnan(values).sum())
    text = f"Counted {series:,} series as discontinued: {counted(count, 'step')} after the last value taken as 0."
    return with_values(data, values).changing("discontinued", count, text)


def changes_of(data: Dataset) -> Dataset:
    """Each step's change in a running total. The first step has none, nor has one after a gap."""
    changes = np.diff(data.frame["value"].to_numpy(), prepend=np.nan)
    changes[np.diff(codes_of(data.frame), prepend=-1) != 0] = np.nan
    text = "Took each step's change in the running total."
    if falls := int((changes < 0).sum()):
        text += f" It falls {counted(falls, 'time')}."
    return trimmed(with_values(data, changes)).changing("cumulative", int(np.isfinite(changes).sum()), text)


def looks_cumulative(values: Floats) -> bool:
    """Whether a series hardly ever falls, and grows to at least five times where it starts."""
    values = values[~np.isnan(values)]
    changes = np.diff(values)
    rises = np.count_nonzero(changes > 0)
    return bool(rises >= 8 and np.count_nonzero(changes < 0) <= 0.02 * rises and 0 <= 5 * values[0] <= values[-1])


def with_derived(data: Dataset, rule: Derived) -> Dataset:
    """`data` with one more column, or with that column as its target and the old target as a past-only column."""
    if rule.name in (*OWN_COLUMNS, data.target, *data.frame.columns, *data.keys.columns):
        raise LagwiseError(f"There is already a column named '{rule.name}'. Choose another name.")
    names = [rule.left] if rule.operation == "per_day" else [rule.left, rule.right or ""]
    values = _derived(rule, [_numbers(column_of(data, name), name) for name in names], data.frame, data.timeline)
    known = all(data.about.roles.get(name) == "known" for name in names)
    data = data.changing("derived", int(np.isfinite(values).sum()), f"Made '{rule.name}': {derived_text(rule)}.")
    if rule.as_target:
        old = f"{data.target} (as read)" if data.target in OWN_COLUMNS else data.target
        frame = data.frame.assign(**{old: data.frame["value"]}, value=values)
        if data.names == [data.target] == list(frame["series"].array.categories):
            frame["series"] = frame["series"].cat.rename_categories([rule.name])
            data = replace(data, future=data.future if data.future.empty else data.future.assign(series=rule.name))
        about = data.about.replace(target=rule.name, roles={**data.about.roles, old: "past"})
        return replace(data, frame=frame, about=about)
    future = data.future
    if known and set(names) <= set(future.columns):
        inputs = [_numbers(future[name], name) for name in names]
        future = future.assign(**{rule.name: _derived(rule, inputs, future, data.timeline)})
    about = data.about.replace(roles={**data.about.roles, rule.name: "known" if known else "past"})
    return replace(data, frame=data.frame.assign(**{rule.name: values}), about=about, future=future)


def derived_text(rule: Derived) -> str:
    sign = {"net": "−", "sum": "+", "ratio": "÷", "product": "×"}.get(rule.operation)
    return f"{rule.left} {sign} {rule.right}" if sign else f"{rule.left} per day"


def _numbers(column: pd.Series, name: str) -> Floats:
    if column.dtype.kind not in "fiub":
        raise LagwiseError(f"'{name}' holds text. Choose a column of numbers.")
    return np.asarray(column.to_numpy(float, na_value=np.nan))


def _derived(rule: Derived, inputs: list[Floats], frame: pd.DataFrame, timeline: Timeline) -> Floats:
    if rule.operation == "per_day":
        inputs = [inputs[0], _days_in(times_of(frame), timeline)]
    operations = {"net": np.subtract, "sum": np.add, "product": np.multiply}
    with np.errstate(all="ignore"):
        values = operations.get(rule.operation, np.divide)(*inputs)
    return np.where(np.isfinite(values), values, np.nan)


def _days_in(times: pd.DatetimeIndex, timeline: Timeline) -> Floats:
    """The days in each step; for months, quarters and years, in the calendar period that holds its date."""
    if timeline.seconds < 28.5 * DAY or timeline.count > 1:
        return np.full(len(times), timeline.seconds / DAY)
    periods = timeline.clock(times).to_period(timeline.unit[0].upper())
    return np.asarray((instants((periods + 1).start_time) - instants(periods.start_time)) / DAY)

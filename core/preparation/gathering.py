"""Putting rows on a timeline: one row a step, for all series at once."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np
import pandas as pd

from ..arrays import Ints
from ..dataset import Dataset
from ..errors import LagwiseError
from ..timeline import Timeline
from ..wording import counted
from .lifetime import is_amount

MOST_ROWS = 50_000_000
Ways = Mapping[str, str]
"""How some other columns combine: a pandas aggregate, or `amount` to add up whenever the value does."""


def codes_of(frame: pd.DataFrame) -> Ints:
    return np.asarray(frame["series"].array.codes, np.int64)


def times_of(frame: pd.DataFrame) -> pd.DatetimeIndex:
    return pd.DatetimeIndex(frame["time"].array)


def way_of(name: str, how: str, ways: Ways) -> str:
    """The aggregate for a column of numbers, when the value's is `how`."""
    way = how if name == "value" else ways.get(name, "amount" if is_amount(name) else "mean")
    return way.replace("amount", "sum" if how == "sum" else "mean")


def merged(frame: pd.DataFrame, positions: Ints, how: str, ways: Ways) -> tuple[pd.DataFrame, Ints]:
    """One row for each series and position, in order, and its position.

    The value combines by `how`. Other numbers are averaged, or added with it if they are amounts, unless `ways`
    says otherwise. Text keeps its first value.
    """
    low, width = positions.min(), np.ptp(positions) + 1
    keys = codes_of(frame) * width + (positions - low)
    if not {"count", "std"} & {how, *ways.values()} and (np.diff(keys) > 0).all():
        return frame, positions
    groups = frame.groupby(keys, sort=True)
    unique, firsts = np.unique(keys, return_index=True)
    rows = frame.iloc[firsts].reset_index(drop=True)
    for name, column in frame.drop(columns=["series", "time"]).items():
        way = way_of(name, how, ways) if column.dtype.kind in "fiub" else "first"
        combined = groups[name].sum(min_count=1) if way == "sum" else groups[name].agg(way)
        rows[name] = (combined.astype(float) if name == "value" else combined).array
    return rows, unique % width + low


def gather(data: Dataset, timeline: Timeline, how: str, floor: bool, ways: Ways) -> Dataset:
    """`data` with one row a step of `timeline`, from each series' first value to the panel's last."""
    frame, times = data.frame, times_of(data.frame)
    if timeline.closes and not (is_open := timeline.is_open(times, floor)).all():
        if lost := int(frame["value"].notna()[~is_open].sum()):
            text = f"Left out {counted(lost, 'value')} at times when the series is otherwise closed."
            data = data.changing("calendar", lost, text)
        frame, times = frame[is_open], times[is_open]
    if not len(frame):
        raise LagwiseError("No value falls on this calendar. Choose another calendar.")
    rows, positions = merged(frame, timeline.positions(times, floor), how, ways)
    if not floor and (extra := int(frame["value"].count() - rows["value"].count())):
        done = "Added" if how == "sum" else "Averaged"
        data = data.changing("merge", extra, f"{done} {counted(extra, 'value')} with another in the same step.")
    spread = _spread(data, rows, positions, timeline, times)
    if not floor and (moved := int((timeline.times_at(positions, times).asi8 != times_of(rows).asi8).sum())):
        data = data.changing("merge", moved, f"Moved {counted(moved, 'time')} to the nearest step.")
    return replace(data, frame=spread, about=data.about.model_copy(update={"timeline": timeline, "arranged": True}))


def _spread(
    data: Dataset, rows: pd.DataFrame, positions: Ints, timeline: Timeline, like: pd.DatetimeIndex
) -> pd.DataFrame:
    codes, present = codes_of(rows), ~np.isnan(rows["value"].to_numpy())
    if not present.any():
        raise LagwiseError("No values are left. Remove the last filter or step.")
    starts = np.flatnonzero(np.diff(codes[present], prepend=-1))
    kept, firsts, last = codes[present][starts], positions[present][starts], positions[present].max()
    lengths = last + 1 - firsts
    timeline.check_length(int(lengths.max()))
    if lengths.sum() > MOST_ROWS:
        raise LagwiseError(
            f"With a row for every step, the series would take {lengths.sum():,} rows, and the limit is "
            f"{MOST_ROWS:,}. Keep fewer series, or a shorter span."
        )
    ends = np.cumsum(lengths)
    steps = np.arange(ends[-1]) - np.repeat(ends - lengths.max(), lengths)
    times = timeline.times_at(np.arange(firsts.min(), last + 1), like)[steps]
    if len(rows) == len(times) and np.array_equal(times.asi8, times_of(rows).asi8):
        return rows.reset_index(drop=True)
    # A series' rows end at `ends`, so a row's place follows from its distance to the last step.
    first_of, end_of = np.full((2, len(rows["series"].array.categories)), last + 1)
    first_of[kept], end_of[kept] = firsts, ends
    inside = (positions >= first_of[codes]) & (positions <= last)
    places = (end_of[codes] - 1 - (last - positions))[inside]
    flags = {name: float for name, dtype in rows.dtypes.items() if dtype.kind == "b"}
    frame = rows[inside].astype(flags).set_axis(places).reindex(pd.RangeIndex(ends[-1]))
    frame["series"] = pd.Categorical.from_codes(np.repeat(kept, lengths), dtype=rows["series"].dtype)
    frame["time"] = times
    for name in data.columns("static"):
        frame[name] = frame.groupby("series", observed=True)[name].transform("first")
    return frame


def with_values(data: Dataset, values: np.ndarray) -> Dataset:
    return replace(data, frame=data.frame.assign(value=values))


def trimmed(data: Dataset) -> Dataset:
    """Arranged data without the steps before each series' first value and after the panel's last."""
    frame = data.frame
    positions = data.timeline.positions(times_of(frame))
    return replace(data, frame=_spread(data, frame, positions, data.timeline, times_of(frame)))

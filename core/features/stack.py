"""A whole panel as flat arrays, and the rows of a table on it."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from ..arrays import Floats, Ints, Mask
from ..timeline import Timeline
from .clock import Clock
from .events import Events

if TYPE_CHECKING:
    from ..dataset import Dataset, Role
    from ..models.history import History


@dataclass(frozen=True)
class Other:
    """Another column, as numbers: one for each position, or for each series if it is static."""

    role: Role
    values: Floats
    labels: tuple[str, ...] = ()
    """What each code stands for, if the column holds categories."""


@dataclass(frozen=True, eq=False)
class Stack:
    """Every series end to end. A position is an index into the flat arrays."""

    clock: Clock
    slots: Ints
    """Each position's place among the clock's times."""
    edges: Ints
    """Where each series starts, and where the last one ends."""
    born: Ints
    """The slot of each series' first value."""
    values: Floats
    observed: Mask
    periods: tuple[float, ...]
    others: Mapping[str, Other] = field(default_factory=dict)
    parent: Ints | None = None
    """In a replay, the series that each one is a copy of."""

    @classmethod
    def of_data(cls, data: Dataset, events: Events, periods: Sequence[float] | None = None) -> Stack:
        """From arranged data. A gap takes the value before it, since any other filling reads later values."""
        frame, spans = data.frame, list(data.rows.values())
        edges = np.array([0, *(rows.stop for rows in spans)])
        sizes = np.diff(edges)
        times = pd.DatetimeIndex(frame["time"].iloc[spans[int(sizes.argmax())]])
        born = len(times) - sizes
        slots = np.arange(len(frame))
        if len(spans) > 1:
            slots -= np.repeat(edges[:-1] - born, sizes)
        static = frame[data.columns("static")].iloc[edges[:-1]].set_axis(data.names)
        if len(spans) > 1:
            static = static.combine_first(data.keys.reindex(data.names)).reindex(data.names)
        values = frame["value"].to_numpy(float)
        tables: dict[Role, pd.DataFrame] = {
            "past": frame[data.columns("past")],
            "known": frame[data.columns("known")],
            "static": static,
        }
        clock = Clock(times, data.timeline, events, len(times))
        chosen = calendar_periods(data.timeline, len(times)) if periods is None else tuple(sorted(periods))
        others = _others(tables, slots, edges)
        return cls(clock, slots, edges, born, carried(values, edges), ~np.isnan(values), chosen, others)

    @classmethod
    def of_histories(cls, panel: Sequence[History], periods: Sequence[float], most: int | None = None) -> Stack:
        """From histories cut at one date: the last `most` values of each, then room for its horizon."""
        skips = [max(0, len(one.values) - most) if most else 0 for one in panel]
        pairs = list(zip(panel, skips, strict=True))
        edges = np.cumsum([0, *(len(one.values) - skip + one.horizon for one, skip in pairs)])
        pieces = [piece for one, skip in pairs for piece in (one.times[skip:], one.future)]
        slots, times = pd.factorize(pieces[0].append(pieces[1:]), sort=True)
        values, observed = np.full(edges[-1], np.nan), np.zeros(edges[-1], bool)
        lived = np.zeros(edges[-1], bool)
        for (one, skip), start in zip(pairs, edges.tolist(), strict=False):
            span = slice(start, start + len(one.values) - skip)
            values[span], observed[span], lived[span] = one.values[skip:], one.observed[skip:], True
        tables: dict[Role, pd.DataFrame] = {
            "past": _joined([(one.past, skip) for one, skip in pairs], edges),
            "known": _joined([(one.known, skip) for one, skip in pairs], edges),
            "static": pd.DataFrame([dict(one.static) for one in panel]),
        }
        clock = Clock(times, panel[0].timeline, panel[0].events, int(slots[lived].max()) + 1)
        born = slots[edges[:-1]] - np.array(skips)
        others = _others(tables, slots, edges)
        return cls(clock, slots, edges, born, carried(values, edges), observed, tuple(periods), others)

    @property
    def timeline(self) -> Timeline:
        return self.clock.timeline

    @cached_property
    def series(self) -> Ints:
        """Each position's series."""
        return np.repeat(np.arange(len(self.born)), np.diff(self.edges))

    @cached_property
    def depth(self) -> Ints:
        """How many positions of its own series come before each position."""
        return np.arange(len(self.values)) - np.repeat(self.edges[:-1], np.diff(self.edges))

    def columns(self, role: Role) -> list[str]:
        return [name for name, other in self.others.items() if other.role == role]

    def source(self, column: str | None) -> Floats:
        """The target's values, or another column's, at each position."""
        if column is None:
            return self.values
        other = self.others[column]
        return other.values[self.series] if other.role == "static" else other.values

    def run(self, kernel: Any, values: Floats) -> Floats:
        """One of coreforecast's grouped kernels, over each series of `values`."""
        from coreforecast.grouped_array import GroupedArray

        return np.asarray(kernel.transform(GroupedArray(np.ascontiguousarray(values), self.edges)))

    def total(self, values: Floats) -> Floats:
        """The running sum within each series."""
        return np.asarray(pd.Series(values).groupby(self.series).cumsum(), float)

    def replay(self, origins: Ints, behind: int | None, ahead: Ints) -> Stack:
        """A series for each origin: up to `behind` values that end at it, then `ahead` positions with none."""
        kept = self.depth[origins] + 1 if behind is None else np.minimum(self.depth[origins] + 1, behind)
        edges = np.concatenate([[0], np.cumsum(kept + ahead)])
        taken = np.arange(edges[-1]) + np.repeat(origins + 1 - kept - edges[:-1], kept + ahead)
        known = np.minimum(taken, np.repeat(origins, kept + ahead))
        series = self.series[origins]
        places = {"past": known, "known": taken, "static": series}
        others = {name: replace(one, values=one.values[places[one.role]]) for name, one in self.others.items()}
        values, observed = self.values[known], self.observed[known] | (taken > known)
        slots, born = self.slots[taken], self.born[series]
        return Stack(self.clock, slots, edges, born, values, observed, self.periods, others, series)


@dataclass(frozen=True)
class Reach:
    """Which past values a feature reads. Whatever the fields are, none of them lies after the origin."""

    back: int = 0
    """Steps further back than it has to be."""
    count: int | None = 1
    """How many values; None for all since the series began."""
    stride: int = 1
    cycle: int = 1
    """Start a whole number of such cycles before the target: as few as the origin allows."""
    lead: int = 0
    """Start this many steps after that point in the cycle."""

    def nearest(self, step: Any) -> Any:
        """Steps from the target back to the latest value read, when the origin is `step` before the target."""
        if self.cycle == 1:
            return step + self.back
        return -(-(step + self.lead) // self.cycle) * self.cycle - self.lead + self.back

    def lags(self, step: int, most: int) -> Ints:
        """Steps from the target back to each value read, up to `most`."""
        return np.arange(self.nearest(step), most + 1, self.stride)[: self.count]


@dataclass(frozen=True, eq=False)
class Rows:
    """The rows of a table. Each has a target position, and an origin `step` positions before it."""

    stack: Stack
    step: Ints | int
    at: Ints | None = None
    """None for every position, with one step for all."""

    def __len__(self) -> int:
        return len(self.stack.values if self.at is None else self.at)

    def ahead(self, values: Any) -> Any:
        """What is known ahead, given for each position, at each row's target."""
        return values if self.at is None else values[self.at]

    def timed(self, values: Any) -> Any:
        """What depends on the time alone, given for each of the clock's times, at each row's target."""
        return values if self.at is None and len(self.stack.born) == 1 else values[self._slots]

    def behind(self, track: Floats, reach: Reach = Reach()) -> Floats:
        """A track, whose entry at each position depends on no later one, as far back as `reach` starts."""
        lag = reach.nearest(self.step)
        if self.at is None:
            values = np.empty_like(track)
            values[lag:] = track[: max(0, len(track) - lag)]
        else:
            values = track.take(self.at - lag, mode="clip")
        values[self._depth < lag] = np.nan
        return values

    @cached_property
    def _slots(self) -> Any:
        return self.ahead(self.stack.slots)

    @cached_property
    def _depth(self) -> Any:
        return self.ahead(self.stack.depth)


def calendar_periods(timeline: Timeline, length: int) -> tuple[float, ...]:
    """The calendar's cycles that `length` steps hold twice. No value is looked at, so none can leak."""
    return tuple(cycle for cycle in timeline.cycles.values() if length >= int(2 * cycle))


def shortest_period(timeline: Timeline, length: int) -> float:
    """The first of `calendar_periods`, or 1 if there is none."""
    return next(iter(calendar_periods(timeline, length)), 1)


def carried(values: Floats, edges: Ints) -> Floats:
    """Each gap filled with the last value before it in the same series."""
    missing = np.isnan(values)
    if not missing.any():
        return values
    missing[edges[:-1]] = False
    return np.asarray(values[np.maximum.accumulate(np.where(missing, 0, np.arange(len(values))))])


def _joined(tables: Sequence[tuple[pd.DataFrame | None, int]], edges: Ints) -> pd.DataFrame:
    """Each series' table, less the rows skipped, at that series' positions."""
    given = [(table, skip, start) for (table, skip), start in zip(tables, edges, strict=False) if table is not None]
    if not given:
        return pd.DataFrame()
    joined = pd.concat([table.iloc[skip:] if skip else table for table, skip, _ in given], ignore_index=True)
    joined.index = np.concatenate([start + np.arange(len(table) - skip) for table, skip, start in given])
    return joined.reindex(range(edges[-1]))


def _others(tables: Mapping[Role, pd.DataFrame], slots: Ints, edges: Ints) -> dict[str, Other]:
    others = {}
    for role, table in tables.items():
        for name, column in table.items():
            column = column.infer_objects()
            labels: tuple[str, ...] = ()
            if pd.api.types.is_numeric_dtype(column) or pd.api.types.infer_dtype(column) == "boolean":
                values = column.to_numpy(float, na_value=np.nan)
                values = np.where(np.isfinite(values), values, np.nan)
            else:
                # Codes follow the order of first appearance, so a later category changes no earlier code.
                order = np.arange(len(column)) if role == "static" else np.argsort(slots, kind="stable")
                codes, found = pd.factorize(column.iloc[order])
                values, labels = np.empty(len(column)), tuple(map(str, found))
                values[order] = np.where(codes < 0, np.nan, codes)
            others[str(name)] = Other(role, values if role == "static" else carried(values, edges), labels)
    return others

"""All that a model may know about one series at one origin."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from ..arrays import Floats, Mask
from ..diagnostics.periods import calendar_cycle, find_periods, period_name
from ..features.events import event_table
from ..features.settings import Events
from ..timeline import Timeline

MOST_CATEGORIES = 24
STALE_GROWTH = 1.5
"""A remembered search is done again once the history is this many times as long."""


@dataclass(frozen=True, eq=False)
class History:
    """One series, cut at an origin, filled and transformed. Nothing in it comes from a later value."""

    name: str
    times: pd.DatetimeIndex
    values: Floats
    observed: Mask
    """False where a value was filled in."""
    future: pd.DatetimeIndex
    """The times to forecast, which follow `times` without a break. Their number can differ within a panel."""
    timeline: Timeline
    past: pd.DataFrame | None = None
    """Past-only columns over `times`, numbered from 0, gaps open."""
    known: pd.DataFrame | None = None
    """Known-ahead columns over `times` and `future`, numbered from 0, with no gaps."""
    static: Mapping[str, Any] = field(default_factory=dict)
    """Keys and static columns."""
    events: Events = field(default_factory=Events)
    given_periods: tuple[float, ...] | None = None
    peers: pd.Series | None = None
    """The log of the panel's typical series, if it starts before `times`. It ends with them, and may have gaps."""
    peers_rise: bool = False
    """The panel's series have hardly ever fallen, as running totals don't."""
    memo: dict[str, Any] = field(default_factory=dict)
    """Carried from each origin to the next, later one: a costly search can be done once and refitted from there."""

    @property
    def horizon(self) -> int:
        return len(self.future)

    @cached_property
    def all_times(self) -> pd.DatetimeIndex:
        return self.times.append(self.future)

    @cached_property
    def periods(self) -> tuple[float, ...]:
        """The user's seasonal periods that fit in this history, or those found in it; shortest first."""
        if self.given_periods is None:
            return find_periods(self.values, self.timeline)
        return tuple(sorted(period for period in self.given_periods if period < len(self.values)))

    @property
    def period(self) -> int:
        """The shortest seasonal period in whole steps, or 1."""
        return round(self.periods[0]) if self.periods else 1

    @cached_property
    def holidays(self) -> pd.DataFrame:
        """One column for each holiday or event, over `all_times`."""
        return event_table(self.all_times, self.timeline, self.events)

    @cached_property
    def regressors(self) -> pd.DataFrame:
        """Known-ahead columns and holidays as floats over `all_times`: categories one-hot, constant columns dropped."""
        length = len(self.values)
        columns = {name: column.to_numpy(float) for name, column in self.holidays.items()}
        for name, column in () if self.known is None else self.known.items():
            if pd.api.types.is_numeric_dtype(column):
                columns[name] = column.to_numpy(float)
            else:
                for label in column.iloc[:length].value_counts().index[1:MOST_CATEGORIES]:
                    columns[f"{name}: {label}"] = (column == label).to_numpy(float)
        varying = {name: values for name, values in columns.items() if np.ptp(values[:length]) > 0}
        return pd.DataFrame(varying, index=pd.RangeIndex(length + self.horizon))

    def season_name(self, period: float) -> str:
        """The name of a seasonal part: `Weekly season`, `Season of about 11 years`."""
        name = period_name(period, self.timeline)
        if period in self.periods and sum(period_name(own, self.timeline) == name for own in self.periods) > 1:
            return f"Season of {period:g} steps"
        return f"{name.capitalize()} season" if calendar_cycle(period, self.timeline) else f"Season of {name}"

    def remember[T](self, key: object, search: Callable[[], T]) -> T:
        """What `search` gave for this `key` (by its repr) at an earlier origin, or else what it gives now.

        A result from a later origin is never used, so inner folds may share their outer history's memo.
        """
        origin, length = self.times[-1], len(self.values)
        kept = self.memo.get(repr(key))
        if kept is None or kept[0] > origin or length > STALE_GROWTH * kept[1]:
            kept = self.memo[repr(key)] = (origin, length, search())
        found: T = kept[2]
        return found

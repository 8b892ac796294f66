"""Cutting a series at an origin. This is the only place that sees both sides of it."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from ..arrays import Floats
from ..dataset import Dataset
from ..errors import LagwiseError
from ..models.history import History
from ..models.prediction import Prediction
from ..preparation.fitted import Prepared, fit_steps
from ..wording import listed
from .plan import Fold, Plan

LONGEST_LEAD = 10
"""A series whose last values are missing is forecast from its last value, up to this many horizons back."""


@dataclass(frozen=True)
class Cut:
    """What a model is given, and what is kept from it."""

    history: History
    prepared: Prepared
    raw: Floats
    """The history in the user's units, gaps open."""
    actual: Floats
    """The values at the last `horizon` times of `history.future`; NaN where none was observed."""
    notes: tuple[str, ...]

    @property
    def times(self) -> pd.DatetimeIndex:
        return self.history.times

    @property
    def future(self) -> pd.DatetimeIndex:
        return self.history.future

    def restore(self, prediction: Prediction) -> Prediction:
        return self.prepared.restore(prediction)


@dataclass
class Cutter:
    """One series of an arranged dataset."""

    data: Dataset
    name: str
    times: pd.DatetimeIndex
    """The series' own times, then the panel's next ones."""
    values: Floats
    memo: dict[str, Any] = field(default_factory=dict)

    def cut(self, fold: Fold, plan: Plan) -> Cut | None:
        """The series as known at the fold's origin, or None if it has no value by then."""
        origin = len(self.values) - fold.back
        earliest = max(0, origin - fold.window) if fold.window else 0
        present = np.flatnonzero(~np.isnan(self.values[earliest : max(origin, 0)])) + earliest
        if not len(present):
            return None
        start, stop = int(present[0]), max(int(present[-1]) + 1, origin - LONGEST_LEAD * plan.horizon)
        end = origin + plan.gap + plan.horizon
        raw, times, timeline = self.values[start:stop].copy(), self.times[start:stop], self.data.timeline
        prepared = fit_steps(times, raw, timeline, plan.preparation, plan.periods)
        can = plan.model.abilities
        known, notes = self._known(start, stop, end) if can.regressors or can.features else (None, ())
        history = History(
            name=self.name,
            times=times,
            values=prepared.values,
            observed=~np.isnan(raw),
            future=self.times[stop:end],
            timeline=timeline,
            past=self._columns(self.data.columns("past"), start, stop),
            known=known,
            static=self._static(start),
            events=plan.events,
            given_periods=plan.periods,
            memo=self.memo,
        )
        actual = np.full(plan.horizon, np.nan)
        seen = self.values[origin + plan.gap : end]
        actual[: len(seen)] = seen
        return Cut(history, prepared, raw, actual, (*prepared.notes, *notes))

    def _columns(self, names: list[str], start: int, stop: int) -> pd.DataFrame | None:
        if not names:
            return None
        return self.data.frame.iloc[self.data.rows[self.name]].iloc[start:stop][names].reset_index(drop=True)

    def _static(self, row: int) -> dict[str, Any]:
        keys, first = self.data.keys, self.data.rows[self.name].start + row
        static = {name: self.data.frame[name].iat[first] for name in self.data.columns("static")}
        return static if keys.empty else {name: keys.at[self.name, name] for name in keys} | static

    def _known(self, start: int, stop: int, end: int) -> tuple[pd.DataFrame | None, tuple[str, ...]]:
        """Known-ahead columns from `start` to `end`. Where the future has no value, the last cycle is repeated."""
        known = self._columns(self.data.columns("known"), start, end)
        if known is None:
            return None, ()
        future, inside = self.data.future, len(known)
        known = known.reindex(range(end - start))
        if end - start > inside and not future.empty:
            given = future[future["series"] == self.name].drop_duplicates("time", keep="last").set_index("time")
            given = given.reindex(index=self.times[start + inside : end], columns=known.columns)
            known = pd.DataFrame(
                {name: pd.Series([*known[name].iloc[:inside], *given[name]]).infer_objects() for name in known}
            )
        lacking = [name for name in known if known[name].iloc[inside:].isna().any()]
        if empty := [name for name in known if known[name].iloc[: stop - start].isna().all()]:
            raise LagwiseError(f"'{empty[0]}' is known ahead but has no past value. Give it the past-only role.")
        lag = repeat_lag(self.data, inside)
        for name in lacking:
            column = known[name]
            known[name] = column.fillna(column.groupby(np.arange(len(column)) % lag).ffill())
        span = self.data.timeline.span(lag)
        note = f"Where {listed(lacking)} had no future value, the value {span} earlier was repeated."
        return known.ffill().bfill(), (note,) if lacking else ()


def repeat_lag(data: Dataset, length: int) -> int:
    """The longest calendar cycle that fits in `length` steps, in whole weeks where weekdays matter."""
    cycles = data.timeline.cycles
    week = cycles.get("week", 1)
    lags = [round(round(cycle / week) * week) if cycle > week else round(cycle) for cycle in cycles.values()]
    return max([1, *(lag for lag in lags if lag <= length)])


def cutters(data: Dataset, plan: Plan) -> list[Cutter]:
    """A cutter for each series of an arranged dataset."""
    values = data.frame["value"].to_numpy()
    longest = max(data.rows.values(), key=lambda rows: rows.stop - rows.start)
    grid = pd.DatetimeIndex(data.frame["time"].iloc[longest]).rename(None)
    times = grid.append(data.timeline.after(grid[-1], plan.gap + plan.horizon))
    return [
        Cutter(data, name, times[len(grid) - (rows.stop - rows.start) :], values[rows])
        for name, rows in data.rows.items()
    ]

"""Cutting a series at an origin. This is the only place that sees both sides of it."""

from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd

from ..arrays import Floats, Ints
from ..dataset import Dataset
from ..errors import LagwiseError
from ..models.history import History
from ..models.prediction import Prediction
from ..preparation.evening import EvenGrid, even_grid
from ..preparation.filling import seasons_of
from ..preparation.fitted import Prepared, fit_steps
from ..preparation.lifetime import is_over, unsold
from ..preparation.resampling import ESTIMATED
from ..wording import counted, listed
from .plan import Fold, Plan

LONGEST_LEAD = 10
"""A series whose last values are missing is forecast from its last value, up to this many horizons back."""


@dataclass(frozen=True)
class Cut:
    """What a model is given, and what is kept from it. All but `history` is on the series' own steps."""

    history: History
    prepared: Prepared
    times: pd.DatetimeIndex
    future: pd.DatetimeIndex
    raw: Floats
    """The history in the user's units, gaps open."""
    actual: Floats
    """The values at the last `horizon` times of `future`; NaN where none was observed."""
    notes: tuple[str, ...]
    places: Ints | None = None
    """If the model works on an even grid: the row there of each of `times` and `future`."""
    ended: bool = False
    """The history shows that the series is discontinued."""

    def restore(self, prediction: Prediction) -> Prediction:
        """A model's prediction, in the user's units and on the series' own steps."""
        prediction = self.prepared.restore(prediction)
        if self.places is not None:
            past, ahead = self.places[: len(self.times)], self.places[len(self.times) :] - len(self.prepared.clean)
            prediction = replace(
                prediction,
                point=prediction.point[ahead],
                quantiles=prediction.quantiles[ahead],
                fitted=None if prediction.fitted is None else prediction.fitted[past],
                paths=None if prediction.paths is None else prediction.paths[:, ahead],
                parts={name: part[self.places] for name, part in prediction.parts.items()},
            )
        if not self.ended:
            return prediction
        point, quantiles = np.zeros_like(prediction.point), np.zeros_like(prediction.quantiles)
        return replace(prediction, point=point, quantiles=quantiles, parts={}, paths=None)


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
        end, timeline = origin + plan.gap + plan.horizon, self.data.timeline
        before, after = unsold(self.values[start:stop], timeline) if self.data.about.amounts else (0, 0)
        # The products of a panel come and go. A lone series is more likely to have paused.
        alone = self.data.keys.empty and not plan.preparation.discontinued
        after *= not alone or is_over(after, stop - start - before - after, timeline)
        start = int(present[np.searchsorted(present, start + before)])
        raw, times, future = self.values[start:stop].copy(), self.times[start:stop], self.times[stop:end]
        can = plan.model.abilities
        known, notes = self._known(start, stop, end) if can.regressors or can.features else (None, ())
        if before:
            notes += (f"The {timeline.span(before)} of zeros before the launch were left out of training.",)
        if after:
            notes += (f"After {timeline.span(after)} of zeros, the series counts as discontinued, and stays at 0.",)
        past = self._columns(self.data.columns("past"), start, stop)
        values, seen, ahead, places = raw, times, future, None
        if grid := self._even_grid(self.times[start:end], raw, plan):
            values, timeline, length = grid.onto(raw), grid.timeline, int(grid.places[: len(raw)].max()) + 1
            # From an origin inside the doubled hour, the hour's second round gets the forecast of the next step.
            places = np.append(grid.places[: len(raw)], np.maximum(grid.places[len(raw) :], length))
            seen, ahead = grid.times[:length], timeline.after(grid.times[length - 1], int(places.max()) + 1 - length)
            past = None if past is None else grid.table_onto(past, length)
            known = None if known is None else grid.table_onto(known, length + len(ahead)).ffill()
        closed = grid.skipped(len(raw)) if grid else None
        prepared = fit_steps(seen, values, timeline, plan.preparation, plan.periods, self.name, closed)
        if lost := len(values) - len(prepared.values):
            seen = seen[lost:]
            past, known = (None if rows is None else rows.iloc[lost:].reset_index(drop=True) for rows in (past, known))
        history = History(
            name=self.name,
            times=seen,
            values=prepared.values,
            observed=prepared.observed,
            future=ahead,
            timeline=timeline,
            past=past,
            known=known,
            static=self._static(start),
            events=plan.events,
            given_periods=plan.periods,
            peers=None if grid or prepared.undo else self._peers(times, fold),
            peers_rise=not prepared.undo and self._peers_rise(times[-1]),
            memo=self.memo,
        )
        actual = np.full(plan.horizon, np.nan)
        tested = self.values[origin + plan.gap : end]
        actual[: len(tested)] = tested
        if ESTIMATED in self.data.frame and ESTIMATED not in self.data.about.roles:
            estimated = self.data.frame[ESTIMATED].to_numpy()[self.data.rows[self.name]][origin + plan.gap : end]
            actual[np.flatnonzero(estimated == 1)] = np.nan
        return Cut(history, prepared, times, future, raw, actual, (*prepared.notes, *notes), places, after > 0)

    def _peers(self, times: pd.DatetimeIndex, fold: Fold) -> pd.Series | None:
        typical = self.data.typical
        if typical.empty or typical["time"].array[0] >= times[0]:
            return None
        peers = typical.set_index("time")["value"].loc[: times[-1]].iloc[-(fold.window or 0) :]
        peers = peers.loc[peers.first_valid_index() :]
        return peers if peers.count() > len(times) and peers.index[-len(times) :].equals(times) else None

    def _peers_rise(self, origin: pd.Timestamp) -> bool:
        typical = self.data.typical
        known = 0 if typical.empty else typical["time"].array.searchsorted(origin, "right")
        return bool(known and typical["rising"].iat[known - 1])

    def _even_grid(self, times: pd.DatetimeIndex, raw: Floats, plan: Plan) -> EvenGrid | None:
        """The grid that keeps the hours of the day in phase and, if the history has a weekly season, the weekdays."""
        timeline = self.data.timeline
        if timeline.exchange is None:
            return even_grid(times, timeline)
        grid, week = even_grid(times, timeline, holidays=True), timeline.cycles["week"]
        # Series that share one model must share one grid.
        if grid and (plan.model.pools_series or week in seasons_of(grid.onto(raw), grid.timeline, plan.periods)):
            return grid
        return even_grid(times, timeline)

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
        span = repeat_span(self.data, inside)
        note = f"Where {listed(lacking)} had no future value, the value {span} earlier was repeated."
        return known.ffill().bfill(), (note,) if lacking else ()


def repeat_lag(data: Dataset, length: int) -> int:
    """The longest calendar cycle that fits in `length` steps, in whole weeks where weekdays matter."""
    cycles = data.timeline.cycles
    week = cycles.get("week", 1)
    lags = [round(round(cycle / week) * week) if cycle > week else round(cycle) for cycle in cycles.values()]
    return max([1, *(lag for lag in lags if lag <= length)])


def repeat_span(data: Dataset, length: int) -> str:
    """That lag in words: `52 weeks`, and not 8,736 hours."""
    lag, week = repeat_lag(data, length), data.timeline.cycles.get("week")
    return counted(round(lag / week), "week") if week and lag >= week else data.timeline.span(lag)


def cutters(data: Dataset, plan: Plan) -> list[Cutter]:
    """A cutter for each series of an arranged dataset."""
    values = data.frame["value"].to_numpy()
    grid = pd.DatetimeIndex(data.frame["time"].array[data.longest])
    times = grid.append(data.timeline.after(grid[-1], plan.gap + plan.horizon))
    return [
        Cutter(data, name, times[len(grid) - (rows.stop - rows.start) :], values[rows])
        for name, rows in data.rows.items()
    ]

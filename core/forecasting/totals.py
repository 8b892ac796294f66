"""Totals, averages and end values by calendar period. Their bands come from sample paths, never from bounds."""

from dataclasses import dataclass
from datetime import timedelta

import numpy as np
import pandas as pd

from ..arrays import Floats, Ints
from ..errors import LagwiseError
from ..timeline import Timeline, periods_of
from ..timeline.periods import PeriodUnit
from ..timeline.timeline import SECONDS
from ..wording import counted, listed
from .forecast import Forecast
from .measures import MEASURES, is_proportional, measure_for
from .series import SeriesForecast
from .settings import Measure, Totals

_PERIODS: tuple[PeriodUnit, ...] = ("day", "week", "month", "quarter", "year")
_WHOLE = np.zeros(1, int)


def periods_for(timeline: Timeline) -> list[PeriodUnit]:
    """The periods that are longer than a step. Data with a step of a year or more is given by year."""
    return [period for period in _PERIODS if SECONDS[period] > timeline.seconds] or ["year"]


def period_for(timeline: Timeline, horizon: int, settings: Totals) -> PeriodUnit:
    """The user's period, or the shortest that cuts the horizon into at most seven."""
    periods = periods_for(timeline)
    if settings.by in periods:
        return settings.by
    return next((period for period in periods if horizon * timeline.seconds <= 7 * SECONDS[period]), periods[-1])


def gathered(values: Floats, measure: Measure) -> Floats:
    """`values` as one number along their last axis."""
    return _by_period(values, _WHOLE, measure)[..., 0]


def over_horizon(one: SeriesForecast, measure: Measure, level: float) -> tuple[float, float, float]:
    """The forecast for the whole horizon, and its bounds."""
    expected = gathered(one.point, measure)
    low, high = _bounds(_outcomes(one, measure)[:, 0], expected, level)
    return float(expected), float(low), float(high)


def chance_above(one: SeriesForecast, measure: Measure, threshold: float) -> tuple[float, float]:
    """The chance that the whole horizon ends above `threshold`, and the chance that any one step does."""
    return float(np.mean(_outcomes(one, measure) > threshold)), float(np.mean(one.paths.max(axis=1) > threshold))


def _outcomes(one: SeriesForecast, measure: Measure, starts: Ints = _WHOLE) -> Floats:
    """Paths × periods."""
    if measure == "last" or not one.cut_evenly:
        return _by_period(one.paths, starts, measure)
    # No sum falls below that of its steps' lowest values, with its one highest step put in.
    lowest = one.paths.min(axis=0)
    least = _by_period(lowest, starts, "sum") + np.maximum.reduceat(one.paths - lowest, starts, axis=1)
    sums = np.maximum(_by_period(one.addends, starts, "sum"), least)
    return np.asarray(sums / np.diff(starts, append=len(lowest)) if measure == "mean" else sums)


def totals(result: Forecast, settings: Totals, name: str | None = None) -> pd.DataFrame:
    """A row for each series and period that the forecast reaches. The period under way includes its actual values.

    `forecast` is the period's total, average or end value; `to_date` is that of its actual values alone; `chance` is
    that of ending above the threshold; and `note` says what a period lacks.
    """
    data, timeline = result.data, result.data.timeline
    if settings.by and settings.by not in periods_for(timeline) and settings.by != timeline.unit:
        choices = listed(periods_for(timeline), last="or")
        raise LagwiseError(f"A {settings.by} is shorter than the data's step. Choose {choices}.")
    by = settings.by or period_for(timeline, result.horizon, settings)
    longest = max(data.rows, key=lambda name: data.rows[name].stop - data.rows[name].start)
    history, measure = data.series(longest).index, measure_for(data, settings)
    layout = _Layout.of(history, result.one().times, timeline, by, result.recipe.preparation.fiscal_start)
    levels, names = result.recipe.forecasting.levels, list(result.rows) if name is None else [name]
    each = [_columns(result.one(name), data.target, layout, measure, levels, settings.threshold) for name in names]
    table = pd.concat([layout.periods[["label", "start"]].rename(columns={"label": "period"})] * len(each))
    table.insert(0, "series", np.repeat(np.array(names, object), len(layout.periods)))
    table = table.assign(measure=MEASURES[measure], **{key: np.concatenate([c[key] for c in each]) for key in each[0]})
    return table.reset_index(drop=True)


@dataclass(frozen=True)
class _Layout:
    """Where the periods fall among the steps of a panel."""

    periods: pd.DataFrame
    starts: Ints
    """The first step of each period, among the `begun` actual steps and then the forecast ones."""
    begun: int
    earlier: list[slice | None]
    """For each period, the same dates a year earlier, counted back from the end of the history."""

    @classmethod
    def of(
        cls, past: pd.DatetimeIndex, future: pd.DatetimeIndex, timeline: Timeline, by: PeriodUnit, fiscal: int
    ) -> _Layout:
        ahead = periods_of(future, timeline, by, fiscal)
        periods = ahead.drop_duplicates("start")
        begun = len(past) - int(past.searchsorted(periods["start"].iloc[0]))
        starts = np.concatenate([[0], periods.index[1:] + begun]).astype(int)
        beyond = timeline.after(future[-1], 1)
        end = periods_of(beyond, timeline, by, fiscal)["start"]
        edges = pd.DatetimeIndex([*periods["start"], beyond[0] if end[0] == periods["start"].iloc[-1] else end[0]])
        # A month can hold five weekly steps one year and four the next, so weekly data also goes back by whole weeks.
        year = timedelta(weeks=52) if by == "day" or "week" in (by, timeline.unit) else pd.DateOffset(years=1)
        edges = timeline.clock(edges) - year
        recent = timeline.clock(past[max(0, past.searchsorted(periods["start"].iloc[0] - timedelta(days=400))) :])
        known = timeline.clock(future)[0]
        places = recent.searchsorted(edges) - len(recent)
        earlier = [
            slice(start, stop or None) if edge <= known and stop > start and -start <= len(past) else None
            for start, stop, edge in zip(places[:-1], places[1:], edges[1:], strict=True)
        ]
        opening = timeline.clock(past[:1])[0]
        slack = timedelta(seconds=timeline.seconds)
        earlier = [rows if edge + slack > opening else None for rows, edge in zip(earlier, edges, strict=False)]
        return cls(periods, starts, begun, earlier)


def _columns(
    one: SeriesForecast,
    target: str,
    layout: _Layout,
    measure: Measure,
    levels: tuple[float, ...],
    threshold: float | None,
) -> dict[str, np.ndarray]:
    values, count = one.actual.to_numpy(), len(layout.starts)
    so_far = values[max(0, len(values) - layout.begun) :] if layout.begun else values[:0]
    if gaps := int(np.isnan(so_far).sum()):
        so_far = pd.Series(np.concatenate([values, one.own])).interpolate(limit_direction="both").to_numpy()
        so_far = so_far[max(0, len(values) - layout.begun) : len(values)]
    # A series that began within the period has fewer actual steps than the panel.
    starts = np.maximum(layout.starts - (layout.begun - len(so_far)), 0)
    sizes = np.diff(starts, append=len(so_far) + len(one.point))

    ahead = np.maximum(starts - len(so_far), 0)
    how: Measure = "last" if measure == "last" else "sum"

    def completed(result: Floats) -> Floats:
        if measure != "last":
            result[..., 0] += so_far.sum()
        return result / sizes if measure == "mean" else result

    expected, outcomes = completed(_by_period(one.point, ahead, how)), completed(_outcomes(one, how, ahead))
    columns = {"to_date": np.full(count, np.nan), "forecast": expected}
    if len(so_far):
        columns["to_date"][0] = gathered(so_far, measure)
    for level in levels:
        columns[f"lo_{level:g}"], columns[f"hi_{level:g}"] = _bounds(outcomes, expected, level)
    if threshold is not None:
        columns["chance"] = np.mean(outcomes > threshold, axis=0)
    earlier = np.array([_a_year_ago(values, rows, measure) for rows in layout.earlier])
    with np.errstate(all="ignore"):
        change = np.where((earlier > 0) & is_proportional(target, one.actual), expected / earlier - 1, np.nan)
    whole = layout.periods["steps"].to_numpy()
    notes = [
        f"Only {size:,} of {one.timeline.span(int(n))}" if size < n else ""
        for size, n in zip(sizes, whole, strict=True)
    ]
    if gaps:
        notes[0] = "; ".join(filter(None, [notes[0], f"{counted(gaps, 'missing value')} filled in"]))
    return columns | {"last_year": earlier, "change": change, "note": np.array(notes, object)}


def _a_year_ago(values: Floats, rows: slice | None, measure: Measure) -> float:
    """A few gaps count as the span's average. With more, there is nothing fair to compare with."""
    if rows is None or -rows.start > len(values) or np.isnan(span := values[rows]).mean() > 0.1:
        return np.nan
    present = span[~np.isnan(span)]
    return float(gathered(present, measure)) * (len(span) / len(present) if measure == "sum" else 1)


def _by_period(values: Floats, starts: Ints, measure: Measure) -> Floats:
    stops = np.append(starts[1:], values.shape[-1])
    if measure == "last":
        return values[..., stops - 1]
    sums = np.add.reduceat(values, starts, axis=-1)
    return np.asarray(sums / (stops - starts) if measure == "mean" else sums)


def _bounds(outcomes: Floats, expected: Floats, level: float) -> tuple[Floats, Floats]:
    """A sum of medians can fall outside the band of a skewed total, which is then stretched to hold it."""
    low, high = np.quantile(outcomes, [0.5 - level / 200, 0.5 + level / 200], axis=0)
    return np.minimum(low, expected), np.maximum(high, expected)

"""The future values of known-ahead columns under a scenario."""

from collections.abc import Iterable
from datetime import timedelta

import numpy as np
import pandas as pd

from ..arrays import Ints
from ..dataset import About, Dataset
from ..errors import LagwiseError
from ..evaluation.backtest import backtest_work
from ..evaluation.cutting import repeat_lag, repeat_span
from ..evaluation.plan import Fold, Plan
from ..preparation import edits
from ..preparation.settings import Span
from ..running.cache import cached
from ..running.executor import InProcess
from ..timeline import Timeline
from ..timeline.clock import DAY
from ..wording import counted, listed, number
from .adjusting import moments
from .settings import Assumption, Scenario


def future_times(data: Dataset, horizon: int) -> pd.DatetimeIndex:
    """The times that a forecast of arranged data covers."""
    return data.timeline.after(data.frame["time"].iloc[-1], horizon)


@cached
def future_values(data: Dataset, scenario: Scenario, horizon: int) -> pd.DataFrame:
    """`series, time` and each known-ahead column, with a row for each series and step."""
    times = future_times(data, horizon)
    index = pd.MultiIndex.from_product([data.names, times], names=["series", "time"])
    named = _steps_named((key for each in scenario.assumptions for key in each.typed), times, data.timeline)
    columns = {}
    for column in data.columns("known"):
        numeric = is_numeric(data, column)
        past = data.frame[column].astype(float if numeric else object).groupby(data.frame["series"], observed=True)
        filled = past.ffill().fillna(past.bfill()).to_numpy() if data.frame[column].hasnans else past.obj.to_numpy()
        given = in_file(data, column, index).to_numpy(filled.dtype).reshape(-1, horizon)
        each = []
        for (name, rows), own in zip(data.rows.items(), given, strict=True):
            assumed = scenario.assumption(column, name)
            values = _from_source(data, name, filled[rows], own, assumed)
            if numeric:
                values = values * (1 + assumed.percent / 100) + assumed.amount
            for key in named if assumed.typed else ():
                if key in assumed.typed:
                    values[named[key]] = _checked(assumed.typed[key], column, numeric)
            each.append(values)
        columns[column] = np.concatenate(each)
    return pd.DataFrame(columns, index).reset_index()


def _steps_named(keys: Iterable[str], times: pd.DatetimeIndex, timeline: Timeline) -> dict[str, Ints]:
    """The steps that each typed date names: those dated within it, or else the one that holds it.

    Later entries overrule earlier ones, so the widest dates come first and the steps' own names last.
    """
    if not (dates := dict.fromkeys(keys)):
        return {}
    own = pd.Series(np.arange(len(times))).groupby(moments(times, timeline)).indices
    clock, step, found = timeline.clock(times), timedelta(seconds=timeline.seconds), {}
    spans = [(key, *_edges(key)) for key in dates if key not in own]
    for key, start, end in sorted(spans, key=lambda span: span[1] - span[2]):
        if end < clock[0] - 2 * step or start > clock[-1] + 2 * step:
            continue
        if timeline.seconds >= DAY:
            inside = edits.within(Span(start=start.date(), end=end.date()), times, timeline)
        elif not (inside := (start <= clock) & (clock <= end)).any():
            inside = (clock <= start) & (start < clock + step)
        if inside.any():
            found[key] = np.flatnonzero(inside)
    return found | {key: own[key] for key in dates if key in own}


def _edges(date: str) -> tuple[pd.Timestamp, pd.Timestamp]:
    """The first and last seconds of a date. A period's own `start_time` overflows outside the years 1677 to 2262."""
    first, last = (pd.Timestamp(np.datetime64(pd.Period(date).asfreq("s", side).ordinal, "s")) for side in "SE")
    return first, last


def is_numeric(data: Dataset, column: str) -> bool:
    return bool(pd.api.types.is_numeric_dtype(data.frame[column]))


def in_file(data: Dataset, column: str, index: pd.MultiIndex) -> pd.Series:
    """The file's own future values of a column at each (series, time); NaN where it has none."""
    if data.future.empty or column not in data.future:
        return pd.Series(np.nan, index)
    given = data.future.astype({"series": object}).drop_duplicates(["series", "time"], keep="last")
    return given.set_index(["series", "time"])[column].reindex(index)


def _from_source(data: Dataset, name: str, past: np.ndarray, given: np.ndarray, assumed: Assumption) -> np.ndarray:
    horizon, numeric = len(given), past.dtype.kind == "f"
    if assumed.source == "constant":
        value = past[-1] if assumed.constant is None else _checked(assumed.constant, assumed.column, numeric)
        return np.full(horizon, value, past.dtype)
    if assumed.source == "forecast" and numeric:
        return _forecast_column(data.select(name), assumed.column, horizon).copy()
    lag = repeat_lag(data, len(past))
    repeated = past[len(past) - lag + np.arange(horizon) % lag]
    return np.where(pd.isna(given), repeated, given) if assumed.source == "file" else repeated


def _checked(value: float | str, column: str, numeric: bool) -> float | str:
    try:
        return float(value) if numeric else str(value)
    except ValueError:
        raise LagwiseError(f"'{column}' holds numbers, and a scenario gives it '{value}'. Type a number.") from None


@cached
def _forecast_column(data: Dataset, column: str, horizon: int) -> np.ndarray:
    frame = data.frame[["series", "time"]].assign(value=data.frame[column].astype(float))
    alone = Dataset(frame, About(target=column, timeline=data.timeline, arranged=True))
    plan = Plan.parse({"model": "auto", "folds": [Fold()], "horizon": horizon, "fallback": True})
    run = InProcess().run(backtest_work(alone, plan))
    if run.forecasts.empty:
        raise LagwiseError(f"'{column}' has too few values to forecast. Type its future values, or repeat them.")
    return np.asarray(run.forecasts["forecast"], float)


def assumed_in_words(data: Dataset, scenario: Scenario, horizon: int) -> tuple[str, ...]:
    """Where one series' future values come from, with a sentence for the columns that are alike in that."""
    sources: dict[str, list[str]] = {}
    for column in data.columns("known"):
        sources.setdefault(_source_in_words(data, scenario, column, horizon), []).append(column)
    return tuple(f"Future values of {listed(columns)}: {words}." for words, columns in sources.items())


def _source_in_words(data: Dataset, scenario: Scenario, column: str, horizon: int) -> str:
    name = data.names[0]
    assumed, times = scenario.assumption(column, name), future_times(data, horizon)
    typed = len({step for steps in _steps_named(assumed.typed, times, data.timeline).values() for step in steps})
    if typed == horizon:
        return "typed or uploaded"
    repeated = f"repeated from {repeat_span(data, len(data.series(name)))} earlier"
    given = int(in_file(data, column, pd.MultiIndex.from_product([[name], times])).notna().sum())
    partly = f"from the file for {counted(given, 'step')}, then {repeated}"
    words = [
        {
            "file": "from the file" if given == horizon else partly if given else repeated,
            "repeat": repeated,
            "forecast": "forecast by Auto" if is_numeric(data, column) else repeated,
            "constant": f"held at {'its last value' if assumed.constant is None else assumed.constant}",
        }[assumed.source]
    ]
    if assumed.percent:
        words.append(f"{'up' if assumed.percent > 0 else 'down'} {number(abs(assumed.percent))}%")
    if assumed.amount:
        words.append(f"{'plus' if assumed.amount > 0 else 'minus'} {number(abs(assumed.amount))}")
    if typed:
        words.append(f"with {counted(typed, 'value')} typed or uploaded")
    return ", ".join(words)


def out_of_range(data: Dataset) -> list[str]:
    """A note for each known-ahead column whose values in `data.future` leave what training saw."""
    notes = []
    for column in data.columns("known"):
        past, future = data.frame[column].dropna(), data.future[column].dropna()
        if not is_numeric(data, column):
            if len(unseen := future[~future.isin(past)]):
                notes.append(f"'{column}' takes the value '{unseen.iloc[0]}', which training never saw.")
        elif len(past):
            low, high = float(past.min()), float(past.max())
            if len(outside := future[(future < low) | (future > high)]):
                furthest = outside.iloc[int(np.argmax(np.maximum(low - outside, outside - high)))]
                notes.append(
                    f"'{column}' reaches {number(furthest)}, outside the {number(low)} to {number(high)} seen in "
                    "training, so the model has to guess at its effect."
                )
    return notes

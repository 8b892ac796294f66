"""Why this number: a forecast as parts that add up to it."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from ..arrays import Floats
from ..diagnostics.decomposition import stl_parts
from ..models.history import History
from ..wording import listed
from .adjusting import described, stages
from .forecast import Forecast, uses_columns
from .series import SeriesForecast
from .tables import alike

OTHER = "Other"
ESTIMATED = "This model gives no parts of its own, so these are estimated from its forecast and the history."
RECENT = 20_000
"""Parts are estimated from at most this many steps, or from three of the longest season."""


@dataclass(frozen=True)
class Explanation:
    """One series' parts."""

    table: pd.DataFrame
    """A column for each part, indexed by time over the history and the horizon."""
    horizon: int
    estimated: bool
    """The model gave no parts, so they were worked out from its forecast and the history."""

    @property
    def ahead(self) -> pd.DataFrame:
        return self.table.iloc[-self.horizon :]

    def sentence(self, step: int, when: str) -> str:
        """The largest parts at one step of the horizon, counted from 0, whose time is written `when`."""
        parts = self.written(self.ahead.iloc[step])
        sizes = self.ahead.iloc[step].abs()
        largest = sizes[sizes > 1e-4 * sizes.max()].nlargest(4).index
        opening = f"The forecast for {when} is {parts.iloc[-1]}."
        if len(largest) < 2:
            return opening
        return f"{opening} Its largest parts are {listed(f'{name} ({parts[name]})' for name in largest)}."

    @staticmethod
    def written(parts: pd.Series) -> pd.Series:
        """Some parts and then their sum, as text to the same decimals. Those after the first carry their sign."""
        values = np.append(parts, parts.sum())
        texts = alike(values, float(np.abs(values).max()), 4)
        signs = ["+" if value > 0 and 0 < place < len(parts) else "" for place, value in enumerate(values)]
        return pd.Series([sign + text for sign, text in zip(signs, texts, strict=True)], [*parts.index, ""])


def explain(result: Forecast, name: str | None = None) -> Explanation:
    """The model's own parts if it has any, then a part for each adjustment. What they leave over is `Other`."""
    one = result.one(name)
    horizon, parts = len(one.times), dict(one.detail.get("parts") or {})
    if estimated := not parts:
        history = _history(result, one)
        times, parts = history.all_times, _estimate(history, one.own)
    else:
        times = one.detail["times"].append(one.detail["future"])

    def add(title: str, ahead: Floats) -> None:
        if np.abs(ahead).max() > 1e-13 * np.abs(one.own).max():
            parts[title] = parts.get(title, 0.0) + np.concatenate([np.zeros(len(times) - horizon), ahead])

    add(OTHER, one.own - sum(part[-horizon:] for part in parts.values()))
    before = one.own
    for adjustment, after in zip(one.adjustments, stages(one.own, one.clock, one.adjustments), strict=True):
        add(described(adjustment), after - before)
        before = after
    first = next(iter(parts))
    used = {title: part for title, part in parts.items() if title == first or np.nan_to_num(part).any()}
    return Explanation(pd.DataFrame(used, times.rename("time")), horizon, estimated)


def _history(result: Forecast, one: SeriesForecast) -> History:
    """The recent history in the user's units, with the columns and events that the model was given."""
    data, recipe = result.data, result.recipe
    keep = max(RECENT, int(3 * max(recipe.periods or one.timeline.cycles.values(), default=0)))
    actual, known = one.actual.iloc[-keep:], None
    if not result.known_ahead.empty:
        past, future = data.frame.iloc[data.rows[one.name]], result.known_ahead
        both = [past.iloc[-keep:], future[future["series"] == one.name]]
        known = pd.concat([table[data.columns("known")] for table in both], ignore_index=True).ffill().bfill()
    return History(
        name=one.name,
        times=pd.DatetimeIndex(actual.index),
        values=actual.interpolate(limit_direction="both").fillna(float(one.own[0])).to_numpy(),
        observed=actual.notna().to_numpy(),
        future=one.times,
        timeline=one.timeline,
        known=known,
        events=recipe.events if uses_columns(result.model) else type(recipe.events)(),
        given_periods=recipe.periods,
    )


def _estimate(history: History, point: Floats) -> dict[str, Floats]:
    """Regressors by least squares on changes, then trend and seasons by STL.

    Each shape is carried into the horizon and scaled to the extent that the forecast follows it, so that a model which
    ignores a season is not credited with it.
    """
    length, horizon = len(history.values), len(point)
    if (np.ptp(point) == 0 and horizon > 1) or length < 8:
        level = history.values[-1] if length < 8 else point[0]
        return {"Level": np.full(length + horizon, level), "Trend": np.append(history.values, point) - level}
    effects = _effects(history)
    split = stl_parts(history.values - sum(effect[:length] for effect in effects.values()), history.periods)
    shapes = {
        history.season_name(period): np.append(season, np.resize(season[-round(period) :], horizon))
        for period, season in split.seasons.items()
    } | effects
    line = np.linalg.qr(np.vander(np.arange(horizon), min(2, horizon)))[0]
    if shapes and horizon > 2:
        ahead = np.column_stack([point, *(shape[length:] for shape in shapes.values())])
        bends = ahead - line @ (line.T @ ahead)
        bends /= np.abs(bends).max() or 1
        target, columns = bends[:, 0], bends[:, 1:]
        # Ridge towards 1, since a shape that is nearly straight over the horizon cannot be told from the trend.
        gram = columns.T @ columns + (0.01 * target @ target + 1e-9) * np.eye(len(shapes))
        weights = 1 + np.linalg.solve(gram, columns.T @ (target - columns.sum(axis=1)))
        for shape, weight in zip(shapes.values(), np.clip(weights, 0, 3), strict=True):
            shape[length:] *= weight
    rest = point - sum(shape[length:] for shape in shapes.values())
    level = split.trend[-1]
    trend = np.append(split.trend, line @ (line.T @ rest)) - level
    return {"Level": np.full(length + horizon, level), "Trend": trend, **shapes}


def _effects(history: History) -> dict[str, Floats]:
    """Each known-ahead column's effect against its average, and that of all holidays against an ordinary day."""
    table, length = history.regressors, len(history.values)
    if table.empty:
        return {}
    columns = table.to_numpy()
    changes = np.diff(columns[:length], axis=0)
    scales = np.linalg.norm(changes, axis=0)
    changes = changes / scales
    gram = changes.T @ changes + 0.01 * np.eye(len(scales))
    slopes = np.linalg.solve(gram, changes.T @ np.diff(history.values)) / scales
    effects: dict[str, Floats] = {}
    for name, column, slope in zip(table, columns.T, slopes, strict=True):
        holiday = name in history.holidays
        title = "Holidays and events" if holiday else f"Effect of {name}"
        effects[title] = effects.get(title, 0.0) + slope * (column - (0 if holiday else column[:length].mean()))
    return effects

"""Wild values and brief shocks, which must not come back as a season."""

import numpy as np
import pandas as pd

from ...arrays import Floats, Mask
from ...timeline.clock import DAY
from .profiles import by_cycle


def running_median(values: Floats, width: int) -> Floats:
    """The centred median of `width` values, or of those there are near the ends."""
    medians = pd.Series(values).rolling(width | 1, center=True, min_periods=1).median()
    return np.asarray(medians.ffill().bfill() if medians.hasnans else medians, float)


def usual_values(values: Floats, period: int) -> Floats:
    """A running median plus the median swing of each season over the nearest cycles."""
    width = max(period, 9) if period > 12 else max(2 * period, 9) if period < 12 else 13
    # A running median lags a slope at both ends, so the typical slope is taken out first.
    lag = period if len(values) >= 2 * period else 1
    line = np.nan_to_num(np.nanmedian(values[lag:] - values[:-lag])) / lag * np.arange(len(values))
    trend = line + running_median(values - line, width)
    if lag == 1:
        return np.asarray(trend)
    trend = line + running_median(values - line - _slot_medians(values - trend, period), width)
    return np.asarray(trend + _slot_medians(values - trend, period))


def _slot_medians(swings: Floats, period: int) -> Floats:
    table = by_cycle(swings, period)
    cycles = np.arange(len(table))
    width = min(7, len(table))
    near = table[np.clip(cycles - width // 2, 0, len(table) - width)[:, None] + np.arange(width)]
    ordered, count = np.sort(near, axis=1), np.isfinite(near).sum(axis=1, keepdims=True)
    low, high = (np.take_along_axis(ordered, middle, 1)[:, 0] for middle in ((count - 1) // 2, count // 2))
    # Of two middle values the smaller swing is taken: one spike in two cycles is then no season.
    return np.asarray(np.nan_to_num(np.clip(0, low, high)).ravel()[: len(swings)])


def without_spikes(values: Floats, period: int, limit: float) -> tuple[Floats, Mask]:
    """`values` with the usual value wherever one is over `limit` typical misses from it, and where that was.

    A value has to be wild both as a difference and, for positive data, as a ratio. A run of wild values that reaches
    the end may be a new level and is kept, unless it is a single value twice as far out.
    """
    if len(values) < 12:
        return values, np.zeros(len(values), bool)
    scores, positive = _scores(values, period), values.min() > 0
    if positive and scores.max() > limit:
        scores = np.minimum(scores, _scores(np.log(values), period))
    if 1 < period > len(values) / 3 and scores.max() > limit:
        # Of two cycles that disagree, the wild one is that which also stands out from its neighbours.
        scores = np.minimum(scores, _scores(values, 1))
    wild = scores > limit
    # The shoulders of a shock go with it.
    for _ in range(2):
        wild |= (scores > limit / 2) & (np.append(wild[1:], False) | np.append(False, wild[:-1]))
    # At the very end the running median joins a new level, so only that level's first values look wild.
    last = len(values) - 1 - int(np.argmax(wild[::-1]))
    if wild.any() and last >= len(values) - max(period, 9):
        before = values[np.flatnonzero(~wild[:last])[-3:]]
        wild[last:] |= len(before) > 0 and np.ptp(values[last:]) < abs(values[last] - before.mean()) / 3
    ending = int(np.argmin(wild[::-1]))
    if ending > 1 or (ending and scores[-1] < 2 * limit):
        wild[-ending:] = False
    if not wild.any():
        return values, wild
    return np.where(wild, _usual_without(values, wild, period), values), wild


def _usual_without(values: Floats, wild: Mask, period: int) -> Floats:
    positive = values.min() > 0
    usual = usual_values(np.where(wild, np.nan, np.log(values) if positive else values), period)
    return np.asarray(np.maximum(np.exp(usual) if positive else usual, values.min()))


def without_shocks(values: Floats, seasons: dict[str, float], seconds: float) -> tuple[Floats, Mask]:
    """Daily or weekly `values` with past spells of a month or more at a wild level moved back to the usual one.

    Such a spell is too long to be a spike among days, so it is looked for among the means of the year's twelfths.
    """
    year = seasons.get("Yearly season")
    if year is None or not DAY <= seconds <= 7 * DAY:
        return values, np.zeros(len(values), bool)
    months = (np.arange(len(values))[::-1] * 12 / year).astype(int)
    months = months[0] - months
    means = np.bincount(months, values) / np.bincount(months)
    calm, wild = without_spikes(means, 12, 8)
    wild[-2:] = False
    if not wild.any():
        return values, wild[months]
    # A yearly peak that falls now in one twelfth and now in the next sways their means too. So the level is compared
    # day by day with that of other years, give or take a week, which also finds the spell's edges.
    week = 7 if seconds == DAY else 1
    level, spell = running_median(values, week), (np.convolve(wild, np.ones(3), "same") > 0)[months]
    usual = _usual_without(level, spell, round(year))
    near = pd.Series(usual).rolling(2 * week + 1, center=True, min_periods=1)
    misses, gaps = level - np.clip(level, near.min().to_numpy(), near.max().to_numpy()), means - calm
    wild &= np.bincount(months, misses) / np.bincount(months) * gaps > gaps**2 / 2
    largest = pd.Series(np.abs(misses)).groupby(months).max().to_numpy()
    spell = (np.convolve(wild, np.ones(3), "same") > 0)[months]
    spell &= np.abs(misses) > 0.3 * largest[wild].min(initial=np.inf)
    moved = values * usual / level if level.min() > 0 else values + usual - level
    return np.where(spell, moved, values), spell


def _scores(values: Floats, period: int) -> Floats:
    misses = np.abs(values - usual_values(values, period))
    # Medians fit some values exactly, so the misses alone understate the noise.
    changes = np.diff(values[period:] - values[:-period] if 1 < period < len(values) - 4 else values)
    typical = max(np.quantile(misses, 0.8) / 1.28, np.quantile(np.abs(changes), 0.6) / 0.84 / 2)
    local = pd.Series(misses).rolling(max(25, 2 * period) | 1, center=True, min_periods=1).quantile(0.6).to_numpy()
    return np.asarray(misses / np.maximum(np.maximum(typical, local / 0.84), 1e-3 * values.std() + 1e-300))

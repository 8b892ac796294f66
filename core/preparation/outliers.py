"""Outliers, judged on what is left after the trend and the seasons."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from ..arrays import Floats, Ints, Mask, runs
from .expectation import expect, interpolated, running_median

FEWEST = 8
STRETCH = 41
"""The values that it takes to tell that a stretch, or a place in the season, is noisier than the rest."""


@dataclass(frozen=True)
class Outliers:
    """Each array is as long as the series."""

    mask: Mask
    expected: Floats
    low: Floats
    high: Floats
    scores: Floats
    """The remainder in robust standard deviations; 0 where a value is missing or cannot be judged."""


def find_outliers(values: Floats, periods: tuple[float, ...], limit: float = 4.0, year: float = 0) -> Outliers:
    """The values more than `limit` robust standard deviations from what trend and seasons lead one to expect.

    Gaps are NaN. A lasting change of level is no outlier, nor is a bend in a smooth curve, nor a noisy stretch or time
    of day. Given the steps in a `year`, nor is a peak that comes back each year, even in a history too short to show a
    season. Where most values are zero, the zeros are kept and the other values are judged against each other.
    """
    if np.count_nonzero(values == 0) > np.count_nonzero(~np.isnan(values)) / 2:
        values, periods = np.where(values == 0, np.nan, values), ()
    present = ~np.isnan(values)
    if np.count_nonzero(present) < FEWEST:
        return Outliers(np.zeros(len(values), bool), values, values, values, np.zeros(len(values)))
    periods = tuple(period for period in periods if 2 * period <= len(values))
    # The trend follows any long, smooth cycle by itself.
    periods = tuple(period for period in periods if period <= 20 * periods[0] and not (period > 100 and period % 1))
    # Over a few years, a peak comes back after 52 weeks exactly, and 52.18 would put it in the neighbouring place.
    periods = tuple(round(each) if abs(each - round(each)) * len(values) < each else each for each in periods)
    parts = expect(values, periods, max(21, int(2 * min(periods, default=0))))
    centre = parts.trend + parts.season + _local_median(parts.remainder)
    remainder = np.where(present, parts.values - centre, 0)
    usual = _spread(remainder[present], parts.remainder[present], np.count_nonzero(present) / max(periods, default=1))
    usual = max(usual, 1e-6 * float(np.nanmax(np.abs(parts.values - np.nanmean(parts.values)))))
    usual = max(usual, 1e-12 * float(np.nanmax(np.abs(parts.values))), 1e-300)
    spread = np.maximum(usual, _nearby_spread(np.where(present, np.abs(remainder), np.nan), periods))
    # The trend rounds off a jump in the level, which a plain running median follows.
    stepwise = parts.season + _local_median(parts.values - parts.season)
    near = np.abs(parts.values - stepwise) <= limit * spread
    centre = np.where(near & (np.abs(remainder) > limit * spread), stepwise, centre)
    remainder = np.where(present, parts.values - centre, 0)
    low, high = (parts.unscaled(centre + side * limit * spread) for side in (-1, 1))
    expected = parts.unscaled(centre)
    if parts.logged:
        # A count of 1 where 5 is expected is a large ratio, but smaller than the series' everyday misses.
        least = limit * np.nanmedian(np.abs(values - expected))
        low, high = np.minimum(low, expected - least), np.maximum(high, expected + least)
    mask, scores = (values < low) | (values > high), remainder / spread
    spared = np.zeros(len(values), bool)
    spared[present] = _smoothly_reached(mask[present], (parts.values - parts.season)[present], remainder[present])
    if year >= 4:
        spared[_recurring(np.flatnonzero(mask), np.where(present, remainder / usual, np.nan), year, limit)] = True
    mask[spared], low[spared], high[spared] = False, np.fmin(low, values)[spared], np.fmax(high, values)[spared]
    return Outliers(mask, expected, low, high, np.where(mask, scores, np.clip(scores, -limit, limit)))


def _smoothly_reached(mask: Mask, values: Floats, misses: Floats) -> Mask:
    """The runs of `mask` around which no change of slope is half their largest miss. A spike's is all of it."""
    turns, smooth = np.pad(np.abs(np.diff(values, 2)), 1), np.zeros(len(mask), bool)
    for start, stop in runs(mask):
        smooth[start:stop] = turns[max(start - 1, 0) : stop + 1].max() < np.abs(misses[start:stop]).max() / 2
    return smooth


def _recurring(places: Ints, scores: Floats, year: float, limit: float) -> Ints:
    """The `places` that most of the two years on either side echo, to within a step, with a third of their score.

    In daily data a lone echo needs two thirds, since two storms can fall on one date.
    """
    centres = places[:, None] + np.round(np.array([-2, -1, 1, 2]) * year).astype(int)
    slack = np.arange(-1, 2) if year > 50 else np.zeros(1, int)
    around = np.append(scores, np.nan)[(centres[..., None] + slack).clip(-1, len(scores))]
    echoes = np.fmax.reduce(around * np.sign(scores[places])[:, None, None], axis=2)
    years = np.isfinite(echoes).sum(axis=1)
    least = np.abs(scores[places]) * np.where((years == 1) & (year > 100), 2 / 3, 1 / 3)
    strong = echoes > np.maximum(limit / 2, least)[:, None]
    return np.asarray(places[2 * strong.sum(axis=1) > years])


def _nearby_spread(misses: Floats, periods: tuple[float, ...]) -> Floats:
    """The standard deviation in each step's own stretch of time, or at its place in the shortest season if larger."""
    from scipy.ndimage import percentile_filter

    present, spread = ~np.isnan(misses), np.zeros(len(misses))
    if np.count_nonzero(present) >= 2 * STRETCH:
        spread[present] = percentile_filter(misses[present], 75, STRETCH, mode="mirror") / 1.15
    if periods and len(misses) >= STRETCH * (period := min(periods)):
        phases = (np.arange(len(misses)) % period).astype(int)
        spread = np.fmax(spread, pd.Series(misses).groupby(phases).quantile(0.9).to_numpy()[phases] / 1.645)
    return spread


def _local_median(values: Floats) -> Floats:
    present, medians = ~np.isnan(values), values.copy()
    medians[present] = running_median(values[present], 9)
    return interpolated(medians)


def _spread(remainder: Floats, raw: Floats, cycles: float) -> float:
    """A standard deviation from the 90th percentile, which a few outliers do not move.

    The fit has seen the values that it is judged on, so the figure is raised by the share of them that the seasons
    used up, and is never below what the steps from one value to the next imply.
    """
    around = np.quantile(np.abs(remainder), 0.9) / 1.645
    between = np.quantile(np.abs(np.diff(raw)), 0.75) / 1.15 / np.sqrt(2)
    return float(max(around, between) * (1 + 1 / cycles))

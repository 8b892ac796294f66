"""What a series would have been at each step, from its trend and seasons, despite gaps and spikes.

The backfitting follows MSTL (Bandara, Hyndman and Bergmeir, 2021), with medians across neighbouring cycles for the
seasons, so that gaps of any length need no first guess.
"""

from dataclasses import dataclass

import numpy as np

from ..arrays import Floats

NEIGHBOURS = 4
"""The cycles either side that a season's value is the median of."""
ROUNDS = 3


@dataclass(frozen=True)
class Expectation:
    """The parts of a series, or of its logarithm if the swings grow with the level."""

    values: Floats
    trend: Floats
    season: Floats
    logged: bool

    @property
    def remainder(self) -> Floats:
        return self.values - self.trend - self.season

    def unscaled(self, values: Floats) -> Floats:
        return np.exp(values) if self.logged else values


def expect(values: Floats, periods: tuple[float, ...], window: int) -> Expectation:
    """The trend, over `window` steps, and the seasons, on the scale that makes `values` likelier."""
    plain = Expectation(values, *_backfit(values, periods, window), logged=False)
    if not 0 < 1.5 * np.nanmin(values) < np.nanmax(values):
        return plain
    logs = np.log(values)
    logged = Expectation(logs, *_backfit(logs, periods, window), logged=True)
    # With Laplace errors, the likelihoods compare as the mean errors do, once that of the logs has its Jacobian.
    better = np.nanmean(np.abs(logged.remainder)) * np.exp(np.nanmean(logs)) < np.nanmean(np.abs(plain.remainder))
    return logged if better else plain


def interpolated(values: Floats) -> Floats:
    """Straight lines across the gaps, level beyond the ends."""
    present = np.flatnonzero(~np.isnan(values))
    return np.interp(np.arange(len(values)), present, values[present])


def running_median(values: Floats, window: int) -> Floats:
    from scipy.ndimage import median_filter

    return np.asarray(median_filter(values, size=min(window, len(values) - 1 + len(values) % 2), mode="mirror"))


def _backfit(values: Floats, periods: tuple[float, ...], window: int) -> tuple[Floats, Floats]:
    seasons = np.zeros((len(periods), len(values)))
    trend = _local_line(_despiked(values), window)
    for _ in range(ROUNDS if periods else 0):
        for season, period in zip(seasons, periods, strict=True):
            season[:] = _across_cycles(values - trend - seasons.sum(0) + season, period)
            # A long cycle has few repeats to average, so it borrows from neighbouring steps.
            if period > 100 and (period % 1 or period > 20 * periods[0]):
                season[:] = _local_line(season, int(period / 12))
        trend = _local_line(_despiked(values - seasons.sum(0)), window)
    return trend, seasons.sum(0)


def _despiked(values: Floats) -> Floats:
    present = ~np.isnan(values)
    seen = values[present]
    if len(seen) < 3:
        return values
    middle, reach = running_median(seen, 9), 4 * np.quantile(np.abs(np.diff(seen)), 0.75)
    result = values.copy()
    result[present] = np.where(np.abs(seen - middle) > reach, middle, seen)
    return result


def _local_line(values: Floats, window: int) -> Floats:
    """A local linear fit with tricube weights at each value, joined by straight lines across gaps."""
    from scipy.signal import oaconvolve

    present, half, centre = ~np.isnan(values), max(2, min(window // 2, len(values))), np.nanmean(values)
    along = np.arange(-half, half + 1) / (half + 1)
    weights = (1 - np.abs(along) ** 3) ** 3
    centred = np.where(present, values - centre, 0)
    w0, w1, w2 = (oaconvolve(present * 1.0, weights * along**power, "same") for power in range(3))
    y0, y1 = (oaconvolve(centred, weights * along**power, "same") for power in range(2))
    # The small ridge turns the line into a mean where a value stands alone.
    w2 = w2 + 1e-9
    with np.errstate(all="ignore"):
        return interpolated(np.where(present, centre + (w2 * y0 - w1 * y1) / (w0 * w2 - w1**2), np.nan))


def _across_cycles(values: Floats, period: float) -> Floats:
    """At each step, the median of the same phase in the nearest cycles that have it."""
    steps = np.arange(len(values))
    cycle, phase = (steps // period).astype(int), (steps % period).astype(int)
    table = np.full((cycle[-1] + 1, int(np.ceil(period))), np.nan)
    table[cycle, phase] = values
    # With each phase's values moved to the top of its column, the nearest cycles are the neighbouring rows.
    present = ~np.isnan(table)
    counts, size = present.sum(0), min(2 * NEIGHBOURS + 1, len(table))
    packed = np.take_along_axis(table, np.argsort(~present, axis=0, kind="stable"), 0)
    windows = np.sort(np.lib.stride_tricks.sliding_window_view(packed, size, axis=0), axis=-1)
    first = np.clip(present.cumsum(0) - 1 - NEIGHBOURS, 0, np.maximum(counts - size, 0))[cycle, phase]
    used = np.minimum(counts, size)[phase]
    low, high = windows[first, phase, np.maximum(used - 1, 0) // 2], windows[first, phase, used // 2]
    # Of only two values, one may be a spike: the one nearer to no season is the safer.
    season = np.where(used == 2, np.clip(0, low, high), (low + high) / 2)
    return interpolated(season)

"""STL for long series. Without robust weights each smooth is a fixed filter, which is far quicker to apply at once."""

import math

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from ..arrays import Floats, Ints

PASSES = 2


def jump(window: int) -> int:
    """The steps between the places at which a smooth is computed."""
    return math.ceil(window / 10)


def filtered_stl(
    values: Floats, period: int, degree: int, seasonal: int, trend: int, low_pass: int
) -> tuple[Floats, Floats]:
    """The season and trend of Cleveland's Fortran, given the season's degree and the three windows, which are odd."""
    level = np.zeros(len(values))
    for _ in range(PASSES):
        cycles = averaged = _cycles(values - level, period, seasonal, degree)
        for width in (period, period, 3):
            totals = np.cumsum(np.append(0, averaged - cycles[0]))
            averaged = cycles[0] + (totals[width:] - totals[:-width]) / width
        season = cycles[period:-period] - _smoothed(averaged, low_pass, 1)
        level = _smoothed(values - season, trend, 1)
    return season, level


def _cycles(values: Floats, period: int, window: int, degree: int) -> Floats:
    """Each place in the cycle smoothed along the cycles, with one more cycle before the values and one after."""
    count, extra = divmod(len(values), period)
    table = np.resize(values, (count + 1, period))
    smooth = np.empty((count + 3, period))
    for places, length in ((slice(extra), count + 1), (slice(extra, None), count)):
        own = table[:length, places].T
        smooth[1 : length + 1, places] = _smoothed(own, window, degree).T
        smooth[[0, length + 1], places] = _fitted(own, np.array([-1, length]), window, degree).T
    return smooth.ravel()[: len(values) + 2 * period]


def _smoothed(values: Floats, window: int, degree: int) -> Floats:
    """LOESS along the last axis, at every `jump`, with straight lines between."""
    length = values.shape[-1]
    at = np.append(np.arange(0, length - 1, jump(window)), length - 1)
    fits, gaps = _fitted(values, at, window, degree), np.diff(at)
    shares = np.arange(jump(window)) / gaps[:, None]
    lines = (fits[..., :-1, None] + np.diff(fits)[..., None] * shares)[..., shares < 1]
    return np.concatenate([lines, fits[..., -1:]], axis=-1)


def _fitted(values: Floats, at: Ints, window: int, degree: int) -> Floats:
    """The local fits at some steps of the last axis. All that are away from the ends share one filter."""
    length = values.shape[-1]
    size = min(window, length)
    starts = np.clip(at - size // 2, 0, length - size)
    windows, fits = sliding_window_view(values, size, axis=-1), np.empty((*values.shape[:-1], len(at)))
    for place in np.unique(at - starts):
        offsets, own = np.arange(size) - place, at - starts == place
        distances = np.abs(offsets) / (np.abs(offsets).max() + (window - size) // 2)
        weights = np.where(distances > 0.999, 0, np.where(distances > 0.001, (1 - distances**3) ** 3, 1))
        weights /= weights.sum()
        centre = weights @ offsets
        # The original fits no slope to a window that is a tiny share of the series.
        if degree and (spread := weights @ (offsets - centre) ** 2) > (0.001 * (length - 1)) ** 2:
            weights *= 1 - centre * (offsets - centre) / spread
        fits[..., own] = windows[..., starts[own], :] @ weights
    return fits

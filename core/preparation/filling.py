"""Filling the gaps in one history."""

import warnings

import numpy as np
import pandas as pd

from ..arrays import Floats
from ..diagnostics.periods import find_periods
from ..errors import LagwiseError
from ..timeline import Timeline
from .expectation import expect, interpolated
from .settings import Fill

FILLS: dict[Fill, str] = {
    "auto": "the seasonal pattern, or a straight line if there is none",
    "forward": "the value before",
    "backward": "the value after",
    "mean": "the mean",
    "zero": "zero",
    "linear": "a straight line",
    "spline": "a smooth curve",
    "seasonal": "the seasonal pattern",
    "kalman": "a Kalman smoother",
}
KALMAN_STEPS = 100_000


def seasons_of(values: Floats, timeline: Timeline, given: tuple[float, ...] | None) -> tuple[float, ...]:
    """The given periods that fit twice in a history with gaps, or those found in it."""
    if given is None:
        return find_periods(interpolated(values), timeline)
    return tuple(sorted(period for period in given if 2 * period <= len(values)))


def fill(values: Floats, method: Fill, timeline: Timeline, given: tuple[float, ...] | None = None) -> Floats:
    """`values` with an estimate for each NaN. A series with no negative value gets none."""
    missing = np.isnan(values)
    if not missing.any():
        return values
    if method in ("forward", "backward"):
        series = pd.Series(values)
        return np.array(series.ffill().bfill() if method == "forward" else series.bfill().ffill())
    if method in ("mean", "zero"):
        return np.where(missing, np.nanmean(values) if method == "mean" else 0.0, values)
    if method == "linear" or np.count_nonzero(~missing) < 4 or np.nanmin(values) == np.nanmax(values):
        return interpolated(values)
    if method == "spline":
        return _spline(values)
    periods = seasons_of(values, timeline, given)
    if method == "seasonal" and not periods:
        periods = seasons_of(values, timeline, tuple(timeline.cycles.values()))[:1]
    if method != "kalman" and not periods:
        return interpolated(values)
    parts = expect(values, periods, int(3 * max(periods, default=10)))
    level = _kalman(parts.values - parts.season) if method == "kalman" else parts.trend + _bridged(parts.remainder)
    estimate = parts.unscaled(level + parts.season)
    return np.where(missing, np.maximum(estimate, 0) if np.nanmin(values) >= 0 else estimate, values)


def _spline(values: Floats) -> Floats:
    """A monotone cubic spline (Fritsch and Butland, 1984), which does not overshoot in a long gap."""
    from scipy.interpolate import PchipInterpolator

    present = np.flatnonzero(~np.isnan(values))
    steps = np.clip(np.arange(len(values)), present[0], present[-1])
    return np.where(np.isnan(values), PchipInterpolator(present, values[present])(steps), values)


def _bridged(remainder: Floats) -> Floats:
    """The remainder's expectation in each gap, as an AR(1) process, given the values either side."""
    energy = np.nanmean(remainder**2)
    pairs = (remainder[1:] * remainder[:-1])[~np.isnan(np.diff(remainder))]
    rho = float(np.clip(pairs.mean() / energy, 0, 0.9999)) if len(pairs) and energy > 0 else 0.0
    present, gaps = np.flatnonzero(~np.isnan(remainder)), np.flatnonzero(np.isnan(remainder))
    known, following = np.pad(remainder[present], 1), np.searchsorted(present, gaps)
    places = np.concatenate([[-np.inf], present, [np.inf]])
    before, after = rho ** (gaps - places[following]), rho ** (places[following + 1] - gaps)
    result = remainder.copy()
    weighted = before * (1 - after**2) * known[following] + after * (1 - before**2) * known[following + 1]
    result[gaps] = weighted / (1 - (before * after) ** 2)
    return result


def _kalman(values: Floats) -> Floats:
    """The smoothed level of a local linear trend (Harvey, 1989), with variances from the last 1,000 values."""
    from statsmodels.tsa.statespace.structural import UnobservedComponents

    if len(values) > KALMAN_STEPS:
        raise LagwiseError(f"The Kalman fill takes up to {KALMAN_STEPS:,} steps. Choose the seasonal fill.")
    centre, scale = np.nanmean(values), np.nanstd(values) or 1.0
    scaled = (values - centre) / scale
    recent = scaled[np.flatnonzero(~np.isnan(scaled))[-1_000:][0] :]
    with warnings.catch_warnings(action="ignore"):
        variances = UnobservedComponents(recent, "lltrend").fit(disp=False, return_params=True)
        smoothed = UnobservedComponents(scaled, "lltrend").smooth(variances, return_ssm=True)
    return np.asarray(centre + scale * smoothed.smoothed_state[0])

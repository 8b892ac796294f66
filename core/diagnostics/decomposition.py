"""A series as trend, seasons and remainder."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..arrays import Floats
from .profiles import phase_means, running_mean
from .stl_filters import filtered_stl, jump

EXACT_UP_TO = 2_000
"""Longer series take STL's own short cut: each smooth is computed at every tenth of its window, and interpolated."""
FEW_CYCLES = 5
LONG_PERIOD = 200


@dataclass(frozen=True)
class Parts:
    """Additive parts, which sum to the series."""

    trend: Floats
    seasons: dict[float, Floats]
    """By period, shortest first."""
    remainder: Floats

    @property
    def seasonal(self) -> Floats:
        return sum(self.seasons.values(), np.zeros(len(self.trend)))

    def strength(self, part: Floats) -> float:
        """From 0 to 1: 1 − Var(remainder) / Var(part + remainder), after Wang, Smith and Hyndman (2006)."""
        total = np.var(part + self.remainder)
        return max(0.0, float(1 - np.var(self.remainder) / total)) if total > 1e-24 * np.mean(self.trend**2) else 0.0


def usable_periods(periods: Sequence[float], length: int) -> list[float]:
    """The periods with two full cycles in `length` steps, shortest first."""
    return sorted({period for period in periods if period >= 2 and 2 * round(period) <= length})


def stl_parts(
    values: Floats, periods: Sequence[float], robust: bool = False, window: int | None = None, exact: bool = False
) -> Parts:
    """STL (Cleveland et al., 1990), or MSTL (Bandara et al., 2021) for several periods. `values` have no gaps.

    `window` is the number of cycles that a season is averaged over: 11, 15, 19… for successive periods unless given.
    Periods are rounded to whole steps; those without two cycles are left out, and with none the trend is a LOESS.
    `exact` turns off the short cut for long series and the steadying of seasons that have few cycles.
    """
    periods = usable_periods(periods, len(values))
    if not periods:
        trend = _plain_trend(values, robust)
        return Parts(trend, {}, values - trend)
    seasons = {period: np.zeros(len(values)) for period in periods}
    adjusted = values
    for _ in range(min(2, len(periods))):
        for place, period in enumerate(periods):
            adjusted = adjusted + seasons[period]
            seasons[period], trend = _stl(adjusted, round(period), (window or 11 + 4 * place) | 1, robust, exact)
            adjusted = adjusted - seasons[period]
    return Parts(trend, seasons, adjusted - trend)


def classical_parts(values: Floats, periods: Sequence[float], multiplicative: bool = False) -> Parts:
    """A centred moving average for the trend, and a fixed shape for each season. Multiplicative parts come as logs.

    The average can't reach the first and last half cycle, where the trend is held level.
    """
    periods = usable_periods(periods, len(values))
    width = round(periods[-1]) if periods else max(3, len(values) // 10) | 1
    trend = running_mean(values, width)
    inside = np.zeros(len(values))
    inside[width // 2 : len(values) - width // 2] = 1
    left = values / trend if multiplicative else values - trend
    seasons = {}
    for period in periods:
        steps = round(period)
        shape = phase_means(left * inside, steps) / phase_means(inside, steps)
        seasons[period] = shape / shape[:steps].mean() if multiplicative else shape - shape[:steps].mean()
        left = left / seasons[period] if multiplicative else left - seasons[period]
    if multiplicative:
        return Parts(np.log(trend), {period: np.log(shape) for period, shape in seasons.items()}, np.log(left))
    return Parts(trend, seasons, left)


def _stl(values: Floats, period: int, window: int, robust: bool, exact: bool) -> tuple[Floats, Floats]:
    quick = not exact and len(values) > EXACT_UP_TO
    # A line through two or three cycles fits their noise exactly, and leaves no remainder.
    few = not exact and len(values) < FEW_CYCLES * period
    windows = {
        "seasonal": window,
        "trend": math.ceil(1.5 * period / (1 - 1.5 / window)) | 1,
        "low_pass": period + 1 | 1,
    }
    if quick and not robust:
        season, trend = filtered_stl(values, period, 0 if few else 1, **windows)
    else:
        from statsmodels.tsa.seasonal import STL

        jumps = {f"{name}_jump": jump(size) for name, size in windows.items()} if quick else {}
        model = STL(values, period, seasonal_deg=0 if few else 1, robust=robust, **windows, **jumps)
        fit = model.fit(inner_iter=1, outer_iter=6) if quick else model.fit()
        season, trend = np.asarray(fit.seasonal), np.asarray(fit.trend)
    if few and period > LONG_PERIOD:
        # Each day of the year has been seen only a few times, so it borrows from its neighbours.
        season = running_mean(running_mean(season, period / 24), period / 24)
    return season, trend


def _plain_trend(values: Floats, robust: bool) -> Floats:
    from ..smoothing.loess import Loess

    smoother = Loess(span=min(1, max(0.3, 12 / len(values))), degree=1, robust=robust)
    return smoother.apply(np.arange(len(values), dtype=float), values)

"""How much to smooth, by cross-validation that allows for autocorrelated noise."""

import math
from functools import cache

import numpy as np

from ..arrays import Floats, Mask
from ..diagnostics.correlation import acf
from ..diagnostics.profiles import running_mean, without_season
from .contract import Smoother, bridged

MOST_POINTS = 20_000
"""A longer series is judged by its latest stretch."""
FOLDS = 4
FADED = 0.03


def dependence(values: Floats) -> int:
    """How many steps either side of a value share its noise: until an AR(1) has faded.

    Its coefficient is read from the variance of two-step changes against one-step changes, around a broad moving
    mean, since a trend hardly touches those.
    """
    filled = bridged(values)
    left = filled - running_mean(filled, max(5, len(filled) // 10))
    one, two = np.var(left[1:] - left[:-1]), np.var(left[2:] - left[:-2])
    memory = float(np.clip(two / one - 1, 1e-9, 0.99)) if one > 0 else 1e-9
    reach = min(math.floor(math.log(FADED) / math.log(memory)), len(values) // 25)
    # A deep trough in the ACF is a cycle, which is signal, and which a wide gap would hide altogether.
    correlations = acf(left, max(1, 3 * reach)).values
    return min(reach, int(correlations.argmin()) // 4) if correlations.min() < -0.4 else reach


def suggest(smoother: Smoother, x: Floats, values: Floats, period: int = 1) -> Smoother:
    """The smoother with the amount that best predicts values whose neighbours are hidden too (Chu and Marron, 1991).

    Leaving out one value at a time would reward tracing the noise, which its neighbours share.
    """
    if len(values) > MOST_POINTS:
        latest = suggest(smoother, x[-MOST_POINTS:], values[-MOST_POINTS:], period)
        return latest.stretched(len(values) / MOST_POINTS)
    known = int(np.sum(~np.isnan(values)))
    options = [smoother.replace(**{smoother.amount: amount}) for amount in smoother.amounts(known)]
    if known < 12:
        return options[len(options) // 2]
    filled = bridged(values)
    season = filled - without_season(filled, period) if period > 1 else np.zeros(len(values))
    adjusted = values - season
    gap = dependence(adjusted)
    folds = _folds(len(values), gap, smoother.looks_ahead)[: max(1, 16_000 // known)]

    @cache
    def score(at: int) -> float:
        if smoother.follows_season:
            return _error(options[at], x, values, 0, period, folds)
        # The season is meant to be left behind, so whatever gets through counts as error.
        leak = options[at].apply(x, season) if period > 1 else 0
        return _error(options[at], x, adjusted, leak, period, folds)

    coarse = range(len(options) - 1, -1, -4)
    best = min(coarse, key=score)
    tried = {*coarse, *range(max(best - 3, 0), min(best + 4, len(options)))}
    # Scores within one independent value's worth of the best differ by chance, and the smoother curve is then safer.
    close = min(map(score, tried)) * (1 + (2 * gap + 1) / known)
    chosen: int = max(at for at in tried if score(at) <= close)
    return options[chosen]


def _folds(length: int, gap: int, two_sided: bool) -> list[tuple[Mask, Mask]]:
    """For each fold, the values hidden and those of them that are scored: the ones farthest from a visible value."""
    width = 2 * gap + 1 + 2 * (gap // 3)
    blocks, within = np.divmod(np.arange(length), width)
    middle = np.abs(within - width // 2) <= gap // 3 if two_sided else (within >= gap) & (within <= gap + gap // 2)
    # At the very ends a hidden block leaves only extrapolation, which says nothing of the smooth within.
    inner = (blocks > 0) & (blocks < blocks[-1])
    return [(hidden, hidden & middle) for fold in range(FOLDS) for hidden in [inner & (blocks % FOLDS == fold)]]


def _error(
    smoother: Smoother, x: Floats, values: Floats, leak: Floats | float, period: int, folds: list[tuple[Mask, Mask]]
) -> float:
    """The mean squared miss, wild ones capped; infinite if the smoother often can't reach the scored values."""
    misses = []
    for hidden, scored in folds:
        smooth = smoother.apply(x, np.where(hidden, np.nan, values), period)
        misses.append(np.abs(smooth + leak - values)[scored & ~np.isnan(values)])
    pooled = np.concatenate(misses)
    if not len(pooled) or np.isnan(pooled).mean() >= 0.05:
        return math.inf
    return float(np.nanmean(np.minimum(pooled, 6 * np.nanmean(pooled)) ** 2))

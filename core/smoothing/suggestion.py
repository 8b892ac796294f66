"""How much to smooth, by cross-validation that allows for autocorrelated noise."""

import math

import numpy as np

from ..arrays import Floats, Mask
from ..diagnostics.profiles import running_mean
from .contract import Smoother, bridged

MOST_POINTS = 20_000
"""A longer series is judged by its latest stretch."""
FOLDS = 4


def dependence(values: Floats, period: int = 1) -> int:
    """How many steps either side of a value share its noise: until an AR(1) fades to 5%, or half a season.

    The AR(1) coefficient is read from the variance of two-step changes against one-step changes, around a broad
    moving mean, since a trend hardly touches those.
    """
    filled = bridged(values)
    left = filled - running_mean(filled, max(5, len(filled) // 10))
    one, two = np.var(left[1:] - left[:-1]), np.var(left[2:] - left[:-2])
    memory = float(np.clip(two / one - 1, 1e-9, 0.99)) if one > 0 else 1e-9
    fading = math.floor(math.log(0.05) / math.log(memory))
    return max(min(fading, len(values) // 20), min(period // 2, len(values) // 8))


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
    # A smoother that follows the season needs only the noise hidden from it.
    gap = dependence(values, 1 if smoother.follows_season else period)
    folds = _folds(len(values), gap, smoother.looks_ahead)
    scores: dict[int, float] = {}

    def score(at: int) -> float:
        if at not in scores:
            scores[at] = _error(options[at], x, values, period, folds)
        return scores[at]

    # A coarse pass, then a fine one around the best. Ties go to the heavier smoothing.
    best = min(range(len(options) - 1, -1, -4), key=score)
    return options[min(range(min(best + 3, len(options) - 1), max(best - 4, -1), -1), key=score)]


def _folds(length: int, gap: int, two_sided: bool) -> list[tuple[Mask, Mask]]:
    """For each fold, the values hidden and those of them that are scored: the ones farthest from a visible value."""
    width = 2 * gap + 1 + 2 * (gap // 3)
    blocks, within = np.divmod(np.arange(length), width)
    middle = np.abs(within - width // 2) <= gap // 3 if two_sided else (within >= gap) & (within <= gap + gap // 2)
    # At the very ends a hidden block leaves only extrapolation, which says nothing of the smooth within.
    inner = (blocks > 0) & (blocks < blocks[-1])
    return [(hidden, hidden & middle) for fold in range(FOLDS) for hidden in [inner & (blocks % FOLDS == fold)]]


def _error(smoother: Smoother, x: Floats, values: Floats, period: int, folds: list[tuple[Mask, Mask]]) -> float:
    """The mean absolute error over the scored values; infinite if the smoother often can't reach them."""
    misses = []
    for hidden, scored in folds:
        smooth = smoother.apply(x, np.where(hidden, np.nan, values), period)
        misses.append(np.abs(smooth - values)[scored & ~np.isnan(values)])
    pooled = np.concatenate(misses)
    return float(np.nanmean(pooled)) if len(pooled) and np.isnan(pooled).mean() < 0.05 else math.inf

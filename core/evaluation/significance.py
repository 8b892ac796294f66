"""Whether a difference between two models is more than luck."""

import numpy as np

from ..arrays import Floats

FEWEST_FOLDS = 3
"""Folds that do not overlap. With fewer, the test is not run."""


def diebold_mariano(differences: Floats, overlap: int = 1) -> float:
    """The two-sided p-value that the mean of `differences`, one loss difference an origin, is zero; NaN for too few.

    The test of Diebold and Mariano (1995), with the small-sample correction and t distribution of Harvey, Leybourne
    and Newbold (1997). `overlap` is their h, counted in origins. The variance is never taken to be less than that of
    independent differences: on few folds the sample autocovariances often shrink it, even below zero, by chance.
    """
    from scipy.special import stdtr

    count = len(differences)
    if count < FEWEST_FOLDS * overlap:
        return np.nan
    mean = differences.mean()
    centred = differences - mean
    covariances = [centred[lag:] @ centred[: count - lag] / count for lag in range(overlap)]
    variance = (covariances[0] + 2 * max(0.0, sum(covariances[1:]))) / count
    if variance == 0:
        return float(mean == 0)
    correction = (count + 1 - 2 * overlap + overlap * (overlap - 1) / count) / count
    return float(2 * stdtr(count - 1, -abs(mean) * np.sqrt(correction / variance)))


def holm(p_values: Floats) -> Floats:
    """P-values adjusted for being several (Holm 1979). A NaN stays, and does not count as a test."""
    order = np.argsort(p_values)[: np.count_nonzero(~np.isnan(p_values))]
    adjusted = np.full(len(p_values), np.nan)
    adjusted[order] = np.minimum(1, np.maximum.accumulate(p_values[order] * np.arange(len(order), 0, -1)))
    return adjusted

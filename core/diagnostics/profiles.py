"""Quick estimates of a trend and of a fixed seasonal shape, in numpy alone."""

from collections.abc import Sequence

import numpy as np

from ..arrays import Floats, Ints


def detrended(values: Floats, degree: int = 1) -> Floats:
    """What is left after a least-squares line, or a parabola if `degree` is 2."""
    left, line = values - values.mean(), np.linspace(-1, 1, len(values))
    # On evenly spaced steps these two are orthogonal, so each can be taken out in turn.
    for shape in (line, line**2 - np.mean(line**2))[: min(degree, len(values) - 1)]:
        left = left - shape * (shape @ left / (shape @ shape))
    return np.asarray(left)


def running_mean(values: Floats, width: float) -> Floats:
    """The mean of the `width` steps around each one. Near the ends the window stops moving."""
    width = min(width, len(values))
    edges = np.arange(len(values) + 1.0)
    totals = np.concatenate([[0], np.cumsum(values)])
    starts = np.clip(edges[:-1] + (1 - width) / 2, 0, len(values) - width)
    return np.asarray((np.interp(starts + width, edges, totals) - np.interp(starts, edges, totals)) / width)


def phases(length: int, period: float) -> Ints:
    """Each step's place in its cycle, in whole steps from 0."""
    if float(period).is_integer():
        return np.arange(length) % int(period)
    return (np.arange(length) / period % 1 * round(period)).astype(np.int64)


def phase_means(values: Floats, period: float) -> Floats:
    """For each step, the mean of the values at the same place in the cycle."""
    place = phases(len(values), period)
    return (np.bincount(place, values) / np.maximum(np.bincount(place), 1))[place]


def without_season(values: Floats, period: float) -> Floats:
    """The values less their average seasonal shape, measured around a moving mean."""
    return values - phase_means(values - running_mean(values, period), period)


def block_means(values: Floats, most: int) -> tuple[Floats, int]:
    """At most `most` means of equal blocks, and the block's length. The last few values may be left out."""
    size = -(-len(values) // most)
    return values[: len(values) // size * size].reshape(-1, size).mean(axis=1), size


def least_squares(columns: Sequence[np.ndarray], values: Floats) -> tuple[Floats, Floats, Floats]:
    """The coefficients of a regression on a few columns, their standard errors, and the residuals."""
    design = np.column_stack(columns)
    sizes = np.maximum(np.abs(design).max(axis=0), 1e-300)
    design = design / sizes
    inverse = np.linalg.pinv(design.T @ design, hermitian=True)
    coefficients = inverse @ (design.T @ values)
    residuals = values - design @ coefficients
    variance = residuals @ residuals / max(1, len(values) - len(columns))
    return coefficients / sizes, np.sqrt(np.abs(inverse.diagonal()) * variance) / sizes, residuals

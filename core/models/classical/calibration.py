"""What a model's own bands leave out: errors grow with the level, and the model is never quite right."""

import numpy as np

from ...arrays import Floats, Mask

DOUBT = 3.0
"""After as many steps as it was fitted on, a model's error variance is this many times its own figure more.

Chosen by coverage and interval score on the M1, M3 and Tourism series at positions 2, 22, 42 and so on.
"""
POWERS = (0, 0.5, 1)
FEWEST = 8


def widening(values: Floats, observed: Mask, curve: Floats, period: int, doubt: float, relative: bool) -> Floats:
    """The factor on the spread at each step ahead. `curve` holds the fitted values, then the forecast.

    Errors that persist count for fewer independent ones. `relative` errors already follow the level.
    """
    length = len(values)
    errors, ahead = values - curve[:length], np.arange(1, len(curve) - length + 1)
    usable = observed & np.isfinite(errors)
    errors = errors[usable]
    if len(errors) < 2 or not errors.any():
        return np.ones(len(ahead))
    errors = errors / np.abs(errors).max()
    memory = np.clip(errors[1:] @ errors[:-1] / (errors @ errors), 0, 0.95)
    factor = np.sqrt(1 + doubt * ahead / len(errors) * (1 + memory) / (1 - memory))
    if relative or len(errors) < FEWEST:
        return np.asarray(factor)
    level = _cycle_means(np.append(curve[:length][usable], curve[length:]), period)
    return np.asarray(factor * _with_the_level(errors, level))


def _cycle_means(curve: Floats, period: int) -> Floats:
    """The mean of the cycle around each point, or of as much of it as there is."""
    totals, starts = np.append(0, curve.cumsum()), np.arange(len(curve)) - period // 2
    first, last = np.maximum(starts, 0), np.minimum(starts + period, len(curve))
    return np.asarray((totals[last] - totals[first]) / (last - first))


def _with_the_level(errors: Floats, level: Floats) -> Floats | float:
    """The spread ahead over the past's, under the power of the level that makes the errors likeliest."""
    if level.min() <= 0:
        return 1.0
    past, future = np.split(level / level.mean(), [len(errors)])
    variances = {power: float(np.mean((errors / past**power) ** 2)) for power in POWERS}
    power = min(POWERS, key=lambda power: len(errors) / 2 * np.log(variances[power]) + power * (np.log(past).sum() + 1))
    return np.asarray(np.maximum(future, past.min()) ** power * np.sqrt(variances[power] / variances[0]))

"""Sample paths for any prediction, matched to its bands."""

from functools import lru_cache
from statistics import NormalDist

import numpy as np

from ..arrays import Floats, Ints
from .prediction import MEDIAN, SCORES, Prediction, at_scores

FEW_PATHS = 200
MOST_LAGS = 8
MISFIT = 2
"""A fit's own error at the end of n values has a variance of about this over n: 1 for a mean, 4 for a line."""
RECENT = 2_000
"""Residuals further back than this say little about the errors to come."""


def sample_paths(prediction: Prediction, count: int = 1_000, seed: int = 0, residuals: Floats | None = None) -> Floats:
    """Paths × steps ahead. Each step has the prediction's quantiles.

    Only the order of the paths at each step is simulated, as in a copula. It comes from the model's own paths, if it
    gave any; a few, such as its past errors laid on the forecast, are mixed at random into many.
    Otherwise it comes from how the bands widen: the variance h steps ahead is the sum of the first h squared
    responses to a shock. Autocorrelation left in the `residuals` (NaN where there is none) is added to either, since
    flat bands say nothing of it, and so is the error of the fit itself, which all steps share.
    """
    horizon, errors = len(prediction.point), prediction.paths
    memory = _autoregression(residuals)
    if errors is None:
        shocks = np.random.default_rng(seed).standard_normal((count, horizon))
        errors = convolved(shocks, _response(prediction))
    elif len(errors) < FEW_PATHS:
        errors = np.random.default_rng(seed).standard_normal((count, len(errors))) @ (errors - prediction.point)
    if len(memory) and horizon > 1:
        errors = _with_memory(errors - errors.mean(axis=0), memory, seed)
    errors = _with_shared_error(errors, memory, residuals, seed)
    scores = np.empty(errors.shape[::-1])
    np.put_along_axis(scores, _order(errors.T, seed), _even_scores(len(errors))[None], axis=1)
    return at_scores(prediction.quantiles, scores).T


def _order(errors: Floats, seed: int) -> Ints:
    """Each step's paths from lowest to highest. Ties, such as days with no demand, fall at random."""
    jitter = np.random.default_rng([seed, 3]).random(errors.shape)
    return (errors + 1e-9 * (errors.std() or 1) * jitter).argsort(axis=1)


@lru_cache(maxsize=4)
def _even_scores(count: int) -> Floats:
    """Normal scores of evenly spaced probabilities, so that no step's bands carry sampling noise."""
    scores = np.array([NormalDist().inv_cdf((rank + 0.5) / count) for rank in range(count)])
    return np.asarray(scores.clip(SCORES[0], SCORES[-1]))


def _response(prediction: Prediction) -> Floats:
    """The response of each step to a shock at the first, as the widths of the bands imply it."""
    quantiles, point = prediction.quantiles, prediction.point
    # The wider half, since a floor or a cap can flatten the other.
    middle = quantiles[:, MEDIAN]
    widths = np.maximum(quantiles[:, MEDIAN + 2] - middle, middle - quantiles[:, MEDIAN - 2])
    if point.min() > 0 and _narrowing(widths / point) < _narrowing(widths):
        # Under a multiplicative season the bands breathe with the forecast, which is no sign of lasting shocks.
        widths = widths / point
    if not widths.max() > 0:
        return np.ones(len(widths))
    variance = np.maximum.accumulate((widths / widths.max()) ** 2)
    response = np.sqrt(np.diff(variance, prepend=0))
    response[0] = response[0] or response.max()
    return np.asarray(response)


def _narrowing(widths: Floats) -> float:
    return float(np.maximum(-np.diff(widths), 0).sum() / (widths.max() or 1))


def convolved(shocks: Floats, response: Floats) -> Floats:
    """The errors that each row of shocks leaves, given the response to a single one."""
    steps = shocks.shape[1]
    return np.fft.irfft(np.fft.rfft(shocks, 2 * steps) * np.fft.rfft(response, 2 * steps))[:, :steps]


def _autoregression(residuals: Floats | None) -> Floats:
    """Yule-Walker coefficients by the Levinson-Durbin recursion, of the order with the least AIC.

    Empty unless errors persist: a fit that has seen both sides of each point leaves negative autocorrelation, which
    says nothing of its forecasts.
    """
    best = np.empty(0)
    if residuals is None or (count := int(np.isfinite(residuals := residuals[-RECENT:]).sum())) < 12:
        return best
    centred = np.nan_to_num(residuals - np.nanmean(residuals))
    if not np.abs(centred).max() > 0:
        return best
    centred /= np.abs(centred).max()
    lags = range(min(MOST_LAGS, count // 6) + 1)
    covariance = np.array([centred[lag:] @ centred[: len(centred) - lag] for lag in lags])
    weights, variance, least = best, covariance[0], np.log(covariance[0])
    for order in lags[1:]:
        partial = (covariance[order] - weights @ covariance[order - 1 : 0 : -1]) / variance
        weights, variance = np.append(weights - partial * weights[::-1], partial), variance * (1 - partial**2)
        if (criterion := np.log(variance) + order * 2 / count) < least:
            best, least = weights, criterion
    return best if best.sum() > 0 else np.empty(0)


def _with_shared_error(errors: Floats, memory: Floats, residuals: Floats | None, seed: int) -> Floats:
    """`errors` with a part that every step shares: the error of the fit itself, and any bias in the residuals.

    Persistent residuals count for fewer independent values.
    """
    seen = np.empty(0) if residuals is None else residuals[np.isfinite(residuals)][-RECENT:]
    if len(seen) < 2 or not seen.std() > 0:
        return errors
    persistence = min(float(memory.sum()), 0.9)
    misfit = min(1.0, MISFIT / len(seen) * (1 + persistence) / (1 - persistence))
    bias = max(0.0, (seen.mean() / seen.std()) ** 2 - misfit)
    common = np.random.default_rng([seed, 2]).standard_normal((len(errors), 1))
    return np.asarray(errors + common * np.sqrt(misfit + bias) * errors.std(axis=0))


def _with_memory(errors: Floats, memory: Floats, seed: int) -> Floats:
    """`errors` passed through an autoregression that is already under way when the forecast starts."""
    count, horizon = errors.shape
    lead = int(min(200, 3 / (1 - min(memory.sum(), 0.99))))
    response = np.zeros(len(memory) + lead + horizon)
    response[len(memory)] = 1
    for step in range(len(memory) + 1, len(response)):
        response[step] = memory[::-1] @ response[step - len(memory) : step]
    earlier = np.random.default_rng([seed, 1]).standard_normal((count, lead)) * errors[:, 0].std()
    return convolved(np.hstack([earlier, errors]), response[len(memory) :])[:, lead:]

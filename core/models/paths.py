"""Sample paths for any prediction, matched to its bands."""

import numpy as np

from ..arrays import Floats
from .prediction import MEDIAN, SCORES, Prediction, at_scores


def sample_paths(prediction: Prediction, count: int = 1_000, seed: int = 0) -> Floats:
    """Paths × steps ahead. Each step has the prediction's quantiles.

    How steps move together comes from the model's own paths, if it gave any. Otherwise it comes from how the bands
    widen: the variance h steps ahead is the sum of the first h squared responses to a shock.
    """
    quantiles, horizon = prediction.quantiles, len(prediction.point)
    if prediction.paths is not None:
        from scipy.special import ndtri

        ranks = prediction.paths.argsort(axis=0).argsort(axis=0)
        scores = ndtri((ranks + 0.5) / len(ranks))
    else:
        variance = np.maximum.accumulate((quantiles[:, MEDIAN + 2] - quantiles[:, MEDIAN - 2]) ** 2)
        response = np.sqrt(np.diff(variance, prepend=0))
        if response[0] == 0:
            response[0] = response.max() or 1.0
        shocks = np.random.default_rng(seed).standard_normal((count, horizon))
        spectrum = np.fft.rfft(shocks, 2 * horizon) * np.fft.rfft(response, 2 * horizon)
        scores = np.fft.irfft(spectrum)[:, :horizon] / np.sqrt(np.cumsum(response**2))
    return at_scores(quantiles, np.clip(scores.T, SCORES[0], SCORES[-1])).T

"""Bands for a long history, from the errors that the blend made at earlier origins."""

import numpy as np

from ...arrays import Floats, Ints
from ..prediction import SCORES


def calibrated(point: Floats, past: Floats, actual: Floats, origins: Ints, spread: Floats, period: int) -> Floats:
    """Quantiles around `point`. `past` and `actual` are origins × steps; `spread` is how a model's error grows."""
    reach = min(past.shape[1], len(point))
    errors = np.abs(actual - past)[:, :reach] / spread[:reach]
    size = np.nanquantile(errors, 0.8) if np.isfinite(errors).any() else 1.28
    offsets = SCORES * np.exp(0.15 * (np.abs(SCORES) - 1.28)) / 1.28
    return np.asarray(point[:, None] + 1.1 * size * spread[:, None] * offsets)

"""The periodogram."""

import numpy as np
import pandas as pd

from ..arrays import Floats
from .profiles import detrended


def periodogram(values: Floats) -> pd.Series:
    """The share of the variance around a straight trend at each Fourier period, in steps, shortest first."""
    power = np.abs(np.fft.rfft(detrended(values))[1:]) ** 2
    # Every frequency but the highest of an even length stands for its mirror image too.
    power[: (len(values) - 1) // 2] *= 2
    periods = pd.Index(len(values) / np.arange(1, len(power) + 1), name="period")
    return pd.Series(power / (power.sum() or 1), periods, name="share").iloc[::-1]

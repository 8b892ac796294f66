"""Whether a series has a direction, and how well it can be foreseen."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..arrays import Floats
from .correlation import acf
from .profiles import block_means, detrended, least_squares

CLEAR = 3.0
"""The t ratio at which a slope counts."""


def trend_slope(values: Floats) -> float:
    """The least-squares slope a step, or 0 if noise with this much memory could have made it.

    The test is by generalised least squares under AR(1) noise. The memory is raised by its small-sample bias and a
    margin, so that a random walk is tested by its drift.
    """
    if len(values) < 6:
        return 0.0
    levels, _ = block_means(values - values.mean(), 100)
    memory = acf(detrended(levels), 1).values[1]
    memory = float(np.clip(memory + (2 + 20 * max(memory, 0)) / len(levels), 0, 1))
    times = np.arange(len(levels), dtype=float)
    columns = [times[1:] - memory * times[:-1], *([np.ones(len(levels) - 1)] if memory < 1 else [])]
    slopes, errors, _ = least_squares(columns, levels[1:] - memory * levels[:-1])
    slope = float(least_squares([np.arange(len(values)) - (len(values) - 1) / 2], values - values.mean())[0][0])
    clear = abs(slopes[0]) > CLEAR * (1 + 4 / len(levels)) * errors[0] and slope * slopes[0] > 0
    return slope if clear and abs(slope) * len(values) > max(0.2 * values.std(), 1e-13 * abs(values.mean())) else 0.0


@dataclass(frozen=True)
class Foresight:
    """Mean absolute errors some steps ahead, over the last third of a series."""

    ahead: int
    by_average: float
    by_last: float
    by_pattern: float

    @property
    def ratio(self) -> float:
        """The pattern's error, as a share of the better simple rule's."""
        simple = min(self.by_average, self.by_last)
        return self.by_pattern / simple if simple else 1.0


def foresight(values: Floats, scored: np.ndarray, periods: Sequence[float], ahead: int = 1) -> Foresight | None:
    """The average, the last value, and a regression on recent and seasonal lags, fitted on the first two thirds."""
    shortest = min(periods, default=0)
    if 3 * shortest > len(values):
        return None  # A pattern without the season would make a seasonal series look unpredictable.
    tested = [period for period in periods if period == shortest or 5 * period <= len(values)]
    seasonal = [round(period) + extra for period in tested for extra in (0, 1)]
    lags = sorted({ahead, *range(ahead, ahead + min(3, len(values) // 20)), *seasonal})
    start = max(lags[-1], len(values) - 50_000)
    split = len(values) - (len(values) - start) // 3
    if split - start < 2 * len(lags) + 8 or not scored[split:].any():
        return None
    values = values - values[:split].mean()
    columns = np.array([np.ones(len(values) - start), *(values[start - lag : len(values) - lag] for lag in lags)])
    weights = least_squares(list(columns[:, : split - start]), values[start:split])[0]
    guesses = (0, values[split - ahead : -ahead], weights @ columns[:, split - start :])
    return Foresight(ahead, *(float(np.abs(values[split:] - guess)[scored[split:]].mean()) for guess in guesses))

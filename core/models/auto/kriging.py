"""The best linear forecasts of a stationary series with a known covariance, from every origin in one pass."""

from dataclasses import dataclass

import numpy as np

from ...arrays import Floats, Ints


@dataclass(frozen=True)
class Kriged:
    """What one pass gives."""

    past: Floats
    """Origins × steps ahead, each from the values up to that origin."""
    path: Floats
    """One-step forecasts over the history, then the forecast."""
    response: Floats
    """How a typical shock at the first step ahead moves each step."""
    loadings: Floats
    """The inverse covariance times the values, if asked for: `part` turns it into any component."""


def krige(values: Floats, covariance: Floats, origins: Ints, reach: int, loadings: bool = False) -> Kriged:
    """Forecast to the end of `covariance`, and `reach` steps from each of `origins`. The mean is zero.

    Schur's algorithm yields the Cholesky factor of a Toeplitz matrix a column at a time, so memory stays linear
    (Kailath and Sayed, SIAM Review, 1995).
    """
    length, total = len(values), len(covariance)
    column = covariance / np.sqrt(covariance[0])
    other, path = column.copy(), np.zeros(total)
    past, rows = np.empty((len(origins), reach)), {origin: row for row, origin in enumerate(origins.tolist())}
    weights, solved = np.zeros(length + 1), np.zeros(length)
    weights[0] = 1
    for time, value in enumerate(values.tolist()):
        shock = (value - path[time]) / column[0]
        path[time + 1 :] += shock * column[1:]
        if time in rows:
            past[rows[time]] = path[time + 1 : time + 1 + reach]
        reflection = other[1] / column[0]
        if loadings:
            solved[: time + 1] += shock / column[0] * weights[time::-1]
            weights[: time + 2] -= reflection * weights[time + 1 :: -1]
        shrink = (1 - reflection**2) ** 0.5
        column, other = column[:-1], other[1:]
        column -= reflection * other
        column /= shrink
        other *= shrink
        other -= reflection * column
    return Kriged(past, path, column, solved)


def part(covariance: Floats, loadings: Floats) -> Floats:
    """The expected value, over the history and the horizon, of the component with this `covariance`."""
    size = 2 * len(covariance)
    circle = np.concatenate([covariance, [0], covariance[:0:-1]])
    return np.fft.irfft(np.fft.rfft(circle) * np.fft.rfft(loadings, size))[: len(covariance)]

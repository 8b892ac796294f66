"""The best linear forecasts of a stationary series with a known covariance, from every origin in one pass."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from ...arrays import Floats, Ints

_BLOCK = 32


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


def _cholesky(covariance: Floats) -> Iterator[tuple[Floats, float]]:
    """Each column of the Toeplitz matrix's Cholesky factor from the diagonal down, and the next partial correlation.

    Schur's algorithm overwrites one column with the next, so memory stays linear (Kailath and Sayed, 1995).
    """
    column = covariance / np.sqrt(covariance[0])
    other = column.copy()
    while len(column) > 1:
        reflection = other[1] / column[0]
        yield column, reflection
        shrink = (1 - reflection**2) ** 0.5
        column, other = column[:-1], other[1:]
        column -= reflection * other
        column /= shrink
        other *= shrink
        other -= reflection * column
    yield column, 0.0


def krige(values: Floats, covariance: Floats, origins: Ints, reach: int, loadings: bool = False) -> Kriged:
    """Forecast to the end of `covariance`, and `reach` steps from each of `origins`. The mean is zero."""
    length, path, columns = len(values), np.zeros(len(covariance)), _cholesky(covariance)
    past, rows = np.empty((len(origins), reach)), {origin: row for row, origin in enumerate(origins.tolist())}
    weights, solved = np.zeros(length + 1), np.zeros(length)
    weights[0] = 1
    for time, value in enumerate(values.tolist()):
        column, reflection = next(columns)
        shock = (value - path[time]) / column[0]
        path[time + 1 :] += shock * column[1:]
        if time in rows:
            past[rows[time]] = path[time + 1 : time + 1 + reach]
        if loadings:
            solved[: time + 1] += shock / column[0] * weights[time::-1]
            weights[: time + 2] -= reflection * weights[time + 1 :: -1]
    return Kriged(past, path, next(columns)[0], solved)


def whitened(table: Floats, covariance: Floats) -> Floats:
    """Each row as its standardised one-step errors, which are uncorrelated if the row has this `covariance`."""
    left, length = table.copy(), table.shape[1]
    columns = _cholesky(covariance[:length])
    for start in range(0, length, _BLOCK):
        size = min(_BLOCK, length - start)
        block = np.zeros((size, length - start))
        for row in range(size):
            block[row, row:] = next(columns)[0]
        shocks = left[:, start : start + size] @ np.linalg.inv(block[:, :size])
        left[:, start : start + size] = shocks
        left[:, start + size :] -= shocks @ block[:, size:]
    return left


def part(covariance: Floats, loadings: Floats) -> Floats:
    """The expected value, over the history and the horizon, of the component with this `covariance`."""
    size = 2 * len(covariance)
    circle = np.concatenate([covariance, [0], covariance[:0:-1]])
    return np.fft.irfft(np.fft.rfft(circle) * np.fft.rfft(loadings, size))[: len(covariance)]

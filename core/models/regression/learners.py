"""Least squares on a table whose rows are in order of time."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from ...arrays import Floats

Predictor = Callable[[Floats], Floats]
Learn = Callable[[Floats, Floats], Predictor]

PENALTIES = np.logspace(-4, 1, 11)
BLOCKS = 5


@dataclass(frozen=True)
class Weights:
    """A linear function, around the mean of each column in training."""

    centre: Floats
    slopes: Floats
    mean: float

    def __call__(self, table: Floats) -> Floats:
        return np.asarray((table - self.centre) @ self.slopes + self.mean)

    @property
    def intercept(self) -> float:
        return float(self.mean - self.centre @ self.slopes)


def standardised(table: Floats) -> tuple[Floats, Floats, Floats]:
    """The table with each column at mean 0 and spread 1, with the means and spreads. A constant column becomes 0."""
    centre = table.mean(axis=0)
    scaled = table - centre
    spread = np.sqrt(np.einsum("ij,ij->j", scaled, scaled) / len(table))
    spread[spread <= 1e-13 * np.abs(centre)] = np.inf
    scaled /= spread
    return scaled, centre, spread


def least_squares(table: Floats, target: Floats, penalty: float | None = 0.0) -> Weights:
    """Minimise the mean squared error plus `penalty` × the squared slopes of the standardised columns.

    With no penalty, collinear columns get the shortest of the solutions. None chooses the penalty that best predicts
    each of five stretches of time from the other four.
    """
    scaled, centre, spread = standardised(table)
    centred = target - target.mean()
    edges = np.linspace(0, len(target), (min(BLOCKS, len(target)) if penalty is None else 1) + 1).astype(int)
    blocks = [(scaled[start:stop], centred[start:stop]) for start, stop in pairwise(edges)]
    grams, moments = [x.T @ x for x, _ in blocks], [x.T @ y for x, y in blocks]
    gram, moment = np.sum(grams, axis=0), np.sum(moments, axis=0)
    if penalty is None:
        losses = np.zeros(len(PENALTIES))
        for (x, y), own_gram, own_moment in zip(blocks, grams, moments, strict=True):
            slopes = solve(gram - own_gram, moment - own_moment, PENALTIES * max(1, len(target) - len(y)))
            losses += np.abs(x @ slopes - y[:, None]).sum(axis=0)
        penalty = float(PENALTIES[losses.argmin()])
    slopes = solve(gram, moment, np.array([penalty * len(target)]))[:, 0]
    return Weights(centre, slopes / spread, float(target.mean()))


def solve(gram: Floats, moment: Floats, penalties: Floats) -> Floats:
    """The normal equations' solution for each penalty: columns × penalties."""
    sizes, directions = np.linalg.eigh(gram)
    sizes = np.where(sizes > 1e-11 * sizes.max(initial=0), sizes, np.inf)
    return np.asarray(directions @ ((directions.T @ moment)[:, None] / (sizes[:, None] + penalties)))

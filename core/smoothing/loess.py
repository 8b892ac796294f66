"""LOESS, as R computes it: local fits at the corners of a k-d tree, joined by cubics (Cleveland and Grosse, 1991)."""

import math
from itertools import product
from typing import ClassVar, Literal, Self

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from pydantic import Field

from ..arrays import Floats
from ..diagnostics.correlation import Z95, acf
from .contract import Smoother, ladder

CELL = 0.2
ROBUST_FITS = 4
_BATCH = 16_000
"""Values worked on at a time: few enough to stay in the processor's cache."""


class Loess(Smoother):
    """Fits a line or a parabola to the values around each time, giving the nearest the most weight."""

    name: ClassVar[str] = "loess"
    title: ClassVar[str] = "LOESS"
    amount: ClassVar[str] = "span"

    span: float = Field(default=0.75, gt=0, le=10, title="Span", description="The share of the data in each fit.")
    degree: Literal[0, 1, 2] = Field(default=2, title="Degree", description="0 is a level, 1 a line, 2 a parabola.")
    robust: bool = Field(default=False, title="Ignore outliers", description="Refit with less weight on wild values.")
    band: bool = Field(default=False, title="95% band", description="How uncertain the smooth itself is.")

    def amounts(self, length: int) -> list[float]:
        return sorted({*ladder(min(0.5, max(7 / length, 0.0005)), 1), 0.75})

    def stretched(self, factor: float) -> Self:
        return self.replace(span=float(f"{self.span / factor:.2g}"))

    def margin(self, x: Floats, values: Floats, smooth: Floats) -> Floats:
        """Half the width of a 95% band for the smooth, widened as for AR(1) noise if the residuals are correlated."""
        residuals = values - smooth
        known = x[~np.isnan(values)]
        corners = self._corners(known)
        variance = np.exp(np.interp(x, corners, np.log(self._variances(corners, known) + 1e-300)))
        freedom = max(len(known) - variance[~np.isnan(values)].sum(), 1)
        memory = float(np.clip(acf(residuals, 1).values[1:].sum(), 0, 0.999))
        inflated = np.minimum(variance * (1 + memory) / (1 - memory), np.maximum(variance, 1))
        margin: Floats = Z95 * np.sqrt(inflated * np.nansum(residuals**2) / freedom)
        return margin

    def _smooth(self, x: Floats, values: Floats, period: int) -> Floats:
        present = ~np.isnan(values)
        known, y = x[present], values[present]
        corners, trust = self._corners(known), np.ones(len(y))
        for remaining in reversed(range(ROBUST_FITS if self.robust else 1)):
            smooth = _joined(corners, *self._fits(corners, known, y, trust), x)
            misses = np.abs(y - smooth[present])
            if not remaining or (limit := 6 * np.median(misses)) <= 1e-12 * np.ptp(y):
                break
            shares = misses / limit
            trust = np.where(shares > 0.999, 0, np.where(shares > 0.001, (1 - shares**2) ** 2, 1))
        return smooth

    def _neighbours(self, count: int) -> int:
        # The farthest neighbours get no weight, so a fit needs a few more than it has coefficients.
        return min(count, max(math.floor(count * self.span + 1e-5), self.degree + 3))

    def _corners(self, x: Floats) -> Floats:
        """Halve the data, level by level, until each cell holds a fifth of a neighbourhood or R's limit is met."""
        most = max(1, math.floor(len(x) * self.span * CELL))
        margin, allowed = 0.005 * max(x[-1] - x[0], 1e-10), (max(200, len(x)) - 1) // 2
        corners = np.array([x[0] - margin, x[-1] + margin])
        # A cell is its first and last row, and the corners on either side of it.
        rows, bounds = np.array([[0, len(x) - 1]]), corners[None]
        while (wide := rows[:, 1] - rows[:, 0] >= most).any():
            rows, bounds = rows[wide], bounds[wide]
            middles = rows.sum(axis=1) // 2
            for tied in np.flatnonzero(x[middles] == x[middles + 1]):
                middles[tied] = _end_of_tie(x, *rows[tied])
            cuts = x[middles]
            split = np.flatnonzero((bounds[:, 0] < cuts) & (cuts < bounds[:, 1]))[: allowed + 2 - len(corners)]
            corners = np.append(corners, cuts[split])
            rows = np.column_stack([rows[:, 0], middles, middles + 1, rows[:, 1]])[split].reshape(-1, 2)
            bounds = np.column_stack([bounds[:, 0], cuts, cuts, bounds[:, 1]])[split].reshape(-1, 2)
        return np.sort(corners)

    def _fits(self, corners: Floats, x: Floats, y: Floats, trust: Floats) -> tuple[Floats, Floats]:
        """The fitted value and its slope at each corner."""
        gram, moment, reach = self._equations(corners, x, y, trust)
        fitted = np.matvec(_inverse(gram), moment)
        return fitted[:, 0], fitted[:, 1] / reach if self.degree else np.zeros(len(corners))

    def _variances(self, corners: Floats, x: Floats) -> Floats:
        """The variance of the fitted value at each corner, for noise of variance 1."""
        ones = np.ones(len(x))
        gram, squared = (self._equations(corners, x, ones, ones, power)[0] for power in (1, 2))
        first = _inverse(gram)[:, 0]
        return np.asarray(np.abs(np.vecdot(first, np.matvec(squared, first))))

    def _equations(
        self, corners: Floats, x: Floats, y: Floats, trust: Floats, power: int = 1
    ) -> tuple[Floats, Floats, Floats]:
        """Each corner's normal equations, with the weights raised to `power`, and the reach that is their unit of x."""
        size, terms = self._neighbours(len(x)), self.degree + 1
        starts = np.searchsorted((x[: len(x) - size] + x[size:]) / 2, corners)
        reach = np.maximum(np.maximum(corners - x[starts], x[starts + size - 1] - corners), 1e-300)
        reach *= math.sqrt(max(1, self.span))
        # Where every neighbour is an outlier, they count again, so that the fit is not of nothing.
        xs, ys, trusts = (sliding_window_view(each, size) for each in (x, y, trust + 1e-14))
        sums, moment = np.zeros((len(corners), 2 * terms - 1)), np.zeros((len(corners), terms))
        batch = max(1, _BATCH // size)
        for at, left in product(range(0, len(corners), batch), range(0, size, _BATCH)):
            own = slice(at, at + batch)
            block = starts[own], slice(left, left + _BATCH)
            offsets, values = (xs[block] - corners[own, None]) / reach[own, None], ys[block]
            near = 1 - np.abs(offsets * offsets * offsets)
            weights = (near * near * near * trusts[block]) ** power
            for order in range(2 * terms - 1):
                sums[own, order] += np.einsum("ij->i", weights)
                if order < terms:
                    moment[own, order] += np.einsum("ij,ij->i", weights, values)
                weights *= offsets
        return sliding_window_view(sums, terms, axis=1), moment, reach


def _inverse(grams: Floats) -> Floats:
    """Each matrix's inverse. Only those near singular take the pseudo-inverse, which is several times slower."""
    sound = np.linalg.det(grams) > 1e-9 * np.linalg.trace(grams) ** grams.shape[1]
    inverse = np.empty(grams.shape)
    inverse[sound] = np.linalg.inv(grams[sound])
    inverse[~sound] = np.linalg.pinv(grams[~sound], rcond=1e-13, hermitian=True)
    return inverse


def _end_of_tie(x: Floats, first: int, last: int) -> int:
    """The nearer end of the run of equal times in the middle of a cell, if it is inside the cell; else the middle."""
    middle = (first + last) // 2
    below, above = (int(x.searchsorted(x[middle], side)) - 1 for side in ("left", "right"))
    if above - middle <= middle - below:
        return above if above < last and above - middle - 1 <= middle - first else middle
    return below if below >= first and 2 * middle - below < last else middle


def _joined(corners: Floats, value: Floats, slope: Floats, x: Floats) -> Floats:
    """Cubic Hermite interpolation of the corners' values and slopes. Beyond the corners it is held level."""
    widths, rises, joined = np.diff(corners), np.diff(value), np.empty(len(x))
    for at in range(0, len(x), _BATCH):
        own = slice(at, at + _BATCH)
        cell = np.clip(np.searchsorted(corners, x[own]) - 1, 0, len(corners) - 2)
        width = widths[cell]
        u = np.clip((x[own] - corners[cell]) / width, 0, 1)
        blend = value[cell] + rises[cell] * u * u * (3 - 2 * u)
        joined[own] = blend + width * u * (1 - u) * (slope[cell] * (1 - u) - slope[cell + 1] * u)
    return joined

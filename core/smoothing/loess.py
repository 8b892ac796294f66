"""LOESS, as R computes it: local fits at the corners of a k-d tree, joined by cubics (Cleveland and Grosse, 1991)."""

import math
from collections import deque
from typing import ClassVar, Literal, Self

import numpy as np
from pydantic import Field

from ..arrays import Floats
from ..diagnostics.correlation import Z95, acf
from .contract import Smoother, ladder

CELL = 0.2
ROBUST_FITS = 4
_BATCH = 100_000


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
        fits = self._fits(corners, known, np.zeros(len(known)), np.ones(len(known)))
        variance = np.exp(np.interp(x, corners, np.log(fits[:, 2] + 1e-300)))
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
            smooth = _joined(corners, self._fits(corners, known, y, trust), x)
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
        corners = [x[0] - margin, x[-1] + margin]
        cells = deque([(0, len(x) - 1, *corners)])
        while cells and len(corners) - 2 < allowed:
            first, last, low, high = cells.popleft()
            if last - first >= most and low < (cut := x[middle := _halfway(x, first, last)]) < high:
                corners.append(cut)
                cells += [(first, middle, low, cut), (middle + 1, last, cut, high)]
        return np.sort(corners)

    def _fits(self, corners: Floats, x: Floats, y: Floats, trust: Floats) -> Floats:
        """For each corner: the fitted value, its slope, and the value's variance for noise of variance 1."""
        size, terms = self._neighbours(len(x)), self.degree + 1
        starts = np.searchsorted((x[: len(x) - size] + x[size:]) / 2, corners)
        fits = np.zeros((len(corners), 3))
        batch = max(1, _BATCH // size)
        for at in range(0, len(corners), batch):
            rows = starts[at : at + batch, None] + np.arange(size)
            offsets = x[rows] - corners[at : at + batch, None]
            reach = np.maximum(np.abs(offsets[:, [0, -1]]).max(axis=1), 1e-300) * math.sqrt(max(1, self.span))
            offsets /= reach[:, None]
            near = 1 - np.abs(offsets * offsets * offsets)
            # Where every neighbour is an outlier, they count again, so that the fit is not of nothing.
            weights = near * near * near * (trust[rows] + 1e-14)
            powers = np.stack([np.ones_like(offsets), offsets, offsets * offsets][:terms], axis=1)
            weighted = powers * weights[:, None]
            kernels = np.linalg.pinv(weighted @ powers.mT, rcond=1e-13, hermitian=True)[:, :2] @ weighted
            fitted = (kernels @ y[rows][..., None])[..., 0]
            slopes = fitted[:, 1] / reach if self.degree else np.zeros(len(rows))
            fits[at : at + batch] = np.column_stack([fitted[:, 0], slopes, (kernels[:, 0] ** 2).sum(axis=1)])
        return fits


def _halfway(x: Floats, first: int, last: int) -> int:
    """The middle of a cell, moved to the nearer end of a run of equal times if that is inside the cell."""
    middle = (first + last) // 2
    if x[middle] != x[middle + 1]:
        return middle
    below, above = (int(x.searchsorted(x[middle], side)) - 1 for side in ("left", "right"))
    if above - middle <= middle - below:
        return above if above < last and above - middle - 1 <= middle - first else middle
    return below if below >= first and 2 * middle - below < last else middle


def _joined(corners: Floats, fits: Floats, x: Floats) -> Floats:
    """Cubic Hermite interpolation of the fits' values and slopes. Beyond the corners it is held level."""
    cell = np.clip(np.searchsorted(corners, x) - 1, 0, len(corners) - 2)
    width = np.diff(corners)[cell]
    u = np.clip((x - corners[cell]) / width, 0, 1)
    value, slope = fits[:, 0], fits[:, 1]
    blend = value[cell] + (value[cell + 1] - value[cell]) * u * u * (3 - 2 * u)
    joined: Floats = blend + width * u * (1 - u) * (slope[cell] * (1 - u) - slope[cell + 1] * u)
    return joined

"""Cubic splines."""

from typing import ClassVar, Self

import numpy as np
from pydantic import Field

from ..arrays import Floats
from .contract import Smoother, ladder


class RegressionSpline(Smoother):
    """Cubic pieces joined smoothly at evenly spread knots, fitted by least squares. Fewer knots smooth more."""

    name: ClassVar[str] = "regression_spline"
    title: ClassVar[str] = "Regression spline"
    amount: ClassVar[str] = "knots"

    knots: int = Field(default=5, ge=0, le=100_000, title="Knots", description="The number of joins.")

    def amounts(self, length: int) -> list[float]:
        return [*sorted({round(count) for count in ladder(1, min(2_000, max(2, length / 4)))}, reverse=True), 0]

    def stretched(self, factor: float) -> Self:
        return self.replace(knots=min(100_000, round(self.knots * factor)))

    def _smooth(self, x: Floats, values: Floats, period: int) -> Floats:
        known = np.unique(x[~np.isnan(values)])
        knots = np.quantile(known, np.linspace(0, 1, max(0, min(self.knots, len(known) - 4)) + 2))
        # A trace of a penalty settles the pieces that too few values leave undecided.
        return _spline(x, values, knots, 1e-10 * np.diff(knots).min() ** 3)


class SmoothingSpline(Smoother):
    """The curve that best balances closeness to the data against total curvature."""

    name: ClassVar[str] = "smoothing_spline"
    title: ClassVar[str] = "Smoothing spline"
    amount: ClassVar[str] = "penalty"

    penalty: float = Field(default=100, gt=0, le=1e24, title="Penalty (lambda)", description="The cost of curvature.")

    def amounts(self, length: int) -> list[float]:
        return ladder(0.5, min(1e24, max(1e3, (length / 8) ** 4)))

    def _smooth(self, x: Floats, values: Floats, period: int) -> Floats:
        known = np.unique(x[~np.isnan(values)])
        # The curve bends over about penalty ** 0.25 steps. More than eight knots in that only lose digits.
        cells = np.floor((known - known[0]) / (self.penalty**0.25 / 8))
        knots = known[np.unique(cells, return_index=True)[1]]
        return _spline(x, values, np.append(knots[: max(1, len(knots) - 1)], known[-1]), self.penalty)


def _spline(x: Floats, values: Floats, knots: Floats, penalty: float) -> Floats:
    """The cubic spline on `knots` that minimises the squared misses plus `penalty` × ∫ f″². Level beyond the knots."""
    from scipy import sparse
    from scipy.interpolate import BSpline
    from scipy.linalg import solveh_banded

    present = ~np.isnan(values)
    if knots[0] == knots[-1]:
        return np.full(len(x), values[present].mean())
    padded = np.pad(knots, 3, "edge")
    basis = BSpline.design_matrix(x[present], padded, 3)
    # f″ is linear between knots, and its values there are scaled second differences of the coefficients.
    curvature = sparse.eye_array(len(knots) + 2, format="csr")
    for degree, ends in ((3, padded[1:-1]), (2, padded[2:-2])):
        curvature = sparse.diags_array(degree / (ends[degree:] - ends[:-degree])) @ (curvature[1:] - curvature[:-1])
    widths = np.diff(knots)
    overlap = sparse.diags_array([widths / 6, np.convolve(widths, [1, 1]) / 3, widths / 6], offsets=[-1, 0, 1])
    system = basis.T @ basis + min(penalty, 1e9 * np.ptp(knots) ** 3) * (curvature.T @ overlap @ curvature)
    bands = np.array([np.pad(system.diagonal(-offset), (0, offset)) for offset in range(4)])
    coefficients = solveh_banded(bands, basis.T @ values[present], lower=True)
    return np.asarray(BSpline(padded, coefficients, 3)(np.clip(x, knots[0], knots[-1])))

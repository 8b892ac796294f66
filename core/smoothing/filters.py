"""Filters from signal processing and economics."""

from typing import ClassVar

import numpy as np
from pydantic import Field

from ..arrays import Floats
from ..diagnostics.profiles import detrended
from .contract import StepSmoother, bridged, ladder, windows


class SavitzkyGolay(StepSmoother):
    """Fits a polynomial to each window. It keeps the height of peaks better than a moving average does."""

    name: ClassVar[str] = "savitzky_golay"
    title: ClassVar[str] = "Savitzky-Golay"
    amount: ClassVar[str] = "window"

    window: int = Field(default=11, ge=3, le=1_000_000, title="Window", description="In steps; made odd if it is even.")
    degree: int = Field(default=2, ge=0, le=5, title="Degree")

    def amounts(self, length: int) -> list[float]:
        return windows(5, length, odd=True)

    def _filter(self, values: Floats, period: int) -> Floats:
        from scipy.signal import convolve

        values = bridged(values)
        window = min(self.window | 1, len(values) - 1 | 1)
        half = window // 2
        # An orthonormal basis stays accurate for windows of thousands, where scipy's `savgol_filter` is also slow.
        basis = np.linalg.qr(np.vander(np.linspace(-1, 1, window), min(self.degree + 1, window)))[0]
        start, end = basis[:half] @ (values[:window] @ basis), basis[half + 1 :] @ (values[-window:] @ basis)
        middle = convolve(values, basis @ basis[half], "valid") if window <= len(values) else values
        return np.concatenate([start, middle, end])


class HodrickPrescott(StepSmoother):
    """The trend that stays close to the data while bending little. Economists use 1,600 for quarters."""

    name: ClassVar[str] = "hodrick_prescott"
    title: ClassVar[str] = "Hodrick-Prescott"
    amount: ClassVar[str] = "penalty"

    penalty: float = Field(default=1600, gt=0, le=1e12, title="Penalty (lambda)", description="The cost of bending.")

    def amounts(self, length: int) -> list[float]:
        return sorted({*ladder(1, min(1e12, max(1e4, (length / 8) ** 4))), 1600})

    def _filter(self, values: Floats, period: int) -> Floats:
        from scipy.linalg import solveh_banded

        present, filled = ~np.isnan(values), bridged(values)
        if present.sum() < 3:
            return filled
        bends = np.full(len(values) - 2, self.penalty)
        bands = np.zeros((3, len(values)))
        bands[0] = present + np.convolve(bends, [1, 4, 1])
        bands[1, :-1] = np.convolve(bends, [-2, -2])
        bands[2, :-2] = bends
        # A line passes through unchanged, and taking it out first keeps digits under a heavy penalty.
        left = detrended(filled)
        return np.asarray(filled - left + solveh_banded(bands, left * present, lower=True))


class Butterworth(StepSmoother):
    """A low-pass filter: cycles shorter than the cut-off are removed, and longer ones pass almost untouched."""

    name: ClassVar[str] = "butterworth"
    title: ClassVar[str] = "Butterworth low-pass"
    amount: ClassVar[str] = "cutoff"

    cutoff: float = Field(default=12, gt=2, le=1e6, title="Cut-off period", description="In steps.")
    order: int = Field(default=2, ge=1, le=8, title="Order", description="A higher order cuts more sharply.")

    def amounts(self, length: int) -> list[float]:
        return ladder(3, min(1e6, max(6, length / 2)))

    def _filter(self, values: Floats, period: int) -> Floats:
        from scipy.signal import butter, sosfiltfilt

        filled = bridged(values)
        left = detrended(filled)
        # scipy's default, a short odd padding, pins the smooth to the first and last values, noise and all.
        padding = min(len(values) - 1, round(3 * self.cutoff))
        sections = butter(self.order, 2 / self.cutoff, output="sos")
        return np.asarray(filled - left + sosfiltfilt(sections, left, padtype="even", padlen=padding))

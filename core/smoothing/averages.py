"""Moving averages."""

from typing import ClassVar, Literal

import numpy as np
import pandas as pd
from pydantic import Field

from ..arrays import Floats
from .contract import StepSmoother, windows


class Windowed(StepSmoother):
    """A summary of the values in a moving window. At the ends and in gaps it uses the values that there are."""

    amount: ClassVar[str] = "window"

    window: int = Field(default=7, ge=2, le=1_000_000, title="Window", description="The number of steps averaged.")
    align: Literal["centred", "trailing"] = Field(
        default="centred", title="Position", description="A trailing window ends at each time, so it lags behind."
    )

    @property
    def looks_ahead(self) -> bool:
        return self.align == "centred"

    def amounts(self, length: int) -> list[float]:
        return windows(2, length)

    def _averaged(self, values: Floats, weights: Floats) -> Floats:
        """The weighted mean of each window. `weights` run from the newest value to the oldest."""
        from scipy.signal import convolve

        present = ~np.isnan(values)
        start = len(weights) // 2 if self.looks_ahead else 0
        totals, shares = (
            convolve(column, weights)[start : start + len(values)]
            for column in (np.where(present, values, 0), present.astype(float))
        )
        means: Floats = totals / np.where(shares > weights.min() / 2, shares, np.nan)
        return means


class MovingAverage(Windowed):
    """The mean of a window of values. An even, centred window is the 2×m average, which cancels a season of m steps."""

    name: ClassVar[str] = "moving_average"
    title: ClassVar[str] = "Moving average"

    def _filter(self, values: Floats, period: int) -> Floats:
        weights = np.ones(self.window)
        two_by_m = self.looks_ahead and self.window % 2 == 0
        return self._averaged(values, np.convolve(weights, [0.5, 0.5]) if two_by_m else weights)


class WeightedAverage(Windowed):
    """A moving average whose weights fall in a straight line with distance in time."""

    name: ClassVar[str] = "weighted_average"
    title: ClassVar[str] = "Weighted moving average"

    def _filter(self, values: Floats, period: int) -> Floats:
        if not self.looks_ahead:
            return self._averaged(values, np.arange(self.window, 0.0, -1))
        half = self.window // 2
        return self._averaged(values, half + 1.0 - np.abs(np.arange(-half, half + 1)))


class MovingMedian(Windowed):
    """The middle value of a window. It ignores spikes and keeps sudden steps sharp."""

    name: ClassVar[str] = "moving_median"
    title: ClassVar[str] = "Moving median"

    def _filter(self, values: Floats, period: int) -> Floats:
        return np.asarray(pd.Series(values).rolling(self.window, min_periods=1, center=self.looks_ahead).median())

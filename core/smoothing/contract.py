"""What every smoother offers."""

from typing import ClassVar, Self

import numpy as np

from ..arrays import Floats
from ..spec import Kind
from ..wording import number


class Smoother(Kind):
    """A way to draw a calmer line through a series."""

    amount: ClassVar[str]
    """The field that sets how much it smooths."""
    follows_season: ClassVar[bool] = False

    @property
    def looks_ahead(self) -> bool:
        """Whether the smooth at one time uses later values."""
        return True

    @property
    def label(self) -> str:
        """Its title and amount: `LOESS, span 0.3`."""
        return f"{self.title}, {self.amount} {number(getattr(self, self.amount))}"

    def apply(self, x: Floats, values: Floats, period: int = 1) -> Floats:
        """The smooth at every `x`, which is in steps and in order. `values` may hold NaN, and so may the result,
        where no value is within reach. `period` is the series' seasonal period, for smoothers that follow a season.
        """
        x, values = np.asarray(x, float), np.asarray(values, float)
        present = values[~np.isnan(values)]
        if len(present) < 2 or x[0] == x[-1]:
            return values.copy()
        # Smoothing the departures from the first value keeps the digits of a series near 1e12.
        smooth: Floats = present[0] + self._smooth(x, values - present[0], period)
        return smooth

    def amounts(self, length: int) -> list[float]:
        """Sensible values of the `amount` field for a series of this length, from light to heavy."""
        raise NotImplementedError

    def stretched(self, factor: float) -> Self:
        """The smoother that reaches as many steps as this one, on a series `factor` times as long."""
        return self

    def _smooth(self, x: Floats, values: Floats, period: int) -> Floats:
        raise NotImplementedError


class StepSmoother(Smoother):
    """A smoother defined on even steps. Uneven times are averaged into the step that holds them."""

    def _smooth(self, x: Floats, values: Floats, period: int) -> Floats:
        spacing = np.diff(x)
        if np.ptp(spacing) <= 1e-9 * spacing[0]:
            return self._filter(values, period)
        steps, present = np.floor(x - x[0] + 1e-9).astype(int), ~np.isnan(values)
        counts = np.bincount(steps, present)
        means = np.bincount(steps, np.where(present, values, 0)) / np.where(counts > 0, counts, np.nan)
        return np.asarray(self._filter(means, period)[steps])

    def _filter(self, values: Floats, period: int) -> Floats:
        raise NotImplementedError


def ladder(low: float, high: float, rungs: int = 40) -> list[float]:
    """Round numbers from `low` to `high`, evenly spaced on a log scale."""
    return list(dict.fromkeys(float(f"{value:.2g}") for value in np.geomspace(low, high, rungs)))


def windows(low: int, length: int, odd: bool = False) -> list[float]:
    """Window widths from `low` to a third of the series, with the calendar's usual ones among them."""
    high = max(low + 2, min(length // 3, 100_000))
    widths = [*ladder(low, high), *(width for width in (4, 7, 12, 24, 52, 168, 365) if low <= width <= high)]
    return sorted({round(width) | odd for width in widths})


def bridged(values: Floats) -> Floats:
    """The values with a straight line across each gap."""
    present = np.flatnonzero(~np.isnan(values))
    return values if len(present) == len(values) else np.interp(np.arange(len(values)), present, values[present])

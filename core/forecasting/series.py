"""One series' share of a forecast."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import timedelta
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from ..arrays import Floats
from ..models.paths import sample_paths
from ..models.prediction import MEDIAN, Prediction
from ..timeline import Timeline
from .adjusting import adjusted
from .settings import Adjustment

PATHS = 2_000
PATH_CELLS = 4_000_000
"""A very long horizon gets fewer paths, to keep within this many numbers."""


@dataclass(frozen=True, eq=False)
class SeriesForecast:
    """The history, the model's own forecast and the adjusted one."""

    name: str
    timeline: Timeline
    actual: pd.Series
    times: pd.DatetimeIndex
    own: Floats
    own_quantiles: Floats
    adjustments: Sequence[Adjustment]
    detail: Mapping[str, Any]
    """The series' entry in `Run.details`; empty if none was kept."""
    cut_evenly: bool = False
    """As `Prediction.cut_evenly`."""

    @cached_property
    def clock(self) -> pd.DatetimeIndex:
        return self.timeline.clock(self.times)

    @cached_property
    def point(self) -> Floats:
        return adjusted(self.own, self.clock, self.adjustments)

    @cached_property
    def quantiles(self) -> Floats:
        return adjusted(self.own_quantiles.T, self.clock, self.adjustments).T

    @cached_property
    def paths(self) -> Floats:
        """Seeded sample paths × steps ahead, adjusted."""
        return adjusted(np.maximum(self._uncut, 0) if self.cut_evenly else self._uncut, self.clock, self.adjustments)

    @cached_property
    def addends(self) -> Floats:
        """The paths to add up. A floor under every step would push their sum far above the sum of the forecasts."""
        if not self.cut_evenly:
            return self.paths
        spread = np.maximum(self._uncut, 0).std(axis=0)
        stretch = self.paths.std(axis=0) / np.where(spread > 0, spread, 1)
        return np.asarray(self.paths + stretch * np.minimum(self._uncut, 0))

    @cached_property
    def _uncut(self) -> Floats:
        """The model's own paths. The tail that the floor at zero cut off an even band mirrors the upper one."""
        fitted, residuals, quantiles = self.detail.get("fitted"), None, self.own_quantiles
        if fitted is not None:
            start = self.actual.index.searchsorted(self.detail["times"][0])
            residuals = self.actual.to_numpy()[start : start + len(fitted)] - fitted
        if self.cut_evenly:
            mirrored = 2 * quantiles[:, [MEDIAN]] - quantiles[:, ::-1]
            quantiles = np.where(quantiles == 0, np.minimum(mirrored, 0), quantiles)
        prediction = Prediction(self.own, quantiles, paths=self.detail.get("paths"))
        return sample_paths(prediction, int(np.clip(PATH_CELLS // len(self.own), 100, PATHS)), residuals=residuals)

    @cached_property
    def last_year(self) -> Floats:
        """The actual value a year before each forecast time, on the same weekday where that matters; else NaN."""
        by_month = self.timeline.unit in ("month", "quarter", "year")
        earlier = self.clock - (pd.DateOffset(years=1) if by_month else timedelta(weeks=52))
        recent = self.actual.iloc[self.actual.index.searchsorted(self.times[0] - timedelta(days=400)) :]
        recent = recent.set_axis(self.timeline.clock(recent.index))
        if by_month:
            recent, earlier = recent.to_period("M"), earlier.to_period("M")
        return np.asarray(recent[~recent.index.duplicated()].reindex(earlier), float)

"""One series, ready to be examined."""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
import pandas as pd

from ..arrays import Floats, Mask
from ..dataset import Dataset
from ..preparation.filled import filled
from ..preparation.settings import Preparation
from ..recipe import Recipe
from ..running.cache import cached
from ..timeline import Timeline
from ..timeline.timeline import MONTHS
from .decomposition import usable_periods
from .periods import find_periods, period_name


@dataclass(frozen=True, eq=False)
class Subject:
    """A series on the local clock with its gaps filled, and its periods. Cached functions take it as an argument."""

    name: str
    time_name: str
    timeline: Timeline
    times: pd.DatetimeIndex
    values: Floats
    filled: Mask
    missing: Mask
    """The filled steps, less the hours that a clock change skipped."""
    periods: tuple[float, ...]
    """The user's, or else those found. Each has two full cycles."""
    fingerprint: str = field(repr=False)

    def __len__(self) -> int:
        return len(self.values)

    @cached_property
    def actual(self) -> Floats:
        """The values with their gaps open."""
        return np.where(self.filled, np.nan, self.values)

    @property
    def mean(self) -> float:
        return float(np.nanmean(self.actual))

    @property
    def varies(self) -> bool:
        return bool(np.ptp(self.values) > 1e-14 * np.abs(self.values).max())

    @property
    def positive(self) -> bool:
        return bool(self.values.min() > 0)

    def label(self, step: int) -> str:
        return self.timeline.label(self.times[step])

    def when(self, step: int) -> str:
        """`in Jan 1949`, or `on 29 Mar 1958`."""
        return f"{'in' if self.timeline.unit in MONTHS else 'on'} {self.label(step)}"

    def season_title(self, period: float) -> str:
        """`Weekly season`, or `Cycle of about 11 years`."""
        name = period_name(period, self.timeline)
        return f"Cycle of {name}" if name.startswith("about") else f"{name.capitalize()} season"


def subject_of(data: Dataset, recipe: Recipe) -> Subject:
    """The one series of an arranged dataset."""
    return _subject(data, Preparation(fill=recipe.preparation.fill), recipe.periods)


@cached
def _subject(data: Dataset, filling: Preparation, given: tuple[float, ...] | None) -> Subject:
    real = filled(data, filling, given)
    series = real.on_clock()
    # Steps after a series' last value are not part of it: there is nothing to fill towards.
    stop = len(series.mask) - int(series.mask[::-1].argmin())
    times, values, mask = series.timeline.clock(series.times[:stop]), series.values[:stop], series.mask[:stop]
    if given is None:
        # A fill that follows the calendar would plant the season that is being looked for.
        periods = find_periods(np.interp(np.arange(stop), np.flatnonzero(~mask), values[~mask]), series.timeline)
    else:
        periods = tuple(usable_periods(given, stop))
    missing = mask if series is real else mask & times.isin(real.timeline.clock(real.times[real.mask]))
    fingerprint = f"{data.fingerprint} {filling.fill} {given}"
    return Subject(
        data.target, data.about.time_name, series.timeline, times, values, mask, missing, periods, fingerprint
    )

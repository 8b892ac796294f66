"""One whole series after the learned steps, for pages that look at it rather than forecast it."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from ..arrays import Floats, Mask
from ..dataset import Dataset
from ..running.cache import cached
from ..timeline import Timeline
from .edits import within
from .evening import even_grid
from .filling import fill, seasons_of
from .fitted import Prepared, fit_steps, without_shocks
from .outliers import Outliers, find_outliers
from .settings import Fill, Preparation, Shock

Periods = tuple[float, ...] | None


@dataclass(frozen=True)
class Filled:
    """A series in its own units, with no gaps."""

    times: pd.DatetimeIndex
    values: Floats
    mask: Mask
    """True where a value was filled in."""
    timeline: Timeline

    def on_clock(self) -> Filled:
        """The same on the local clock, with no zone, so that every day has the same steps."""
        grid = even_grid(self.times, self.timeline)
        if grid is None:
            return self
        mask = np.isnan(grid.onto(np.where(self.mask, np.nan, 0)))
        return Filled(grid.times, fill(grid.onto(self.values), "linear", grid.timeline), mask, grid.timeline)


@dataclass(frozen=True)
class _Even:
    """A series on its even grid, and the row there of each of its own steps."""

    times: pd.DatetimeIndex
    values: Floats
    timeline: Timeline
    places: np.ndarray
    closed: Mask | None = None

    @classmethod
    def of(cls, series: pd.Series, timeline: Timeline) -> _Even:
        if grid := even_grid(series.index, timeline):
            return cls(grid.times, grid.onto(series.to_numpy()), grid.timeline, grid.places, grid.skipped(len(series)))
        return cls(series.index, series.to_numpy(), timeline, np.arange(len(series)))


def filled(data: Dataset, preparation: Preparation, periods: Periods = None) -> Filled:
    """The first series of arranged data with its gaps filled as chosen, and nothing else changed."""
    return _filled(data, preparation.fill, periods)


@cached
def _filled(data: Dataset, method: Fill, periods: Periods) -> Filled:
    series = data.series()
    values, missing = series.to_numpy(), series.isna().to_numpy()
    if missing.any():
        even = _Even.of(series, data.timeline)
        values = np.where(missing, fill(even.values, method, even.timeline, periods)[even.places], values)
    return Filled(series.index, values, missing, data.timeline)


@cached
def outliers_of(data: Dataset, periods: Periods, limit: float, shocks: tuple[Shock, ...] = ()) -> Outliers:
    """The outliers of the first series of arranged data, outside its shocks."""
    even = _Even.of(data.series(), data.timeline)
    values = _without(even, [shock for shock in shocks if shock.series in (None, data.names[0])])
    found = find_outliers(
        values, seasons_of(values, even.timeline, periods), limit, even.timeline.cycles.get("year", 0)
    )
    return Outliers(*(array[even.places] for array in vars(found).values()))


def prepared_series(data: Dataset, name: str, preparation: Preparation, periods: Periods) -> Prepared:
    """One series of arranged data after every step, a value for each of its rows; NaN for those that differences
    cost."""
    series = data.series(name)
    even = _Even.of(series, data.timeline)
    fit = fit_steps(even.times, even.values, even.timeline, preparation, periods, name, even.closed)
    lost = len(even.values) - len(fit.values)
    values, observed = np.append(np.full(lost, np.nan), fit.values), np.append(np.ones(lost, bool), fit.observed)
    observed = observed[even.places] & series.notna().to_numpy()
    # The two values of a doubled hour stay as they are, unless a step changed the hour.
    values, clean = (
        np.where((new == even.values)[even.places] & observed, series.to_numpy(), new[even.places])
        for new in (values, fit.clean)
    )
    return Prepared(values, observed, clean, fit.changes)


@cached
def preview(data: Dataset, preparation: Preparation, periods: Periods) -> Prepared:
    """The first series of arranged data after every step."""
    return prepared_series(data, data.names[0], preparation, periods)


def shock_effects(data: Dataset, preparation: Preparation, periods: Periods = None) -> pd.DataFrame:
    """A row for each series and shock: `series, name, start, end, steps`, and what was observed against what was
    expected without any shock, as a `ratio` of totals and as a mean `difference` a step."""
    return _shock_effects(data, preparation.shocks, periods)


@cached
def _shock_effects(data: Dataset, shocks: tuple[Shock, ...], periods: Periods) -> pd.DataFrame:
    rows = []
    for name in data.names:
        if not (own := [shock for shock in shocks if shock.series in (None, name)]):
            continue
        even = _Even.of(data.series(name), data.timeline)
        expected = fill(_without(even, own), "auto", even.timeline, periods)
        for shock in own:
            inside = within(shock, even.times, even.timeline) & ~np.isnan(even.values)
            if steps := int(inside.sum()):
                actual, usual = even.values[inside].sum(), expected[inside].sum()
                ratio = actual / usual if usual > 0 else np.nan
                rows.append((name, shock.name, shock.start, shock.end, steps, ratio, (actual - usual) / steps))
    return pd.DataFrame(rows, columns=["series", "name", "start", "end", "steps", "ratio", "difference"])


def _without(even: _Even, shocks: list[Shock]) -> Floats:
    return without_shocks(even.times, even.values, even.timeline, shocks)[0]

"""`core.smooth`."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from ..arrays import Floats
from ..dataset import Data, Dataset
from ..diagnostics.periods import calendar_cycle, find_periods
from ..inputs import as_read
from ..preparation.arrange import arrange
from ..recipe import Recipe
from ..running.cache import cached
from .contract import Smoother, bridged
from .loess import Loess
from .registry import SMOOTHERS
from .suggestion import suggest


@dataclass(frozen=True, eq=False)
class Track:
    """One series as a smoother sees it. Cached functions take it as an argument."""

    data: Dataset
    """Of that series alone."""
    x: Floats
    """The times, in steps."""
    given_periods: tuple[float, ...] | None
    fingerprint: str = field(repr=False)

    @cached_property
    def times(self) -> pd.DatetimeIndex:
        """On the local clock."""
        return self.data.timeline.clock(pd.DatetimeIndex(self.data.frame["time"]))

    @property
    def values(self) -> Floats:
        return np.asarray(self.data.frame["value"], float)

    @cached_property
    def count(self) -> int:
        return int(np.sum(~np.isnan(self.values)))


def smoothable(data: Dataset, recipe: Recipe) -> Dataset:
    """Readings at irregular times as they are, unless they were prepared; anything else on its timeline."""
    readings = data.about.irregular and data.about.merge == "mean" and not recipe.preparation.arranging.changed()
    return data if readings else arrange(data, recipe.preparation)


def track_of(data: Dataset, recipe: Recipe) -> Track:
    """The one series of a `smoothable` dataset."""
    x = _steps(data, data.frame["time"])
    return Track(data, x, recipe.periods, f"{data.fingerprint} {recipe.periods}")


@cached
def season_of(track: Track) -> int:
    """The shortest seasonal period in whole steps, or 1."""
    return _season(track.data, track.values, track.given_periods)


@cached
def suggested(track: Track, smoother: Smoother) -> Smoother:
    """The smoother with the amount that cross-validation chooses."""
    return suggest(smoother, track.x, track.values, season_of(track))


@cached
def smoothed(track: Track, smoother: Smoother) -> Floats:
    return smoother.apply(track.x, track.values, season_of(track) if smoother.follows_season else 1)


@cached
def margin_of(track: Track, loess: Loess) -> Floats:
    return loess.margin(track.x, track.values, smoothed(track, loess))


def overlay_table(track: Track, smoothers: Sequence[Smoother]) -> pd.DataFrame:
    """`time, value`, and a column for each smoother and each end of its band."""
    table = track.data.frame[["time", "value"]].copy()
    for smoother in smoothers:
        table[smoother.label] = curve = smoothed(track, smoother)
        if isinstance(smoother, Loess) and smoother.band:
            margin = margin_of(track, smoother)
            table[f"{smoother.label}, lo_95"], table[f"{smoother.label}, hi_95"] = curve - margin, curve + margin
    return table


def smooth(
    data: Data, method: str | None = None, recipe: Recipe | None = None, suggest_amount: bool = False, **params: Any
) -> pd.DataFrame:
    """`series, time, value, smooth` for every series; for LOESS with `band=True`, `lo_95` and `hi_95` too.

    `params` are the smoother's fields. With `suggest_amount`, cross-validation sets how much each series is smoothed.
    With no `method`, it is the recipe's first smoother, or else LOESS with a suggested span.
    """
    dataset, recipe = as_read(data, recipe)
    dataset, chosen = smoothable(dataset, recipe), recipe.smoothing.smoothers
    smoother = SMOOTHERS[method].parse(params) if method else (*chosen, Loess())[0].replace(**params)
    tuned = suggest_amount or not (method or chosen or smoother.amount in params)
    table = dataset.frame[["series", "time", "value"]].reset_index(drop=True)
    steps, values = _steps(dataset, table["time"]), table["value"].to_numpy(float)
    curve, margin = np.empty(len(table)), np.full(len(table), np.nan)
    for rows in dataset.rows.values():
        x, y = steps[rows] - steps[rows.start], values[rows]
        period = _season(dataset, y, recipe.periods) if tuned or smoother.follows_season else 1
        own = suggest(smoother, x, y, period) if tuned else smoother
        curve[rows] = own.apply(x, y, period)
        if isinstance(own, Loess) and own.band:
            margin[rows] = own.margin(x, y, curve[rows])
    band = {"lo_95": curve - margin, "hi_95": curve + margin} if isinstance(smoother, Loess) and smoother.band else {}
    return table.assign(smooth=curve, **band)


def _steps(data: Dataset, times: pd.Series) -> Floats:
    if data.about.arranged:
        return np.arange(len(times), dtype=float)
    return np.asarray((times - times.iloc[0]).dt.total_seconds() / data.timeline.seconds)


def _season(data: Dataset, values: Floats, given: tuple[float, ...] | None) -> int:
    """A cycle off the calendar is left for the smooth to follow, unless the user named it."""
    if given is None and data.about.arranged and not np.isnan(values).all():
        given = tuple(p for p in find_periods(bridged(values), data.timeline) if calendar_cycle(p, data.timeline))
    return round(min((period for period in given or () if 2 * period <= len(values) + 1), default=1))

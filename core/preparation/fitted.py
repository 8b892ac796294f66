"""The steps that learn from the data. A backtest redoes them at each origin, on the history alone."""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
import pandas as pd

from ..arrays import Floats, Mask
from ..models.prediction import Prediction
from ..smoothing.contract import Smoother
from ..timeline import Timeline
from ..wording import counted
from . import transforms
from .edits import within
from .filling import FILLS, fill, seasons_of
from .outliers import find_outliers
from .settings import Fill, Preparation, Shock

FEWEST_LEFT = 4
"""The values that differencing, or taking out a shock, must leave."""


@dataclass(frozen=True)
class Prepared:
    """One history, ready for a model, and the way back to the user's units."""

    values: Floats
    """With no gaps, on the model's scale. They end where the history does; differences cost the first few."""
    observed: Mask
    """False where one of `values` rests on an estimate."""
    clean: Floats
    """As long as the history and in its units: filled, cleaned and smoothed."""
    changes: tuple[tuple[str, int, str], ...] = ()
    """For each step that did something: its setting, a count and a sentence."""
    undo: tuple[transforms.Undo, ...] = ()

    @property
    def notes(self) -> tuple[str, ...]:
        return tuple(text for _, _, text in self.changes)

    def restore(self, prediction: Prediction) -> Prediction:
        """A prediction of `values`, in the user's units."""
        for step in reversed(self.undo):
            prediction = step(prediction)
        return prediction


def fit_steps(
    times: pd.DatetimeIndex,
    values: Floats,
    timeline: Timeline,
    preparation: Preparation,
    periods: tuple[float, ...] | None = None,
    name: str | None = None,
    closed: Mask | None = None,
) -> Prepared:
    """Fill, clean and transform the history of the series `name`, whose gaps are NaN.

    `periods` are the user's, if any. `closed` marks the NaN that stand for no real time, and so are not gaps.
    """
    work = _Work(values, ~np.isnan(values), timeline, periods)
    gaps = ~work.observed if closed is None else ~work.observed & ~closed
    if preparation.shocks:
        work.take_out([shock for shock in preparation.shocks if shock.series in (None, name)], times)
    if preparation.outliers != "keep":
        work.treat_outliers(preparation.outliers == "cap", preparation.outlier_limit)
    work.fill(preparation.fill, gaps)
    if preparation.smoother:
        work.smooth(preparation.smoother)
    clean = work.values
    if preparation.log or preparation.box_cox:
        work.rescale(preparation.log)
    if preparation.seasonal_difference or preparation.differences:
        work.difference(preparation.seasonal_difference, preparation.differences)
    if preparation.standardise:
        work.apply(*transforms.standardised(work.values), "standardise", "Standardised to a mean of 0 and spread of 1.")
    return Prepared(work.values, work.observed, clean, tuple(work.changes), tuple(work.undo))


def without_shocks(
    times: pd.DatetimeIndex, values: Floats, timeline: Timeline, shocks: list[Shock]
) -> tuple[Floats, list[int]]:
    """`values` with NaN in each shock that leaves enough to learn from, and how many values each took."""
    counts = []
    for shock in shocks:
        rest = np.where(within(shock, times, timeline), np.nan, values)
        had, left = (int(np.count_nonzero(~np.isnan(each))) for each in (values, rest))
        counts.append(had - left if left >= FEWEST_LEFT else 0)
        values = rest if counts[-1] else values
    return values, counts


@dataclass
class _Work:
    values: Floats
    observed: Mask
    timeline: Timeline
    given: tuple[float, ...] | None
    changes: list[tuple[str, int, str]] = field(default_factory=list)
    undo: list[transforms.Undo] = field(default_factory=list)

    @cached_property
    def periods(self) -> tuple[float, ...]:
        return seasons_of(self.values, self.timeline, self.given)

    @property
    def period(self) -> int:
        return round(self.periods[0]) if self.periods else 1

    def apply(self, values: Floats, undo: transforms.Undo, step: str, text: str) -> None:
        self.values = values
        self.undo.append(undo)
        self.changes.append((step, len(values), text))

    def take_out(self, shocks: list[Shock], times: pd.DatetimeIndex) -> None:
        self.values, counts = without_shocks(times, self.values, self.timeline, shocks)
        self.observed = ~np.isnan(self.values)
        for shock, count in zip(shocks, counts, strict=True):
            if count:
                text = f"Smoothed '{shock.name}' out of training: {counted(count, 'value')}."
                self.changes.append(("shocks", count, text))

    def treat_outliers(self, cap: bool, limit: float) -> None:
        found = find_outliers(self.values, self.periods, limit, self.timeline.cycles.get("year", 0))
        if count := int(found.mask.sum()):
            better = np.clip(self.values, found.low, found.high) if cap else found.expected
            better = np.maximum(better, 0) if np.nanmin(self.values) >= 0 else better
            self.values = np.where(found.mask, better, self.values)
            self.observed = self.observed if cap else self.observed & ~found.mask
            text = f"{'Capped' if cap else 'Replaced'} {counted(count, 'outlier')} for training."
            self.changes.append(("outliers", count, text))

    def fill(self, method: Fill, gaps: Mask) -> None:
        """`gaps` get the chosen fill. Shocks and closed times get the expected value, whatever suits the gaps."""
        if not (missing := np.isnan(self.values)).any():
            return
        usual: Fill = "seasonal" if self.periods else "linear"
        method = usual if method == "auto" else method
        filled = fill(self.values, method, self.timeline, self.periods)
        if method != usual and (missing & ~gaps).any():
            filled = np.where(gaps, filled, fill(self.values, usual, self.timeline, self.periods))
        self.values = filled
        if count := int(gaps.sum()):
            self.changes.append(("fill", count, f"Filled {counted(count, 'missing value')} with {FILLS[method]}."))

    def smooth(self, smoother: Smoother) -> None:
        smooth = smoother.apply(np.arange(len(self.values), dtype=float), self.values, self.period)
        smooth = np.where(np.isfinite(smooth), smooth, self.values)
        noise = float(np.sqrt(np.mean((self.values - smooth)[self.observed] ** 2)))
        text = f"Smoothed for training ({smoother.title}). Scores and bands are for the raw values."
        self.apply(smooth, transforms.with_noise(noise), "smoother", text)

    def rescale(self, log: bool) -> None:
        step, scale = ("log", "log scale") if log else ("box_cox", "Box-Cox scale")
        if self.values.min() <= 0:
            self.changes.append((step, 0, f"The {scale} was skipped, since it needs values above zero."))
            return
        power = 0.0 if log else transforms.guerrero(self.values, self.period)
        text = f"Modelled on a {scale}{'' if log else f' with a power of {power:.2f}'}."
        self.apply(*transforms.box_cox(self.values, power), step, text)

    def difference(self, seasonal: bool, count: int) -> None:
        lags = [1] * count
        if seasonal:
            period = round(next(iter(self.periods or self.timeline.cycles.values()), 0))
            if period and len(self.values) - period - count >= max(FEWEST_LEFT, period // 2):
                lags.insert(0, period)
            else:
                text = "The seasonal difference was skipped, since the history has too little of a season."
                self.changes.append(("seasonal_difference", 0, text))
        if not lags:
            return
        if len(self.values) - sum(lags) < 2:
            self.changes.append(("differences", 0, "The differences were skipped, since the history is too short."))
            return
        differences = transforms.Differences(self.values, tuple(lags))
        for lag in lags:
            self.observed = self.observed[lag:] & self.observed[:-lag]
        over = ", then over ".join(self.timeline.span(lag) for lag in lags)
        self.apply(differences.stages[-1], differences.undo, "differences", f"Modelled as the change over {over}.")

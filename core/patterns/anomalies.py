"""Values that are far from what their neighbours, or an earlier forecast, lead one to expect."""

from dataclasses import dataclass
from functools import cached_property
from statistics import NormalDist

import numpy as np
import pandas as pd

from ..arrays import Floats, Ints, Mask
from ..arrays import runs as runs_of
from ..dataset import Dataset
from ..diagnostics.profiles import phase_means, running_mean
from ..diagnostics.subject import Subject, subject_of
from ..errors import LagwiseError
from ..evaluation.backtest import backtest_work
from ..evaluation.plan import Fold, Plan
from ..evaluation.run import Run
from ..models.prediction import MEDIAN, PROBABILITIES, SCORES
from ..preparation.outliers import FEWEST, find_outliers
from ..recipe import Recipe
from ..running.cache import cached
from ..running.tasks import Tables, Task, Work
from ..timeline import Timeline
from ..wording import counted, number
from .changes import MANY_CYCLES
from .settings import USUAL

FALSE_ALARMS = 0.015
"""The chance that Gaussian noise of a known spread crosses the limit anywhere in a series."""
_BAND = int(np.searchsorted(PROBABILITIES, 0.995))


@dataclass(frozen=True, eq=False)
class Anomalies:
    """The values that were judged, each with the range that would have been no surprise."""

    timeline: Timeline
    times: pd.DatetimeIndex
    actual: Floats
    expected: Floats
    low: Floats
    high: Floats

    @cached_property
    def mask(self) -> Mask:
        return (self.actual < self.low) | (self.actual > self.high)

    @cached_property
    def surprise(self) -> Floats:
        """The miss as a multiple of the range's reach on that side: above 1 is an anomaly."""
        miss = self.actual - self.expected
        reach = np.where(miss > 0, self.high - self.expected, self.expected - self.low)
        return np.asarray(np.abs(miss) / np.maximum(reach, 1e-3 * np.abs(miss) + 1e-300))

    @cached_property
    def table(self) -> pd.DataFrame:
        """A row for each run of anomalies, worst first: its `start` and `steps`, and its worst value's `time`,
        `value`, `expected` and `surprise`."""
        runs = runs_of(self.mask)
        worst: Ints = np.array([start + self.surprise[start:stop].argmax() for start, stop in runs], np.int64)
        columns = {"value": self.actual[worst], "expected": self.expected[worst], "surprise": self.surprise[worst]}
        spans = {"start": self.times[runs[:, 0]], "steps": runs[:, 1] - runs[:, 0], "time": self.times[worst]}
        return pd.DataFrame(spans | columns).sort_values("surprise", ascending=False, ignore_index=True)

    @property
    def headline(self) -> str:
        judged, count = counted(int(np.count_nonzero(~np.isnan(self.actual))), "value"), int(self.mask.sum())
        if not count:
            return f"None of the {judged} that were judged is an anomaly."
        worst = self.table.iloc[0]
        return (
            f"Of {judged}, {count:,} {'is an anomaly' if count == 1 else 'are anomalies'}. "
            f"{'That' if count == 1 else 'The most surprising'} is {self.timeline.label(worst.time)}: "
            f"{number(worst.value)} where {number(worst.expected)} was expected."
        )


def limit_for(count: int, sensitivity: int) -> float:
    """The limit in standard deviations. It rises with the number of values, each of which could cross it by luck."""
    return -NormalDist().inv_cdf(FALSE_ALARMS / 2 / max(count, 50)) * 1.1 ** (USUAL - sensitivity)


def usual_range(values: Floats, periods: tuple[float, ...], sensitivity: int = USUAL) -> tuple[Floats, Floats, Floats]:
    """What trend, seasons and neighbours imply, and the range around it. Gaps are NaN.

    The range widens through noisy stretches and at noisy places in a season, where large misses are usual.
    """
    limit = limit_for(len(values), sensitivity)
    found = find_outliers(values, periods, limit)
    sizes, widening = np.minimum(np.abs(found.scores), 3), np.ones(len(values))
    if (judged := sizes > 0).any():
        sizes = np.where(judged, sizes / sizes[judged].mean(), 1)
        places = [phase_means(sizes, period) for period in periods if len(values) >= MANY_CYCLES * period]
        by_level = np.argsort(found.expected)
        places.append(running_mean(sizes[by_level], max(41, len(values) // 10))[np.argsort(by_level)])
        for usual in (running_mean(sizes, 41), np.max([widening, *places], axis=0)):
            widening = widening * np.maximum(usual / 1.2, 1)
    expected = found.expected
    if mostly_zero := np.count_nonzero(values == 0) > np.count_nonzero(~np.isnan(values)) / 2:
        values = np.where(values == 0, np.nan, values)
    reaches = ((edge - expected) * widening for edge in (found.low, found.high))
    low, high = (expected + reach * _tail_widening(values - expected, reach, limit) for reach in reaches)
    if mostly_zero:
        # A zero is no surprise, and nor is a sale of three where most are of one.
        low, high = np.minimum(low, 3 * np.minimum(expected, 0)), np.maximum(high, 3 * np.maximum(expected, 0))
    return expected, low, high


def _tail_widening(misses: Floats, reach: Floats, limit: float) -> float:
    """How much further one side must reach if its ordinary misses have a long tail, as rain and counts do.

    The tail is extended as an exponential one. That overshoots a Gaussian limit by half, which is taken off again.
    Only the misses within reach so far are used, so a tail that thins out is followed, and a cluster of spikes is not.
    """
    usable = ~np.isnan(misses) & (reach != 0)
    if np.count_nonzero(usable) < 100:
        return 1.0
    ratios, widening = misses[usable] / reach[usable], 1.0
    for _ in range(8):
        near, far = np.quantile(ratios[ratios <= widening], [0.8, 0.96])
        widening = max(1, 0.66 * (far + (far - near) * np.log(0.04 / NormalDist().cdf(-limit)) / np.log(5)))
    return float(widening)


@cached
def remainder_anomalies(subject: Subject, sensitivity: int) -> Anomalies:
    """Every value, judged by the remainder after trend and seasons."""
    if np.count_nonzero(~subject.filled) < FEWEST:
        raise LagwiseError(f"Finding anomalies takes at least {FEWEST} values. Open a longer series.")
    return Anomalies(
        subject.timeline, subject.times, subject.actual, *usual_range(subject.actual, subject.periods, sensitivity)
    )


def remainder_work(data: Dataset, recipe: Recipe) -> Work[Anomalies]:
    """`remainder_anomalies` of one arranged series, for a worker."""
    needed = Recipe(periods=recipe.periods).set("preparation.fill", recipe.preparation.fill)
    needed = needed.set("patterns.anomalies.sensitivity", recipe.patterns.anomalies.sensitivity)

    def combine(result: Tables) -> Anomalies:
        subject = subject_of(data, recipe)
        return Anomalies(subject.timeline, subject.times, subject.actual, *result["range"])

    return Task(remainder_task, data, needed).alone().then(combine)


def remainder_task(data: Dataset, settings: str) -> Tables:
    recipe = Recipe.parse(settings)
    found = remainder_anomalies(subject_of(data, recipe), recipe.patterns.anomalies.sensitivity)
    return {"range": [found.expected, found.low, found.high]}


def forecast_work(data: Dataset, recipe: Recipe) -> Work[Anomalies]:
    """Up to the last half of one arranged series, each value judged by the band of a forecast made before it."""
    settings, room = recipe.patterns.anomalies, data.length // 2
    if room < FEWEST:
        raise LagwiseError(f"Judging values by forecasts takes at least {2 * FEWEST} of them. Open a longer series.")
    steps = min(settings.steps or max(1, data.timeline.default_horizon(data.length) // 2), room)
    folds = [Fold(back=steps * place) for place in range(1, min(settings.forecasts, room // steps) + 1)]
    if recipe.preparation.outliers == "keep":
        # A spike just before an origin would throw that forecast off, and make the values after it look odd.
        recipe = recipe.set("preparation.outliers", "replace")
    work = backtest_work(data, Plan.of(recipe, settings.model, folds, steps))
    return work.then(lambda run: _against_bands(run, data, settings.sensitivity))


def _against_bands(run: Run, data: Dataset, sensitivity: int) -> Anomalies:
    if run.forecasts.empty:
        why = next(iter(run.failures["failure"]), "The series has no values before the first forecast.")
        raise LagwiseError(f"No forecast could be made. {why}")
    middle, actual = run.quantiles[:, MEDIAN], run.forecasts["actual"].to_numpy(float)
    stretch = limit_for(len(middle), sensitivity) / SCORES[_BAND]
    least = 1e-9 * np.abs(middle)
    low = middle - np.maximum((middle - run.quantiles[:, -1 - _BAND]) * stretch, least)
    high = middle + np.maximum((run.quantiles[:, _BAND] - middle) * stretch, least)
    times = data.timeline.clock(pd.DatetimeIndex(run.forecasts["time"]))
    return Anomalies(data.timeline, times, actual, middle, low, high)

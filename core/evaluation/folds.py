"""Where the history is cut."""

import math
from dataclasses import dataclass
from functools import cached_property

import pandas as pd

from ..dataset import Dataset
from ..errors import LagwiseError
from ..inputs import horizon_of
from ..recipe import Recipe
from ..timeline import Timeline
from ..wording import counted
from .plan import Fold
from .settings import MOST_FOLDS, Validation

FEWEST = 2
"""The fewest values that a fold trains on."""
LONGEST_HOLDOUT = 100_000


@dataclass(frozen=True)
class Design:
    """The folds of one test, on the times of a panel's longest series."""

    times: pd.DatetimeIndex
    timeline: Timeline
    folds: list[Fold]
    horizon: int
    validation: Validation

    @property
    def lengths(self) -> list[int]:
        """The steps that each fold trains on."""
        return [fold.window or len(self.times) - fold.back for fold in self.folds]

    @property
    def overlap(self) -> int:
        """How many folds in a row are hit by one surprise: 1 unless a forecast reaches past the next origin."""
        stride = self.folds[0].back - self.folds[1].back if len(self.folds) > 1 else math.inf
        return max(1, math.ceil((self.validation.gap + self.horizon) / stride))

    @property
    def room(self) -> int:
        """How many folds, up to three times as many as now, the history could hold."""
        more = self.validation.replace(folds=min(MOST_FOLDS, 3 * len(self.folds)))
        return len(make_folds(len(self.times), self.horizon, more, _season(self.timeline)))

    @cached_property
    def spans(self) -> pd.DataFrame:
        """A row a fold: `fold, train_from, origin, test_from, test_to`. Both ends of a span are inside it."""
        rows = []
        for number, (fold, length) in enumerate(zip(self.folds, self.lengths, strict=True)):
            stop = len(self.times) - fold.back
            test = stop + self.validation.gap
            rows.append((number, *self.times[[stop - length, stop - 1, test, test + self.horizon - 1]]))
        return pd.DataFrame(rows, columns=["fold", "train_from", "origin", "test_from", "test_to"])

    @property
    def summary(self) -> str:
        """The test in one sentence."""
        span, validation, count = self.timeline.span, self.validation, len(self.folds)
        late = f", after a gap of {span(validation.gap)}" if validation.gap else ""
        if count == 1:
            return f"Each model forecast the last {span(self.horizon)} from the {span(self.lengths[0])} before{late}."
        seen = f"the {span(self.lengths[0])}" if self.folds[0].window else "what came"
        since = self.timeline.label(self.spans["origin"].iloc[0])
        return (
            f"Each model forecast {span(self.horizon)} ahead from {count} past dates since {since}{late}, "
            f"seeing only {seen} before."
        )


def design_of(data: Dataset, recipe: Recipe) -> Design:
    """The recipe's test of arranged data. A holdout's horizon is its whole span."""
    times, validation = pd.DatetimeIndex(data.frame["time"].iloc[data.longest]), recipe.validation
    horizon = (
        _held_out(times, data.timeline, validation) if validation.scheme == "holdout" else horizon_of(data, recipe)
    )
    folds = make_folds(len(times), horizon, validation, _season(data.timeline))
    return Design(times, data.timeline, folds, horizon, validation)


def _season(timeline: Timeline) -> float:
    return min(timeline.cycles.values(), default=1)


def make_folds(length: int, horizon: int, validation: Validation, season: float = 1) -> list[Fold]:
    """Up to `validation.folds` folds, earliest first, of which the last ends with the data.

    An earlier fold is left out if it would train on less than the horizon or a third of the history, since it would
    say little about a model fitted on all of it. So is one with under two cycles of `season`, if two others have them.
    """
    reach = validation.gap + horizon
    if length - reach < FEWEST:
        remedy = "Hold out less" if validation.scheme == "holdout" else "Shorten the horizon"
        raise LagwiseError(
            f"A history of {counted(length, 'step')} is too short to test {counted(reach, 'step')} ahead. "
            f"{remedy}{' or the gap' if validation.gap else ''}, or add history."
        )
    if validation.scheme == "holdout":
        return [Fold(back=reach)]
    if validation.scheme == "blocked":
        count = max(1, min(validation.folds, length // (reach + max(FEWEST, horizon))))
        block = length // count
        return [Fold(back=reach + block * index, window=block - reach) for index in reversed(range(count))]
    sliding = validation.scheme == "sliding"
    least = (sliding and validation.window) or max(FEWEST, horizon, length // 3)
    backs = [reach + (validation.stride or horizon) * index for index in reversed(range(validation.folds))]
    backs = [back for back in backs if length - back >= least] or [reach]
    seasoned = [back for back in backs if length - back >= int(2 * season)]
    backs = seasoned if len(seasoned) >= 2 else backs
    window = min(validation.window or length, length - backs[0]) if sliding else None
    return [Fold(back=back, window=window) for back in backs]


def _held_out(times: pd.DatetimeIndex, timeline: Timeline, validation: Validation) -> int:
    if validation.test_from is None:
        steps = max(1, round(validation.share * len(times)))
    else:
        steps = int((times.tz_localize(None).to_numpy("datetime64[D]") >= validation.test_from).sum())
        if not 0 < steps < len(times):
            raise LagwiseError(
                f"A holdout from {validation.test_from} leaves nothing to {'train on' if steps else 'test'}. "
                f"Choose a date between {timeline.label(times[0])} and {timeline.label(times[-1])}."
            )
    if steps > LONGEST_HOLDOUT:
        raise LagwiseError(f"A holdout takes at most {LONGEST_HOLDOUT:,} steps, not {steps:,}. Hold out less.")
    return steps

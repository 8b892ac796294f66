"""Bands from the errors that a model made on rows that it was not trained on."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Self

import numpy as np

from ...arrays import Floats, Ints
from ..prediction import MEDIAN, PROBABILITIES
from .design import Design, Sample, step_groups
from .learners import Learn
from .training import Trained, forward_folds

REPLAYED_CELLS = 1_500_000
"""Bounds the positions × steps that checking a recursive model recomputes."""


@dataclass(frozen=True)
class Errors:
    """Actual less forecast, with the position and the step ahead of each."""

    at: Ints
    step: Ints
    size: Floats

    @classmethod
    def held_out(cls, final: Trained, sample: Sample, learn: Learn, folds: int, horizon: int) -> Self:
        """Refit without some stretches of time, and forecast those."""
        design, stack, found = final.design, final.design.stack, []
        split = forward_folds if design.reads_past or folds == 1 else _blocked_folds
        for before, after in split(design, sample, folds):
            trained = Trained.on(design, before, final.groups, learn)
            if design.reads_past and final.reach == 1 < horizon:
                found.append(_replayed(trained, after, horizon, folds))
            else:
                lead = stack.slots[after.at] - stack.slots[after.at[0]] + 1
                step = after.step if design.reads_past else np.minimum(lead, horizon)
                found.append((after.at, step, after.target - trained.predict(after)))
        if not found:
            return cls(sample.at, sample.step, sample.target)
        return cls(*map(np.concatenate, zip(*found, strict=True)))


def _blocked_folds(design: Design, sample: Sample, folds: int) -> Iterator[tuple[Sample, Sample]]:
    """Each stretch of time against all the others.

    With no lags nothing carries over between them, and a fit on the first half alone, which may not even hold each
    month, would say little about the fit on the whole.
    """
    slots = design.stack.slots[sample.at]
    block = (slots - slots[0]) * 2 * folds // (slots[-1] - slots[0] + 1)
    for number in np.unique(block) if block.any() else ():
        yield sample.where(block != number), sample.where(block == number)


def _replayed(trained: Trained, after: Sample, horizon: int, folds: int) -> tuple[Ints, Ints, Floats]:
    """Errors of whole recursive forecasts, from origins spread over the held-out rows."""
    design, stack = trained.design, trained.design.stack
    cells = ((design.memory or stack.clock.seen) + horizon) * horizon * folds
    count = min(len(after), max(4, REPLAYED_CELLS // cells), 2_000)
    origins = after.at[np.linspace(0, len(after) - 1, count).astype(int)] - 1
    horizons = np.minimum(horizon, stack.edges[stack.series[origins] + 1] - 1 - origins)
    forecasts, rows = trained.forecast(origins, horizons)
    seen = stack.observed[rows.at]
    return rows.at[seen], (rows.at - np.repeat(origins, horizons))[seen], (stack.values[rows.at] - forecasts)[seen]


@dataclass(frozen=True)
class Bands:
    """Quantiles of the error as a spread for each step × a factor for each series × one shape."""

    spread: Floats
    factor: Floats
    shape: Floats

    @classmethod
    def of(cls, errors: Errors, design: Design, horizon: int) -> Self:
        from scipy.stats import t

        stack = design.stack
        spread = _spread_by_step(errors, horizon)
        scaled = np.divide(errors.size, spread[errors.step - 1], out=errors.size * 0, where=spread[errors.step - 1] > 0)
        # A series with few errors of its own leans on the panel's.
        series, copies = stack.series[errors.at], len(errors.at) / len(np.unique(errors.at))
        count = np.bincount(series, minlength=len(stack.born)) / copies
        factor = (np.bincount(series, np.abs(scaled), len(stack.born)) / copies + 5) / (count + 5)
        scaled = scaled / factor[series]
        # Hard spells last, so the latest errors count for half.
        latest = stack.slots[errors.at] >= stack.clock.seen - max(2 * horizon, 30)
        sums, counts = (np.bincount(series[latest], each, len(factor)) / copies for each in (abs(scaled[latest]), None))
        factor = factor * (1 + (sums + 5) / (counts + 5)) / 2
        # Forecasts from nearby origins share their errors, so there is less evidence than there are rows.
        evidence = count.sum() / np.sqrt(max(1, errors.step.mean()))
        student = t.ppf(PROBABILITIES, max(3, evidence)) * np.sqrt(np.mean(scaled**2) * (1 + 2 / evidence))
        seen = np.quantile(np.concatenate([scaled, -scaled]), PROBABILITIES)
        tail = evidence * np.minimum(PROBABILITIES, 1 - PROBABILITIES)
        trust = tail / (tail + 10)
        shape = trust * seen + (1 - trust) * student
        shape[MEDIAN] = 0
        return cls(spread, factor, np.sort(shape))

    def around(self, point: Floats, series: int) -> Floats:
        return np.asarray(point[:, None] + self.factor[series] * self.spread[: len(point), None] * self.shape)


def _spread_by_step(errors: Errors, horizon: int) -> Floats:
    """The mean absolute error at each step: pooled over neighbours, never falling, and growing on past the data."""
    from scipy.optimize import isotonic_regression

    group = np.searchsorted(step_groups(horizon, apart=True), errors.step, "right")
    count = np.bincount(group)
    middle, miss = (np.bincount(group, each)[count > 0] / count[count > 0] for each in (errors.step, abs(errors.size)))
    miss = isotonic_regression(miss, weights=count[count > 0]).x
    if miss[0] <= 0:
        return np.full(horizon, miss[-1])
    growth = np.clip(np.log(miss[-1] / miss[0]) / np.log(middle[-1] / middle[0]), 0, 1) if len(miss) > 1 else 0.5
    steps = np.arange(1, horizon + 1)
    inside = np.exp(np.interp(np.log(steps), np.log(middle), np.log(miss)))
    beyond_evidence = np.maximum(steps / errors.step.max(), 1) ** max(0, 0.5 - growth)
    return np.asarray(inside * np.maximum(steps / middle[-1], 1) ** growth * beyond_evidence)

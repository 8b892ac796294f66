"""Fitting a learner to a design, and forecasting with it directly or step by step."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Self

import numpy as np

from ...arrays import Floats, Ints, Mask
from .design import Design, Sample
from .learners import Learn, Predictor


@dataclass(frozen=True)
class Trained:
    """One predictor for each group of steps ahead."""

    design: Design
    groups: Ints
    predictors: Sequence[Predictor]
    usual: Floats
    """What stands in for a feature with too little history behind it."""
    limits: tuple[float, float]
    """Far outside the targets seen. A forecast that is fed back in is held within them, so it cannot run away."""

    @classmethod
    def on(cls, design: Design, sample: Sample, groups: Ints, learn: Learn) -> Self:
        missing = np.isnan(sample.table)
        usual = np.zeros(len(design.columns))
        for place, column in enumerate(design.columns):
            if column.units != "level" or design.baseline == "none":
                present = sample.table[~missing[:, place], place]
                usual[place] = present.mean() if len(present) else 0
        table = np.where(missing, usual, sample.table) if missing.any() else sample.table
        own = [slice(None) if rows.all() or not rows.any() else rows for rows in _by_group(sample.step, groups)]
        predictors = [learn(table[rows], sample.target[rows]) for rows in own]
        margin = np.inf if design.baseline == "none" else 3 * np.abs(sample.target).max()
        return cls(design, groups, predictors, usual, (sample.target.min() - margin, sample.target.max() + margin))

    @property
    def reach(self) -> int:
        """The farthest step ahead that was trained for."""
        return int(self.groups[-1]) - 1

    def filled(self, table: Floats) -> Floats:
        return np.where(np.isnan(table), self.usual, table)

    def each(self, sample: Sample) -> Iterator[tuple[Predictor, Mask, Floats]]:
        """Each predictor with the rows that are its own, and their table."""
        for predictor, rows in zip(self.predictors, _by_group(sample.step, self.groups), strict=True):
            if rows.any():
                yield predictor, rows, self.filled(sample.table[rows])

    def predict(self, sample: Sample) -> Floats:
        """The sample's targets, from the baseline."""
        predicted = np.empty(len(sample))
        for predictor, rows, table in self.each(sample):
            predicted[rows] = predictor(table)
        return predicted

    def forecast(self, origins: Ints, horizons: Ints) -> tuple[Floats, Sample]:
        """Each origin's next `horizons` values end to end, and the rows that they were predicted from.

        Past the steps that were trained for, forecasts stand in for values, and past-only columns keep their last.
        """
        design, reach = self.design, self.reach
        owner = np.repeat(np.arange(len(origins)), horizons)
        lead = np.arange(len(owner)) - np.repeat(np.cumsum(horizons) - horizons, horizons)
        if not design.reads_past or horizons.max() <= reach:
            sample = design.sample(origins[owner] + lead + 1, np.minimum(lead + 1, reach))
            return sample.base + self.predict(sample), sample
        stack = design.stack.replay(origins, design.memory, horizons)
        at, step = (stack.edges[1:] - horizons)[owner] + lead, lead % reach + 1
        table, base = np.empty((len(at), len(design.columns))), np.empty(len(at))
        for block in range(-(-int(horizons.max()) // reach)):
            rows = np.flatnonzero(lead // reach == block)
            sample = design.sample(at[rows], step[rows], stack)
            predicted = self.predict(sample)
            held = np.clip(predicted, *self.limits) if block else predicted
            stack.values[at[rows]] = sample.base + held
            table[rows], base[rows] = sample.table, sample.base + held - predicted
        return stack.values[at], Sample(origins[owner] + lead + 1, step, table, base, stack.values[at] - base)


def _by_group(step: Ints, groups: Ints) -> Iterator[Mask]:
    return ((step >= first) & (step < following) for first, following in pairwise(groups))


def forward_folds(design: Design, sample: Sample, count: int) -> Iterator[tuple[Sample, Sample]]:
    """Up to `count` pairs of the rows before a date and the rows that follow, over the later part of a sample."""
    stack = design.stack
    slots = stack.slots[sample.at]
    shares = np.linspace(0.7 if count == 1 else 0.5, 1, count + 1)[:-1]
    cuts = np.unique([*np.searchsorted(slots, slots[(shares * len(slots)).astype(int)]), len(slots)])
    for start, stop in pairwise(cuts):
        if start > 0:
            rows = sample
            if design.baseline == "trend" and len(stack.born) == 1:
                # The line is part of the model, so it too is fitted on the earlier rows alone.
                early = replace(stack, observed=stack.observed & (stack.slots < slots[start]))
                rows = replace(design, stack=early).sample(sample.at, sample.step)
            yield rows.where(slice(start)), rows.where(slice(start, stop))

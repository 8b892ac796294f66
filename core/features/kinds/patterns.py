"""Regimes and anomalies, as they would have been recognised at the time."""

import hashlib
from collections.abc import Iterator
from functools import lru_cache, partial

import numpy as np
import pandas as pd
from pydantic import Field

from ...arrays import Floats, Ints
from ...running.cache import recall, remember
from ..contract import Column, Feature, Style, from_past, whole_steps
from ..stack import Reach, Rows, Stack

EVERYTHING = Reach(count=None)
_LOOKS = np.unique(np.ceil(16 * 1.08 ** np.arange(180))).astype(np.int64)
"""The lengths at which a series is searched for changes. They are fixed, so that folds share their searches."""


class Regime(Feature):
    """Which regime the series is in, since when, and at what level. The past is searched for changes as on the
    Patterns page, afresh each time the history has grown by 8%."""

    name = "regime"
    title = "Regime"
    family = "history"

    sensitivity: int = Field(default=5, ge=1, le=9, title="Sensitivity", description="Higher finds smaller changes.")

    def columns(self, stack: Stack, style: Style) -> Iterator[Column]:
        # The first tenth of a history would take as many searches as the rest, for few rows.
        looks = np.append(0, _LOOKS[_LOOKS.searchsorted(stack.clock.seen // 10) :])
        table = lru_cache(maxsize=1)(partial(self._table, looks))

        def pick(place: int, rows: Rows) -> Floats:
            return table(rows)[place]  # type: ignore[no-any-return]

        yield Column("regime number", partial(pick, 0), (EVERYTHING,))
        yield Column("steps in regime", partial(pick, 1), (EVERYTHING,))
        yield Column("level of regime", partial(pick, 2), (EVERYTHING,), units="level")

    def _table(self, looks: Ints, rows: Rows) -> Floats:
        stack = rows.stack
        origins = rows.behind(np.arange(len(stack.values), dtype=float))
        table, known = np.full((3, len(origins)), np.nan), ~np.isnan(origins)
        if not known.any():
            return table
        at = origins[known].astype(np.int64)
        born, lengths = at - stack.depth[at], looks[looks.searchsorted(stack.depth[at] + 1, "right") - 1]
        searches, which = np.unique(np.column_stack([born, born + lengths]), axis=0, return_inverse=True)
        number, start = np.array([self._latest(stack, slice(*span)) for span in searches])[which.ravel()].T
        totals, steps = stack.total(stack.values), at - born - start + 1
        table[:, known] = number, steps, (totals[at] - np.where(start > 0, totals[at - steps], 0)) / steps
        return table

    def _latest(self, stack: Stack, span: slice) -> tuple[int, int]:
        """The number of the last regime in a span, and its first step."""
        from ...diagnostics.decomposition import usable_periods
        from ...patterns.changes import find_changes
        from ...patterns.settings import ChangeSearch

        values, filled = stack.values[span], ~stack.observed[span]
        cycles = tuple(stack.timeline.cycles.values())
        key = self, stack.periods, cycles, hashlib.sha256(values.tobytes() + filled.tobytes()).digest()
        if (starts := recall(key)) is None:
            periods, settings = usable_periods(stack.periods, len(values)), ChangeSearch(sensitivity=self.sensitivity)
            changes = find_changes(values, tuple(periods), settings, filled, cycles).changes
            starts = {0, *(change.at for change in changes)}
            remember(key, starts)
        return len(starts), max(starts)


class Anomaly(Feature):
    """How surprising the latest value was, given its season and the values just before it, with a flag."""

    name = "anomaly"
    title = "Anomaly flag"
    family = "history"

    limit: float = Field(
        default=4.0, ge=2, le=10, title="Limit", description="In standard deviations of the earlier surprises."
    )

    def columns(self, stack: Stack, style: Style) -> Iterator[Column]:
        scores = lru_cache(maxsize=1)(_surprises)

        def flags(one: Stack) -> Floats:
            return np.asarray(one.observed & (np.abs(scores(one)) > self.limit), float)

        yield from_past("anomaly score", scores, EVERYTHING)
        yield from_past("anomaly flag", flags, EVERYTHING)


def _surprises(stack: Stack) -> Floats:
    """Each value's distance from the median of the seven before, over the spread of the earlier distances."""
    from coreforecast.lag_transforms import ExpandingMean, ExpandingQuantile, RollingMean, RollingQuantile

    values = stack.values
    if (period := whole_steps(stack, None) or 1) > 1 and period <= 100:
        phase = stack.series * period + stack.depth % period
        earlier = pd.Series(values - stack.run(RollingMean(0, period, period), values)).groupby(phase).shift()
        values = values - (earlier.groupby(phase).cumsum() / earlier.notna().groupby(phase).cumsum()).to_numpy()
    misses = values - stack.run(RollingQuantile(1, 0.5, 7, 3), values)
    misses = misses - stack.run(ExpandingQuantile(1, 0.5), misses)
    # The quantile ignores earlier anomalies. The mean takes over where most misses are exactly zero.
    robust, plain = (stack.run(kernel, np.abs(misses)) for kernel in (ExpandingQuantile(1, 0.75), ExpandingMean(1)))
    spread = np.maximum(np.maximum(robust / 1.15, plain), 1e-9 * np.abs(stack.values) + 1e-150)
    # A spread from few misses is unsure, so the first scores are cautious.
    caution = 1 + 4 / np.maximum(stack.total(~np.isnan(spread) * 1.0), 1)
    return np.where(np.isnan(spread), 0, np.clip(misses / (spread * caution), -50, 50))

"""Forecasts from the recent seasonal profile, corrected by how the latest values stand against it."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from ...arrays import Floats, Ints


def profile_forecasts(
    values: Floats, periods: list[int], origins: Ints, reach: int, steps: int
) -> dict[str, tuple[Floats, Floats]]:
    """By member: forecasts `reach` steps from each origin, and `steps` from the end. Each period divides the last."""
    period, short = max(periods, default=1), min(periods, default=1)
    spans = sorted({1, 3, short if 7 <= short < period else 9, max(period, 21)})
    members = {}
    if period == 1:
        for name, width in (("the recent median", 15), ("the long-run median", 60)):
            median = trailing_profile(values, 1, width)
            # Recent values are compared with the median as it stands now, or a new level would be counted twice.
            members[name] = _Profile(median, values - median, _smoothed(values, spans) - median[:, None], 1, 1)
    else:
        for name, cycles in (("the median of recent cycles", 4), ("the median of many cycles", 10)):
            median = trailing_profile(values, period, cycles)
            members[name] = _Profile(median, values - median, _smoothed(values - median, spans), period, short)
    return {name: profile.forecasts(values, origins, reach, steps) for name, profile in members.items()}


def by_cycle(values: Floats, period: int) -> Floats:
    """A row for each cycle, the last padded with NaN."""
    return np.append(values, np.full(-len(values) % period, np.nan)).reshape(-1, period)


def trailing_profile(values: Floats, period: int, cycles: int) -> Floats:
    """At each time, the median of the latest `cycles` values in that time's slot, its own included."""
    table = by_cycle(values, period)
    times = np.arange(len(table))[:, None]
    return np.asarray(np.median(table[times - np.arange(cycles) % (times + 1)], axis=1).ravel()[: len(values)])


def _smoothed(values: Floats, spans: list[int]) -> Floats:
    return np.column_stack([pd.Series(values).ewm(span=span).mean() for span in spans])


@dataclass(frozen=True)
class _Profile:
    """A profile as known at each time, and what is known then of the values' gaps from it."""

    usual: Floats
    gaps: Floats
    recent: Floats
    """Times × spans: the gaps, smoothed over longer and longer spans."""
    period: int
    short: int

    def forecasts(self, values: Floats, origins: Ints, reach: int, steps: int) -> tuple[Floats, Floats]:
        """The profile plus a share of each gap. The shares are fitted at a few steps ahead and interpolated."""
        ahead, knots = np.arange(steps), np.unique(np.geomspace(1, reach, 9).round().astype(int)) - 1
        fitted = np.transpose([self._shares(values, knot) for knot in knots])
        shares = np.column_stack([np.interp(ahead, knots, column) for column in fitted])
        results = []
        for starts, count in ((origins, reach), (np.array([len(values) - 1]), steps)):
            base, columns = self._design(starts, ahead[:count])
            results.append(base + (columns * shares[:count]).sum(axis=2))
        return results[0], results[1][0]

    def _design(self, starts: Ints, steps: Ints) -> tuple[Floats, Floats]:
        base = self.usual[np.maximum(starts[:, None] + 1 - self.period + steps % self.period, 0)]
        same = self.gaps[np.maximum(starts[:, None] + 1 - self.short + steps % self.short, 0)]
        shared = np.broadcast_to(self.recent[starts, None], (*base.shape, self.recent.shape[1]))
        return base, np.concatenate([shared, same[..., None]], axis=2)

    def _shares(self, values: Floats, step: int) -> Floats:
        """A ridge regression, reweighted towards least absolute error."""
        starts = np.arange(min(2 * self.period, len(values) // 2), len(values) - step - 1)
        base, columns = (table[:, 0] for table in self._design(starts, np.array([step])))
        target, weights = values[starts + step + 1] - base, np.ones(len(starts))
        # Until the data say otherwise, half of the gap over the second longest span is taken to last.
        prior = 0.5 * (np.arange(columns.shape[1]) == columns.shape[1] - 3)
        for _ in range(3):
            gram = (columns.T * weights) @ columns
            ridge = np.diag(gram) * min(1, 3 * (step + 3) / len(target)) + 1e-12
            shares = np.linalg.solve(gram + np.diag(ridge), (columns.T * weights) @ target + ridge * prior)
            misses = np.abs(target - columns @ shares)
            weights = 1 / (misses + np.median(misses) + 1e-9)
        return np.asarray(shares)

"""Forecasts from the recent seasonal profile, corrected by how the latest values stand against it."""

import numpy as np
import pandas as pd

from ...arrays import Floats, Ints


def profile_forecasts(
    values: Floats, periods: list[int], origins: Ints, reach: int, steps: int
) -> dict[str, tuple[Floats, Floats]]:
    """By member: forecasts `reach` steps from each origin, and `steps` from the end. Each period divides the last."""
    period = max(periods, default=1)
    ahead = np.arange(steps)
    members = {"the median of recent cycles": 4, "the median of many cycles": 10}
    if period == 1:
        members = {"the recent median": 15, "the long-run median": 60}
    return {
        name: _corrected(values, trailing_profile(values, period, cycles), periods, origins, reach, ahead)
        for name, cycles in members.items()
    }


def trailing_profile(values: Floats, period: int, cycles: int) -> Floats:
    """At each time, the median of the latest `cycles` values in that time's slot, its own included."""
    table = np.append(values, np.full(-len(values) % period, np.nan)).reshape(-1, period)
    times = np.arange(len(table))[:, None]
    return np.asarray(np.median(table[times - np.arange(cycles) % (times + 1)], axis=1).ravel()[: len(values)])


def _corrected(
    values: Floats, profile: Floats, periods: list[int], origins: Ints, reach: int, ahead: Ints
) -> tuple[Floats, Floats]:
    length, period, short = len(values), max(periods, default=1), min(periods, default=1)
    gaps = values - profile
    spans = sorted({1, 3, max(short, 7), max(period, 21)})
    # Recent values are compared with the profile as it stands now, or a new level would be counted twice.
    smoothed, against = (values, profile) if period == 1 else (gaps, 0)
    recent = np.column_stack([pd.Series(smoothed).ewm(span=span).mean().to_numpy() - against for span in spans])
    times = np.arange(min(2 * period, length // 2), length)

    def design(starts: Ints, steps: Ints) -> tuple[Floats, Floats]:
        base = profile[np.maximum(starts[:, None] + 1 - period + steps % period, 0)]
        same = gaps[np.maximum(starts[:, None] + 1 - short + steps % short, 0)]
        shared = np.broadcast_to(recent[starts, None], (*base.shape, len(spans)))
        return base, np.concatenate([shared, same[..., None]], axis=2)

    knots = np.unique(np.geomspace(1, reach, 9).round().astype(int)) - 1
    rows, prior = [], 0.5 * (np.arange(len(spans) + 1) == len(spans) - 2)
    for knot in knots:
        starts = times[times + knot + 1 < length]
        base, columns = design(starts, np.array([knot]))
        columns, target = columns[:, 0], values[starts + knot + 1] - base[:, 0]
        weights = np.ones(len(target))
        for _ in range(3):
            gram = (columns.T * weights) @ columns
            ridge = np.diag(np.diag(gram) * min(0.5, 1.5 * (knot + 3) / len(target)) + 1e-12)
            fitted = np.linalg.solve(gram + ridge, (columns.T * weights) @ target + ridge @ prior)
            misses = np.abs(target - columns @ fitted)
            weights = 1 / (misses + np.median(misses) + 1e-9)
        rows.append(fitted)
    slopes = np.column_stack([np.interp(ahead, knots, column) for column in np.transpose(rows)])
    results = []
    for starts, steps in ((origins, ahead[:reach]), (np.array([length - 1]), ahead)):
        base, columns = design(starts, steps)
        results.append(base + (columns * slopes[steps]).sum(axis=2))
    return results[0], results[1][0]

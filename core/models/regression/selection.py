"""Dropping the families of features that do not help, judged inside the training span."""

from collections.abc import Collection

import numpy as np

from ...arrays import Mask
from ...features.contract import Family
from .design import Design, Sample
from .learners import solve, standardised
from .training import forward_folds

MOST_ROWS = 20_000
PENALTY = 0.01
WORTHWHILE = 0.02
"""The share of the error that a family in doubt must remove."""


def helpful(design: Design, sample: Sample, candidates: Collection[Family], doubted: Collection[Family]) -> Mask:
    """Which columns to keep, by backward elimination of families with a ridge regression on forward folds."""
    families = np.array([str(family) for family in design.families])
    kept = np.ones(len(families), bool)
    left = [family for family in dict.fromkeys(design.families) if family is not None and family in candidates]
    if not left:
        return kept
    folds = []
    for before, after in forward_folds(design, sample.where(slice(None, None, -(-len(sample) // MOST_ROWS))), 3):
        usual = np.nan_to_num(np.nansum(before.table, axis=0) / np.isfinite(before.table).sum(axis=0).clip(1))
        x, centre, spread = standardised(np.where(np.isnan(before.table), usual, before.table))
        mean, tested = before.target.mean(), np.nan_to_num((after.table - centre) / spread)
        folds.append((x.T @ x, x.T @ (before.target - mean), len(x), tested, after.target - mean))

    def misses(use: Mask) -> list[float]:
        found = []
        for gram, moment, count, x, y in folds:
            slopes = np.zeros(len(use))
            slopes[use] = solve(gram[np.ix_(use, use)], moment[use], np.array([PENALTY * count]))[:, 0]
            found.append(float(np.abs(x @ slopes - y).mean()))
        return found

    while left and folds and len(set(families[kept]) - {"None"}) > 1:
        now = np.array(misses(kept))
        costs = {}
        for family in left:
            rise = np.array(misses(kept & (families != family))) - now
            # One in doubt has to help in every fold, since a chance gain from a trending column does not last.
            costs[family] = rise.min() - WORTHWHILE * now.mean() if family in doubted else rise.mean()
        worst = min(costs, key=costs.__getitem__)
        if costs[worst] >= 0:
            break
        kept &= families != worst
        left.remove(worst)
    return kept

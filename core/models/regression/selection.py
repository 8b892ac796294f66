"""Dropping the features that do not help, judged by a ridge regression on forward folds of the training span."""

import numpy as np

from ...arrays import Floats, Mask
from ...features.contract import FAMILIES
from ...wording import listed
from .design import Design, Sample
from .learners import standardised
from .training import forward_folds

MOST_ROWS = 10_000
PENALTY = 0.01
WORTHWHILE = 0.02
"""The share of the error that a column on trial must remove."""


class Trial:
    """The held-out error of any subset of the columns, from sums of products that are worked out once."""

    def __init__(self, design: Design, sample: Sample) -> None:
        self.folds = []
        some = sample.where(np.sort(np.random.default_rng(0).permutation(len(sample))[:MOST_ROWS]))
        for before, after in forward_folds(design, some, 3):
            usual = np.nansum(before.table, axis=0) / np.isfinite(before.table).sum(axis=0).clip(1)
            x, centre, spread = standardised(np.where(np.isnan(before.table), usual, before.table))
            mean, tested = before.target.mean(), np.nan_to_num((after.table - centre) / spread)
            gram = x.T @ x + PENALTY * len(x) * np.eye(len(centre))
            self.folds.append((gram, x.T @ (before.target - mean), tested, after.target - mean))

    def misses(self, use: Mask) -> Floats:
        """The mean absolute error in each fold."""
        found = []
        for gram, moment, x, y in self.folds:
            slopes = np.zeros(len(use))
            slopes[use] = np.linalg.solve(gram[np.ix_(use, use)], moment[use])
            found.append(np.abs(x @ slopes - y).mean())
        return np.array(found)


def helpful(design: Design, sample: Sample, choose: bool) -> tuple[Mask, tuple[str, ...]]:
    """Which columns to keep, and a note on the rest.

    Each source of columns on trial has to earn its place. With `choose`, whole families then leave one at
    a time, for as long as that lowers the error.
    """
    families = np.array([FAMILIES[family].lower() if family else "" for family in design.families])
    sources = np.array([(column.source or column.name) if column.on_trial else "" for column in design.columns])
    kept = np.ones(len(families), bool)
    doubted = (sources != "").any() and ((sources == "") & (families != "")).any()
    if not (doubted or choose):
        return kept, ()
    trial, gone = Trial(design, sample), []
    if not trial.folds:
        return kept, ()
    if doubted:
        kept = sources == ""
        for source in dict.fromkeys(sources[~kept].tolist()):
            usual, own = trial.misses(kept), sources == source
            gains = usual - trial.misses(kept | own)
            # It has to help in every fold, since a chance gain from a drifting column does not last.
            if gains.min() > 0 and gains.mean() > WORTHWHILE * usual.mean():
                kept |= own
            elif families[own][0] == FAMILIES["past_columns"].lower():
                gone.append(f"'{source}'")
    while choose and len(left := list(dict.fromkeys(families[kept & (families != "")].tolist()))) > 1:
        without = {family: trial.misses(kept & (families != family)).mean() for family in left}
        worst = min(without, key=without.__getitem__)
        if without[worst] >= trial.misses(kept).mean():
            break
        kept &= families != worst
        gone.insert(0, worst)
    return kept, (f"Left out for not helping within the training span: {listed(gone)}.",) if gone else ()

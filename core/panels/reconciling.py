"""Making forecasts add up. Every method gives the series' forecasts, and the totals are then their sums."""

from typing import Any

import numpy as np

from ..arrays import Floats, Ints
from ..models.prediction import MEDIAN, PROBABILITIES, SCORES, at_scores

LEAST_SHRINKAGE = 0.01
"""With more series than past errors, an unshrunk covariance has no inverse."""


def means_of(point: Floats, quantiles: Floats, reach: Floats | float = np.inf) -> Floats:
    """Medians moved to the means that their quantiles imply. Means add up, and medians do not.

    A tail counts no further out than `reach`: on a log scale, a vague one would outweigh everything else.
    """
    scores = np.linspace(SCORES[0], SCORES[-1], 601)
    weights = at_scores(np.eye(len(PROBABILITIES)), scores) @ (density := np.exp(-(scores**2) / 2)) / density.sum()
    return np.asarray(point + np.clip(quantiles - quantiles[..., MEDIAN, None], -reach, reach) @ weights)


def top_down(members: Floats, tops: Floats, groups: Ints) -> Floats:
    """Each top-level forecast shared out in proportion to its members' own forecasts, at each step.

    `members` and `tops` have a row a series. It is the gap that is shared, by size, so negative values work too.
    """
    sums, sizes = np.zeros((2, *tops.shape))
    np.add.at(sums, groups, members)
    np.add.at(sizes, groups, np.abs(members))
    return np.asarray(members + np.abs(members) * ((tops - sums) / np.where(sizes > 0, sizes, np.inf))[groups])


def mint(members: Floats, totals: Floats, summing: Any, errors: Floats, spreads: Floats) -> Floats:
    """Minimum-trace reconciliation with a shrunk covariance (Wickramasuriya, Athanasopoulos and Hyndman, 2019).

    `errors` are past one-step errors and `spreads` their sizes, a row for each total and then each member. With
    the constraints C = [I, −summing], the answer is y − W Cᵀ (C W Cᵀ)⁻¹ C y. W is a diagonal plus a matrix of low
    rank, and is never built, so the cost grows only in step with the number of members.
    """
    count, errors = len(totals), np.nan_to_num(errors)
    norms = np.linalg.norm(errors, axis=1, keepdims=True)
    units = errors / np.where(norms > 0, norms, np.inf)
    spreads = spreads / (spreads.max() or 1)
    share = shrinkage(units)
    diagonal = spreads**2 * np.where(norms[:, 0] > 0, share, 1)
    factor = np.sqrt(1 - share) * spreads[:, None] * units
    clash = factor[:count] - summing @ factor[count:]
    system = ((summing * diagonal[count:]) @ summing.T).toarray() + np.diag(diagonal[:count]) + clash @ clash.T
    scale = np.sqrt(np.diag(system))
    scale = np.where(scale > 0, scale, np.inf)[:, None]
    gaps = (totals - summing @ members) / scale
    pull = np.linalg.solve(system / scale / scale.T + 1e-10 * np.eye(count), gaps) / scale
    return np.asarray(members + diagonal[count:, None] * (summing.T @ pull) - factor[count:] @ (clash.T @ pull))


def shrinkage(units: Floats) -> float:
    """How far to pull correlations towards zero (Schäfer and Strimmer, 2005), for rows of errors of unit length."""
    length = units.shape[1]
    correlations = ((units.T @ units) ** 2).sum() - ((units**2).sum(axis=1) ** 2).sum()
    products = ((units**2).sum(axis=0) ** 2).sum() - (units**4).sum()
    if length < 3 or correlations < 1e-12:
        return 1.0
    return float(np.clip((length * products - correlations) / (length - 1) / correlations, LEAST_SHRINKAGE, 1))

"""What a model gives back, and the quantile grid that every model fills."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from statistics import NormalDist

import numpy as np
import pandas as pd

from ..arrays import Floats

PROBABILITIES = np.array([0.001, 0.005, 0.025, 0.05, 0.1, 0.25, 0.5, 0.75, 0.9, 0.95, 0.975, 0.995, 0.999])
"""Any other level is interpolated, so changing the bands never refits a model."""
SCORES = np.array([NormalDist().inv_cdf(p) for p in PROBABILITIES])
MEDIAN = len(PROBABILITIES) // 2


@dataclass(frozen=True)
class Prediction:
    """One series' forecast from one origin."""

    point: Floats
    """One value a step ahead: the median, or the mean when `is_mean`."""
    quantiles: Floats
    """Steps ahead × `PROBABILITIES`."""
    fitted: Floats | None = None
    """As long as the history; NaN where the model has no value."""
    is_mean: bool = False
    cut_evenly: bool = False
    """Its bands lay evenly around `point` until the floor at zero cut them, so their lower side can be rebuilt."""
    description: str = ""
    """What was fitted, in plain words."""
    notes: tuple[str, ...] = ()
    """Fallbacks, clipping and the like."""
    coefficients: Mapping[str, float] = field(default_factory=dict)
    parts: Mapping[str, Floats] = field(default_factory=dict)
    """On request: named parts over the history and the horizon, which add up to `point` over the horizon."""
    paths: Floats | None = None
    """On request, from a model that can simulate: seeded sample paths × steps ahead."""
    tables: Mapping[str, pd.DataFrame] = field(default_factory=dict)
    """On request: more to plot, by title, such as coefficients over time. The first column is the x axis."""


def normal_quantiles(point: Floats, spread: Floats | float) -> Floats:
    """The quantile grid of normal errors with standard deviation `spread` at each step."""
    return np.asarray(point[:, None] + np.reshape(spread, (-1, 1)) * SCORES)


def student_quantiles(point: Floats, spread: Floats | float, freedom: float) -> Floats:
    """As `normal_quantiles`, for a spread estimated with `freedom` degrees of freedom: wider on a short history."""
    from scipy.special import stdtrit

    scores = stdtrit(max(freedom, 2), PROBABILITIES)
    return np.asarray(point[:, None] + np.reshape(spread, (-1, 1)) * (scores - scores[::-1]) / 2)


def at_scores(quantiles: Floats, scores: Floats) -> Floats:
    """Each row's quantile function at normal `scores` (the same for all rows, or one row of scores each).

    Linear in the score between grid points and beyond them, which is exact for normal errors.
    """
    scores = np.broadcast_to(scores, (len(quantiles), np.shape(scores)[-1]))
    below = np.clip(np.searchsorted(SCORES, scores, side="right") - 1, 0, len(SCORES) - 2)
    low, high = np.take_along_axis(quantiles, below, 1), np.take_along_axis(quantiles, below + 1, 1)
    return np.asarray(low + (high - low) * (scores - SCORES[below]) / np.diff(SCORES)[below])


def bands(quantiles: Floats, levels: Sequence[float]) -> dict[str, Floats]:
    """`lo_80`, `hi_80` and so on, for central bands at `levels` percent."""
    columns = {}
    for level in levels:
        # Rounded, so that a level on the grid gives the grid's own values to the last digit.
        scores = np.array([NormalDist().inv_cdf(round(0.5 + side * level / 200, 12)) for side in (-1, 1)])
        columns[f"lo_{level:g}"], columns[f"hi_{level:g}"] = at_scores(quantiles, scores).T
    return columns

"""What the trained and the pretrained networks share: the device, and the way in and out of a network's units."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from statistics import NormalDist
from typing import Any, Self

import numpy as np
import pandas as pd

from ...arrays import Floats
from ..history import History
from ..prediction import MEDIAN, SCORES, Prediction, at_scores

MOSTLY_ZERO = 0.5
"""From this share of zeros on, the median is zero, and the mean is the useful forecast."""


def device() -> Any:
    """The GPU, if torch sees one; otherwise the CPU."""
    import torch

    return torch.accelerator.current_accelerator(check_available=True) or torch.device("cpu")


@dataclass(frozen=True)
class Units:
    """A centre and a spread. Networks count in 32 bits, which cannot hold small moves around a large value."""

    centre: float
    spread: float
    """Zero for a constant, which is then forecast as itself."""

    @classmethod
    def of(cls, values: Floats) -> Self:
        middle = float(np.median(values))
        peak = float(np.abs(values - middle).max())
        return cls(middle, peak and peak * float(np.std((values - middle) / peak)))

    def standard(self, values: Floats) -> Floats:
        return (values - self.centre) / (self.spread or 1)

    def restored(self, values: Floats) -> Floats:
        return self.centre + self.spread * values


def latest(history: History, length: int) -> History:
    """The last `length` steps of a history."""
    if (start := len(history.values) - length) <= 0:
        return history
    past, known = (
        None if rows is None else rows.iloc[start:].reset_index(drop=True) for rows in (history.past, history.known)
    )
    times, values, observed = history.times[start:], history.values[start:], history.observed[start:]
    return replace(history, times=times, values=values, observed=observed, past=past, known=known)


def numeric_past(history: History) -> pd.DataFrame:
    """The past-only columns that hold numbers and vary, gaps open."""
    past = pd.DataFrame(index=range(len(history.values))) if history.past is None else history.past
    past = past.select_dtypes(["number", "bool"]).astype(float)
    return past.loc[:, past.nunique() > 1]


def on_grid(quantiles: Floats, levels: Sequence[float]) -> Floats:
    """Steps × `levels` as steps × `PROBABILITIES`: linear in the normal score, between the levels and beyond them.

    A tail keeps the slope of its last stretch, or that of its whole half if steeper: two outer quantiles can coincide.
    """
    quantiles, scores = np.sort(quantiles), np.array([NormalDist().inv_cdf(level) for level in levels])
    grid = quantiles @ np.array([np.interp(SCORES, scores, unit) for unit in np.eye(len(scores))])
    for edge, next_in, beyond in ((0, 1, np.minimum), (-1, -2, np.maximum)):
        slopes = [
            (quantiles[:, edge] - quantiles[:, k]) / (scores[edge] - scores[k]) for k in (next_in, len(scores) // 2)
        ]
        grid += np.maximum(*slopes)[:, None] * beyond(SCORES - scores[edge], 0)
    return np.asarray(np.sort(grid))


def prediction_from(quantiles: Floats, history: History, **more: Any) -> Prediction:
    """A prediction with these quantiles. Its point is their median, or their mean if the series is mostly zero."""
    if history.values.min() < 0 or np.mean(history.values == 0) < MOSTLY_ZERO:
        return Prediction(quantiles[:, MEDIAN].copy(), quantiles, **more)
    # The mean is the area under the quantile function, here by the midpoint rule.
    scores = np.array([NormalDist().inv_cdf(share) for share in np.linspace(0, 1, 401)[1::2]])
    return Prediction(np.maximum(at_scores(quantiles, scores), 0).mean(axis=1), quantiles, is_mean=True, **more)

"""Which cluster of series the recent past resembles."""

import datetime
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
from pydantic import Field

from ...arrays import Floats
from ..contract import Column
from ..stack import Rows, Stack
from ..traits import Trait, traits_of
from .extracted import Extraction

CLUSTER_TRAITS: tuple[Trait, ...] = ("trend_strength", "seasonal_strength", "entropy", "acf1", "diff1_acf1")
Centre = tuple[float, float, float, float, float]
_TRENDING, _SEASONAL, _NOISY = (0.9, 0.2, 0.5, 0.85, -0.2), (0.2, 0.9, 0.3, 0.6, 0.4), (0.1, 0.2, 0.85, 0.0, -0.5)


class Cluster(Extraction):
    """How far the window before the origin belongs to each cluster, by its traits, as shares that add up to 1.

    The Many series page finds the clusters in your data. Otherwise they are trending, seasonal and noisy series.
    """

    name = "cluster"
    title = "Cluster"
    windows = 20_000

    centres: tuple[Centre, ...] = Field(default=(_TRENDING, _SEASONAL, _NOISY), min_length=1)
    spread: float = Field(default=0.4, gt=0, title="Softness", description="The usual distance from a centre.")
    known_from: datetime.datetime | None = None
    """The last local time that the centres were learned from. An earlier origin gets no value."""

    def names(self) -> Sequence[str]:
        return [f"cluster {number}" for number in range(1, len(self.centres) + 1)]

    def measure(self, stretches: Floats, period: int) -> Floats:
        apart = ((traits_of(stretches, period, CLUSTER_TRAITS)[:, None] - np.array(self.centres)) ** 2).sum(axis=2)
        nearness = np.exp((apart.min(axis=1, keepdims=True) - apart) / (2 * self.spread**2))
        return np.asarray(nearness / nearness.sum(axis=1, keepdims=True))

    def past_columns(self, stack: Stack) -> Iterator[Column]:
        known = np.zeros(len(stack.clock.times))
        if self.known_from is not None:
            known[stack.timeline.clock(stack.clock.times) < self.known_from.replace(tzinfo=None)] = np.nan

        def once_known(compute: Callable[[Rows], Any], rows: Rows) -> Floats:
            return np.asarray(compute(rows) + rows.behind(known[rows.stack.slots]))

        return (replace(column, compute=partial(once_known, column.compute)) for column in super().past_columns(stack))

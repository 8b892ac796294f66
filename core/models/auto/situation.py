"""One series as Auto's methods see it, and what they give back."""

from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np
import pandas as pd

from ...arrays import Floats, Mask

IN_PERCENTAGES = " in percentages"
"""Ends the name of a member that works on the log scale."""


@dataclass(frozen=True)
class Situation:
    """A history on the local clock, in units of its own standard deviation."""

    values: Floats
    observed: Mask
    clock: pd.DatetimeIndex
    """Local times of the history and the horizon. `regressors` and `holidays` cover the same."""
    seconds: float
    """The length of a step."""
    seasons: dict[str, float]
    """Candidate periods by name, shortest first."""
    forced: bool
    """The user chose the periods, so even a short history keeps its season."""
    confirmed: frozenset[str]
    """The seasons that need no more evidence: the user's, or those that the period detector found."""
    regressors: dict[str, Floats]
    holidays: dict[str, Floats]
    detail: bool
    among_totals: bool = False
    """The other series of its panel are running totals."""

    @property
    def horizon(self) -> int:
        return len(self.clock) - len(self.values)

    def latest(self, count: int) -> Self:
        """The last `count` values, with the seasons that they can show."""
        start = len(self.values) - count
        return self.within(slice(start, None)) if start > 0 else self

    def within(self, rows: slice) -> Self:
        """Some of the steps, with the seasons that they can show."""
        count = len(self.values[rows])
        return replace(
            self,
            values=self.values[rows],
            observed=self.observed[rows],
            clock=self.clock[rows],
            seasons={name: period for name, period in self.seasons.items() if 2 * int(period) <= count},
            regressors={name: column[rows] for name, column in self.regressors.items()},
            holidays={name: column[rows] for name, column in self.holidays.items()},
        )


@dataclass(frozen=True)
class Answer:
    """A forecast, and the facts that its description is written from."""

    quantiles: Floats
    fitted: Floats
    """Over the recent stretch of the history that was used. So are `spikes` and, with the horizon, `parts`."""
    method: str
    """What was done and why, in a sentence or two."""
    mean: Floats | None = None
    """The point forecast, if it is not the median."""
    seasons: tuple[str, ...] = ()
    weights: dict[str, float] = field(default_factory=dict)
    effects: dict[str, Floats] = field(default_factory=dict)
    special_days: tuple[str, ...] = ()
    spikes: Mask = field(default_factory=lambda: np.zeros(0, bool))
    notes: tuple[str, ...] = ()
    parts: dict[str, Floats] = field(default_factory=dict)
    errors: Floats | None = None
    """Rows of errors over the whole horizon, which show how its steps move together."""

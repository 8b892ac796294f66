"""One series as the two engines see it, and what they give back."""

from dataclasses import dataclass, field

import pandas as pd

from ...arrays import Floats, Mask


@dataclass(frozen=True)
class Situation:
    """A history that varies, in units of its own standard deviation."""

    values: Floats
    observed: Mask
    clock: pd.DatetimeIndex
    """Local times of the history and the horizon."""
    seconds: float
    """The length of a step."""
    seasons: dict[str, float]
    """Candidate periods by name, shortest first."""
    forced: bool
    """The user chose the periods, so none is dropped."""
    regressors: dict[str, Floats]
    holidays: dict[str, Floats]
    detail: bool

    @property
    def horizon(self) -> int:
        return len(self.clock) - len(self.values)


@dataclass(frozen=True)
class Answer:
    """A forecast, and the facts that its description is written from."""

    quantiles: Floats
    fitted: Floats
    """Over the recent stretch of the history that was used. So are `spikes` and, with the horizon, `parts`."""
    spikes: Mask
    seasons: dict[str, float]
    weights: dict[str, float]
    proportional: float
    """The share of the weight on members that work in percentages."""
    parts: dict[str, Floats] = field(default_factory=dict)
    special_days: tuple[str, ...] = ()

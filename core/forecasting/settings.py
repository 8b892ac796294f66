"""The choices on the Forecast page."""

import datetime
from typing import Annotated, Literal, Self

import pandas as pd
from pydantic import BeforeValidator, Field, field_validator, model_validator

from ..errors import LagwiseError
from ..models.registry import AnyModel
from ..spec import Spec
from ..timeline.periods import PeriodUnit
from ..wording import listed

Measure = Literal["sum", "mean", "last"]


def _moment(value: object) -> str:
    """A month, a day or a time on the local clock, as ISO text."""
    if isinstance(value, datetime.datetime):
        value = value.replace(tzinfo=None).isoformat(" ", "seconds")
    try:
        if str(value)[:4].isdigit() and pd.Period(str(value)) is not pd.NaT:
            return str(value)
    except ValueError:
        pass
    raise ValueError(f"'{value}' is not a date. Write it as 2025-03, 2025-03-31 or 2025-03-31 14:00")


Moment = Annotated[str, BeforeValidator(_moment)]


class Adjustment(Spec):
    """A judgement laid over the model's forecast, from the start of `start` to the end of `end`."""

    how: Literal["percent", "amount", "floor", "cap", "shock"]
    """An amount is added to each step. `shock` puts back `value` percent of the measured effect of the past shock that
    `reason` names. Floors and caps apply after all the others."""
    value: float
    start: Moment | None = None
    end: Moment | None = None
    reason: str = ""
    series: str | None = None
    """None stands for every series."""

    @model_validator(mode="after")
    def _possible(self) -> Self:
        if self.how == "percent" and self.value < -100:
            raise ValueError("A forecast cannot fall by more than 100%. Use an amount instead")
        if self.start and self.end and pd.Period(self.end).end_time < pd.Period(self.start).start_time:
            raise ValueError("The adjustment ends before it starts. Swap its dates")
        return self


class Assumption(Spec):
    """The future of one known-ahead column: a source, then a change to all of it, then any typed values."""

    column: str
    source: Literal["file", "repeat", "forecast", "constant"] = "file"
    """`file` takes the file's own future rows, and repeats the last cycle where it has none."""
    constant: float | str | None = None
    """None stands for the last value."""
    percent: float = 0
    amount: float = 0
    typed: dict[Moment, float | str] = {}  # noqa: RUF012
    series: str | None = None
    """An assumption for one series replaces the one for every series."""


class Scenario(Spec):
    """One view of the future of the known-ahead columns."""

    name: str = Field(min_length=1, max_length=60)
    assumptions: tuple[Assumption, ...] = ()

    def assumption(self, column: str, series: str | None) -> Assumption:
        """What holds for a column in a series."""
        found = {each.series: each for each in self.assumptions if each.column == column}
        return found.get(series) or found.get(None) or Assumption(column=column)

    def assuming(self, *changed: Assumption) -> Self:
        """A copy in which these replace any earlier assumptions on their columns and series."""
        merged = {(each.column, each.series): each for each in (*self.assumptions, *changed)}
        return self.replace(assumptions=tuple(merged.values()))


class Totals(Spec):
    """How steps are gathered into calendar periods. What is left unset is chosen from the data."""

    by: PeriodUnit | None = None
    measure: Measure | None = None
    threshold: float | None = None
    """Give the chance of ending above this."""


class Forecasting(Spec):
    """How the final forecast is made and shown."""

    model: AnyModel | None = None
    """The user's own pick. None stands for `recommended`, or failing that `auto`."""
    recommended: AnyModel | None = None
    """What the last comparison recommended."""
    levels: tuple[Annotated[float, Field(gt=0, le=99.8)], ...] = (80, 95)
    scenarios: tuple[Scenario, ...] = Field(default=(Scenario.model_construct(name="Base"),), min_length=1)
    scenario: str | None = None
    """The name of the scenario that is forecast. None stands for the first."""
    adjustments: tuple[Adjustment, ...] = ()
    totals: Totals = Field(default_factory=Totals)
    alert: float | None = Field(default=None, gt=0)
    """An issued forecast's typical miss, in percent, that raises an alert. None is twice what its bands allowed for."""

    @field_validator("scenarios")
    @classmethod
    def _named_apart(cls, scenarios: tuple[Scenario, ...]) -> tuple[Scenario, ...]:
        if len({each.name for each in scenarios}) < len(scenarios):
            raise ValueError("two scenarios have the same name. Choose another")
        return scenarios

    @property
    def chosen_scenario(self) -> Scenario:
        return next((each for each in self.scenarios if each.name == self.scenario), self.scenarios[0])

    def choosing(self, scenario: str) -> Self:
        """A copy that forecasts the scenario of this name."""
        if scenario not in (names := [each.name for each in self.scenarios]):
            raise LagwiseError(f"There is no scenario named '{scenario}'. Choose {listed(names, last='or')}.")
        return self.replace(scenario=scenario)

    @property
    def range_level(self) -> float:
        """The level that sentences quote: the one nearest to 80."""
        return min(self.levels or (80,), key=lambda level: abs(level - 80))

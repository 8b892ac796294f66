"""The choices on the Prepare page, in the order that they are applied."""

import datetime
from typing import Literal, Self

from pydantic import Field, NaiveDatetime, model_validator

from ..smoothing.registry import AnySmoother
from ..spec import Spec

Aggregate = Literal["sum", "mean", "median", "min", "max", "first", "last", "count"]
Fill = Literal["auto", "forward", "backward", "mean", "zero", "linear", "spline", "seasonal", "kalman"]


class Span(Spec):
    """Some whole days, both ends included, of one series or, with none named, of all."""

    start: datetime.date
    end: datetime.date
    series: str | None = None

    @model_validator(mode="after")
    def _in_order(self) -> Self:
        if self.end < self.start:
            raise ValueError("The span ends before it starts. Swap its dates")
        return self


class Shock(Span):
    """A one-off event, smoothed out of training. Its values are still scored."""

    name: str = Field(default="Shock", min_length=1)


class Correction(Spec):
    """A new value for one step, by its time on the local clock. None makes it missing."""

    time: NaiveDatetime
    value: float | None
    series: str | None = None
    step: str | None = None
    """The name of the step that the value is for. None is the step as read."""


class Filter(Spec):
    """Keep the rows whose `column` (the target, a key or any other) passes a test."""

    column: str
    test: Literal["is", "is_not", "at_least", "at_most"] = "is"
    values: tuple[str, ...] = Field(min_length=1)


class Derived(Spec):
    """A column made from one or two others. `per_day` divides by the days in each step."""

    name: str = Field(min_length=1)
    operation: Literal["net", "sum", "ratio", "product", "per_day"]
    left: str
    right: str | None = None
    as_target: bool = False


class Arranging(Spec):
    """The steps that decide what the actual values are."""

    zone: str | None = None
    calendar: str | None = None
    """`every_day`, `weekdays` or an exchange's code. None keeps the calendar found in the data."""
    fiscal_start: int = Field(default=1, ge=1, le=12)
    filters: tuple[Filter, ...] = ()
    keys: tuple[str, ...] | None = None
    """The columns that tell series apart. None keeps those as read; empty makes one series of all."""
    across: Literal["sum", "mean"] = "sum"
    """How series combine when a key is dropped."""
    stockout_column: str | None = None
    """A column that is true, or not 0, where the item was out of stock."""
    cumulative: bool = False
    """The values are running totals: take each step's change."""
    step: str | None = None
    """A longer step to resample to, such as `week`."""
    aggregate: Aggregate | None = None
    """How values combine in the longer step. None sums amounts, such as sales, and averages the rest."""
    within: tuple[Literal["minimum", "maximum", "spread", "first", "last", "count"], ...] = ()
    """Statistics of the values inside each longer step, to keep as past-only columns."""
    discontinued: bool | None = None
    """Series have a launch and an end, after which they are 0. None says yes for amounts, such as sales."""
    derived: tuple[Derived, ...] = ()
    corrections: tuple[Correction, ...] = ()
    stockouts: tuple[Span, ...] = ()
    start: datetime.date | None = None
    end: datetime.date | None = None


class Preparation(Arranging):
    """The steps between the values as read and a model. Those added here learn from the data."""

    fill: Fill = "auto"
    shocks: tuple[Shock, ...] = ()
    outliers: Literal["keep", "cap", "replace"] = "keep"
    outlier_limit: float = Field(default=4.0, ge=2, le=10)
    """In robust standard deviations of the remainder."""
    smoother: AnySmoother | None = None
    log: bool = False
    box_cox: bool = False
    """With a power chosen from the data. `log` fixes the power at 0."""
    seasonal_difference: bool = False
    differences: int = Field(default=0, ge=0, le=2)
    standardise: bool = False

    @property
    def arranging(self) -> Arranging:
        return Arranging.model_construct(**{name: getattr(self, name) for name in Arranging.model_fields})

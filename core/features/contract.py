"""The one contract that every feature keeps."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from typing import Annotated, Any, ClassVar, Literal

import numpy as np
from pydantic import Field

from ..arrays import Floats
from ..spec import Column as DataColumn
from ..spec import Kind
from .stack import Reach, Rows, Stack

Family = Literal["calendar", "holidays", "lags", "windows", "history", "extracted", "past_columns", "known_columns"]
FAMILIES: dict[Family, str] = {
    "calendar": "Calendar",
    "holidays": "Holidays and events",
    "lags": "Lags",
    "windows": "Windows",
    "history": "History",
    "extracted": "Extracted",
    "past_columns": "Past-only columns",
    "known_columns": "Known columns",
}
Style = Literal["trees", "linear"]
"""The kind of model that automatic encodings should suit."""
Units = Literal["level", "other"]
"""A `level` moves one for one when a constant is added to the target."""
Steps = Annotated[int, Field(ge=1, le=1_000_000)]
Track = Callable[[Stack], Floats]
"""A value for each position that depends on no later position."""


@dataclass(frozen=True)
class Column:
    """One column of the table."""

    name: str
    compute: Callable[[Rows], Any]
    """Reads data only through the rows that it is given, so it also works on another stack with the same clock."""
    reads: tuple[Reach, ...] = ()
    """The past values that it depends on. Empty for what is known ahead."""
    source: str | None = None
    """The column of the data that it reads, if not the target."""
    units: Units = "other"
    group: str = ""
    """The name that the columns of one encoding share."""
    raw: Callable[[Rows], Any] | None = None
    """The number that the group encodes."""
    on_trial: bool = False
    """A model keeps a source's columns on trial only if they lower the error within the training span."""
    running: bool = False
    """It is standardised by running statistics, so it also depends on every value before those that it reads."""


def from_past(name: str, track: Track, reach: Reach, source: str | None = None, units: Units = "other") -> Column:
    """A column that reads a track at the origin, or further back."""
    return Column(name, lambda rows: rows.behind(track(rows.stack), reach), (reach,), source, units)


def from_time(name: str, values: Any, group: str = "", raw: Floats | None = None, codes: Any = None) -> Column:
    """A column with one of `values` for each of the clock's times, or for each of the `codes` that the times have."""

    def compute(rows: Rows) -> Any:
        return rows.timed(values) if codes is None else values[rows.timed(codes)]

    return Column(name, compute, group=group, raw=None if raw is None else lambda rows: rows.timed(raw))


class Feature(Kind):
    """A feature's parameters, and the columns that follow from them."""

    family: ClassVar[Family]

    @classmethod
    def missing_extra(cls) -> str | None:
        """How to install what this feature needs, if it is not installed."""
        return None

    def columns(self, stack: Stack, style: Style) -> Iterable[Column]:
        """Describe the columns. Nothing here may depend on the target's values; `Column.compute` does the work."""
        raise NotImplementedError


Transform = Literal["none", "log", "standardise"]
TRANSFORM_HELP = "Log is sign(x) · log(1 + |x|). Standardising uses the mean and spread up to each value."


def transformed(stack: Stack, column: str | None, transform: Transform) -> Floats:
    """The target or another column, transformed without reading any later value."""
    values = stack.source(column)
    if transform == "log":
        return np.asarray(np.sign(values) * np.log1p(np.abs(values)))
    if transform == "standardise":
        from coreforecast.lag_transforms import ExpandingMean, ExpandingStd

        centred, spread = values - stack.run(ExpandingMean(0), values), stack.run(ExpandingStd(0), values)
        return np.asarray(np.divide(centred, spread, out=centred * 0, where=spread > 0))
    return values


class PastFeature(Feature):
    """A feature of the past of the target, or of one other column."""

    column: Annotated[str | None, DataColumn("numeric")] = Field(
        default=None, title="Column", description="Left empty, the target."
    )
    transform: Transform = Field(default="none", title="Transform", description=TRANSFORM_HELP)

    def columns(self, stack: Stack, style: Style) -> Iterable[Column]:
        if self.column is not None and self.column not in stack.others:
            return ()
        return (replace(column, running=self.transform == "standardise") for column in self.past_columns(stack))

    def past_columns(self, stack: Stack) -> Iterable[Column]:
        raise NotImplementedError

    def values(self, stack: Stack) -> Floats:
        return transformed(stack, self.column, self.transform)

    def named(self, name: str) -> str:
        prefix = " ".join(filter(None, (self.column, {"log": "log", "standardise": "z"}.get(self.transform))))
        return f"{prefix}: {name}" if prefix else name

    def read(self, name: str, track: Track, reach: Reach, units: Units = "other") -> Column:
        plain = self.column is None and self.transform == "none"
        return from_past(self.named(name), track, reach, self.column, units if plain else "other")


def whole_steps(stack: Stack, period: float | None) -> int | None:
    """A period, or the shortest of the data's, in whole steps. A year becomes whole weeks, to keep the weekday."""
    period = period or next(iter(stack.periods), None)
    if period is None:
        return None
    cycles = stack.timeline.cycles
    week = cycles.get("week", 1) if abs(period - cycles.get("year", 0)) < 0.01 else 1
    return round(round(period / week) * week)

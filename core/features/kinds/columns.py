"""The data's other columns, each used as its role allows."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import Annotated, Any

import numpy as np
from pydantic import Field

from ...arrays import Floats
from ...spec import Column as DataColumn
from ...wording import number
from ..clock import Part
from ..contract import TRANSFORM_HELP, Column, Feature, Steps, Style, Transform, from_past, transformed
from ..encodings import Basis, Encoding, basis, one_hot
from ..stack import Reach, Rows, Stack
from .calendar import MOST_ONE_HOT, encoded
from .lags import LAG_HELP, Lags
from .windows import Rolling

Names = Annotated[tuple[str, ...] | None, DataColumn()]


def _among(chosen: Sequence[str] | None, allowed: Sequence[str]) -> list[str]:
    return [name for name in allowed if chosen is None or name in chosen]


def _categories(labels: Sequence[str], style: Style, encoding: Encoding | None = None) -> Basis:
    if encoding == "integer" or (encoding is None and style == "trees"):
        return {"": lambda codes: codes}
    # With a column for only some of many categories, the rest would be lumped together arbitrarily.
    most = MOST_ONE_HOT * (4 if encoding is None else 20)
    return one_hot(range(1, len(labels)), labels[1:]) if len(labels) <= most else {}


def known_columns(
    stack: Stack, name: str, style: Style, encoding: Encoding | None = None, size: int = 5, how: Transform = "none"
) -> Iterator[Column]:
    """A known-ahead or static column at the target's time."""
    other = stack.others[name]
    how = "none" if other.labels else how
    if other.labels:
        shapes = _categories(other.labels, style, encoding)
    else:
        seen = transformed(stack, name, how)[stack.slots < stack.clock.seen] if encoding else other.values
        shapes = basis(encoding or "integer", seen, size)

    def raw(rows: Rows) -> Any:
        return rows.ahead(transformed(rows.stack, name, how))

    def compute(shape: Callable[[Floats], Any], rows: Rows) -> Any:
        return shape(raw(rows))

    title = {"none": name, "log": f"{name} log", "standardise": f"{name} z"}[how]
    for suffix, shape in shapes.items():
        yield Column(
            title + suffix, partial(compute, shape), source=name, group=title, raw=raw, running=how == "standardise"
        )


class PastColumns(Feature):
    """Other columns as they stood at the origin, lagged or averaged."""

    name = "past_columns"
    title = "Past-only columns"
    family = "past_columns"

    names: Names = Field(default=None, title="Columns", description="Left empty, all that are past-only.")
    lags: tuple[Steps, ...] = Field(default=(1,), title="Lags", description=LAG_HELP)
    widths: tuple[Steps, ...] = Field(default=(), title="Means over", description="Widths in steps.")
    transform: Transform = Field(default="none", title="Transform", description=TRANSFORM_HELP)
    only_if_helpful: bool = Field(
        default=True,
        title="Only those that help",
        description="Each fit keeps a column only if it lowers the error on held-out parts of the training span.",
    )

    def columns(self, stack: Stack, style: Style) -> Iterator[Column]:
        return (replace(column, on_trial=self.only_if_helpful) for column in self._lagged(stack, style))

    def _lagged(self, stack: Stack, style: Style) -> Iterator[Column]:
        allowed = stack.columns("past") + (stack.columns("known") if self.names else [])
        for name in _among(self.names, allowed):
            if labels := stack.others[name].labels:
                for lag in self.lags:
                    for suffix, shape in _categories(labels, style).items():
                        title = f"{name}{suffix}: lag {lag} from origin"
                        yield from_past(title, partial(_shaped, name, shape), Reach(back=lag - 1), name)
            else:
                yield from Lags(column=name, transform=self.transform, lags=self.lags).columns(stack, style)
                yield from Rolling(column=name, transform=self.transform, widths=self.widths).columns(stack, style)


def _shaped(name: str, shape: Callable[[Floats], Any], stack: Stack) -> Floats:
    return np.asarray(shape(stack.source(name)), float)


class KnownColumns(Feature):
    """Columns that are known ahead or static, at the time being forecast. A past-only column is never read there."""

    name = "known_columns"
    title = "Known-ahead and static columns"
    family = "known_columns"

    names: Names = Field(default=None, title="Columns", description="Left empty, all that are known ahead or static.")
    encoding: Encoding | None = Field(
        default=None, title="Encoding", description="Splines let a linear model follow a curved effect."
    )
    size: int = Field(default=5, ge=2, le=24, title="Splines")
    transform: Transform = Field(default="none", title="Transform", description=TRANSFORM_HELP)
    bends: bool = Field(
        default=True,
        title="Bends, if they help",
        description="With no encoding, a linear model may change its slope at a column's quartiles.",
    )

    def columns(self, stack: Stack, style: Style) -> Iterator[Column]:
        for name in _among(self.names, stack.columns("known") + stack.columns("static")):
            columns = list(known_columns(stack, name, style, self.encoding, self.size, self.transform))
            yield from columns
            if self.bends and style == "linear" and self.encoding is None and not stack.others[name].labels:
                yield from _bends(columns[0], stack)


def _bends(straight: Column, stack: Stack) -> Iterator[Column]:
    """Hinges at the quartiles of a column that has many values, such as a temperature."""
    seen = straight.compute(Rows(stack, 1))[stack.slots < stack.clock.seen]
    seen = seen[~np.isnan(seen)]
    if len(seen) >= 200 and len(np.unique(seen)) > MOST_ONE_HOT:
        for knot in np.unique(np.quantile(seen, [0.25, 0.5, 0.75])).tolist():
            name = f"{straight.name} above {number(knot)}"
            yield replace(straight, name=name, compute=partial(_above, straight, knot), on_trial=True)


def _above(column: Column, knot: float, rows: Rows) -> Any:
    return np.maximum(column.compute(rows) - knot, 0)


class Interaction(Feature):
    """One effect that depends on another, such as a daily shape that differs on working days."""

    name = "interaction"
    title = "Interaction"
    family = "calendar"

    part: Part = Field(default="hour", title="Part of the date")
    by: Part = Field(default="working_day", title="Times")
    column: Annotated[str | None, DataColumn()] = Field(
        default=None, title="Or times a column", description="It must be known ahead or static."
    )
    encoding: Encoding | None = Field(default=None, title="Encoding of the first part")
    size: int = Field(default=12, ge=2, le=48, title="Splines or Fourier order")

    def columns(self, stack: Stack, style: Style) -> Iterator[Column]:
        if self.column is None:
            factors = list(encoded(stack.clock, self.by, None, self.size, style))
        elif self.column in stack.columns("known") + stack.columns("static"):
            factors = list(known_columns(stack, self.column, style))
        else:
            return
        for shape in encoded(stack.clock, self.part, self.encoding, self.size, style):
            for factor in factors:
                group = f"{factor.group or factor.name} × {shape.group or shape.name}"
                compute = partial(_product, factor, shape)
                yield Column(f"{factor.name} × {shape.name}", compute, source=factor.source, group=group)


def _product(first: Column, second: Column, rows: Rows) -> Any:
    return first.compute(rows) * second.compute(rows)

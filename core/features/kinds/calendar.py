"""Features of the target's date and time."""

from collections.abc import Iterator
from typing import Literal

import numpy as np
import pandas as pd
from pydantic import Field

from ...timeline.clock import DAY
from ..clock import PARTS, Clock, Part
from ..contract import Column, Feature, Style, from_time
from ..encodings import Encoding, basis, fourier
from ..stack import Stack

MOST_ONE_HOT = 24
_DAYS_AND_HOURS: tuple[Part, ...] = ("day_of_week", "hour")


def varies(clock: Clock, part: Part) -> bool:
    """Whether a part means something at this step, and changes within the history."""
    return clock.timeline.seconds <= PARTS[part].lasts * DAY and bool(np.ptp(clock.part(part)[: clock.seen]) > 0)


def encoded(clock: Clock, part: Part, encoding: Encoding | None, size: int, style: Style) -> Iterator[Column]:
    """The columns of one part of the time signature; none if it is constant."""
    if not varies(clock, part):
        return
    definition, values, name = PARTS[part], clock.part(part), part.replace("_", " ").replace("iso", "ISO")
    if encoding is None:
        encoding = "integer"
        if style == "linear" and definition.cycle is not None:
            encoding = "one_hot" if len(pd.unique(values)) <= MOST_ONE_HOT else "periodic_spline"
    if encoding == "integer":
        yield from_time(name, values)
        return
    place, levels = pd.factorize(values)
    for suffix, function in basis(encoding, values[: clock.seen], size, definition.cycle, definition.start).items():
        yield from_time(name + suffix, function(levels), name, values, place)


class Calendar(Feature):
    """Parts of the date and time, such as the month or the hour. Those that never change are dropped."""

    name = "calendar"
    title = "Time signature"
    family = "calendar"

    parts: tuple[Part, ...] = Field(default=tuple(PARTS), title="Parts")
    encoding: Encoding | None = Field(
        default=None,
        title="Encoding",
        description="Left empty: integers for trees; one-hot or periodic splines for linear models.",
    )
    size: int = Field(default=12, ge=2, le=48, title="Splines or Fourier order")

    def columns(self, stack: Stack, style: Style) -> Iterator[Column]:
        for part in self.parts:
            yield from encoded(stack.clock, part, self.encoding, self.size, style)


class Fourier(Feature):
    """Smooth waves of any period, which need not be a whole number of steps."""

    name = "fourier"
    title = "Fourier terms"
    family = "calendar"

    period: float | None = Field(default=None, ge=2, title="Period", description="In steps. Left empty, the longest.")
    order: int = Field(default=3, ge=1, le=50, title="Order", description="More pairs of waves follow finer detail.")

    def columns(self, stack: Stack, style: Style) -> Iterator[Column]:
        if period := self.period or max(stack.periods, default=None):
            name, phase = f"period {period:g}", stack.clock.part("index") % period
            place, levels = pd.factorize(phase)
            for suffix, wave in fourier(period, self.order).items():
                yield from_time(name + suffix, wave(levels), name, phase, place)


class Kernel(Feature):
    """Likeness to some typical times, which lets a linear model learn that parts of the date act together.

    The Nyström method (Williams and Seeger, 2001) on the encoded parts.
    """

    name = "kernel"
    title = "Kernel features"
    family = "calendar"

    parts: tuple[Part, ...] = Field(default=(*_DAYS_AND_HOURS, "month"), title="Parts")
    kernel: Literal["polynomial", "radial"] = Field(default="polynomial", title="Kernel")
    components: int = Field(default=60, ge=2, le=300, title="Columns")
    degree: int = Field(default=2, ge=2, le=4, title="Polynomial degree")
    encoding: Encoding = Field(default="periodic_spline", title="Encoding of the parts")
    size: int = Field(default=12, ge=2, le=48, title="Splines or Fourier order")

    def columns(self, stack: Stack, style: Style) -> Iterator[Column]:
        from sklearn.kernel_approximation import Nystroem

        clock = stack.clock
        parts = [part for part in self.parts if varies(clock, part)]
        if not parts:
            return
        place, distinct = pd.MultiIndex.from_arrays([clock.part(part) for part in parts]).factorize()
        inputs = []
        for number, part in enumerate(parts):
            values, definition = np.asarray(distinct.get_level_values(number)), PARTS[part]
            shapes = basis(self.encoding, clock.part(part)[: clock.seen], self.size, definition.cycle, definition.start)
            inputs += [shape(values) for shape in shapes.values()]
        table = np.column_stack(inputs).astype(float)
        seen = table[: place[: clock.seen].max() + 1]
        table = (table - seen.min(axis=0)) / np.maximum(np.ptp(seen, axis=0), 1)
        kind, count = "poly" if self.kernel == "polynomial" else "rbf", min(self.components, len(seen))
        method = Nystroem(kind, gamma=1 / len(parts), degree=self.degree, n_components=count, random_state=0)
        mapped = method.fit(table[: len(seen)]).transform(table)
        name = f"{self.kernel} kernel"
        for number in range(count):
            yield from_time(f"{name} {number + 1}", mapped[:, number], name, codes=place)

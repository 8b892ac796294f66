"""The scale that a series is modelled on."""

from dataclasses import dataclass
from typing import Literal, Self

import numpy as np

from ...arrays import Floats

Shape = Literal["none", "square_root", "log"]
_POWERS: dict[Shape, float] = {"none": 1.0, "square_root": 0.5, "log": 0.0}
RECENT = 5_000


@dataclass(frozen=True)
class Scaling:
    """A square root or a log where the swings grow with the level, then a division that makes series comparable."""

    shape: Shape = "none"
    unit: float = 1.0

    @classmethod
    def of(cls, values: Floats, shape: Shape | None, period: int, pooled: bool) -> Self:
        scaling = cls(shape or best_shape(values[-RECENT:], period))
        if not pooled:
            return scaling
        shaped = scaling.apply(values)
        changes = np.abs(np.diff(shaped))
        return cls(scaling.shape, float((len(changes) and changes.mean()) or 0.1 * np.abs(shaped).mean() or 1))

    def apply(self, values: Floats) -> Floats:
        if self.shape != "none":
            values = np.log(values) if self.shape == "log" else np.sqrt(values)
        return values / self.unit

    def undo(self, values: Floats) -> Floats:
        values = values * self.unit
        if self.shape == "none":
            return values
        return np.exp(np.minimum(values, 700)) if self.shape == "log" else np.maximum(values, 0) ** 2

    def undo_parts(self, parts: dict[str, Floats]) -> dict[str, Floats]:
        """Parts that add up in the user's units. The first is undone alone, and the others share what is left."""
        (first, base), *others = parts.items()
        rest, level = sum((part for _, part in others), np.zeros(len(base))), self.undo(base)
        nudged = np.where(np.abs(rest) > 1e-9, rest, 1e-9)
        rate = self.unit if self.shape == "none" else (self.undo(base + nudged) - level) / nudged
        return {first: level, **{name: part * rate for name, part in others}}


def best_shape(values: Floats, period: int) -> Shape:
    """The Box-Cox power under which the differenced series is likeliest, with Laplace errors (Box and Cox, 1964).

    Leaving the values alone has a head start, since a log turns a wrong trend into an exponential one.
    """
    low = values.min()
    bottom, top = np.quantile(values, [0.02, 0.98])
    # Over a narrow range every power is nearly a straight line, and plain units are easier to read.
    if low < 0 or len(values) < 12 or np.mean(values == 0) > 0.1 or top <= 1.5 * bottom:
        return "none"
    values = values / values.mean()
    mean_log = np.log(np.maximum(values, values[values > 0].min() / 2)).mean()
    scores: dict[Shape, float] = {}
    for shape, power in _POWERS.items():
        if shape != "log" or low > 0:
            changes = np.diff(Scaling(shape).apply(values) / (power or 1))
            if period > 1 and len(changes) >= 2 * period:
                changes = changes[period:] - changes[:-period]
            miss = np.abs(changes - np.median(changes)).mean() + 1e-12
            scores[shape] = len(changes) * ((power - 1) * mean_log - np.log(miss)) - 2 * (1 - power)
    return max(scores, key=scores.__getitem__)

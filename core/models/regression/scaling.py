"""The scale that a series is modelled on."""

from collections.abc import Sequence
from dataclasses import dataclass
from statistics import mode
from typing import Literal

import numpy as np

from ...arrays import Floats

Shape = Literal["none", "square_root", "log"]
_POWERS: dict[Shape, float] = {"none": 1.0, "square_root": 0.5, "log": 0.0}
RECENT = 5_000
VOTERS = 100


@dataclass(frozen=True)
class Scaling:
    """A square root or a log where the swings grow with the level, then a division that makes series comparable."""

    shape: Shape = "none"
    unit: float = 1.0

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


def scalings_of(panel: Sequence[Floats], shape: Shape | None, period: int) -> list[Scaling]:
    """One shape for the panel, by a vote among some of its series, wherever the values allow it."""
    voters = panel[:: -(-len(panel) // VOTERS)]
    shape = shape or mode(best_shape(values[-RECENT:], period) for values in voters)
    if len(panel) == 1:
        return [Scaling(shape)]
    scalings = []
    for values in panel:
        low = values.min()
        own = shape if low > 0 or (shape == "square_root" and low == 0 and np.mean(values == 0) <= 0.1) else "none"
        shaped = Scaling(own).apply(values)
        change = np.abs(np.diff(shaped)).mean() if len(values) > 1 else 0
        scalings.append(Scaling(own, float(change or (0.1 if own == "log" else 0.1 * np.abs(shaped).mean()) or 1)))
    return scalings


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

"""Seasonal periods, confirmed on the data."""

import numpy as np

from ..arrays import Floats
from ..timeline import Timeline


def find_periods(values: Floats, timeline: Timeline) -> tuple[float, ...]:
    """The periods, in steps and shortest first, that `values` (no gaps) repeat on. Each has two full cycles."""
    changes = np.diff(values)
    changes = changes - changes.mean() if len(changes) else changes
    energy = float(changes @ changes)
    return tuple(
        period
        for period in timeline.cycles.values()
        if len(values) >= 2 * period
        and energy > 0
        and changes[round(period) :] @ changes[: -round(period)] / energy > 2 / np.sqrt(len(changes))
    )

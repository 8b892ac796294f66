"""Judgement laid over a forecast. Each adjustment keeps values in order, so it applies to bounds and paths alike."""

from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd

from ..arrays import Floats, Mask
from ..timeline import Timeline
from ..wording import number
from .settings import Adjustment

FLOOR_AT_ZERO = Adjustment.model_construct(how="floor", value=0.0, reason="the history has no negative value")


def within(times: pd.DatetimeIndex, start: str | None, end: str | None) -> Mask:
    """Which of `times` lie from the start of `start` to the end of `end`, on the local clock."""
    clock, inside = times.tz_localize(None), np.ones(len(times), bool)
    if start:
        inside &= clock >= pd.Period(start).start_time
    if end:
        inside &= clock <= pd.Period(end).end_time
    return inside


def moment(time: pd.Timestamp, timeline: Timeline) -> str:
    """One step, as a recipe names it."""
    return str(time.strftime("%Y-%m-%d" if timeline.seconds >= 86_400 else "%Y-%m-%d %H:%M:%S"))


def applying(adjustments: Sequence[Adjustment], name: str, floored: bool) -> list[Adjustment]:
    """Those that apply to a series, in the order of their effect. A cap below zero overrules the floor at zero."""
    own = [each for each in adjustments if each.series in (None, name)]
    changes = [each for each in own if each.how in ("percent", "amount")]
    limits = [each for each in own if each.how in ("floor", "cap")]
    return [*changes, *([FLOOR_AT_ZERO] if floored and changes else []), *limits]


def stages(values: Floats, times: pd.DatetimeIndex, adjustments: Sequence[Adjustment]) -> Iterator[Floats]:
    """`values`, whose last axis is `times`, after each adjustment in turn."""
    for each in adjustments:
        match each.how:
            case "percent":
                changed = values * (1 + each.value / 100)
            case "amount":
                changed = values + each.value
            case "floor":
                changed = np.maximum(values, each.value)
            case "cap":
                changed = np.minimum(values, each.value)
        values = np.where(within(times, each.start, each.end), changed, values)
        yield values


def adjusted(values: Floats, times: pd.DatetimeIndex, adjustments: Sequence[Adjustment]) -> Floats:
    """`values` after every adjustment."""
    for stage in stages(values, times, adjustments):
        values = stage
    return values


def described(adjustment: Adjustment) -> str:
    """An adjustment in words: `+10% from 2025-03-01 to 2025-03-07 (spring sale)`."""
    amount = number(adjustment.value, 6)
    signed = amount if adjustment.value < 0 else f"+{amount}"
    what = {"percent": f"{signed}%", "amount": f"{signed} a step", "floor": f"At least {amount}"}
    start, end = adjustment.start, adjustment.end
    when = (
        f" on {start}"
        if start and start == end
        else (f" from {start}" if start else "") + (f" to {end}" if end else "")
    )
    why = f" ({adjustment.reason})" if adjustment.reason else ""
    return f"{what.get(adjustment.how, f'At most {amount}')}{when}{why}"

"""Judgement laid over a forecast. Each adjustment keeps values in order, so it applies to bounds and paths alike."""

from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd

from ..arrays import Floats, Mask
from ..timeline import Timeline
from ..timeline.clock import DAY
from ..wording import number
from .settings import Adjustment

FLOOR_AT_ZERO = Adjustment.model_construct(how="floor", value=0.0, reason="the history has no negative value")


def within(clock: pd.DatetimeIndex, start: str | None, end: str | None) -> Mask:
    """Which times on the local `clock` lie from the start of `start` to the end of `end`."""
    inside = np.ones(len(clock), bool)
    if start:
        inside &= clock >= pd.Period(start).start_time
    if end:
        inside &= clock <= pd.Period(end).end_time
    return inside


def moments(times: pd.DatetimeIndex, timeline: Timeline) -> list[str]:
    """Steps, as a recipe names them."""
    return list(timeline.clock(times).strftime("%Y-%m-%d" if timeline.seconds >= DAY else "%Y-%m-%d %H:%M:%S"))


def measured(adjustment: Adjustment, effects: pd.DataFrame, proportional: bool) -> Adjustment | None:
    """A shock's return as a percentage or an amount, from one series' `shock_effects`; None if it has no such shock.

    Several past spans with one name are averaged, by their lengths.
    """
    past = effects[(effects["name"] == adjustment.reason) & effects["difference"].notna() & (effects["steps"] > 0)]
    if past.empty:
        return None
    proportional = proportional and bool(np.isfinite(past["ratio"]).all() and (past["ratio"] >= 0).all())
    size = np.average(100 * (past["ratio"] - 1) if proportional else past["difference"], weights=past["steps"])
    value = float(size) * adjustment.value / 100
    how, value = ("percent", max(value, -100)) if proportional else ("amount", value)
    return adjustment.replace(how=how, value=value, reason=f"{adjustment.reason} again")


def in_order(own: Sequence[Adjustment], floored: bool) -> list[Adjustment]:
    """One series' adjustments in the order of their effect. A cap below zero overrules the floor at zero."""
    changes = [each for each in own if each.how in ("percent", "amount")]
    limits = [each for each in own if each.how in ("floor", "cap")]
    return [*changes, *([FLOOR_AT_ZERO] if floored and changes else []), *limits]


def stages(values: Floats, clock: pd.DatetimeIndex, adjustments: Sequence[Adjustment]) -> Iterator[Floats]:
    """`values`, whose last axis is the times on `clock`, after each adjustment in turn."""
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
        values = np.where(within(clock, each.start, each.end), changed, values)
        yield values


def adjusted(values: Floats, clock: pd.DatetimeIndex, adjustments: Sequence[Adjustment]) -> Floats:
    """`values` after every adjustment."""
    for stage in stages(values, clock, adjustments):
        values = stage
    return values


def described(adjustment: Adjustment) -> str:
    """An adjustment in words: `+10% from 2025-03-01 to 2025-03-07 (spring sale)`."""
    amount = number(adjustment.value, 4)
    signed = amount if adjustment.value < 0 else f"+{amount}"
    what = {"percent": f"{signed}%", "amount": f"{signed} a step", "floor": f"At least {amount}"}
    what["shock"] = f"{amount}% of the measured effect"
    start, end = adjustment.start, adjustment.end
    when = (
        f" on {start}"
        if start and start == end
        else (f" from {start}" if start else "") + (f" to {end}" if end else "")
    )
    why = f" ({adjustment.reason})" if adjustment.reason else ""
    return f"{what.get(adjustment.how, f'At most {amount}')}{when}{why}"

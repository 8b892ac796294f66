"""Histories that need no model, or cannot bear one."""

from dataclasses import replace

import numpy as np

from ...arrays import Floats
from ...timeline.clock import DAY
from ..prediction import MEDIAN, PROBABILITIES
from .situation import Answer, Situation
from .spectrum import LEVEL

FEWEST = 6
"""With fewer values than this, no member can be tested."""
_STUDENT = (2 * PROBABILITIES - 1) / np.sqrt(2 * PROBABILITIES * (1 - PROBABILITIES))
"""Student's t with two degrees of freedom."""


def exact_pattern(situation: Situation) -> Answer | None:
    """A constant, a straight line or an exact repeat, continued; or None if the history is none of these."""
    values, length = situation.values, len(situation.values)
    for name, period in {"": 1, **situation.seasons}.items():
        lag = round(period)
        changes = values[lag:] - values[:-lag]
        if len(changes) < max(2, lag) or np.ptp(changes) > 1e-9 * np.ptp(values):
            continue
        ahead, growth = np.arange(situation.horizon), changes.mean()
        point = values[length - lag + ahead % lag] + growth * (ahead // lag + 1)
        shape = "repeats exactly" if name else "is a straight line" if growth else "is constant"
        quantiles = point[:, None] + _wide(values, len(point)) * (length < FEWEST)
        fitted = np.append(np.full(lag, np.nan), values[:-lag] + growth)
        return Answer(quantiles, fitted, f"The history {shape}, so it is continued.", seasons=(name,) if name else ())
    return None


def forecast_simple(situation: Situation) -> Answer:
    """The latest level, with wide bands."""
    values = situation.values
    level, what = (values[-1], "last value") if len(values) < FEWEST else (np.median(values[-3:]), "latest level")
    method = f"There is too little to learn a pattern from, so the {what} is repeated."
    return Answer(level + _wide(values, situation.horizon), np.append(np.nan, values[:-1]), method)


def is_running_total(situation: Situation) -> bool:
    """One is told by never falling: over 30 values, or over fewer in a panel of such series."""
    values = situation.values
    falls = np.maximum(-np.diff(values), 0)
    # Daily and weekly counts get the odd small correction.
    allowance = 0.04 * (situation.seconds < 20 * DAY)
    rising = np.sum(falls > 0) <= allowance * len(falls) and falls.sum() <= allowance * (values[-1] - values[0])
    return bool(rising and (len(values) >= 30 or situation.among_totals) and situation.seconds <= 40 * DAY)


def kept_rising(answer: Answer, situation: Situation) -> Answer:
    """For a running total, a forecast and bands that do not fall."""
    if not is_running_total(situation):
        return answer
    quantiles = np.maximum.accumulate(np.maximum(answer.quantiles, situation.values[-1]))
    lift = np.append(np.zeros(len(answer.fitted)), (quantiles - answer.quantiles)[:, MEDIAN])
    parts = answer.parts and answer.parts | {LEVEL: answer.parts[LEVEL] + lift}
    note = "The history keeps rising, as a running total does, so the forecast and its bands do not fall."
    notes = (*answer.notes, note) if (quantiles > answer.quantiles)[:, PROBABILITIES >= 0.025].any() else answer.notes
    return replace(answer, quantiles=quantiles, parts=parts, notes=notes)


def _wide(values: Floats, horizon: int) -> Floats:
    """A random walk's errors, where the size of a step is itself barely known."""
    step = np.sqrt(np.mean(np.diff(values) ** 2)) if np.ptp(values) else abs(values[-1]) / (2 * len(values))
    ahead = np.arange(1, horizon + 1)[:, None]
    return np.asarray(step * np.sqrt(ahead * (1 + ahead / len(values))) * _STUDENT)

"""Whether a series is a flow, which adds up over time, or a level, which does not."""

import re

import numpy as np
import pandas as pd

from ..arrays import Floats
from ..dataset import Dataset
from ..preparation.lifetime import is_amount
from .settings import Measure, Totals

MEASURES: dict[Measure, str] = {"sum": "Total", "mean": "Average", "last": "End value"}
_LEVELS = re.compile(
    r"\b(price|close|open|rate|ratio|yield|index|cpi\w*|temp|temperature|humidity|pressure|speed|percent|pct|share|"
    r"average|avg|mean|median|level|balance|inventory|stock|headcount|population|subscribers|ppm|[kmg]w|per|"
    r"in[cz]iden[cz]e?|pr[eä]valen[cz]e?)s?\b|[%°]"
)
_FLOWS = re.compile(
    r"\b(income|profit|cost|spend|expense|view|rain|rainfall|precipitation|consumption|production|usage|[kmgt]wh)s?\b"
)


def measure_for(data: Dataset, settings: Totals) -> Measure:
    """The user's measure; or a total for a flow such as sales, and an average for a level such as a price.

    The preparation decides if it can, and then the target's name. Otherwise the first series does: counts are flows,
    unless they move as slowly as a population, and one that never falls is a running total.
    """
    if measure := settings.measure or data.about.measure:
        return measure
    words = re.sub(r"(?<=[a-z])(?=[A-Z][a-z])|_", " ", data.target).lower()
    values = data.series().dropna().to_numpy()[-1_000:]
    changes = np.diff(values)
    if _LEVELS.search(words) and data.about.merge != "sum":
        return "mean"
    if data.about.merge == "sum" or is_amount(data.target, *map(str, data.keys.columns)) or _FLOWS.search(words):
        return "sum"
    if values.min() < 0 or not len(changes):
        return "mean"
    whole = bool((values % 1 == 0).all())
    if whole and len(changes) >= 20 and changes.min() >= 0 and changes.any():
        return "last"
    restless = np.median(np.abs(changes)) > 0.02 * np.median(values)
    return "sum" if (whole and restless) or np.mean(values == 0) > 0.1 else "mean"


def is_proportional(target: str, actual: pd.Series | Floats) -> bool:
    """Whether a change can be given as a percentage. It cannot for a temperature, or anything that goes negative."""
    return bool(actual.min() >= 0) and not re.search(r"(?<![a-z])temp(erature)?s?(?![a-z])|°", target.lower())

"""The timeline that fits a set of times."""

import pandas as pd

from ..errors import LagwiseError
from .timeline import SECONDS, Timeline


def infer_timeline(times: pd.DatetimeIndex) -> Timeline:
    """The timeline of the most common spacing."""
    times = times.unique().sort_values()
    if len(times) < 2:
        raise LagwiseError("There is only one date, so there is no step to continue. Add rows for more dates.")
    spacing = (times[1:] - times[:-1]).total_seconds().to_series().mode().iloc[0]
    for unit, seconds in reversed(SECONDS.items()):
        count = round(spacing / seconds)
        if count and abs(spacing / seconds - count) < (0.1 if seconds > SECONDS["week"] else 1e-9):
            timeline = Timeline(unit=unit, count=count, month_end=bool(times.is_month_end.all()))
            if unit == "day" and count == 1 and len(times) >= 15:
                return timeline.replace(weekdays=sorted(set(times.dayofweek)))
            return timeline
    raise LagwiseError("The times are less than a second apart. Round them to seconds or more.")

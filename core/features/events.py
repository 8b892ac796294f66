"""Holidays and events on a timeline."""

import numpy as np
import pandas as pd

from ..timeline import Timeline
from .settings import Events


def event_table(times: pd.DatetimeIndex, timeline: Timeline, events: Events) -> pd.DataFrame:
    """One 0/1 column for each named holiday or event, and one row for each of `times`, numbered from 0."""
    if events.country is None:
        return pd.DataFrame(index=pd.RangeIndex(len(times)))
    import holidays

    calendar = holidays.country_holidays(events.country, years=range(times[0].year, times[-1].year + 1))
    starts = times.tz_localize(None).normalize()
    ends = starts + pd.Timedelta(seconds=max(timeline.seconds, 86_400))
    table: dict[str, np.ndarray] = {}
    for day, name in sorted(calendar.items()):
        inside = (starts <= pd.Timestamp(day)) & (pd.Timestamp(day) < ends)
        table[name] = np.maximum(table.get(name, 0.0), inside)
    return pd.DataFrame(table, index=pd.RangeIndex(len(times)))

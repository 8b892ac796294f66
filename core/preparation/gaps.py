"""Where the missing values are."""

import calendar

import numpy as np
import pandas as pd

from ..arrays import runs
from ..dataset import Dataset
from ..running.cache import cached
from ..timeline.clock import DAY
from ..wording import counted, percent
from .gathering import codes_of, times_of

COLUMNS = 150
MOST_SERIES = 30


def _places(data: Dataset) -> tuple[np.ndarray, list[str], str]:
    """Each row's place in the day, week or year; the places' names; and the pandas period that goes round them."""
    clock, seconds = data.timeline.clock(times_of(data.frame)), data.timeline.seconds
    if seconds < DAY:
        return clock.hour.to_numpy(), [f"{hour:02}:00" for hour in range(24)], "D"
    if seconds < 7 * DAY:
        return clock.dayofweek.to_numpy(), list(calendar.day_name), "W"
    if seconds < 360 * DAY:
        return clock.month.to_numpy() - 1, list(calendar.month_name)[1:], "Y"
    return np.zeros(len(clock), int), [data.names[0]], "Y"


@cached
def gap_map(data: Dataset) -> pd.DataFrame:
    """The share of values missing, with stretches of time across. Down go the hours, weekdays or months of one
    series, or the series of a panel that lack the most. NaN where there is no step."""
    missing, clock = data.frame["value"].isna().to_numpy(), data.timeline.clock(times_of(data.frame))
    if len(data.rows) == 1:
        rows, names, period = _places(data)
        clock = clock.to_period(period).start_time
    else:
        rows, names = codes_of(data.frame), list(data.frame["series"].array.categories)
    across, starts = pd.factorize(clock, sort=True)
    width = -(-len(starts) // COLUMNS)
    lacking = np.bincount(rows, missing)
    most = MOST_SERIES if len(data.rows) == 1 else int(np.clip(np.count_nonzero(lacking), 1, MOST_SERIES))
    chosen = np.isin(rows, np.argsort(-lacking, kind="stable")[:most])
    shares = pd.Series(missing[chosen]).groupby([rows[chosen], across[chosen] // width]).mean().unstack()
    return shares.set_axis([names[row] for row in shares.index]).set_axis(starts[shares.columns * width], axis=1)


def describe_gaps(data: Dataset) -> str:
    """One series' gaps in a sentence or two: how many, the longest, and where in the cycle they gather."""
    series, timeline = data.series(), data.timeline
    missing = series.isna().to_numpy()
    if not (count := int(missing.sum())):
        return "No value is missing."
    spans = runs(missing)
    start, stop = spans[np.diff(spans).argmax()].tolist()
    text = (
        f"{counted(count, 'value is', 'values are')} missing ({percent(count / len(series))}), in "
        f"{counted(len(spans), 'gap')}. The {'longest' if len(spans) > 1 else 'gap'} is "
        f"{timeline.span(stop - start)} from {timeline.label(series.index[start])}."
    )
    places, names, _ = _places(data)
    worst = int(np.bincount(places[missing]).argmax())
    share = float(np.mean(places[missing] == worst))
    if len(spans) >= 8 and share >= max(0.25, 3 * np.mean(places == worst)):
        text += f" {names[worst]} has {percent(share)} of the missing values."
    return text

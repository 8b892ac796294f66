"""The user's choice of zone, calendar and step."""

import zoneinfo
from dataclasses import replace

import pandas as pd

from ..dataset import Dataset
from ..errors import LagwiseError
from ..timeline import Timeline, gathering_timeline, infer_timeline
from ..timeline.clock import DAY
from ..timeline.closures import on_exchange, with_closures
from ..timeline.infer import period_timeline
from ..timeline.timeline import EVERY_DAY, WORKING_DAYS
from .gathering import times_of
from .settings import Arranging


def valued_times(data: Dataset) -> pd.DatetimeIndex:
    return times_of(data.frame)[data.frame["value"].notna().to_numpy()]


def in_zone(data: Dataset, name: str) -> Dataset:
    """`data` in a named zone. Times with no zone are its local times: a doubled hour is summer time, then winter."""
    if name not in zoneinfo.available_timezones():
        raise LagwiseError(f"There is no time zone named '{name}'. Choose one such as Europe/Paris.")

    def moved(table: pd.DataFrame) -> pd.DataFrame:
        if table.empty:
            return table
        times, first = times_of(table), ~table.duplicated(["series", "time"]).to_numpy()
        zoned = times.tz_convert(name) if times.tz else times.tz_localize(name, first, "shift_forward")
        return table.assign(time=zoned).sort_values(["series", "time"], kind="stable", ignore_index=True)

    data = replace(data, frame=moved(data.frame), future=moved(data.future))
    timeline = (gathering_timeline if data.about.irregular else infer_timeline)(valued_times(data))
    data = replace(data, about=data.about.replace(timeline=timeline))
    return data.changing("zone", len(data.frame), f"Times are in {name}.")


def on_calendar(timeline: Timeline, calendar: str | None, data: Dataset) -> Timeline:
    """`timeline` with the user's open days. Steps of over a day have no closed days."""
    if calendar is None or DAY % timeline.seconds:
        return timeline
    chosen = timeline.replace(exchange=None, open_on=())
    if calendar == "every_day":
        return chosen.replace(weekdays=EVERY_DAY, hours=())
    if calendar == "weekdays" or chosen.weekdays == EVERY_DAY:
        hours = [(first, min(last, 5 * DAY - 1)) for first, last in chosen.hours if first < 5 * DAY]
        chosen = chosen.replace(weekdays=WORKING_DAYS, hours=hours)
    return chosen if calendar == "weekdays" else on_exchange(chosen, calendar, valued_times(data))


def resampled_timeline(data: Dataset, steps: Arranging, name: str) -> Timeline:
    """The timeline of calendar periods of a named step, closed where the data always is."""
    times = valued_times(data).unique().sort_values()
    step = Timeline.named(name).replace(offsets=data.timeline.offsets)
    timeline = with_closures(period_timeline(step, times, steps.fiscal_start), times, events=True)
    return on_calendar(timeline, steps.calendar, data)

"""What was read, in words."""

import pandas as pd

from ..dataset import Dataset
from ..running.cache import cached
from ..timeline import summarise_times
from ..wording import counted, listed, percent


@cached
def facts(data: Dataset) -> dict[str, str]:
    """The target, the series and the time index of data as read, each as a phrase under its label."""
    present = data.frame.loc[data.frame["value"].notna(), ["series", "time"]]
    codes = present["series"].cat.codes.to_numpy()
    times, timeline = pd.DatetimeIndex(present["time"]), data.timeline
    index = written = summarise_times(times, timeline, codes)
    if data.about.irregular:
        # An event belongs to the step that it falls in, not to the nearest.
        index = summarise_times(timeline.times_at(timeline.positions(times, floor=True), times), timeline, codes)
    span, label = timeline.span, timeline.label
    gaps = "None"
    if index.missing:
        gaps = (
            f"{span(index.missing)} with no value, in {counted(index.gaps, 'gap')} of up to {span(index.longest_gap)}"
        )
    merged = "added up" if data.about.merge == "sum" else "averaged"
    return {
        "Target": f"{data.target}, {counted(len(present), 'value')}",
        "Series": f"{len(data.rows):,}" + (f", by {listed(data.keys.columns)}" if len(data.keys.columns) else ""),
        "Time": data.about.time_name,
        "Step": f"Irregular, {merged} {index.calendar}"
        if data.about.irregular
        else index.calendar[0].upper() + index.calendar[1:],
        "Span": f"{label(index.first)} to {label(index.last)}, {span(index.steps)}",
        "Spacing": ", ".join(f"{words} ({percent(share)})" for words, share in written.spacing.items()),
        "Gaps": gaps,
        "Duplicates": f"{counted(written.duplicates, 'row')} at a repeated time, {merged}"
        if written.duplicates
        else "None",
    }


def headline(data: Dataset) -> str:
    """The span and the gaps, in a sentence or two."""
    told = facts(data)
    series = f"{counted(len(data.rows), 'series', 'series')}, " if len(data.rows) > 1 else ""
    return f"{series}{told['Span']}. {'No gaps' if told['Gaps'] == 'None' else told['Gaps']}."

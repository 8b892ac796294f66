"""The steps that decide what the actual values are. They learn nothing from the values, so they run once."""

from dataclasses import replace

import numpy as np
import pandas as pd

from ..dataset import Dataset
from ..errors import LagwiseError
from ..running.cache import cached
from ..timeline import Timeline
from ..wording import counted
from . import edits
from .calendars import in_zone, on_calendar, resampled_timeline, valued_times
from .gathering import Ways, gather, merged, times_of, trimmed, way_of, with_values
from .lifetime import is_amount
from .resampling import in_days, resample, scaled_future, with_statistics, without_part_periods
from .rows import combined, dated, filtered, rekeyed
from .settings import Aggregate, Arranging, Preparation

_NO_STEPS = Arranging()
_LONGEST_IN_NANOSECONDS = 250
"""Years. Subtracting times in nanoseconds overflows past 292, and a forecast needs room too."""
_HAS_ROW = "\0row"


def arrange(data: Dataset, preparation: Preparation) -> Dataset:
    """One row a step, from each series' first value to the panel's last. Gaps stay NaN, and each change is counted."""
    if data.about.arranged:
        return data
    steps = preparation.arranging
    # For a short, bare series, keying and sizing a cache entry costs more than the work.
    return (_arrange if data.frame.size <= 3_000 and steps == _NO_STEPS else _kept)(data, steps)


def usual_aggregate(data: Dataset, steps: Arranging) -> Aggregate:
    """How values combine in a longer step: as chosen, or summed if they are amounts and averaged if not."""
    if data.about.irregular and data.about.merge == "mean":
        return "last" if steps.cumulative else steps.aggregate or "mean"
    return steps.aggregate or ("sum" if _adds_up(data, steps) else "mean")


def _adds_up(data: Dataset, steps: Arranging) -> bool:
    return data.about.merge == "sum" or steps.cumulative or is_amount(data.target, *data.keys.columns)


def _arrange(data: Dataset, steps: Arranging) -> Dataset:
    data = _chosen_rows(data, steps)
    # Price × quantity is a fact about each row; the other derived columns are facts about each step.
    early = [r for r in steps.derived if r.operation == "product" and {r.left, r.right} <= {data.target, *data.frame}]
    for rule in early:
        data = edits.with_derived(data, rule)
    rows = data
    if steps.start or steps.end:
        data = dated(data, steps.start, steps.end)
    ways = {name: "amount" for rule in steps.derived if rule not in early for name in (rule.left, rule.right) if name}
    ways |= {rule.name: "amount" for rule in early}
    data = _with_future(_on_steps(data, steps, ways), rows, steps, ways)
    for rule in steps.derived:
        if rule not in early:
            data = edits.with_derived(data, rule)
            data = trimmed(data) if rule.as_target else data
            # A ratio or a product of totals need not add up, and a daily rate does not.
            if rule.as_target and rule.operation not in ("net", "sum") and data.about.measure != "mean":
                data = _measured_by(data, "mean" if rule.operation == "per_day" else None)
    if data.length < 2:
        raise LagwiseError("Only one step has a value. Choose a shorter step or a longer span.")
    if len(data.keys) > len(data.rows):
        data = replace(data, keys=data.keys[data.keys.index.isin(data.names)])
    times = data.frame["time"]
    if times.max().year - times.min().year > _LONGEST_IN_NANOSECONDS:
        data = replace(data, frame=data.frame.assign(time=times.dt.as_unit("us")))
    return data


_kept = cached(_arrange)


def _chosen_rows(data: Dataset, steps: Arranging) -> Dataset:
    if steps.zone:
        data = in_zone(data, steps.zone)
    elif data.timeline.offsets:
        offset = times_of(data.frame).tz
        text = f"The times have offsets, which name no zone, so future times keep the last one, {offset}."
        data = data.changing("zone", 0, f"{text} Choose a zone on the Prepare page to follow its clock changes.")
    for rule in steps.filters:
        data = filtered(data, rule)
    if added := [name for name in steps.keys or () if name not in data.keys.columns]:
        data = rekeyed(data, [*data.keys.columns, *added])
        data = data.changing("keys", len(data.rows), f"Split the rows into {len(data.rows):,} series.")
    return data


def _on_steps(data: Dataset, steps: Arranging, ways: Ways) -> Dataset:
    events, how = data.about.irregular or data.about.merge == "sum", usual_aggregate(data, steps)
    amounts = steps.discontinued if steps.discontinued is not None else _adds_up(data, steps) and how == "sum"
    data = replace(data, about=data.about.model_copy(update={"amounts": amounts}))
    timeline = on_calendar(data.timeline.anchored(times_of(data.frame)), steps.calendar, data)
    if events and steps.step and (data.about.irregular or how != "sum"):
        timeline = resampled_timeline(data, steps, steps.step)
    data = _gathered_events(data, steps, timeline, ways) if events else gather(data, timeline, "mean", False, ways)
    data = edits.corrected(data, [fix for fix in steps.corrections if fix.step in (None, timeline.name)])
    if steps.cumulative:
        data = _measured_by(edits.changes_of(data), "sum")
    if amounts and len(data.rows) > 1:
        data = edits.ended(data)
    if steps.stockouts or steps.stockout_column:
        data = edits.out_of_stock(data, steps.stockouts, steps.stockout_column)
    if steps.keys is not None and set(steps.keys) != set(data.keys.columns):
        data = combined(data, list(steps.keys), steps.across, ways)
    if steps.step and (longer := resampled_timeline(data, steps, steps.step)).seconds != timeline.seconds:
        data, ways = with_statistics(data, steps.within, ways)
        data = _measured_by(resample(data, longer, how, ways), how)
        data = edits.corrected(data, [fix for fix in steps.corrections if fix.step == longer.name])
    return data


def _measured_by(data: Dataset, how: Aggregate | None) -> Dataset:
    """`data` whose steps are figures of this kind. Sums and counts add up, and the rest do not."""
    measure = how and {"sum": "sum", "count": "sum", "last": "last"}.get(how, "mean")
    return replace(data, about=data.about.model_copy(update={"measure": measure}))


def _gathered_events(data: Dataset, steps: Arranging, timeline: Timeline, ways: Ways) -> Dataset:
    """Events by step. A step with no transaction is 0; one with no reading is missing."""
    floor = data.about.irregular or timeline.seconds != data.timeline.seconds
    how, events = usual_aggregate(data, steps) if floor else "sum", valued_times(data)
    if floor:
        data, ways = with_statistics(data, steps.within, ways)
    marked = replace(data, frame=data.frame.assign(**{_HAS_ROW: 1.0}))
    data = gather(marked, timeline, how, floor, ways)
    empty = data.frame[_HAS_ROW].isna().to_numpy()
    data = replace(data, frame=data.frame.drop(columns=_HAS_ROW))
    if floor:
        text = f"Took the {how} of {counted(len(events), 'row')} in steps of {timeline.span(1)}."
        data = data.changing("step", len(events), text)
        data = _measured_by(data, how) if steps.step or steps.aggregate else data
    if how not in ("sum", "count"):
        return data
    if count := int(empty.sum()):
        text = f"Counted {counted(count, 'step')} with no row as 0."
        data = with_values(data, np.where(empty, 0, data.frame["value"])).changing("merge", count, text)
    return without_part_periods(data, events) if floor else data


def _with_future(data: Dataset, rows: Dataset, steps: Arranging, ways: Ways) -> Dataset:
    """`data` with the known-ahead values, from `rows` and their future, of the steps after its last."""
    known = data.columns("known")
    if not known:
        return data
    if list(rows.keys.columns) != list(data.keys.columns):
        rows = rekeyed(rows, list(data.keys.columns))
    timeline, last = data.timeline, data.frame["time"].iloc[-1]
    tables = [table[table["time"] > last] for table in (rows.frame, rows.future) if not table.empty]
    tables = [table.filter(["series", "time", *known]) for table in tables if len(table)]
    if not tables:
        return replace(data, future=pd.DataFrame())
    later = pd.concat(tables, ignore_index=True)
    later = later[later["series"].isin(data.names)].astype({"series": str})
    later = later.astype({"series": data.frame["series"].dtype})
    floor = data.about.irregular or timeline.seconds != rows.timeline.seconds
    how, base = usual_aggregate(rows, steps), rows.timeline.anchored(times_of(rows.frame))
    shorter = Dataset(later, rows.about.replace(timeline=on_calendar(base, steps.calendar, rows)))
    if floor and len(later) and not rows.about.irregular:
        shorter = in_days(shorter, timeline, how, ways)
        later = shorter.frame
    positions = timeline.positions(times_of(later), floor)
    ahead = (positions > timeline.positions(times_of(data.frame)[-1:])[0]) & timeline.is_open(times_of(later), floor)
    if not ahead.any():
        return replace(data, future=pd.DataFrame())
    later, positions = merged(later[ahead], positions[ahead], how, ways)
    times = timeline.times_at(positions, times_of(data.frame))
    data = replace(data, future=later.assign(time=times).reset_index(drop=True))
    totals = [name for name in later.select_dtypes("number") if way_of(name, how, ways) == "sum"]
    return scaled_future(data, shorter, rows, totals) if totals and timeline.seconds > base.seconds else data

"""From typed rows to a `Dataset`: series, target, timeline, roles and future rows."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from ..dataset import OWN_COLUMNS, About, Dataset, Role
from ..errors import LagwiseError
from ..timeline import StrayTime, Timeline, from_offsets, gathering_timeline
from ..timeline.clock import Offsets
from ..timeline.infer import period_timeline, timeline_and_irregularity
from ..wording import counted, listed
from .attach import join
from .choosing import Choice, time_codes
from .keys import choose_merge, codes_of, combined, count_distinct, name_series
from .questions import Question, quoted
from .records import SKIP, Records
from .settings import Reading
from .table import distinct
from .targets import is_row_number
from .words import IDENTIFIER, PLANNED, says, words_of

ROWS = "Rows"
"""The target's name when rows are counted."""
_MOST_STRAYS = 20


def assemble(records: Records, choice: Choice, reading: Reading, joined: Sequence[tuple[str, Records]] = ()) -> Dataset:
    if choice.target in records.doubts:
        raise records.doubts[choice.target]
    for _ in range(_MOST_STRAYS):
        times, offsets = _times(records)
        try:
            return _assemble(records, times, offsets, choice, reading, joined)
        except StrayTime as stray:
            astray = np.asarray(times == stray.time)
            row = records.stamps["row"].to_numpy()[astray][0]
            refusal = Question(f"Row {row:,}: {stray}", SKIP)
            if not reading.skip_bad_times:
                break
            records = records.keeping(~astray, f"Left out row {row:,}, whose time is far from all the others.")
    raise refusal


def known_ahead(records: Records, choice: Choice, reading: Reading) -> set[str]:
    """The columns that the rows after the last value show to be known ahead."""
    if choice.target is None:
        return set()
    times = time_codes(records)
    ahead = times > times[records.columns[choice.target].notna().to_numpy()].max(initial=-1)
    others = _others(records, choice, reading) if ahead.any() and not ahead.all() else {}
    return {name for name, cells in others.items() if _is_known(name, cells[~ahead], cells[ahead], times[ahead])}


def _times(records: Records) -> tuple[pd.DatetimeIndex, Offsets]:
    times = pd.DatetimeIndex(records.stamps["clock"].to_numpy())
    # Nanoseconds are pandas' usual unit, but they reach back only to 1677, and a span in them ends at 292 years.
    if (first := times.min().year) > 1678 and times.max().year < min(2200, first + 290):
        times = pd.DatetimeIndex((times.asi8 * 1_000).view("datetime64[ns]"))
    if "offset" not in records.stamps:
        return times, ()
    if records.zone:
        utc = times - pd.to_timedelta(records.stamps["offset"].to_numpy(), unit="s").as_unit(times.unit)
        return utc.tz_localize("UTC").tz_convert(records.zone), ()
    return from_offsets(times, records.stamps["offset"])


def _assemble(
    records: Records,
    times: pd.DatetimeIndex,
    offsets: Offsets,
    choice: Choice,
    reading: Reading,
    joined: Sequence[tuple[str, Records]],
) -> Dataset:
    columns, target = records.columns, choice.target or ROWS
    values = columns[choice.target].to_numpy() if choice.target else np.ones(len(columns))
    present = ~np.isnan(values)
    if not present.any():
        raise LagwiseError(f"{quoted(target)} holds no numbers. Choose another target, or fill in its values.")
    series, keys, notes = _series(records, choice, present)
    others = _others(records, choice, reading)
    frame = pd.DataFrame({"series": series, "time": times, "value": values, **others}, copy=False)
    dated = times if present.all() else times[present]
    timeline, irregular = timeline_and_irregularity(dated, offsets)
    places = [series.codes[present].astype(int), time_codes(records)[present]]
    repeats = len(dated) - count_distinct(places)
    merge = reading.merge or ("sum" if choice.target is None else "mean")
    if reading.merge is None and choice.target and (repeats or irregular):
        merge = choose_merge(target, columns[present], combined(places), None if irregular else timeline.seconds)
    if merge == "sum" and (irregular or (repeats and timeline.name in ("day", "second", "minute"))):
        timeline, irregular = gathering_timeline(dated, offsets), True
    if reading.step:
        timeline = _with_step(timeline, reading.step, dated, offsets)
    if merge == "sum" and (repeats or irregular):
        notes.append(
            f"The rows are taken as transactions, and added up for each {timeline.span(1).removeprefix('1 ')}."
        )
    elif repeats or irregular:
        notes.append("Rows in the same step are taken as repeated readings, and averaged.")
    events: list[str] = []
    for name, more in joined:
        frame, flags, note = join(frame, keys, timeline, more, name)
        events, notes = [*events, *flags], [*notes, note]
    frame, future, roles, more_notes = _split(frame, reading, events, choice.known)
    placed = {words_of(name) for name in (*roles, *columns, *records.found["time"])}
    if unknown := [name for name, role in reading.roles.items() if words_of(name) not in placed and role != "ignore"]:
        notes.append(f"A role is set for {listed(map(quoted, unknown))}, but there is no such column.")
    remarks = [remark for name in (target, *choice.keys, *roles) for remark in records.remarks.get(name, ())]
    remarks = remarks if len(remarks) <= 5 else [*remarks[:4], f"{len(remarks) - 4} more such remarks are not shown."]
    every = (choice.note, *records.notes, *notes, *remarks, *more_notes)
    about = About(
        target=target,
        time_name=records.time_name,
        timeline=timeline,
        roles=roles,
        merge=merge,
        irregular=irregular,
        notes=tuple(filter(None, every)),
    )
    return Dataset(frame, about, keys, future)


def _series(records: Records, choice: Choice, present: np.ndarray) -> tuple[pd.Categorical, pd.DataFrame, list[str]]:
    """Each row's series, empty for one with no value at all, and the table of keys."""
    parts = [codes_of(records.columns[key]) for key in choice.keys]
    if records.spread:
        # Two rows of a wide table are two series, even if their labels are the same.
        slots = combined([time_codes(records), *parts])
        repeat = pd.Series(slots).groupby(slots).cumcount().to_numpy()
        parts += [repeat] if repeat.any() and len(records.found["time"]) == 1 else []
    if not parts:
        name = choice.target or ROWS
        return pd.Categorical.from_codes(np.zeros(len(present), np.int8), [name]), pd.DataFrame(), []
    codes = combined(parts)
    keys = name_series(records.columns, choice.keys, codes)
    series = pd.Categorical.from_codes(codes, keys.index.rename(None))
    valued = np.bincount(codes, present) > 0
    told = f", told apart by {listed(map(quoted, choice.keys))}" if choice.keys else ""
    notes = [f"There are {counted(int(valued.sum()), 'series', 'series')}{told}."] if valued.sum() > 1 else []
    if not valued.all():
        notes.append(f"Left out for having no values: {listed(map(quoted, keys.index[~valued]), most=4)}.")
    return series.set_categories(series.categories[valued]), keys[valued], notes


def _others(records: Records, choice: Choice, reading: Reading) -> dict[str, pd.Series]:
    """The columns that may help a forecast: no row number or receipt code, nor a label that never changes."""
    kept = {}
    for name, column in records.columns.items():
        if name == choice.target or name in choice.keys:
            continue
        if column.dtype.kind == "f":
            useful = column.notna().any() and not is_row_number(name, column.to_numpy())
        else:
            useful = np.ptp(column.cat.codes.to_numpy()) > 0
        receipt = says(IDENTIFIER, name) and column.nunique() > max(50, len(column) / 2)
        if (useful and not (receipt and column.dtype.kind != "f")) or name in reading.roles:
            kept[name] = column
    return dict(zip(distinct(kept, OWN_COLUMNS), kept.values(), strict=True))


def _with_step(found: Timeline, step: str, times: pd.DatetimeIndex, offsets: Offsets) -> Timeline:
    named = Timeline.named(step)
    if named.name == found.name:
        return found
    timeline = period_timeline(named.replace(offsets=offsets), times.sort_values())
    timeline.check_length(int(np.ptp(timeline.positions(times))) + 1)
    return timeline


def _split(
    frame: pd.DataFrame, reading: Reading, events: list[str], were_known: frozenset[str]
) -> tuple[pd.DataFrame, pd.DataFrame, dict[str, Role], list[str]]:
    """The history, the rows after its last value, and each other column's role."""
    codes, ticks = frame["series"].cat.codes.to_numpy(), pd.DatetimeIndex(frame["time"]).asi8
    if codes.min() < 0 or not ((np.diff(codes) > 0) | ((np.diff(codes) == 0) & (np.diff(ticks) >= 0))).all():
        order = np.lexsort((ticks, codes))[np.count_nonzero(codes < 0) :]
        frame, ticks = frame.iloc[order].reset_index(drop=True), ticks[order]
    ahead = ticks > ticks[frame["value"].notna().to_numpy()].max()
    future, frame = (frame[ahead], frame[~ahead].reset_index(drop=True)) if ahead.any() else (frame[:0], frame)
    roles: dict[str, Role] = {}
    asked = {words_of(name): role for name, role in reading.roles.items() if name not in frame}
    for name in frame.columns[len(OWN_COLUMNS) :]:
        role = (
            reading.roles.get(name)
            or asked.get(words_of(name))
            or ("known" if name in events else _role(frame, future, name, name in were_known))
        )
        if role != "ignore":
            roles[name] = role
    known = [name for name, role in roles.items() if role == "known"]
    early = [name for name, role in roles.items() if role == "past" and future[name].notna().any()]
    future = future[["series", "time", *known]].dropna(subset=known, how="all").reset_index(drop=True)
    notes = []
    if known and len(future):
        steps = counted(future["time"].nunique(), "later time")
        notes.append(f"Known ahead, with values for {steps}: {listed(map(quoted, known))}.")
    elif ahead.any():
        notes.append(f"Left out {counted(len(np.unique(ticks[ahead])), 'time')} after the last value.")
    if early := [name for name in early if name not in reading.roles]:
        notes.append(f"The later values of {listed(map(quoted, early), most=4)} are used only if marked known ahead.")
    frame = frame if len(roles) == frame.shape[1] - len(OWN_COLUMNS) else frame[[*OWN_COLUMNS, *roles]]
    return frame, future if known and len(future) else pd.DataFrame(), roles, notes


def _role(frame: pd.DataFrame, future: pd.DataFrame, name: str, was_known: bool) -> Role:
    if len(frame["series"].cat.categories) > 1:
        codes, within = codes_of(frame[name]), np.diff(frame["series"].cat.codes.to_numpy()) == 0
        if not np.diff(codes)[within].any():
            return "static"
    times = pd.DatetimeIndex(future["time"]).asi8
    return "known" if was_known or (len(future) and _is_known(name, frame[name], future[name], times)) else "past"


def _is_known(name: str, history: pd.Series, later: pd.Series, times: np.ndarray) -> bool:
    """Whether a column is known ahead, by its `later` cells, which follow the last value at `times`."""
    # Placeholders for times to come often hold zeros, or a label, where the history holds measures.
    given = later.notna().to_numpy()
    idle = history.dtype.kind == "f" and (later == 0).all() and (history == 0).mean() < 0.5
    # Measures that are published a step or two before the target are not known ahead.
    planned = history.dtype.kind != "f" or history.isin((0, 1)).all() or says(PLANNED, name)
    reaches = planned or len(np.unique(times[given])) > 2
    return bool(given[times == times.min()].mean() > 0.5 and reaches and not idle)

"""A second file: appended as newer rows, or joined on time as more columns."""

from collections.abc import Collection
from dataclasses import replace

import numpy as np
import pandas as pd

from ..errors import LagwiseError
from ..timeline import Timeline
from ..timeline.clock import from_clock, instants
from ..wording import counted, listed
from .keys import codes_of, combined
from .limits import check_shape
from .questions import quoted
from .records import Records
from .table import distinct
from .words import words_of


def aligned(more: Records, names: list[str]) -> Records:
    """`more` with its columns spelled as in `names`, where they differ only in case, accents or spaces."""
    spelling = {words_of(name): name for name in names if name not in more.columns}
    renamed = [spelling.pop(words_of(name), name) for name in more.columns]
    return replace(more, columns=more.columns.set_axis(renamed, axis=1))


def append(records: Records, more: Records, name: str, target: str | None, keys: list[str]) -> Records:
    """Both files' rows. Where both have a series and a time, the added file's cells stand, unless they are empty."""
    if absent := [column for column in (target, *keys) if column and column not in more.columns]:
        raise LagwiseError(f"{quoted(name)} has no column {listed(map(quoted, absent))}. Rename it, or join the file.")
    if ("offset" in records.stamps) != ("offset" in more.stamps):
        raise LagwiseError(f"Only one of {quoted(name)} and the first file gives UTC offsets. Export both alike.")
    both = stitched(records, replace(more, coded=more.coded - {target}), keys)
    stamps, columns = both.stamps, both.columns
    slots = combined([codes_of(_instants(stamps)), *(codes_of(columns[key]) for key in keys)])
    added = np.arange(len(stamps)) >= len(records.stamps)
    values = columns[target] if target else pd.Series(1.0, columns.index)
    given = values.notna().to_numpy()
    replaced = ~added & np.isin(slots, slots[added & given])
    idle = added & ~given & np.isin(slots, slots[~added])
    old, new = (values[rows].groupby(slots[rows]).sum(min_count=1) for rows in (replaced, added))
    changed = int((~np.isclose(old, new[old.index]) & old.notna()).sum())
    note = f"Appended {counted(len(more.stamps), 'row')} from {quoted(name)}."
    if overlap := int(old.count()):
        note += f" Both files have {counted(overlap, 'time')}; the added file is used, and differs on {changed:,}."
    if lacking := [column for column in records.columns if column not in more.columns]:
        note += f" It lacks {listed(map(quoted, lacking))}."
    if extra := [column for column in more.columns if column not in records.columns]:
        note += f" The first file lacks {listed(map(quoted, extra))}, so that is left out."
    for rows, sources, newer in ((added & given, replaced, False), (~added & ~replaced, idle, True)):
        if (rows := rows & np.isin(slots, slots[sources])).any():
            own, theirs = columns[rows], _agreed(columns, slots, sources, rows)
            columns.loc[rows] = theirs.fillna(own) if newer else own.fillna(theirs)
    return both.keeping(~replaced & ~idle, note)


def _agreed(columns: pd.DataFrame, slots: np.ndarray, sources: np.ndarray, rows: np.ndarray) -> pd.DataFrame:
    """For each of `rows`, the cells that all the `sources` in its slot share. Transactions may share none."""
    groups = columns[sources].groupby(slots[sources])
    shared = groups.first().where(groups.nunique(dropna=False) == 1)
    return shared.reindex(slots[rows]).set_axis(columns.index[rows])


def stitched(records: Records, more: Records, keys: Collection[str] = ()) -> Records:
    """The rows of `records`, then those of `more`, in the columns of the first. Keys are text if either has text."""
    check_shape(len(records.stamps) + len(more.stamps))
    labels = {*keys, *more.coded} - set(more.numeric)
    columns = {
        name: _stacked(first, more.columns.get(name), len(more.stamps), name in labels)
        for name, first in records.columns.items()
    }
    stamps = pd.concat([records.stamps, more.stamps], ignore_index=True)
    return replace(records, stamps=stamps, columns=pd.DataFrame(columns), doubts=more.doubts | records.doubts)


def _stacked(first: pd.Series, second: pd.Series | None, length: int, as_text: bool) -> pd.Series:
    second = pd.Series(np.nan, range(length)) if second is None else second
    if first.dtype.kind == "f" and not as_text:
        return pd.concat([first, pd.to_numeric(second.astype(object), errors="coerce")], ignore_index=True).astype(
            float
        )
    ours = _texts(first)
    return pd.Series(np.concatenate([ours, _spelled(second, ours)]), dtype="category")


def _spelled(column: pd.Series, like: np.ndarray) -> np.ndarray:
    """A column as text, with a code that `like` has only with more or fewer leading zeros written as it is there."""
    codes = {label for label in pd.unique(like) if isinstance(label, str) and label.isdecimal()}
    spelling, texts = {code.lstrip("0"): code for code in sorted(codes)}, pd.Series(_texts(column), dtype=object)
    changes = {text: text if text in codes else spelling.get(text.lstrip("0"), text) for text in set(texts.dropna())}
    return np.asarray(texts.map(changes), object)


def _texts(column: pd.Series) -> np.ndarray:
    return np.asarray(column.map("{:.15g}".format, na_action="ignore") if column.dtype.kind == "f" else column, object)


def _instants(stamps: pd.DataFrame) -> pd.Series:
    return stamps["clock"] - pd.to_timedelta(stamps["offset"], unit="s") if "offset" in stamps else stamps["clock"]


def join(
    frame: pd.DataFrame, keys: pd.DataFrame, timeline: Timeline, more: Records, name: str
) -> tuple[pd.DataFrame, list[str], str]:
    """`frame` with the columns of `more` for each step, and rows for the later steps that `more` covers.

    Finer rows are averaged over the step. A file with no numbers lists events, and gives a column of 0 and 1.
    Also returns the columns of events, and a note.
    """
    shared = [key for key in keys if key in more.columns]
    theirs = more.columns.drop(columns=shared)
    events = not any(column in more.numeric for column in theirs)
    if events:
        theirs = pd.DataFrame({name.rsplit(".", 1)[0]: 1.0}, theirs.index)
    theirs = theirs.set_axis(distinct(theirs.columns, [*frame.columns, *keys.columns]), axis=1)
    ours = pd.DatetimeIndex(frame["time"])
    steps = timeline.positions(ours, floor=True)
    their_times = _on_clock(more, ours, timeline)
    their_steps = timeline.positions(their_times, floor=True)
    theirs = theirs[(opened := timeline.is_open(their_times, floor=True))]
    labels = (_spelled(more.columns[key], keys[key].to_numpy())[opened] for key in shared)
    by = [their_steps[opened], *(pd.Series(cells).fillna("").to_numpy() for cells in labels)]
    how = {column: "mean" if dtype.kind == "f" else "first" for column, dtype in theirs.dtypes.items()}
    table = theirs.groupby(by, observed=True).agg(how)
    later = np.unique(their_steps[their_steps > steps.max()])
    if events and len(later):
        later = np.arange(steps.max() + 1, min(later[-1], steps.max() + 2_000) + 1)
    names = frame["series"].cat.categories
    ahead = {"series": pd.Categorical(names.repeat(len(later)), names)}
    ahead["time"] = timeline.times_at(np.tile(later, len(names)), ours)
    count = len(frame)
    frame = pd.concat([frame, pd.DataFrame(ahead)], ignore_index=True) if len(later) else frame
    wanted = [np.concatenate([steps, np.tile(later, len(names))])]
    wanted += [keys[key].to_numpy()[frame["series"].cat.codes] for key in shared]
    index = pd.MultiIndex.from_arrays(wanted) if shared else pd.Index(wanted[0])
    matched = int(index[:count].isin(table.index).sum())
    if not matched:
        raise LagwiseError(f"No time in {quoted(name)} matches the data. Check its dates, or append it instead.")
    added = table.reindex(index).set_axis(frame.index)
    note = (
        f"Joined {listed(map(quoted, added.columns))} from {quoted(name)}: {matched:,} of {counted(count, 'row')} match"
    )
    note += f", and it reaches {counted(len(later), 'step')} further." if len(later) else "."
    if unused := int((~table.index.isin(index)).sum()):
        note += f" It has {counted(unused, 'time')} that the data lacks."
    if len(table) < len(theirs) and not events:
        note += " Its rows in one step are averaged."
    return pd.concat([frame, added.fillna(0.0) if events else added], axis=1), list(added) if events else [], note


def _on_clock(more: Records, like: pd.DatetimeIndex, timeline: Timeline) -> pd.DatetimeIndex:
    """Times with offsets are matched as instants, and others by the local clock."""
    if like.tz is not None and "offset" in more.stamps:
        return pd.DatetimeIndex(_instants(more.stamps)).tz_localize("UTC").tz_convert(like.tz)
    return from_clock(instants(pd.DatetimeIndex(more.stamps["clock"])), like.unit, like.tz, timeline.offsets)

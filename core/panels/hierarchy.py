"""Totals from the key columns, nested or crossed, as further series."""

import re
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd

from ..arrays import Ints, Mask
from ..dataset import Dataset
from ..errors import LagwiseError
from ..features.stack import carried
from ..preparation.settings import Shock
from ..running.cache import cached
from ..wording import counted, listed
from .aggregates import ROWS, find_aggregates
from .grid import edges_of, labels_by_series, panel_times, places, recent
from .settings import Hierarchy

MOST_TOTALS = 4_000
MOST_CARRIED = 0.05
"""A total is missing at a step where more than this share of it would come from series that have a gap."""
LEAST_FELT = 0.01
"""The share of a total that the series in a shock must make up for it to be a shock to the total."""
BOTTOM = "Each series"
_MEASURES = re.compile(r"\b(unit|measure|indicator|metric|currency|scenario|adjustment|statistic)\b")


@dataclass(frozen=True)
class Level:
    """One way to group the series."""

    title: str
    names: list[str]
    groups: Ints
    """Each member's place in `names`."""


@dataclass(frozen=True)
class Structure:
    """The series that count, each once, and the levels above them, coarsest first."""

    members: list[str]
    left_out: list[str]
    levels: list[Level]

    @cached_property
    def totals(self) -> list[str]:
        return [name for level in self.levels for name in level.names]

    @cached_property
    def summing(self) -> Any:
        """A sparse matrix of totals × members, with 1 where a member counts."""
        from scipy.sparse import csr_array

        starts = np.cumsum([0, *(len(level.names) for level in self.levels)])
        rows = np.concatenate([level.groups + start for level, start in zip(self.levels, starts, strict=False)])
        return csr_array((np.ones(len(rows)), (rows, np.tile(np.arange(len(self.members)), len(self.levels)))))

    @cached_property
    def level_of(self) -> dict[str, str]:
        """The title of each total's and each member's level."""
        above = {name: level.title for level in self.levels for name in level.names}
        return above | dict.fromkeys(self.members, BOTTOM)


def settled(data: Dataset, choice: Hierarchy) -> Hierarchy:
    """The choice with every default worked out, and without the columns and series that are gone."""
    labels, usual = labels_by_series(data), []
    for name in labels:
        if 1 < labels[name].nunique(dropna=False) <= len(labels) / 2 and (
            name in data.keys or not _is_number(labels[name])
        ):
            usual.append(name)
    measures = [name for name in data.keys if _MEASURES.search(name.lower().replace("_", " "))]
    by, apart = (usual if choice.by is None else choice.by), (measures if choice.apart is None else choice.apart)
    left_out = find_aggregates(data).series if choice.left_out is None else choice.left_out
    return choice.replace(
        by=[name for name in by if name in labels],
        apart=[name for name in apart if name in labels],
        left_out=[name for name in left_out if name in data.rows],
    )


def _is_number(labels: pd.Series) -> bool:
    return bool(pd.to_numeric(labels.dropna(), errors="coerce").notna().all())


@cached
def structure_of(data: Dataset, choice: Hierarchy) -> Structure:
    """The levels of arranged data. One that groups the series as another does, or not at all, is dropped."""
    choice = settled(data, choice)
    labels = labels_by_series(data).drop(index=list(choice.left_out or ())).fillna("(blank)")
    apart = list(choice.apart or ())
    by = [name for name in choice.by or () if name not in apart]
    word = "Total"
    while any(name == word or name.startswith(f"{word} (") for name in data.rows):
        word += " of parts"
    levels: list[Level] = []
    for own in [(), *combinations(by, 1), *(combinations(by, 2) if choice.crossed else ())]:
        columns = [*apart, *own]
        groups = labels.groupby(columns, sort=False).ngroup().to_numpy() if columns else np.zeros(len(labels), int)
        firsts = np.unique(groups, return_index=True)[1]
        if len(firsts) < len(labels) and not any(np.array_equal(groups, level.groups) for level in levels):
            rows = labels[columns].to_numpy()[firsts]
            inside = [", ".join(f"{key}: {label}" for key, label in zip(columns, row, strict=True)) for row in rows]
            levels.append(
                Level(" × ".join(columns) or "Total", [f"{word} ({t})" if t else word for t in inside], groups)
            )
    if not levels:
        raise LagwiseError("No two series are left to add up. On the Many series page, leave fewer out or apart.")
    structure = Structure(list(labels.index), list(choice.left_out or ()), sorted(levels, key=lambda x: len(x.names)))
    if len(structure.totals) > MOST_TOTALS:
        raise LagwiseError(
            f"These levels make {len(structure.totals):,} totals, and the limit is {MOST_TOTALS:,}. "
            "On the Many series page, choose fewer columns for subtotals."
        )
    return structure


@cached
def totals_of(data: Dataset, choice: Hierarchy) -> Dataset:
    """The history of every total. A known-ahead column becomes its members' mean, or the first one's category.

    A series counts as 0 before it begins. In a gap it counts with its last value, which looks at nothing later.
    """
    structure = structure_of(data, choice)
    members, times, known = data.select(structure.members), panel_times(data), data.columns("known")
    series, behind = places(members)
    slots, raw = len(times) - 1 - behind, members.frame["value"].to_numpy()
    values = np.nan_to_num(carried(raw, edges_of(members)))
    frames, futures, patched = [], [], 0
    for level in structure.levels:
        cells, size = level.groups[series] * len(times) + slots, len(level.names) * len(times)
        whole, gross, guessed, seen = (
            np.bincount(cells, each, size)
            for each in (values, np.abs(values), np.abs(values) * np.isnan(raw), ~np.isnan(raw))
        )
        sound = (seen > 0) & (guessed <= MOST_CARRIED * gross)
        patched += int((sound & (guessed > 0)).sum())
        frame = pd.DataFrame({"series": np.repeat(np.array(level.names, object), len(times))})
        frame = frame.assign(time=times.take(np.arange(size) % len(times)), value=np.where(sound, whole, np.nan))
        if known:
            frame = frame.join(_typical(members.frame[known], [cells]))
        frames.append(frame[_begun(sound.reshape(-1, len(times)))])
        if known and not members.future.empty:
            owner = members.future["series"].astype(object).map(dict(zip(structure.members, level.groups, strict=True)))
            names = pd.Series(np.array(level.names, object)[owner.to_numpy(int)], owner.index, name="series")
            futures.append(_typical(members.future.filter(known), [names, members.future["time"]]).reset_index())
    frame = pd.concat(frames, ignore_index=True)
    frame["series"] = pd.Categorical(frame["series"], structure.totals)
    notes = [f"Added up {len(structure.members):,} series into {counted(len(structure.totals), 'total')}."]
    if structure.left_out:
        notes.append(f"In no total, and forecast alone: {listed(structure.left_out)}.")
    if patched:
        notes.append(
            f"In {counted(patched, 'value')} of the totals, a small series with a gap counts at its last value."
        )
    about = data.about.replace(roles=dict.fromkeys(known, "known"), notes=notes, changes=())
    return Dataset(frame, about, future=pd.concat(futures, ignore_index=True) if futures else pd.DataFrame())


def shocks_in_totals(data: Dataset, choice: Hierarchy, shocks: tuple[Shock, ...], back: int) -> list[Shock]:
    """The shocks on every series, and those on single series again for each total in which they are felt."""
    structure, marked = structure_of(data, choice), dict[tuple[object, ...], list[Shock]]()
    for shock in shocks:
        if shock.series is not None:
            marked.setdefault((shock.start, shock.end), []).append(shock)
    found = [shock for shock in shocks if shock.series is None]
    for alike in marked.values():
        sizes = np.nansum(np.abs(recent(data.select(structure.members), ROWS, back)), axis=1)
        hit = np.isin(structure.members, [str(shock.series) for shock in alike])
        felt = structure.summing @ (sizes * hit) > LEAST_FELT * (structure.summing @ sizes)
        found += [alike[0].replace(series=structure.totals[place]) for place in np.flatnonzero(felt)]
    return found


def _begun(sound: Mask) -> Any:
    return np.logical_or.accumulate(sound, axis=1).ravel()


def _typical(columns: pd.DataFrame, groups: list[Any]) -> pd.DataFrame:
    ways = {name: "mean" if column.dtype.kind in "fiub" else "first" for name, column in columns.items()}
    return columns.groupby(groups, sort=False).agg(ways)


@cached
def with_totals(data: Dataset, choice: Hierarchy) -> Dataset:
    """The totals, then the series."""
    totals = totals_of(data, choice)
    names = [*totals.names, *data.names]
    kind = pd.CategoricalDtype(names)

    def stacked(*tables: pd.DataFrame) -> pd.DataFrame:
        filled = [table.assign(series=table["series"].astype(object).astype(kind)) for table in tables if len(table)]
        return pd.concat(filled, ignore_index=True) if filled else pd.DataFrame()

    keys = data.keys if data.keys.empty else data.keys.reindex(names)
    frame = stacked(totals.frame, data.frame)[list(data.frame.columns)]
    return replace(data, frame=frame, keys=keys, future=stacked(totals.future, data.future), origin=None).noting(
        *totals.notes
    )

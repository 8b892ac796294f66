"""When several series fall into step, from the persistent homology of their correlations."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from ..arrays import Floats
from ..dataset import Dataset
from ..diagnostics.giveaways import numeric_columns
from ..errors import LagwiseError
from ..running.tasks import Tables, Task, Work
from ..timeline import Timeline
from ..wording import percent
from .settings import TopologySearch

FEWEST, MOST_MEMBERS = 3, 30
MOST_WINDOWS = 500
SURROGATES = 24
DIMENSIONS = (0, 1, 2)
STATES = ("normal", "onset", "synchronised")


def dissimilarities(window: Floats) -> Floats:
    """(1 − r) / 2 between the columns. A gap counts as its column's mean; a flat column is unrelated to any other."""
    present = ~np.isnan(window)
    centred = np.where(present, window - np.nansum(window, 0) / np.maximum(present.sum(0), 1), 0)
    lengths = np.linalg.norm(centred, axis=0)
    units = centred / np.where(lengths > 1e-12 * np.nansum(np.abs(window), 0), lengths, np.inf)
    apart = np.clip((1 - units.T @ units) / 2, 0, 1)
    np.fill_diagonal(apart, 0)
    return np.asarray(apart)


def persistence(distances: Floats) -> dict[str, float]:
    """For dimensions 0 to 2 of the Vietoris–Rips filtration, from the finite lifetimes: `amplitude_d` (their
    Euclidean norm), `entropy_d` (of their shares, in bits) and `points_d`; and the `amplitude` of all together."""
    from ripser import ripser

    measures = {}
    for dimension, diagram in zip(DIMENSIONS, ripser(distances, maxdim=2, distance_matrix=True)["dgms"], strict=True):
        lives = diagram[:, 1] - diagram[:, 0]
        lives = lives[np.isfinite(lives) & (lives > 0)]
        shares = lives / lives.sum()
        measures[f"amplitude_{dimension}"] = float(np.linalg.norm(lives))
        measures[f"entropy_{dimension}"] = abs(float(shares @ np.log2(shares)))
        measures[f"points_{dimension}"] = len(lives)
    return {"amplitude": float(np.linalg.norm([measures[f"amplitude_{d}"] for d in DIMENSIONS])), **measures}


def candidates(panel: Dataset, shown: str, settings: TopologySearch) -> tuple[bool, list[str]]:
    """Whether columns are compared, as opposed to series, and those there are to choose from."""
    columns = numeric_columns(panel)
    if len(panel.rows) >= FEWEST and not (settings.across_columns and len(columns) + 1 >= FEWEST):
        return False, panel.names
    rows = panel.frame.iloc[panel.rows[shown]]
    # A column of two values is a flag, and one that never falls is a counter: neither can fall into step.
    moving = [name for name in columns if rows[name].nunique() > 2 and not rows[name].is_monotonic_increasing]
    return True, [panel.target, *moving]


def members_of(panel: Dataset, shown: str, settings: TopologySearch) -> list[str]:
    names = candidates(panel, shown, settings)[1]
    chosen = [name for name in settings.members if name in names]
    return (chosen or names)[:MOST_MEMBERS]


@dataclass(frozen=True, eq=False)
class Topology:
    timeline: Timeline
    signals: pd.DataFrame
    """What was compared, by time."""
    window: int
    stride: int
    settings: TopologySearch
    measures: pd.DataFrame

    @cached_property
    def table(self) -> pd.DataFrame:
        """A row for each window: its last `time`, its `state`, its `relative` amplitude and all of `persistence`."""
        relative = self.measures["relative"].to_numpy()
        states = np.array(STATES)[(relative < self.settings.onset) * 1 + (relative < self.settings.synchronised)]
        return self.measures.assign(state=states)

    @property
    def spells(self) -> pd.DataFrame:
        """A row for each run of windows in one state: `state`, `start` and `end`."""
        table = self.table.assign(until=self.table["time"].shift(-1).fillna(self.table["time"]))
        runs = table.groupby((table["state"] != table["state"].shift()).cumsum())
        return runs.agg(state=("state", "first"), start=("time", "first"), end=("until", "last")).reset_index(drop=True)

    @property
    def headline(self) -> str:
        states, count = self.table["state"], self.signals.shape[1]
        onset, joined = (self.table["time"][states == state] for state in STATES[1:])
        if onset.empty and joined.empty:
            return f"The {count} signals never fall into step: all {len(states)} windows are normal."
        if "normal" not in set(states):
            return (
                f"The {count} signals move together all through, as a shared trend or season would make them. They are "
                f"fully in step in {percent(len(joined) / len(states))} of windows."
            )
        shares = f"Onset: {percent(len(onset) / len(states))} of windows"
        if joined.empty:
            first = self.timeline.label(onset.iloc[0])
            return f"The {count} signals draw together, first by {first}, but never fall fully into step. {shares}."
        first = self.timeline.label(joined.iloc[0])
        when = "are already in step in the first" if states.iloc[0] == STATES[2] else "first fall into step in the"
        return (
            f"The {count} signals {when} window, which ends {first}. "
            f"{shares}; synchronised: {percent(len(joined) / len(states))}."
        )


def topology_work(panel: Dataset, shown: str, settings: TopologySearch) -> Work[Topology]:
    """The windows' persistence, for a worker since Ripser is compiled. The thresholds are applied afterwards."""
    of_columns, names = candidates(panel, shown, settings)[0], members_of(panel, shown, settings)
    if len(names) < FEWEST:
        raise LagwiseError(f"This compares at least {FEWEST} series or numeric columns, and there are {len(names)}.")
    data = panel.select(shown if of_columns else names)
    if (length := data.length) < 15:
        raise LagwiseError(f"Sliding windows take at least 15 steps, and there are {length}. Open a longer history.")
    window = min(settings.window or int(np.clip(length // 20, 12, 200)), length // 2)
    stride = max(settings.stride or (length - window) // 120, -(-(length - window + 1) // MOST_WINDOWS))
    needed = TopologySearch(across_columns=of_columns, members=tuple(names), window=window, stride=stride)

    def combine(result: Tables) -> Topology:
        return Topology(data.timeline, _signals(data, needed), window, stride, settings, result["measures"])

    return Task(topology_task, data, needed).alone().then(combine)


def topology_task(data: Dataset, settings: str) -> Tables:
    chosen = TopologySearch.parse(settings)
    signals, window = _signals(data, chosen), chosen.window or 0
    values = signals.to_numpy()
    starts = np.arange(len(values) - window, -1, -(chosen.stride or 1))[::-1]
    measures = pd.DataFrame([persistence(dissimilarities(values[start : start + window])) for start in starts])
    # Smooth signals correlate by chance. Taking each one's window from another time shows by how much.
    offsets = np.random.default_rng(0).integers(len(values) - window + 1, size=(SURROGATES, 1, values.shape[1]))
    shuffled = (np.take_along_axis(values, offset + np.arange(window)[:, None], 0) for offset in offsets)
    by_chance = np.median([persistence(dissimilarities(one))["amplitude"] for one in shuffled])
    measures.insert(0, "relative", (measures["amplitude"] + 1e-6) / (by_chance + 1e-6))
    measures.insert(0, "time", signals.index[starts + window - 1])
    return {"measures": measures}


def _signals(data: Dataset, settings: TopologySearch) -> pd.DataFrame:
    if settings.across_columns:
        table = data.frame.set_index("time").rename(columns={"value": data.target})[list(settings.members)]
    else:
        table = pd.DataFrame({name: data.series(name) for name in settings.members})
    return table.astype(float).set_axis(data.timeline.clock(pd.DatetimeIndex(table.index)))

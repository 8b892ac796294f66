"""The data, as one long table with its timeline."""

from __future__ import annotations

import hashlib
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Literal

import numpy as np
import pandas as pd

from .errors import LagwiseError
from .spec import Spec
from .timeline import Timeline
from .timeline.clock import DAY
from .timeline.infer import timeline_and_irregularity
from .typical import FEWEST, typical_series
from .wording import listed

Role = Literal["past", "known", "static"]
OWN_COLUMNS = ("series", "time", "value")
_NO_TABLE = pd.DataFrame()


class Change(Spec):
    """What one preparation step did."""

    step: str
    count: int
    text: str


class About(Spec):
    """All of a dataset that is not a table."""

    target: str
    time_name: str = "time"
    timeline: Timeline
    roles: dict[str, Role] = {}  # noqa: RUF012
    """Each other column: past-only, known ahead, or the same all through a series."""
    merge: Literal["sum", "mean"] = "mean"
    """How rows in one step combine. With `sum` the rows are transactions, and a step with no row is 0."""
    irregular: bool = False
    """The rows are events at any time; the timeline is the step that they are gathered on."""
    arranged: bool = False
    """One row a step, from each series' first value to the panel's last; a gap is NaN."""
    amounts: bool = False
    """The series are of things, such as products, that are 0 before their launch and after their end."""
    measure: Literal["sum", "mean", "last"] | None = None
    """How steps combine into longer periods, where the preparation settles it."""
    notes: tuple[str, ...] = ()
    changes: tuple[Change, ...] = ()


@dataclass(frozen=True, eq=False)
class Dataset:
    """A panel of one or more series. Treat its tables as read-only."""

    frame: pd.DataFrame
    """`series` (categorical), `time`, `value` (float) and the other columns, sorted by series, then time."""
    about: About
    keys: pd.DataFrame = field(default_factory=lambda: _NO_TABLE)
    """The key columns that tell the series apart, indexed by series name."""
    future: pd.DataFrame = field(default_factory=lambda: _NO_TABLE)
    """`series`, `time` and known-ahead columns, for times after the last value."""
    origin: tuple[Dataset, Any] | None = None
    """Set by `prepare`: the data as read and the `Preparation` applied, which backtests redo at each origin."""
    peers: pd.DataFrame = field(default_factory=lambda: _NO_TABLE)
    """Set by `select`: the `typical` series of the whole panel."""

    @classmethod
    def from_series(cls, series: pd.Series) -> Dataset:
        """A panel of one, from a pandas Series with a DatetimeIndex."""
        if isinstance(series, pd.Series) and isinstance(series.index, pd.PeriodIndex):
            series = series.to_timestamp()
        if not isinstance(series, pd.Series) or not isinstance(series.index, pd.DatetimeIndex):
            raise LagwiseError("Pass a Dataset from core.read, or a pandas Series with a DatetimeIndex.")
        if not series.index.is_monotonic_increasing or series.index.hasnans:
            series = series[series.index.notna()].sort_index(kind="stable")
        name = "value" if series.name is None else str(series.name)
        try:
            values = series.to_numpy(float, na_value=np.nan)
        except TypeError, ValueError:
            raise LagwiseError(f"'{name}' holds text. Convert it to numbers, or open it with core.read.") from None
        values = np.where(np.isfinite(values), values, np.nan)
        if (missing := np.isnan(values)).all():
            raise LagwiseError(f"'{name}' holds no numbers. Pass a series with at least two values.")
        names = pd.Categorical.from_codes(np.zeros(len(values), np.int8), [name])
        frame = pd.DataFrame({"series": names, "time": series.index, "value": values})
        time_name = str(series.index.name or "time")
        valued = series.index[~missing] if 0 < missing.sum() <= len(values) - 2 else series.index
        timeline, irregular = timeline_and_irregularity(valued)
        return cls(frame, About(target=name, time_name=time_name, timeline=timeline, irregular=irregular))

    @property
    def target(self) -> str:
        return self.about.target

    @property
    def timeline(self) -> Timeline:
        return self.about.timeline

    @property
    def notes(self) -> tuple[str, ...]:
        """How the data was read, then how it was changed."""
        return (*self.about.notes, *(change.text for change in self.changes))

    @property
    def changes(self) -> tuple[Change, ...]:
        return self.about.changes

    @property
    def names(self) -> list[str]:
        return list(self.rows)

    @cached_property
    def rows(self) -> dict[str, slice]:
        """The rows of `frame` that each series takes."""
        series = self.frame["series"].array
        edges = np.searchsorted(series.codes, np.arange(len(series.categories) + 1)).tolist()
        spans = zip(series.categories, edges[:-1], edges[1:], strict=True)
        return {name: slice(start, stop) for name, start, stop in spans if stop > start}

    @cached_property
    def longest(self) -> slice:
        """The rows of the longest series."""
        return max(self.rows.values(), key=lambda rows: rows.stop - rows.start)

    @property
    def length(self) -> int:
        """The number of rows in the longest series."""
        return int(self.longest.stop - self.longest.start)

    @cached_property
    def typical(self) -> pd.DataFrame:
        """The typical series of the panel that this is, or was selected from. Empty for steps under a day."""
        if not self.peers.empty or len(self.rows) < FEWEST or not self.about.arranged or self.timeline.seconds < DAY:
            return self.peers
        return typical_series(self.frame, self.rows.values(), self.timeline.seconds < 7 * DAY)

    @cached_property
    def fingerprint(self) -> str:
        """A digest of every cell, the roles and the timeline."""
        digest = hashlib.sha256(self.about.model_dump_json().encode())
        keys = self.keys if self.keys.empty else self.keys.reset_index(allow_duplicates=True)
        for table in (self.frame, keys, self.future, self.peers):
            digest.update(repr(table.shape).encode())
            for name, column in table.items():
                digest.update(repr((name, str(column.dtype))).encode())
                digest.update(np.ascontiguousarray(_cells(column.array)).data)
        if self.origin:
            digest.update((self.origin[0].fingerprint + self.origin[1].model_dump_json()).encode())
        return digest.hexdigest()

    def columns(self, *roles: Role) -> list[str]:
        """The other columns that have one of `roles`; all of them when none is named."""
        return [name for name, role in self.about.roles.items() if not roles or role in roles]

    def each(self) -> Iterator[tuple[str, pd.DataFrame]]:
        """Each series' name and rows."""
        return ((name, self.frame.iloc[rows]) for name, rows in self.rows.items())

    def series(self, name: str | None = None) -> pd.Series:
        """One series' values by time; the first series when none is named."""
        name = next(iter(self.rows)) if name is None else name
        rows = self._rows_of(name)
        times = pd.DatetimeIndex(self.frame["time"].array[rows], name="time")
        return pd.Series(self.frame["value"].to_numpy()[rows], times, name=name)

    def select(self, names: str | Sequence[str]) -> Dataset:
        """The same data, narrowed to some series."""
        chosen = [names] if isinstance(names, str) else list(names)
        spans = sorted((self._rows_of(name) for name in chosen), key=lambda rows: rows.start)
        if len(spans) == len(self.rows):
            return self
        frame = self.frame.iloc[np.concatenate([np.arange(rows.start, rows.stop) for rows in spans])]
        frame = frame.assign(series=frame["series"].cat.remove_unused_categories()).reset_index(drop=True)
        future = self.future if self.future.empty else self.future[self.future["series"].isin(chosen)]
        origin = self.origin and _narrowed(*self.origin, chosen, self.keys)
        return Dataset(frame, self.about, self.keys[self.keys.index.isin(chosen)], future, origin, self.typical)

    def noting(self, *notes: str) -> Dataset:
        """The same data with more notes."""
        return replace(self, about=self.about.replace(notes=(*self.about.notes, *notes)))

    def changing(self, step: str, count: int, text: str) -> Dataset:
        """The same data with one more change on record."""
        changes = (*self.changes, Change(step=step, count=count, text=text))
        return replace(self, about=self.about.model_copy(update={"changes": changes}))

    def summary(self) -> dict[str, Any]:
        """What was read, as plain values. `count` and `sum` are of the target before any merging or filling."""
        source = self.origin[0] if self.origin else self
        present = source.frame.loc[source.frame["value"].notna(), list(OWN_COLUMNS)]
        return {
            "target": self.target,
            "time": self.about.time_name,
            "n_series": int(present["series"].nunique()),
            "step": "irregular" if self.about.irregular else self.timeline.name,
            "first": present["time"].min().isoformat(),
            "last": present["time"].max().isoformat(),
            "count": len(present),
            "sum": float(present["value"].sum()),
            "keys": list(self.keys.columns),
            "roles": dict(self.about.roles),
            "notes": list(self.notes),
        }

    def pack(self) -> dict[str, Any]:
        """JSON and tables only, so that a process that knows `core` by another name can `unpack` it."""
        return {
            "about": self.about.model_dump_json(),
            "frame": self.frame,
            "keys": self.keys,
            "future": self.future,
            "peers": self.peers,
        }

    @classmethod
    def unpack(cls, packed: Mapping[str, Any]) -> Dataset:
        return cls(
            packed["frame"], About.parse(packed["about"]), packed["keys"], packed["future"], peers=packed["peers"]
        )

    def _rows_of(self, name: str) -> slice:
        if name not in self.rows:
            raise LagwiseError(f"There is no series named '{name}'. Choose {listed(self.rows, last='or')}.")
        return self.rows[name]


def _narrowed(source: Dataset, steps: Any, chosen: list[str], keys: pd.DataFrame) -> tuple[Dataset, Any]:
    """The origin of some of the prepared series."""
    if list(keys.columns) != list(source.keys.columns):
        raise LagwiseError("These series were regrouped by core.prepare. Filter by their keys in the recipe instead.")
    return source.select(chosen), steps


def _cells(array: Any) -> np.ndarray:
    """A column as plain numbers that change with any cell."""
    if isinstance(array, pd.Categorical):
        return np.append(array.codes.astype(np.int64), _cells(array.categories.array).view(np.int64))
    if isinstance(array, pd.arrays.DatetimeArray):
        return np.asarray(array.asi8)
    values = np.asarray(array)
    return values if values.dtype == float else np.asarray(pd.util.hash_array(values, categorize=len(values) > 1_000))


Data = Dataset | pd.Series

"""A panel as windows: some steps to read, and the horizon that follows them."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from ...arrays import Floats, Ints
from ..contract import Panel
from .inputs import FARTHEST, Inputs, standardised
from .shared import Units

HELD_SHARE = 0.15
MOST_HELD = 1_000
FEWEST_WINDOWS = 12
SHORTEST_LOOKBACK = 8
LONGEST_LOOKBACK = 168
LEAST_SPREAD = 0.3
"""A window's spread counts as at least this share of its series' usual one, or a quiet spell would blow up what
follows it."""


@dataclass(frozen=True)
class Layout:
    """How the longest history is divided."""

    lookback: int
    horizon: int
    held: int
    """The latest steps, kept out of training to decide when it stops."""

    @classmethod
    def of(cls, length: int, horizon: int, periods: Sequence[float], lookback: int | None) -> Self:
        """Unless given, the lookback spans two horizons, two short seasons and a long one, as far as there is room."""
        held = max(horizon, min(round(HELD_SHARE * length), MOST_HELD))
        seasons = [round(period) for period in periods if period <= LONGEST_LOOKBACK]
        wanted = min(max(2 * horizon, 24, 2 * min(seasons, default=0), *seasons), LONGEST_LOOKBACK)
        room = min((length - held) // 3, length - held - horizon - FEWEST_WINDOWS)
        return cls(lookback or max(SHORTEST_LOOKBACK, min(wanted, room)), horizon, held)

    @property
    def needed(self) -> int:
        """The length that gives the fewest whole windows worth training on."""
        return self.lookback + self.horizon + self.held + FEWEST_WINDOWS


@dataclass(frozen=True)
class Batch:
    """Windows, each on the scale of its own first part. The arrays are windows × steps, or × steps × columns."""

    seen: Floats
    known: Floats
    """Over the steps seen and the horizon."""
    past: Floats
    target: Floats
    """NaN where there is nothing to learn from."""
    centre: Floats
    spread: Floats


class Windows:
    """All series end to end in one array, with padding between. An origin is the row of a window's first target."""

    def __init__(
        self,
        panel: Panel,
        inputs: Inputs,
        past: Sequence[pd.DataFrame],
        layout: Layout,
        periods: Sequence[float],
    ) -> None:
        self.layout, lookback, horizon = layout, layout.lookback, layout.horizon
        self.units = [Units.of(history.values) for history in panel]
        lengths = np.array([len(history.values) for history in panel])
        self.ends: Ints = np.cumsum(lookback + lengths + horizon) - horizon
        """The origin of each series' forecast."""
        self._starts = self.ends - lengths
        size = int(self.ends[-1]) + horizon
        self._values, self._observed, self._floor = np.zeros(size), np.zeros(size, bool), np.zeros(size)
        self._held = np.zeros(size, bool)
        longest = max(panel, key=lambda history: len(history.values))
        split = longest.times[-layout.held]
        for history, units, start, end in zip(panel, self.units, self._starts, self.ends, strict=True):
            values = units.standard(history.values)
            self._values[start - lookback : end] = np.pad(values, (lookback, 0), "edge")
            self._observed[start:end] = history.observed & (units.spread > 0)
            self._held[start:end] = history.times >= split
            usual = pd.Series(values).rolling(min(lookback, len(values))).std().mean()
            self._floor[start : end + 1] = LEAST_SPREAD * (usual if usual > 0 else 1)
        names = list(dict.fromkeys(name for table in past for name in table))
        tables = [table.reindex(columns=names).ffill().to_numpy(float) for table in past]
        self._past = np.nan_to_num(self._laid_out([standardised(table, table) for table in tables], size))
        self._known, self._levels = self._laid_out(inputs.tables, size), inputs.levels
        self.columns = self._known.shape[1] + len(names)
        steps = np.arange(lookback + horizon)
        self._cycles = [
            np.where(steps < lookback, np.where(steps < p, steps, steps - p), lookback - p + (steps - lookback) % p)
            for p in (round(period) for period in periods if period <= lookback)
        ]
        self._ahead = np.maximum(steps + 1 - lookback, 0) / horizon

    def origins(self, held: bool | None) -> Ints:
        """Origins with a whole lookback and an observed first target: in the held-out span, before it, or anywhere."""
        usable = self._observed.copy() if held is None else self._observed & (self._held == held)
        for start, end in zip(self._starts, self.ends, strict=True):
            usable[start : min(start + self.layout.lookback, end)] = False
        return np.flatnonzero(usable)

    def batch(self, origins: Ints, sees_held: bool = True) -> Batch:
        """The windows at `origins`. Beside the features come the last cycle of each season, repeated, and
        the distance from the origin, which lets a band widen."""
        lookback = self.layout.lookback
        rows = origins[:, None] + np.arange(-lookback, self.layout.horizon)
        before, after = rows[:, :lookback], rows[:, lookback:]
        centre = self._values[before].mean(axis=1, keepdims=True)
        spread = np.maximum(self._values[before].std(axis=1), self._floor[origins])[:, None]
        seen = (self._values[before] - centre) / spread
        counts = self._observed[after] & (sees_held | ~self._held[after])
        target = np.where(counts, (self._values[after] - centre) / spread, np.nan)
        helpers = np.stack([np.broadcast_to(self._ahead, rows.shape), *(seen[:, cycle] for cycle in self._cycles)], 2)
        features = self._known[rows]
        levels = (features[..., self._levels] - centre[..., None]) / spread[..., None]
        features[..., self._levels] = levels.clip(-FARTHEST, FARTHEST)
        known = np.concatenate([helpers, np.where(np.isnan(features), 0, features)], axis=2)
        return Batch(seen, known, self._past[before], target, centre, spread)

    def _laid_out(self, tables: Sequence[Floats], size: int) -> Floats:
        """Each series' table, beside its values."""
        block = np.full((size, tables[0].shape[1]), np.nan)
        for table, start in zip(tables, self._starts, strict=True):
            block[start : start + len(table)] = table
        return block

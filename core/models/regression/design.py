"""The table that a model learns from: features and target, each relative to a baseline."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from itertools import pairwise
from typing import Literal, Self

import numpy as np

from ...arrays import Floats, Ints, Mask
from ...features.contract import Column, Family, from_past
from ...features.stack import Reach, Rows, Stack
from ...features.statistics import windowed
from ...features.table import tabulate

Baseline = Literal["recent_level", "trend", "none"]
MOST_CAUSES = 24
MOST_CELLS = 16_000_000
STEPS_AHEAD = Column("steps ahead", lambda rows: rows.step)


@dataclass(frozen=True)
class Sample:
    """Some rows of the table."""

    at: Ints
    step: Ints
    table: Floats
    base: Floats
    """What the target and the features that are levels have had subtracted."""
    target: Floats

    def __len__(self) -> int:
        return len(self.at)

    def where(self, rows: Mask | Ints | slice) -> Self:
        return type(self)(self.at[rows], self.step[rows], self.table[rows], self.base[rows], self.target[rows])


@dataclass(frozen=True, eq=False)
class Design:
    """How rows become numbers. Measuring from a baseline is what lets a tree leave the range that it was trained on."""

    stack: Stack
    columns: Sequence[Column]
    families: Sequence[Family | None]
    baseline: Baseline
    level_width: int
    gap: int = 0

    @cached_property
    def reads_past(self) -> bool:
        return self.baseline == "recent_level" or any(column.reads for column in self.columns)

    @cached_property
    def memory(self) -> int | None:
        """How many values up to the origin the features need; None for all."""
        reaches = [reach for column in self.columns for reach in column.reads]
        if any(reach.count is None for reach in reaches) or any(column.running for column in self.columns):
            return None
        spans = [reach.back + reach.cycle + (reach.count or 1) * reach.stride for reach in reaches]
        return max([self.level_width, *spans]) + self.gap

    def adding(self, column: Column) -> Self:
        """With a column of the model's own, which belongs to no family."""
        return replace(self, columns=[*self.columns, column], families=[*self.families, None])

    def with_recent_causes(self) -> Self:
        """With the known columns' own recent means, on trial. The recent level holds their effect, which may end."""
        known = self.stack.columns("known")
        causes = [column for column in self.columns if column.source in known and not column.reads][:MOST_CAUSES]
        echoes = [
            replace(
                from_past(f"recent {one.name}", partial(_recent, one, self.level_width), Reach(count=self.level_width)),
                source=one.source if one.on_trial else f"recent {one.source}",
                on_trial=True,
                running=one.running,
            )
            for one in causes
        ]
        families: list[Family | None] = ["known_columns"] * len(echoes)
        return replace(self, columns=[*self.columns, *echoes], families=[*self.families, *families])

    def keeping(self, kept: Mask) -> Self:
        places = np.flatnonzero(kept).tolist()
        return replace(self, columns=[self.columns[i] for i in places], families=[self.families[i] for i in places])

    def rows(self, at: Ints, step: Ints, stack: Stack | None = None) -> Rows:
        return Rows(stack or self.stack, step + self.gap, at)

    def sample(self, at: Ints, step: Ints, stack: Stack | None = None) -> Sample:
        """The rows that target positions `at` from `step` before. A feature with too little history is NaN."""
        rows = self.rows(at, step, stack)
        stack = rows.stack
        table, base = tabulate(self.columns, rows), np.zeros(len(at))
        if self.baseline == "recent_level":
            base = recent_level(self.level_width, rows)
        elif self.baseline == "trend":
            series = stack.series[at]
            middle, mean, slope = self._lines[:, series if stack.parent is None else stack.parent[series]]
            base = mean + slope * (stack.slots[at] - middle)
        for place, column in enumerate(self.columns):
            if column.units == "level":
                table[:, place] -= base
        # From here on the table is cut by rows.
        return Sample(at, step, np.ascontiguousarray(table), base, stack.values[at] - base)

    @cached_property
    def _lines(self) -> Floats:
        """Each series' least-squares line: its mean slot, its mean value and its slope."""
        stack, seen = self.stack, self.stack.observed
        series, slots, values = stack.series[seen], stack.slots[seen], stack.values[seen]

        def mean(numbers: Floats | Ints) -> Floats:
            count = np.bincount(series, minlength=len(stack.born))
            return np.asarray(np.bincount(series, numbers, len(stack.born)) / np.maximum(count, 1))

        middle, level = mean(slots), mean(values)
        time = slots - middle[series]
        return np.array([middle, level, mean(time * (values - level[series])) / np.maximum(mean(time**2), 1e-9)])


def _recent(column: Column, width: int, stack: Stack) -> Floats:
    return windowed(stack, np.asarray(column.compute(Rows(stack, 1)), float), "mean", width, fewest=1)


def recent_level(width: int, rows: Rows) -> Floats:
    """The mean of the last `width` values at the origin, or of as many as there are."""
    stack = rows.stack
    level = rows.behind(windowed(stack, stack.values, "mean", width, fewest=1))
    # A gap for late data can hide all of a young series. Its first value is then the only guess at its level.
    return np.where(np.isnan(level), stack.values[stack.edges[rows.ahead(stack.series)]], level)


def step_groups(reach: int, apart: bool) -> Ints:
    """The first step of each group of steps ahead that has a model of its own, and the step after the last."""
    firsts = [1, *(2**power + 1 for power in range(20) if 1.25 * 2**power < reach)] if apart else [1]
    return np.array([*firsts, reach + 1])


def training_rows(design: Design, groups: Ints, budget: int, seed: int) -> tuple[Ints, Ints]:
    """Targets and steps ahead, in order of time: every pair if the budget of rows allows, otherwise a sample."""
    stack, rng = design.stack, np.random.default_rng(seed)
    targets = np.flatnonzero(stack.observed)
    share = budget // (len(groups) - 1)
    chosen = []
    for first, following in pairwise(groups):
        at, width = targets, following - first
        if len(at) > share:
            # The latest rows say most about what comes next, so they are the likeliest to be kept.
            recency = (stack.slots[at] + 1.0) ** 2
            at = np.sort(at[np.argpartition(rng.exponential(size=len(at)) / recency, share)[:share]])
        copies = max(1, min(width, share // len(at)))
        spread = (np.arange(copies) + rng.random((len(at), 1))) / copies
        # Errors and effects change fastest over the first steps, so a sample of a wide group favours them.
        offsets = spread**2 if copies < width and first == 1 else spread
        chosen.append((np.repeat(at, copies), first + (offsets * width).astype(np.int64).ravel()))
    at, step = map(np.concatenate, zip(*chosen, strict=True))
    if design.reads_past:
        usable = stack.depth[at] >= step + design.gap
        at, step = at[usable], step[usable]
    order = np.argsort(stack.slots[at], kind="stable")
    return at[order], step[order]

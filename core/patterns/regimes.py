"""One series' changes in words and tables, and the probability of a change at each time."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from ..diagnostics.subject import Subject
from ..errors import LagwiseError
from ..running.cache import cached
from ..wording import counted, listed, number, percent
from .changes import FEWEST, Change, Segmentation, find_changes
from .settings import ChangeSearch

KINDS = ("level", "trend", "spread")


@dataclass(frozen=True, eq=False)
class Regimes:
    subject: Subject
    found: Segmentation

    @property
    def headline(self) -> str:
        changes = self.found.changes
        if not changes:
            return "There is no lasting change of level, trend or spread beyond what this series does anyway."
        if len(changes) == 1:
            return f"There is one lasting change. {self.describe(changes[0])}"
        counts = {kind: sum(change.kind == kind for change in changes) for kind in KINDS}
        kinds = f": {listed(f'{count} of {kind}' for kind, count in counts.items() if count)}"
        if len(changes) in counts.values():
            kinds = f" of {changes[0].kind}"
        return f"There are {len(changes)} lasting changes{kinds}. The last comes after {self._eve(changes[-1])}."

    @property
    def bend(self) -> str:
        """Where the trend has got to, if it has turned since its last change without another."""
        kinks = [change for change in self.found.changes if change.kind == "trend"]
        if not kinks:
            return ""
        # Within the last block the path is flat, so the slope is read before it.
        latest = float(np.diff(self.found.path)[-1 - 2 * self.found.searches[0].block])
        if abs(latest - kinks[-1].after) < 0.25 * max(abs(latest), abs(kinks[-1].after)):
            return ""
        slope = self._slope(latest, len(self.subject) - kinks[-1].at)
        return f"Between its changes the trend also bends smoothly. By the end it is {slope}."

    @cached_property
    def table(self) -> pd.DataFrame:
        """`time` (the new regime's first), `kind` and `description`, in time order."""
        rows = [(self.subject.times[change.at], change.kind, self.describe(change)) for change in self.found.changes]
        return pd.DataFrame(rows, columns=["time", "kind", "description"])

    @property
    def steps(self) -> pd.DataFrame:
        """A row for each step: `time, value, adjusted, level, regime`."""
        found, starts = self.found, sorted({change.at for change in self.found.changes})
        levels = {"adjusted": found.in_units(found.adjusted), "level": found.in_units(found.path)}
        regime = 1 + np.searchsorted(starts, np.arange(len(self.subject)), "right")
        return pd.DataFrame({"time": self.subject.times, "value": self.subject.actual, **levels, "regime": regime})

    def describe(self, change: Change) -> str:
        before, after, logged = change.before, change.after, self.found.logged
        opening = f"After {self._eve(change)} the"
        if change.kind == "trend":
            old, new = (self._slope(slope, min(change.at, len(self.subject) - change.at)) for slope in (before, after))
            return f"{opening} trend went from {old} to {new}."
        if change.kind == "spread":
            old, new = (percent(math.expm1(size)) if logged else number(size) for size in (before, after))
            return f"{opening} random swings {'grew' if after > before else 'shrank'} from about ±{old} to ±{new}."
        before, after = (math.exp(before), math.exp(after)) if logged else (before, after)
        size = abs(after - before)
        share = f" ({percent(size / before)})" if min(before, after) > 0 else ""
        digits = max(3, 2 + int(math.log10(max(abs(before), abs(after)) / size)))
        ends = f"from {number(before, digits)} to {number(after, digits)}"
        return f"{opening} level {'rose' if after > before else 'fell'} by {number(size)}{share}, {ends}."

    def _eve(self, change: Change) -> str:
        return self.subject.label(change.at - 1)

    def _slope(self, slope: float, length: int) -> str:
        """In the longest calendar unit that fits in `length` steps."""
        timeline = self.subject.timeline
        units = [(name, steps) for name, steps in timeline.cycles.items() if steps <= length]
        unit, steps = units[-1] if units else (timeline.unit, 1 / timeline.count)
        size = percent(abs(math.expm1(min(slope * steps, 30)))) if self.found.logged else number(abs(slope) * steps)
        return f"{'rising' if slope > 0 else 'falling'} {size} {'an' if unit == 'hour' else 'a'} {unit}"


@cached
def regimes_of(subject: Subject, settings: ChangeSearch) -> Regimes:
    if (count := np.count_nonzero(~subject.filled)) < FEWEST:
        raise LagwiseError(f"Finding changes takes at least {FEWEST} values, and this series has {count}.")
    cycles = subject.timeline.cycles.values()
    return Regimes(subject, find_changes(subject.values, subject.periods, settings, subject.filled, cycles))


@dataclass(frozen=True, eq=False)
class Chances:
    """Posterior probabilities of a change."""

    subject: Subject
    block: int
    """The steps that each row of `table` covers."""
    reach: int
    """The most rows over which one change's probability is gathered."""
    table: pd.DataFrame
    """`time`, and the probability that a change of `level`, `trend` or `spread` begins there."""

    @cached_property
    def likely(self) -> pd.DataFrame:
        """The stretches that hold a change with a probability of a fifth or more, likeliest first: `kind`,
        `probability`, the likeliest `time`, and `earliest` and `latest` around 90% of that probability."""
        rows, times = [], self.table["time"]
        for kind in KINDS:
            left = self.table[kind].to_numpy(copy=True)
            while (totals := np.convolve(left, np.ones(self.reach), "valid")).max() >= 0.2:
                # A stretch that holds more than one change is narrowed until it holds one.
                width = self.reach
                while totals.max() > 1.2 and width > 1:
                    width -= 1
                    totals = np.convolve(left, np.ones(width), "valid")
                start = int(totals.argmax())
                inside = left[start : start + width]
                first, last = start + inside.cumsum().searchsorted(np.array([0.05, 0.95]) * totals[start])
                rows.append((kind, min(totals[start], 1), times[start + inside.argmax()], times[first], times[last]))
                inside[:] = 0
        table = pd.DataFrame(rows, columns=["kind", "probability", "time", "earliest", "latest"])
        return table.sort_values("probability", ascending=False, ignore_index=True)

    @property
    def headline(self) -> str:
        if self.likely.empty:
            return "No stretch has as much as a 20% chance of holding a change."
        top, label = self.likely.iloc[0], self.subject.timeline.label
        chance = "over 99%" if top.probability > 0.99 else percent(top.probability)
        dates = "" if top.earliest == top.latest else f" ({label(top.earliest)} to {label(top.latest)})"
        more = int((self.likely["probability"][1:] > 0.5).sum())
        others = f" More likely than not: {counted(more, 'other change')}." if more else ""
        return f"The chance that the {top.kind} changed around {label(top.time)}{dates} is {chance}.{others}"


@cached
def chances_of(subject: Subject, settings: ChangeSearch) -> Chances:
    searches = regimes_of(subject, settings).found.searches
    if not searches:
        raise LagwiseError("This series is constant or a straight line, so nothing in it changes.")
    block, count = searches[0].block, len(searches[0].problem)
    rows = [row for search in searches for row in search.chances()]
    columns = dict(zip(KINDS, [*rows, np.zeros(count)], strict=False))
    table = pd.DataFrame({"time": subject.times[: count * block : block], **columns})
    return Chances(subject, block, min(count, max(searches[0].problem.shortest, count // 12)), table)

"""Stretches that repeat, stretches like no other, and groups of similar intervals."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from numpy.lib.stride_tricks import sliding_window_view

from ..arrays import Floats, Ints, Mask
from ..diagnostics.periods import calendar_cycle
from ..diagnostics.profiles import block_means
from ..diagnostics.subject import Subject
from ..errors import LagwiseError
from ..running.cache import cached
from ..timeline.clock import DAY
from ..wording import counted, listed, number, percent
from .grouping import group_means, grouped
from .settings import RepeatSearch

FINEST = 32
"""A longer stretch is averaged down to at most this many values."""
MOST_STRETCHES = 20_000
MOST_QUERIES = 4_000
SHOWN = 3


@dataclass(frozen=True)
class Match:
    starts: tuple[int, ...]
    """For a motif, the closest pair and then its other copies. For a discord, itself and then its nearest."""
    distance: float
    """Between the first two, as the root mean square difference of their standardised values."""


@dataclass(frozen=True, eq=False)
class Repeats:
    subject: Subject
    window: int
    starts: Ints
    profile: Floats
    """For the stretch from each of `starts`, the distance to its nearest; NaN if much of it was filled in."""
    motifs: tuple[Match, ...]
    discords: tuple[Match, ...]

    @property
    def headline(self) -> str:
        subject, motif, discord = self.subject, self.motifs[0], self.discords[0]
        span, usual = subject.timeline.span(self.window), float(np.nanmedian(self.profile))
        first, second = (subject.label(start) for start in sorted(motif.starts[:2]))
        words = f"Of all stretches of {span}, those from {first} and {second} are the most alike."
        if discord.distance < 1e-2:
            return f"{words} Every stretch has an exact copy."
        ratio = number(discord.distance / max(usual, 1e-2), 2)
        how = f", {ratio} times as far from its nearest as is usual" if usual > 1e-2 else ""
        return f"{words} The one from {subject.label(discord.starts[0])} is the least like any other{how}."

    @property
    def table(self) -> pd.DataFrame:
        """`kind` (motif or discord), `rank`, `start`, `distance`, for each copy of a motif and each discord."""
        rows = [
            (kind, rank, self.subject.times[start], match.distance)
            for kind, matches in (("motif", self.motifs), ("discord", self.discords))
            for rank, match in enumerate(matches, 1)
            for start in match.starts[: 1 if kind == "discord" else None]
        ]
        return pd.DataFrame(rows, columns=["kind", "rank", "start", "distance"])


def window_of(subject: Subject, settings: RepeatSearch) -> int:
    """The user's length, or the first season with a shape to it, or about a twentieth of the series."""
    if len(subject) < 16 or not subject.varies:
        raise LagwiseError("Comparing stretches takes at least 16 values that are not all the same.")
    most = len(subject) // 4
    seasons = [round(period) for period in subject.periods if 4 <= period <= most]
    length = min(max(8, len(subject) // 20), 60)
    cycles = [round(cycle) for cycle in subject.timeline.cycles.values() if length / 2 < cycle <= min(2 * length, most)]
    return min(settings.window or next(iter([*seasons, *cycles]), length), most)


def standardised(stretches: Floats) -> Floats:
    """Each row about its mean, over its spread. A floor keeps the noise on a flat stretch from becoming a shape."""
    centred = stretches - stretches.mean(axis=1, keepdims=True)
    spreads = centred.std(axis=1, keepdims=True)
    return np.asarray(centred / np.maximum(spreads, 0.2 * spreads.mean() or 1))


def matrix_profile(shapes: Floats, usable: Mask, stride: int = 1) -> tuple[Floats, Ints]:
    """For every `stride`th row, the distance to the nearest usable row that does not overlap it, and that row.

    After Yeh et al. (2016). Short rows make one matrix product quicker than the usual recurrences.
    """
    count, width = shapes.shape
    halves = np.where(usable, (shapes**2).sum(1) / 2, 1e30)
    # With these extra columns, the largest product is the least distance.
    others = np.column_stack([shapes, -halves]).astype(np.float32).T
    queries, nearest = np.arange(0, count, stride), []
    for rows in np.array_split(queries, -(-len(queries) // 64)):
        products = np.column_stack([shapes[rows], np.ones(len(rows))]).astype(np.float32) @ others
        overlapping = np.clip(rows[:, None] + np.arange(1 - width, width), 0, count - 1)
        np.put_along_axis(products, overlapping, -np.inf, axis=1)
        nearest.append(products.argmax(1))
    found = np.concatenate(nearest)
    return np.where(usable[queries] & usable[found], _distance(shapes[queries], shapes[found]), np.nan), found


@cached
def repeats_of(subject: Subject, settings: RepeatSearch) -> Repeats:
    """The best motifs and discords, among the latest stretches if there are very many."""
    window = window_of(subject, settings)
    block = -(-window // FINEST)
    count, width = min(len(subject) // block, MOST_STRETCHES), round(window / block)
    first = len(subject) - count * block
    means, gaps = (block_means(values[first:].astype(float), count)[0] for values in (subject.values, subject.filled))
    shapes = standardised(sliding_window_view(means, width))
    usable = sliding_window_view(gaps, width).mean(1) <= 0.25
    stride = -(-len(shapes) // MOST_QUERIES)
    profile, nearest = matrix_profile(shapes, usable, stride)
    if np.isnan(profile).all():
        raise LagwiseError("Too many values are missing to compare stretches of this length. Choose a shorter one.")
    queries, usual = np.arange(len(profile)) * stride, float(np.nanmedian(profile))

    def match(rows: list[int], place: int) -> Match:
        return Match(tuple(first + int(row) * block for row in rows), float(profile[place]))

    # Two flat stretches are alike, but they are no motif.
    free = usable & (shapes.std(1) > 0.5)
    motifs: list[Match] = []
    while len(motifs) < SHOWN and (open_ := free[queries] & free[nearest] & ~np.isnan(profile)).any():
        place = int(np.where(open_, profile, np.inf).argmin())
        pair, distances = [queries[place], nearest[place]], _distance(shapes, shapes[queries[place]])
        radius = max(min(2 * profile[place], usual), profile[place], 1e-6)
        close = np.flatnonzero(distances <= radius)
        motifs.append(match(_apart([*pair, *close[distances[close].argsort()]], free, width), place))
    ranked = np.argsort(-profile)[: np.count_nonzero(~np.isnan(profile))]
    odd = _apart(list(queries[ranked]), usable.copy(), width)[:SHOWN]
    discords = [match([row, nearest[row // stride]], row // stride) for row in odd]
    if not motifs:
        place = int(np.nanargmin(profile))
        motifs.append(match([queries[place], nearest[place]], place))
    return Repeats(subject, window, first + queries * block, profile, tuple(motifs), tuple(discords))


def _distance(first: Floats, second: Floats) -> Floats:
    return np.asarray(np.sqrt(((first - second) ** 2).mean(-1)))


def _apart(rows: list[int], free: Mask, width: int) -> list[int]:
    """Those of `rows` that are `free` and overlap no earlier one. What they cover is then no longer free."""
    kept = []
    for row in rows:
        if free[row]:
            kept.append(row)
            free[max(0, row - width + 1) : row + width] = False
    return kept


@dataclass(frozen=True, eq=False)
class Intervals:
    """The series cut into intervals of one length, grouped by shape."""

    subject: Subject
    window: int
    starts: Ints
    groups: Ints
    means: Floats
    """Each group's average interval, in the series' units."""
    explained: float
    """The share of the differences in shape that lies between the groups."""

    @cached_property
    def table(self) -> pd.DataFrame:
        """`start` and `group`, from 1 for the largest."""
        return pd.DataFrame({"start": self.subject.times[self.starts], "group": self.groups + 1})

    @property
    def headline(self) -> str:
        cycle = calendar_cycle(self.window, self.subject.timeline)
        what = f"{cycle}s" if cycle else f"intervals of {self.subject.timeline.span(self.window)}"
        words = f"The {len(self.starts):,} {what} fall into {counted(len(self.means), 'group')} by shape"
        doubt = " That is little, so the groups are hardly apart." * (self.explained < 0.3)
        return f"{words}, which accounts for {percent(self.explained)} of their differences.{doubt}"

    def describe(self, group: int) -> str:
        inside, times = self.groups == group, self.subject.times[self.starts]
        words = f"Group {group + 1}: {inside.sum():,} ({percent(inside.mean())})"
        days = self.window * self.subject.timeline.seconds / DAY
        weekdays, months = (times.day_name() + "s", times.dayofweek), (times.month_name(), times.month)
        for (names, order), applies in ((weekdays, days <= 1), (months, days <= 31)):
            enough = inside.sum() >= (3 if names[inside].nunique() == 1 else 5)
            if applies and enough and (typical := _typical(names[order.argsort()], inside[order.argsort()])):
                return f"{words}, mostly {'in ' * (not typical[0].endswith('s'))}{listed(typical, most=7)}."
        first, last = (self.subject.label(start) for start in self.starts[inside][[0, -1]])
        return f"{words}, from {first}." if first == last else f"{words}, between {first} and {last}."


def _typical(names: pd.Index, inside: Mask) -> list[str]:
    """The names that a group has more than its share of, if they cover most of it and much less of the rest."""
    shares = pd.Series(inside, names).groupby(level=0, sort=False).mean()
    chosen = names.isin(typical := shares.index[shares > inside.mean()])
    return list(typical) if len(typical) and chosen[inside].mean() >= max(0.8, chosen[~inside].mean() + 0.45) else []


@cached
def intervals_of(subject: Subject, settings: RepeatSearch) -> Intervals:
    """Days, weeks and years are cut where the calendar cuts them; other lengths are counted back from the end."""
    window, times = window_of(subject, settings), subject.times
    starts = np.arange(len(subject) % window, len(subject), window)
    if cycle := calendar_cycle(window, subject.timeline):
        periods = times.to_period({"hour": "h", "day": "D", "week": "W", "year": "Y"}[cycle]).asi8
        turns = np.flatnonzero(np.diff(periods)) + 1
        starts = np.append(np.zeros(int(turns[0] >= window), int), turns[turns <= len(subject) - window])
    rows = starts[:, None] + np.arange(window)
    rows = rows[subject.filled[rows].mean(1) <= 0.25][-MOST_STRETCHES:]
    if len(rows) < 3:
        raise LagwiseError("Grouping takes at least three whole intervals. Choose a shorter length.")
    edges = np.linspace(0, window, min(window, FINEST) + 1).astype(int)
    shapes = standardised(np.add.reduceat(subject.values[rows], edges[:-1], axis=1) / np.diff(edges))
    wanted = settings.groups
    groups = grouped(shapes, range(wanted, wanted + 1) if wanted else range(2, min(6, max(2, len(rows) // 4)) + 1))
    within, total = (
        ((shapes - centres) ** 2).sum() for centres in (group_means(shapes, groups)[groups], shapes.mean(0))
    )
    explained = float(1 - within / total) if total > 1e-9 else 0
    return Intervals(subject, window, rows[:, 0], groups, group_means(subject.values[rows], groups), explained)

"""A series as a string of letters: ABBA, SAX and 1d-SAX. All three work on standardised values."""

import string
from dataclasses import dataclass
from functools import cached_property
from statistics import NormalDist

import numpy as np
import pandas as pd

from ..arrays import Floats, Ints
from ..diagnostics.subject import Subject
from ..errors import LagwiseError
from ..running.cache import cached
from ..wording import counted, number
from .grouping import group_means, grouped
from .settings import Spelling

MOST_STEPS = 20_000
SLOPES = 4
"""The slope classes of 1d-SAX."""
_LETTERS = string.ascii_letters


@dataclass(frozen=True, eq=False)
class Spelled:
    codes: Ints
    edges: Ints
    """Where each symbol starts, and where the last one ends."""
    rebuilt: Floats
    """The series as the string gives it back."""
    alphabet: Floats
    """A row for each symbol: ABBA's length and rise, SAX's level, or 1d-SAX's level and slope."""

    @property
    def letters(self) -> list[str]:
        """a to z, A to Z, then a2 and so on."""
        turns, places = np.divmod(self.codes, len(_LETTERS))
        return [_LETTERS[place] + str(turn + 1) * bool(turn) for turn, place in zip(turns, places, strict=True)]


class _Lines:
    """The squared error of any line from any step, in constant time."""

    def __init__(self, values: Floats) -> None:
        self.values = values
        self._sums = np.cumsum([values, values * np.arange(len(values)), values**2], axis=1)

    def error(self, start: int, level: float, lengths: Ints, slopes: Floats) -> Floats:
        """Over the `lengths` steps after `start`."""
        plain, timed, squared = self._sums[:, start + lengths] - self._sums[:, start, None]
        first = lengths * (lengths + 1) / 2
        line = lengths * level**2 + 2 * level * slopes * first + slopes**2 * first * (2 * lengths + 1) / 3
        return np.asarray(squared - 2 * (level * plain + slopes * (timed - start * plain)) + line)

    def piece(self, start: int, level: float, tolerance: float) -> int:
        """The length of the line from `level` to the series that grows until its error would pass the tolerance."""
        room, tried = len(self.values) - 1 - start, 32
        while True:
            lengths = np.arange(1, min(tried, room) + 1)
            errors = self.error(start, level, lengths, (self.values[start + lengths] - level) / lengths)
            if (beyond := errors[1:] > (lengths[1:] - 1) * tolerance**2).any():
                return int(beyond.argmax()) + 1
            if tried >= room:
                return room
            tried *= 8


def abba(values: Floats, tolerance: float, letters: int) -> Spelled:
    """Compress into straight pieces and cluster them by length and rise, as Elsworth and Güttel (2020) do.

    Naming each piece after its cluster lets the rounding errors add up. So the string is written from where the
    reconstruction has got to, with the longest letter that stays within the tolerance, or else with a new one. The
    root mean square error of what the string alone gives back is then at most `tolerance`.
    """
    lines, knots, last = _Lines(values), [0], len(values) - 1
    while knots[-1] < last:
        # Tighter pieces leave room for the error of rounding them to a letter.
        knots.append(knots[-1] + lines.piece(knots[-1], values[knots[-1]], 0.8 * tolerance))
    pieces = np.column_stack([np.diff(knots), np.diff(values[knots])])
    centres = group_means(pieces, grouped(_scaled(pieces), range(letters, letters + 1)))
    lengths, rises = centres[:, 0].round().astype(np.int64), centres[:, 1]
    codes, edges, levels = [], [0], [values[0]]
    while (start := edges[-1]) < last:
        level, slopes, used = levels[-1], rises / lengths, np.minimum(lengths, last - start)
        fits = lines.error(start, level, used, slopes) <= used * tolerance**2
        misses = np.abs(level + slopes * used - values[start + used]) / tolerance
        if (fits := fits & (misses <= 1.5)).any():
            code = int(np.where(fits, used / (1 + misses / 2), 0).argmax())
        else:
            code, length = len(lengths), lines.piece(start, level, 0.8 * tolerance)
            lengths, rises = np.append(lengths, length), np.append(rises, values[start + length] - level)
        codes.append(code)
        edges.append(start + int(lengths[code]))
        levels.append(level + rises[code])
    counts = np.bincount(codes, minlength=len(lengths))
    order = np.argsort(-counts, kind="stable")
    alphabet = np.column_stack([lengths, rises])[order[: np.count_nonzero(counts)]]
    rebuilt = np.interp(np.arange(len(values)), edges, levels)
    return Spelled(np.argsort(order)[codes], np.minimum(edges, last), rebuilt, alphabet)


def sax(values: Floats, segments: int, letters: int, slopes: int = 1) -> Spelled:
    """Equal segments, named by the Gaussian quantile of their mean (Lin et al., 2003).

    With `slopes`, also by that of their slope, whose variance is taken as 0.03 / length (Malinowski et al., 2013).
    """
    edges = np.linspace(0, len(values), segments + 1).astype(np.int64)
    lengths = np.diff(edges)
    along = np.arange(len(values)) - np.repeat(edges[:-1] + (lengths - 1) / 2, lengths)
    sums, products, squares = np.add.reduceat([values, values * along, along**2], edges[:-1], axis=1)
    level, levels = _quantised(sums / lengths, letters, 1)
    slope, tilts = _quantised(products / np.maximum(squares, 0.5), slopes, (0.03 / lengths.mean()) ** 0.5)
    rebuilt = np.repeat(levels[level], lengths) + np.repeat(tilts[slope], lengths) * along
    alphabet = np.column_stack([np.repeat(levels, slopes), np.tile(tilts, letters)])
    return Spelled(level * slopes + slope, edges, rebuilt, alphabet[:, : 1 + (slopes > 1)])


def _quantised(values: Floats, classes: int, spread: float) -> tuple[Ints, Floats]:
    """Each value's class, of `classes` that are equally likely under a Gaussian, and each class's median."""
    quantiles = np.array([NormalDist(0, spread).inv_cdf(half / (2 * classes)) for half in range(1, 2 * classes)])
    return quantiles[1::2].searchsorted(values), quantiles[::2]


def _scaled(pieces: Floats) -> Floats:
    """Log lengths and rises, each over its spread."""
    points = np.column_stack([np.log(pieces[:, 0]), pieces[:, 1]])
    return np.asarray(points / np.maximum(points.std(0), 1e-9))


@dataclass(frozen=True, eq=False)
class Symbols:
    subject: Subject
    first: int
    """The first step that is spelled."""
    mean: float
    spread: float
    tolerance: float
    """In standard deviations."""
    methods: dict[str, Spelled]

    def rebuilt(self, method: str) -> Floats:
        return self.mean + self.spread * self.methods[method].rebuilt

    @cached_property
    def table(self) -> pd.DataFrame:
        """By method: `symbols`, `letters` used, `compression` (values a symbol), root mean square `error`, `string`."""
        values, rows = self.subject.values[self.first :], {}
        for name, one in self.methods.items():
            error = float(np.sqrt(np.mean((self.rebuilt(name) - values) ** 2)))
            rows[name] = len(one.codes), len(set(one.codes)), len(values) / len(one.codes), error, "".join(one.letters)
        return pd.DataFrame.from_dict(rows, "index", columns=["symbols", "letters", "compression", "error", "string"])

    @cached_property
    def rare(self) -> pd.DataFrame:
        """Up to five pieces whose ABBA letter is rare and far from every common one, the farthest first: `letter`,
        `uses`, `start`, `end` and `rise`."""
        spelled = self.methods["ABBA"]
        codes, uses = spelled.codes, np.bincount(spelled.codes)
        common = uses > max(1, len(codes) // 200)
        pieces = spelled.alphabet[codes]
        points = _scaled(pieces)[np.unique(codes, return_index=True)[1]]
        apart = np.zeros(len(uses))
        if common[codes].mean() > 0.5:
            apart = np.linalg.norm(points[:, None] - points[common], axis=2).min(1)
        places = np.argsort(-apart[codes], kind="stable")[:5]
        places = places[apart[codes[places]] > 1]
        times, letters = self.subject.times[self.first + spelled.edges], np.array(spelled.letters)
        columns = {"letter": letters[places], "uses": uses[codes[places]], "start": times[places]}
        return pd.DataFrame(columns | {"end": times[places + 1], "rise": pieces[places, 1] * self.spread})

    @property
    def headline(self) -> str:
        ours, count = self.table.loc["ABBA"], len(self.subject) - self.first
        return (
            f"ABBA spells {'the latest ' * bool(self.first)}{count:,} values with {counted(ours.symbols, 'symbol')} "
            f"from {counted(ours.letters, 'letter')}, and gives them back with a typical error of "
            f"{number(ours.error)}, within its tolerance of {number(self.tolerance * self.spread)}."
        )


@cached
def symbols_of(subject: Subject, settings: Spelling) -> Symbols:
    """The latest values by all three methods, in strings of the same length."""
    first = max(0, len(subject) - MOST_STEPS)
    values = subject.values[first:]
    mean, spread = float(values.mean()), float(values.std())
    if len(values) < 8 or not spread > 1e-13 * abs(mean):
        raise LagwiseError("Spelling a series takes at least 8 values that are not all the same.")
    values = (values - mean) / spread
    # A second difference of white noise has six times its variance.
    noise = np.abs(np.diff(values, 2)).mean() * np.sqrt(np.pi / 12)
    tolerance = settings.tolerance or round(float(np.clip(2 * noise, 0.1, 0.8)), 2)
    pieces = abba(values, tolerance, settings.alphabet)
    plain, sloped = (sax(values, len(pieces.codes), settings.alphabet, slopes) for slopes in (1, SLOPES))
    return Symbols(subject, first, mean, spread, tolerance, {"ABBA": pieces, "SAX": plain, "1d-SAX": sloped})

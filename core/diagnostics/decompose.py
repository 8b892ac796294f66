"""The decomposition that the user chose, in the data's units."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from ..arrays import Floats
from ..dataset import Dataset
from ..errors import LagwiseError
from ..recipe import Recipe
from ..running.cache import cached
from ..running.tasks import Tables, Task, Work
from ..wording import listed, number
from .decomposition import EXACT_UP_TO, FEW_CYCLES, LONG_PERIOD, Parts, classical_parts, stl_parts
from .profiles import least_squares, running_mean
from .settings import Decomposing
from .subject import Subject, subject_of

STRONG_SEASON = 0.64
"""The seasonal strength above which R's `forecast::nsdiffs` takes a seasonal difference."""


@dataclass(frozen=True)
class Decomposition:
    subject: Subject
    settings: Decomposing
    parts: Parts
    """Additive: of the logs, if the decomposition is multiplicative."""

    @property
    def fingerprint(self) -> str:
        return self.subject.fingerprint + self.settings.model_dump_json()

    @property
    def multiplicative(self) -> bool:
        return _form(self.subject, self.settings)[0]

    @property
    def description(self) -> str:
        """The method, and each way in which it departs from the textbook's."""
        periods = tuple(self.parts.seasons)
        if self.settings.method == "classical":
            method, notes = "Classical decomposition", ["The trend is held level where the average can't reach."]
        else:
            method = "Robust " * self.settings.robust + ("LOESS trend alone", "STL", "MSTL")[min(len(periods), 2)]
            notes = [] if self.settings.exact else _stl_notes(self.subject, periods)
        if rounded := [f"{period:g} as {round(period):,}" for period in periods if period != round(period)]:
            notes.append(f"Periods are taken in whole steps: {listed(rounded)}.")
        return " ".join([f"{method}, {'multiplicative' if self.multiplicative else 'additive'}.", *notes])

    def in_units(self, part: Floats) -> Floats:
        """A part as an amount, or as a factor if the decomposition is multiplicative."""
        return np.exp(part) if self.multiplicative else part

    @property
    def adjusted(self) -> Floats:
        """The series without its seasons."""
        return self.in_units(self.parts.trend + self.parts.remainder)

    @property
    def trend_strength(self) -> float:
        return self.parts.strength(self.parts.trend)

    @property
    def seasonal_strengths(self) -> dict[float, float]:
        return {period: self.parts.strength(season) for period, season in self.parts.seasons.items()}

    @property
    def table(self) -> pd.DataFrame:
        """`time, value, filled, trend`, a `season_<period>` for each period, `remainder, adjusted`."""
        seasons = {f"season_{period:g}": season for period, season in self.parts.seasons.items()}
        parts = {"trend": self.parts.trend, **seasons, "remainder": self.parts.remainder}
        series = {"time": self.subject.times, "value": self.subject.values, "filled": self.subject.filled}
        return pd.DataFrame(series | {name: self.in_units(part) for name, part in parts.items()}).assign(
            adjusted=self.adjusted
        )


@dataclass(frozen=True)
class Swings:
    """How the size of the swings follows the level."""

    grow: bool
    low: float = 0
    high: float = 0
    """Their standard deviation in the lowest third of the series, and in the highest."""


@cached
def swings(subject: Subject) -> Swings:
    """They grow if the log of each block's spread rises clearly, and at over half the rate of the log of its level."""
    length = len(subject)
    whole = [round(period) for period in subject.periods if length >= 5 * period]
    block = max(whole) if whole else max(6, length // 40)
    block *= max(1, length // block // 60, -(-6 // block))
    if not subject.positive or length < 5 * block:
        return Swings(False)
    values = subject.values
    blocks = (part[length % block :].reshape(-1, block) for part in (values, values - running_mean(values, block)))
    levels, spreads = next(blocks).mean(axis=1), next(blocks).std(axis=1)
    if levels.max() < 1.3 * levels.min() or spreads.min() <= 1e-9 * levels.max():
        return Swings(False)
    (_, slope), (_, error), _ = least_squares([np.ones(len(levels)), np.log(levels)], np.log(spreads))
    ordered, third = spreads[np.argsort(levels)], max(2, len(levels) // 3)
    low, high = float(np.median(ordered[:third])), float(np.median(ordered[-third:]))
    return Swings(bool(slope > 0.55 and slope > 3 * error and high > 1.25 * low), low, high)


@cached
def decompose(subject: Subject, settings: Decomposing) -> Decomposition:
    """A multiplicative STL is the additive one of the logs. Values of zero or less make it additive."""
    multiplicative, periods = _form(subject, settings)
    if settings.method == "classical":
        return Decomposition(subject, settings, classical_parts(subject.values, periods, multiplicative))
    values = np.log(subject.values) if multiplicative else subject.values
    parts = stl_parts(values, periods, settings.robust, settings.window, settings.exact)
    return Decomposition(subject, settings, parts)


def decomposition_work(data: Dataset, recipe: Recipe) -> Work[Decomposition]:
    """`decompose` as a task, for a series so long that a page should be able to cancel it."""
    subject, settings = subject_of(data, recipe), recipe.exploration.decomposing
    needed = Recipe(periods=recipe.periods).set("preparation.fill", recipe.preparation.fill)

    def gather(results: Sequence[Tables]) -> Decomposition:
        if "error" in (parts := results[0]):
            raise LagwiseError(f"The decomposition failed. {parts['error']}")
        seasons = dict(zip(_form(subject, settings)[1], parts["seasons"], strict=True))
        return Decomposition(subject, settings, Parts(parts["trend"], seasons, parts["remainder"]))

    return Work([Task(decomposition_task, data, needed.set("exploration.decomposing", settings))], gather)


def decomposition_task(data: Dataset, settings: str) -> Tables:
    recipe = Recipe.parse(settings)
    parts = decompose(subject_of(data, recipe), recipe.exploration.decomposing).parts
    return {"trend": parts.trend, "seasons": list(parts.seasons.values()), "remainder": parts.remainder}


def _form(subject: Subject, settings: Decomposing) -> tuple[bool, tuple[float, ...]]:
    """Whether it is multiplicative, and the periods that it fits."""
    multiplicative = subject.positive and (settings.form == "multiplicative" if settings.form else swings(subject).grow)
    return multiplicative, subject.periods[:1] if settings.method == "stl" else subject.periods


def _stl_notes(subject: Subject, periods: tuple[float, ...]) -> list[str]:
    notes = []
    if periods and len(subject) > EXACT_UP_TO:
        notes.append(
            "Fast setting for a long series: fewer passes, and each smooth computed at every tenth of its window."
        )
    for period in periods:
        if len(subject) < FEW_CYCLES * round(period):
            smoothed = ", and smoothed across neighbouring steps" if period > LONG_PERIOD else ""
            cycles = number(len(subject) / period, 2)
            notes.append(f"{subject.season_title(period)}: only {cycles} cycles, so it is held steady{smoothed}.")
    return notes

"""What is wrong with a set of features, and what to do about it."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd

from ..dataset import Dataset
from ..diagnostics.giveaways import giveaways
from ..recipe import Recipe
from ..wording import counted, listed
from .overview import Overview

REDUNDANT = 0.99
DRIFTED = 0.75
"""The share of recent values outside the early range at which a feature counts as drifting."""
FEWEST_ROWS = 20
MOST_COMPARED = 300


@dataclass(frozen=True)
class Concern:
    kind: Literal["giveaway", "redundant", "drift"]
    message: str
    names: tuple[str, ...]
    """The features, or for a giveaway the data's columns, that the fix acts on."""
    leaks: bool = False
    """The models are now reading the answer."""

    @property
    def remedy(self) -> str:
        if self.leaks:
            return "Make past-only"
        return "Leave it out" if len(self.names) == 1 else f"Leave these {len(self.names)} out"

    def fixed(self, recipe: Recipe) -> Recipe:
        if self.leaks:
            return recipe.set("reading.roles", {**recipe.reading.roles, **dict.fromkeys(self.names, "past")})
        return recipe.set("features.dropped", (*recipe.features.dropped, *self.names))


def concerns(data: Dataset, view: Overview) -> list[Concern]:
    """Columns that give the target away, features that repeat others, and features that drift."""
    found = []
    used = {entry.source for entry in view.entries.values()}
    for giveaway in giveaways(data):
        if known := tuple(name for name in giveaway.columns if name in used and name in data.columns("known")):
            why = "Marked as known ahead, that lets a model read the answer, and every test will flatter it."
            found.append(Concern("giveaway", f"{giveaway.message} {why}", known, leaks=True))
        elif past := tuple(name for name in giveaway.columns if name in used):
            why = "That is safe while only values from before the origin are read, as they are now."
            found.append(Concern("giveaway", f"{giveaway.message} {why}", past))
    table = _as_models_see_it(view)
    if pairs := _redundant(table, view):
        examples = listed((f"'{copy}' repeats '{original}'" for copy, original in pairs.items()), most=3)
        found.append(Concern("redundant", f"{counted(len(pairs), 'feature')} can go: {examples}.", tuple(pairs)))
    if names := _drifting(table, view):
        message = (
            f"The recent values of {listed((f'{name!r}' for name in names), most=3)} lie mostly outside the early "
            "ones, so what a model learned about them may no longer hold."
        )
        found.append(Concern("drift", message, names))
    return found


def _as_models_see_it(view: Overview) -> pd.DataFrame:
    """The varying features, with levels measured from the recent level: a trend alone is no fault of theirs."""
    table = view.sample[list(view.entries)].copy()
    for name, entry in view.entries.items():
        if entry.is_level:
            table[name] = (table[name] - view.level).where(lambda rest: rest.abs() > 1e-9 * np.abs(view.level), 0)
            table.loc[view.sample[name].isna(), name] = np.nan
    return table.loc[:, (table.std() > 0) & (table.count() >= FEWEST_ROWS)]


def _redundant(table: pd.DataFrame, view: Overview) -> dict[str, str]:
    """Each feature that is almost a linear copy of an earlier one, with that one."""
    names = [name for name in table if view.entries[name].group in ("", name)][:MOST_COMPARED]
    close = table[names].corr(min_periods=FEWEST_ROWS).abs().to_numpy() >= REDUNDANT
    copies: dict[str, str] = {}
    for place, name in enumerate(names):
        others = (names[other] for other in np.flatnonzero(close[place, :place]))
        if originals := [other for other in others if other not in copies and _comparable(view, name, other)]:
            copies[name] = originals[0]
    return copies


def _comparable(view: Overview, *names: str) -> bool:
    entries = [view.entries[name] for name in names]
    # The table shows one step ahead, where a seasonal lag can be a plain one. At the other steps they differ.
    cycles = {reach.cycle for entry in entries for reach in entry.reads}
    # The suggested features of the target overlap on purpose, and the models are made for that.
    return len(cycles) <= 1 and not (view.suggested and all(entry.source is None for entry in entries))


def _drifting(table: pd.DataFrame, view: Overview) -> tuple[str, ...]:
    names = []
    for name in table:
        # The calendar moves on by design, and that is how a model learns a trend from it.
        if view.entries[name].family not in ("calendar", "holidays"):
            early, recent = np.array_split(table[name].dropna().to_numpy(), 2)
            low, high = np.quantile(early, [0.01, 0.99])
            if np.mean((recent < low) | (recent > high)) >= DRIFTED:
                names.append(name)
    return tuple(names)

"""From a set of features to columns, and from columns to one table of numbers."""

from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from ..arrays import Floats
from ..errors import LagwiseError
from .contract import Column, Family, Feature, Style
from .settings import FeatureSet
from .stack import Rows, Stack, calendar_periods
from .suggest import suggested

if TYPE_CHECKING:
    from ..models.history import History

MOST_CELLS = 250_000_000
"""Two gigabytes of numbers."""
_RESERVED = ("series", "time", "target")


def features_of(chosen: FeatureSet, stack: Stack, horizon: int) -> tuple[Feature, ...]:
    """The user's features or the suggested ones, whether or not their family is switched on."""
    return suggested(stack, horizon) if chosen.features is None else chosen.features


def columns_of(chosen: FeatureSet, stack: Stack, horizon: int, style: Style) -> list[tuple[Family, Column]]:
    """Each column with its family. One that two features describe alike appears once; names are unique."""
    found: dict[str, tuple[Family, Column]] = {}
    for feature in features_of(chosen, stack, horizon):
        if feature.family in chosen.without:
            continue
        for column in feature.columns(stack, style):
            if {column.name, column.group, column.source}.intersection(chosen.dropped):
                continue
            name, copy = column.name, 1
            while name in _RESERVED or (name in found and not _same(found[name][1], column)):
                copy += 1
                name = f"{column.name} ({copy})"
            found.setdefault(name, (feature.family, replace(column, name=name)))
    return list(found.values())


def _same(first: Column, second: Column) -> bool:
    # The columns of an encoding share names with those of a finer one, but not values.
    encoded = "spline" in first.name or "kernel" in first.name
    return (first.source, first.reads) == (second.source, second.reads) and not encoded


def tabulate(columns: Sequence[Column], rows: Rows) -> Floats:
    """Rows × columns, written into one block with each column contiguous."""
    if len(columns) * len(rows) > MOST_CELLS:
        raise LagwiseError(
            f"{len(columns):,} features on {len(rows):,} rows would not fit in memory. "
            "Choose fewer features, a compact encoding or a coarser step."
        )
    table = np.empty((len(columns), len(rows)))
    for place, column in enumerate(columns):
        table[place] = column.compute(rows)
    return table.T


def periods_of(panel: Sequence[History]) -> tuple[float, ...]:
    """The user's seasonal periods; otherwise those found in a lone series, or the calendar's for several."""
    longest = max(panel, key=lambda history: len(history.values))
    if len(panel) == 1 or longest.given_periods is not None:
        return longest.periods
    return calendar_periods(longest.timeline, len(longest.values))

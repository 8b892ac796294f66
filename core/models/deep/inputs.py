"""The chosen features, as a trained network reads them."""

from dataclasses import dataclass
from itertools import pairwise
from typing import Self

import numpy as np
import pandas as pd

from ...arrays import Floats, Mask
from ...features.settings import FeatureSet
from ...features.stack import Rows, Stack
from ...features.table import columns_of, periods_of, tabulate
from ..contract import Panel
from .shared import Units

FARTHEST = 10
"""A column is clipped at this many standard deviations."""


@dataclass(frozen=True)
class Inputs:
    """The table of the Features page: one row a time, as known a whole horizon before it."""

    tables: list[Floats]
    """For each series, its history and horizon × the columns. NaN where too little history lies behind a value."""
    levels: Mask
    """The columns, such as lags, that are in the series' standard units and must follow each window's scale."""

    @classmethod
    def of(cls, panel: Panel, chosen: FeatureSet) -> Self:
        """A column that is wanted only if it helps is left out, since each trial would be another training."""
        horizon = max(history.horizon for history in panel)
        stack = Stack.of_histories(panel, periods_of(panel))
        columns = [column for _, column in columns_of(chosen, stack, horizon, "linear") if not column.on_trial]
        table = tabulate(columns, Rows(stack, horizon + chosen.gap))
        lived = stack.depth < np.array([len(history.values) for history in panel])[stack.series]
        varies = (pd.DataFrame(table[lived]).nunique() > 1).to_numpy(bool)
        levels = np.array([column.units == "level" for column in columns], bool)[varies]
        table, tables = table[:, varies], []
        shared = standardised(table, table[lived])
        for history, (start, end) in zip(panel, pairwise(stack.edges), strict=True):
            own = table[start:end]
            seen = own[: len(history.values)]
            # A column that stands still within a series, such as a shop's size, can only be set against the others.
            scaled = np.where(np.fmax.reduce(seen) > np.fmin.reduce(seen), standardised(own, seen), shared[start:end])
            tables.append(np.where(levels, Units.of(history.values).standard(own), scaled))
        return cls(tables, levels)


def standardised(table: Floats, seen: Floats) -> Floats:
    """Columns by their centre and spread in `seen`. Flags and splines, which run from 0 to at most 1, are kept."""
    scaled = table.copy()
    for place, column in enumerate(seen.T):
        column = column[np.isfinite(column)]
        if len(column) and (column.min() != 0 or column.max() > 1):
            scaled[:, place] = Units.of(column).standard(table[:, place])
    return scaled.clip(-FARTHEST, FARTHEST)

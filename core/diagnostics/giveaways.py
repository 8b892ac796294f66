"""Columns that give the target away: a model that saw them at the target's time would look perfect, and be useless."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from ..arrays import Floats
from ..dataset import Dataset
from ..running.cache import cached
from ..wording import counted, listed

LEFT_OVER = 0.002
"""The largest share of the target's changes that a giveaway leaves unexplained, which allows for rounding."""
MOST_ROWS = 5_000
MOST_TOGETHER = 12
LONGEST_LEAD = 7


@dataclass(frozen=True)
class Giveaway:
    columns: tuple[str, ...]
    message: str


@cached
def giveaways(data: Dataset) -> tuple[Giveaway, ...]:
    """The other columns of arranged data that hold the target, a part of it, its change or its future.

    Changes are compared, not levels, so that two series aren't flagged for sharing a trend.
    """
    rows = data.frame[data.frame["value"].notna()].iloc[-MOST_ROWS:]
    table = rows[numeric_columns(data)].astype(float)
    table = table.loc[:, table.notna().mean() > 0.5]
    target, name = rows["value"], f"'{data.target}'"
    within = rows["series"].cat.codes.diff().eq(0).to_numpy()

    def changes(values: pd.Series | pd.DataFrame) -> Floats:
        return np.asarray(values.diff().to_numpy(float)[within])

    with np.errstate(all="ignore"):
        forms = {
            f"is {name} in another form": (target, np.log(target)),
            f"is the change in {name}": (target.diff(), target / target.shift(), np.log(target).diff()),
            f"is the running total of {name}": (target.cumsum(),),
        } | {f"is {name}, {counted(k, 'step')} later": (target.shift(-k),) for k in range(1, LONGEST_LEAD + 1)}
        found = []
        for how, versions in forms.items():
            for version in map(changes, versions):
                copies = [c for c in table if _left_over(version, changes(table[[c]])) < LEFT_OVER]
                found += [Giveaway((column,), f"'{column}' {how}.") for column in copies]
                table = table.drop(columns=copies)
        positive = table.loc[:, table.min() >= 0]
        for columns, goal, how in ((table, target, "sum"), (np.log(positive), np.log(target), "product or ratio")):
            if parts := [columns.columns[at] for at in _ingredients(changes(goal), changes(columns))]:
                names = listed((f"'{part}'" for part in parts), MOST_TOGETHER)
                adds = how == "sum" and np.allclose(
                    table[parts].sum(axis=1, min_count=len(parts)).fillna(target), target
                )
                message = f"{names} add up to {name}." if adds else f"{name} can be worked out from {names}."
                return (*found, Giveaway(tuple(parts), message))
    return tuple(found)


def numeric_columns(data: Dataset) -> list[str]:
    """The other columns that hold numbers and change over time."""
    return [name for name in data.columns("past", "known") if data.frame[name].dtype.kind in "fiub"]


def _left_over(target: Floats, columns: Floats) -> float:
    """The share of the target's variance that a regression on `columns` leaves; 1 if there is too little to tell."""
    whole = np.isfinite(target) & np.isfinite(columns).all(axis=1)
    target, columns = target[whole], columns[whole]
    if np.count_nonzero(target) < 2 * columns.shape[1] + 6 or target.std() <= 1e-9 * np.abs(target).max():
        return 1.0
    target, columns = target - target.mean(), columns - columns.mean(axis=0)
    columns = columns / np.maximum(columns.std(axis=0), 1e-300)
    weights = np.linalg.lstsq(columns.T @ columns, columns.T @ target)[0]
    return float(np.var(target - columns @ weights) / target.var())


def _ingredients(target: Floats, columns: Floats) -> list[int]:
    """A smallest set of columns whose weighted sum is the target, found by dropping those that aren't needed."""
    whole = np.isfinite(columns).mean(axis=0) > 0.5 if len(target) else np.zeros(0, bool)
    kept = sorted(np.flatnonzero(whole), key=lambda at: -_left_over(target, columns[:, [at]]))
    kept = kept[-max(1, min(40, len(target) // 2 - 4)) :]
    if not kept or _left_over(target, columns[:, kept]) >= LEFT_OVER:
        return []
    # A small part of an exact sum is still a part, so the fit must stay about as good as it was.
    bar = min(LEFT_OVER, max(1e-12, 4 * _left_over(target, columns[:, kept])))
    for at in list(kept):
        fewer = [other for other in kept if other != at]
        if fewer and _left_over(target, columns[:, fewer]) < bar:
            kept = fewer
    return sorted(map(int, kept)) if len(kept) <= MOST_TOGETHER else []

"""The typical series of a panel, from which one with a short history can borrow its seasons."""

from collections.abc import Iterable

import numpy as np
import pandas as pd

FEWEST, MOST = 3, 300
"""How many series it takes, and how many of the longest are enough."""
FEWEST_RISES = 100


def typical_series(frame: pd.DataFrame, rows: Iterable[slice], daily: bool) -> pd.DataFrame:
    """`time`, and as `value` the running sum of the series' middle change in logs. The series all end together.

    No value depends on a later one. Times at which too few series are positive are missing. `rising` says whether,
    up to each time, the series have risen at least ten times as often as they have fallen, as running totals do.
    """
    spans = sorted(rows, key=lambda span: span.start - span.stop)[:MOST]
    values, times = frame["value"].to_numpy(), frame["time"].array[spans[FEWEST - 1]]
    table = np.full((len(spans), len(times)), np.nan)
    for row, span in zip(table, spans, strict=True):
        own = values[span][-len(times) :]
        np.log(own, out=row[-len(own) :], where=own > 0)
    # Changes are taken across gaps, or a day on which all are closed would leave a step in the sum.
    changes = pd.DataFrame(table.T).ffill().diff().where(np.isfinite(table.T))
    enough = np.isfinite(table).sum(axis=0) >= FEWEST
    # The median is flat where the series disagree, as it should be, but over a year of days its errors pile up.
    middle = changes.mean(axis=1) if daily else changes.median(axis=1)
    level = middle.where(changes.count(axis=1) >= FEWEST, 0).cumsum()
    rises, falls = (moved.sum(axis=1).cumsum() for moved in (changes > 0, changes < 0))
    rising = rises >= np.maximum(10 * falls, FEWEST_RISES)
    return pd.DataFrame({"time": times, "value": level.where(enough), "rising": rising})

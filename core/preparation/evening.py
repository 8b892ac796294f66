"""An even grid for seasonal work: 24 hours in every local day, and five days in every trading week."""

import datetime
from dataclasses import dataclass

import numpy as np
import pandas as pd

from ..arrays import Floats, Ints, Mask
from ..timeline import Timeline
from ..timeline.clock import DAY


@dataclass(frozen=True)
class EvenGrid:
    """Some real times, placed on the local clock. A skipped hour has no real time, and a doubled hour has two."""

    timeline: Timeline
    times: pd.DatetimeIndex
    places: Ints
    """For each real time, its row of `times`."""

    def onto(self, values: Floats) -> Floats:
        """The values of the first real times, on the grid: the mean of two that share a row, NaN for none."""
        places, present = self.places[: len(values)], ~np.isnan(values)
        sums, counts = (np.bincount(places, weights) for weights in (np.where(present, values, 0), present))
        return np.asarray(sums / np.where(counts > 0, counts, np.nan))

    def skipped(self, length: int) -> Mask:
        """The rows of the grid that none of the first `length` real times is on."""
        return np.asarray(np.bincount(self.places[:length]) == 0)

    def table_onto(self, table: pd.DataFrame, length: int) -> pd.DataFrame:
        """A table with a row for each of the first real times, on the first `length` rows of the grid."""
        rows, firsts = np.unique(self.places[: len(table)], return_index=True)
        return table.iloc[firsts].set_axis(rows).reindex(range(length))


def even_grid(times: pd.DatetimeIndex, timeline: Timeline, holidays: bool = False) -> EvenGrid | None:
    """The grid through `times` with no clock changes and, if asked, with an exchange's `holidays` put back.

    None if `times` are on such a grid already.
    """
    fixed = times.tz is None or str(times.tz) == "UTC" or isinstance(times.tz, datetime.timezone)
    shifts = timeline.seconds < DAY and not timeline.elapsed and bool(timeline.offsets or not fixed)
    holidays = holidays and timeline.exchange is not None
    if not (shifts or holidays):
        return None
    changes: dict[str, object] = {"exchange": None, "open_on": ()} if holidays else {}
    if shifts:
        times = timeline.clock(times)
        changes |= {"offsets": (), "anchor": None}
    even = timeline.model_copy(update=changes).anchored(times)
    positions = even.positions(times)
    first = positions.min()
    return EvenGrid(even, even.times_at(np.arange(first, positions.max() + 1), times), positions - first)

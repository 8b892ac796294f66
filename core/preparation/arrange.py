"""The steps that decide what the actual values are. They learn nothing from the data, so they run once."""

from dataclasses import replace

import pandas as pd

from ..dataset import Dataset
from ..running.cache import cached
from .settings import Preparation


def arrange(data: Dataset, preparation: Preparation) -> Dataset:
    """One row a step, from each series' first value to the panel's last. Gaps stay NaN."""
    return data if data.about.arranged else _arrange(data, preparation)


@cached
def _arrange(data: Dataset, preparation: Preparation) -> Dataset:
    present = data.frame[data.frame["value"].notna()]
    grid = data.timeline.grid(present["time"].min(), present["time"].max()).rename("time")
    pieces = []
    for name, rows in present.groupby("series", observed=True):
        rows = rows.drop_duplicates("time").set_index("time")
        pieces.append(rows.reindex(grid[grid >= rows.index[0]]).assign(series=name).reset_index())
    frame = pd.concat(pieces, ignore_index=True)[list(data.frame)].astype({"series": data.frame["series"].dtype})
    return replace(data, frame=frame, about=data.about.replace(arranged=True))

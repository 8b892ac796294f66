"""Future values of known-ahead columns, from a file."""

import numpy as np
import pandas as pd

from ..dataset import Dataset
from ..errors import LagwiseError
from ..reading.attach import aligned
from ..reading.settings import Reading
from ..reading.sheets import records_of
from ..source import Source
from ..wording import listed
from .adjusting import moments
from .forecast import LONGEST_HORIZON
from .scenarios import future_times, is_numeric
from .settings import Scenario


def uploaded(scenario: Scenario, source: Source, data: Dataset, horizon: int, name: str | None = None) -> Scenario:
    """The scenario with a file's values as typed ones. Rows that fall in one step are averaged.

    In a panel, the file's key columns or its `series` column say whose each row is. Without them, the rows are for
    the series `name`, or with None for all. Rows past the horizon are kept, in case it is lengthened.
    """
    known, timeline, times = data.columns("known"), data.timeline, future_times(data, horizon)
    records = aligned(records_of(source, Reading()), [*known, *data.keys.columns, "series"])
    table, clock = records.columns.reset_index(drop=True), pd.DatetimeIndex(records.stamps["clock"])
    if "offset" in records.stamps and times.tz is not None:
        # A weather forecast often comes in UTC, whatever zone the data is in.
        universal = clock - pd.to_timedelta(records.stamps["offset"].to_numpy(), "s")
        clock = timeline.clock(universal.tz_localize("UTC").tz_convert(times.tz))
    columns = [column for column in known if column in table]
    if not columns and (alias := _other_name(known, list(records.numeric))):
        table, columns = table.rename(columns={alias: known[0]}), known
    if not columns:
        wanted_names = listed((f"'{column}'" for column in known), last="or")
        raise LagwiseError(f"'{source.name}' has no known-ahead column. Head the values {wanted_names}.")
    if wrong := [column for column in columns if is_numeric(data, column) and table[column].dtype.kind not in "fiub"]:
        raise LagwiseError(f"In '{source.name}', '{wrong[0]}' holds text where numbers are needed. Correct it.")
    places, wanted = timeline.positions(clock), timeline.positions(timeline.clock(times))
    reach = future_times(data, int(np.clip(places.max() - wanted[0] + 2, horizon, LONGEST_HORIZON)))
    steps = dict(zip(timeline.positions(timeline.clock(reach)), moments(reach, timeline), strict=True))
    at = pd.Series(places).map(steps).where(timeline.is_open(clock))
    if at[places <= wanted[-1]].isna().all():
        span = f"{timeline.label(times[0])} to {timeline.label(times[-1])}"
        raise LagwiseError(f"'{source.name}' has no date from {span}. Check its dates, or lengthen the horizon.")
    owners, changed = _owners(table, data, name), []
    for owner, rows in table[at.notna() & owners.notna()].groupby(owners, sort=False):
        series = owner if owner in data.rows and len(data.rows) > 1 else None
        for column in columns:
            by_step = rows[column].groupby(at)
            values = by_step.mean() if is_numeric(data, column) else by_step.last().map(_as_text, na_action="ignore")
            assumed = scenario.assumption(column, series)
            changed.append(assumed.replace(series=series, typed=assumed.typed | values.dropna().to_dict()))
    if not changed:
        raise LagwiseError(f"'{source.name}' names none of the series, such as '{data.names[0]}'. Check its names.")
    return scenario.assuming(*changed)


def _other_name(known: list[str], offered: list[str]) -> str | None:
    """The one column that starts as the only known-ahead one does, as `temp_c` does for `Temperature`."""
    start = known[0][:4].casefold() if len(known) == 1 else None
    alike = [name for name in offered if name[:4].casefold() == start]
    return alike[0] if len(alike) == 1 else None


def _owners(table: pd.DataFrame, data: Dataset, name: str | None) -> pd.Series:
    """Each row's series: empty for all of them, and NaN for one that is not in the data."""
    keys = list(data.keys.columns)
    if len(data.rows) > 1 and keys and all(key in table for key in keys):
        names = {tuple(map(_as_text, row)): series for series, *row in data.keys.itertuples()}
        return pd.Series([names.get(tuple(map(_as_text, row)), np.nan) for row in table[keys].to_numpy()])
    if len(data.rows) > 1 and "series" in table:
        return table["series"].astype(object).map(_as_text).where(lambda names: names.isin(data.names))
    return pd.Series(name or "", table.index)


def _as_text(cell: object) -> str:
    """A label that was read as a number, such as store 7, as it was written."""
    return f"{cell:.15g}" if isinstance(cell, float) else str(cell)

"""The user's own events, from a table or a file."""

import numpy as np
import pandas as pd

from ..errors import LagwiseError
from ..reading.containers import sheets_in
from ..reading.dates import is_time
from ..reading.settings import DateOrder, Reading
from ..reading.table import Table
from ..reading.times import parse_times
from .events import Event

_LAYOUT = "Give a column of names, a column of dates such as 2024-12-31, and optionally one of last days."


def events_from_table(table: pd.DataFrame) -> tuple[Event, ...]:
    """From the columns `name`, `start` and `end`. A row with no start is skipped."""
    events = []
    for name, start, end in table.dropna(subset="start")[["name", "start", "end"]].itertuples(index=False):
        days = {"start": pd.Timestamp(start).date(), "end": None if pd.isna(end) else pd.Timestamp(end).date()}
        events.append(Event.parse({"name": ("" if pd.isna(name) else str(name).strip()) or "Event", **days}))
    return tuple(events)


def read_events(content: bytes, order: DateOrder | None = None) -> tuple[Event, ...]:
    """From the first sheet of any file that the reader opens. Columns are told apart by what they hold.

    `order` settles dates such as 03/04/2024, where no other date in the file does.
    """
    sheet = next(iter(sheets_in(content, Reading()).values()))()
    columns = sheet.columns.values() if isinstance(sheet, Table) else sheet.columns
    table = pd.DataFrame({place: cells.cast("string").to_pandas() for place, cells in enumerate(columns)})
    written = table.map(is_time, na_action="ignore").eq(True)
    dated = [
        column for column in table if written[column].any() and 2 * written[column].sum() >= table[column].count() - 1
    ]
    if not dated:
        raise LagwiseError(f"The file of events has no column of dates. {_LAYOUT}")
    # A title and headings come before the first date.
    table = table.loc[written[dated].any(axis=1).idxmax() :]
    days = _days(table[dated[:2]], order)
    texts = (table[column] for column in table if column not in dated)
    names = next((cells for cells in texts if pd.to_numeric(cells.dropna(), errors="coerce").hasnans), None)
    return events_from_table(pd.DataFrame({"name": names, "start": days[0], "end": days[1] if days[1:] else None}))


def _days(table: pd.DataFrame, order: DateOrder | None) -> list[np.ndarray]:
    """Each column's dates. All are read together, in one order, which their spacing must not decide."""
    import pyarrow as pa

    texts = table.to_numpy(object).ravel()
    cells, given = pa.array(texts, pa.string(), from_pandas=True), pd.notna(texts)
    ways = {way: parse_times(cells, way) for way in dict.fromkeys([order, None, "day_first", "month_first"])}
    times = max(ways.values(), key=lambda times: int(times.valid.sum()))
    if len(unread := np.flatnonzero(given & ~times.valid)) or times.grain not in ("day", "clock"):
        at = unread[0] if len(unread) else int(given.argmax())
        raise LagwiseError(f"'{texts[at]}' in row {table.index[at // table.shape[1]] + 1} is not a day. {_LAYOUT}")
    first, second = ways["day_first"].clock[given], ways["month_first"].clock[given]
    if order is None and not np.isnat([first, second]).any() and (first != second).any():
        example = texts[given][first != second][0]
        raise LagwiseError(f"'{example}' could be day first or month first. Write it as in 2024-12-31 or 31 Dec 2024.")
    return list(times.clock.reshape(table.shape).T)

"""The user's own events, from a table or a file."""

import io

import pandas as pd

from ..errors import LagwiseError
from .events import Event

_LAYOUT = "Give a column of names, a column of dates such as 2024-12-31, and optionally one of last days."


def events_from_table(table: pd.DataFrame) -> tuple[Event, ...]:
    """From the columns `name`, `start` and `end`. A row with no start is skipped."""
    events = []
    for name, start, end in table.dropna(subset="start")[["name", "start", "end"]].itertuples(index=False):
        days = {"start": pd.Timestamp(start).date(), "end": None if pd.isna(end) else pd.Timestamp(end).date()}
        events.append(Event.parse({"name": ("" if pd.isna(name) else str(name).strip()) or "Event", **days}))
    return tuple(events)


def read_events(content: bytes) -> tuple[Event, ...]:
    """From a CSV file. The columns are told apart by what they hold, so they can have any headings and order."""
    from charset_normalizer import from_bytes

    text = str(from_bytes(content, cp_isolation=["utf_8", "utf_16", "cp1252"]).best() or "").lstrip("\ufeff")
    try:
        table = pd.read_csv(io.StringIO(text), sep=max(",;\t", key=text.count), header=None, dtype=str)
    except ValueError:
        raise LagwiseError(f"The file of events is not a CSV table. {_LAYOUT}") from None
    dates = table.apply(lambda cells: pd.to_datetime(cells.str.strip().str[:10], format="%Y-%m-%d", errors="coerce"))
    dated = [column for column in table if dates[column].notna().any()]
    if not dated:
        raise LagwiseError(f"The file of events has no column of dates. {_LAYOUT}")
    rows = table.index[0 if dates.loc[0, dated].notna().any() else 1 :]
    for column in dated:
        unread = rows[dates.loc[rows, column].isna() & table.loc[rows, column].notna()]
        if len(unread):
            raise LagwiseError(f"'{table.at[unread[0], column]}' in row {unread[0] + 1} is not a date. {_LAYOUT}")
    names = next((table[column] for column in table if column not in dated), None)
    found = pd.DataFrame({"name": names, "start": dates[dated[0]], "end": dates[dated[1]] if dated[1:] else None})
    return events_from_table(found.loc[rows])

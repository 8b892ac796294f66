"""The visible range of dates. Long series are drawn thinned, so narrowing it brings the detail back."""

import datetime
from collections.abc import Callable, Sequence
from typing import Any

import pandas as pd
import plotly.graph_objects as go
import streamlit as st

from core.charts.theme import POINTS

from .chart import show_chart
from .controls import action, bound
from .workspace import current

_VIEW = "date_range"
Range = tuple[datetime.datetime, datetime.datetime]


def visible_rows(times: pd.DatetimeIndex) -> slice:
    """The rows of `times`, in order, that are in the range that all pages share; all of them if under two are."""
    chosen = current().view.get(_VIEW)
    if chosen is None:
        return slice(0, len(times))
    clock = times.tz_localize(None)
    start, stop = int(clock.searchsorted(chosen[0])), int(clock.searchsorted(chosen[1], "right"))
    return slice(start, stop) if stop - start >= 2 else slice(0, len(times))


def ranged_chart(
    draw: Callable[[slice], go.Figure],
    times: pd.DatetimeIndex,
    key: str,
    guide: Sequence[str],
    call: str,
    **options: Any,
) -> None:
    """`show_chart` of `draw(rows)`, with a date slider. Dragging across the chart narrows the range too.

    Call it inside a `section`, so that a change redraws that part alone.
    """
    rows = visible_rows(times)
    chart = draw(rows)
    chart.layout.update(dragmode="select", selectdirection="h")
    # A new key for each range clears the box that was dragged, and keeps it from being applied again.
    name = key if rows == slice(0, len(times)) else f"{key}_{rows.start}_{rows.stop}"

    def narrow() -> None:
        for box in st.session_state[f"chart:{name}"].selection.box:
            first, last = sorted(pd.Timestamp(edge).floor("s").to_pydatetime() for edge in box["x"])
            _keep((first, last))

    show_chart(chart, name, guide, call, on_select=narrow, selection_mode="box", **options)
    _slider(times, rows, key)


def _keep(chosen: Range | None) -> None:
    current().view[_VIEW] = chosen


def _slider(times: pd.DatetimeIndex, rows: slice, key: str) -> None:
    if len(times) < 30:
        return
    ends = times[[0, -1, rows.start, rows.stop - 1]].tz_localize(None).floor("s")
    first, last, start, stop = ends.to_pydatetime()
    if first == last:
        return
    daily = (last - first) / (len(times) - 1) > datetime.timedelta(hours=23)
    step = datetime.timedelta(days=1) if daily else datetime.timedelta(seconds=1 if (last - first).days < 1 else 60)
    shown = rows.stop - rows.start
    label = "Dates shown" + (f": {shown:,} values, thinned to their peaks. Narrow it for detail" * (shown > POINTS))
    with st.container(horizontal=True, vertical_alignment="center"):
        limits = {"min_value": first, "max_value": last, "step": step, "format": "D MMM YYYY" + " HH:mm" * (not daily)}
        bound(st.slider, label, (start, stop), _keep, key=f"dates:{key}", **limits)
        action("Show all", lambda: _keep(None), key=f"all_dates:{key}", type="tertiary", disabled=shown == len(times))

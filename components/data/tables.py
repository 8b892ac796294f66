"""The file's rows, beside the table as read."""

import pandas as pd
import streamlit as st

from core.dataset import Dataset
from core.reading.read import RAW_ROWS, Glance
from core.reading.table import distinct

HEIGHT = 320


def raw_rows(top: Glance) -> None:
    st.dataframe(top.cells, height=min(HEIGHT, 38 + 35 * len(top.cells)), alt="The first rows of the file")


def as_read(data: Dataset) -> pd.DataFrame:
    """The first rows, under the file's own column names."""
    rows = data.frame.iloc[:RAW_ROWS]
    clock = data.timeline.clock(pd.DatetimeIndex(rows["time"]))
    rows = rows.assign(time=clock.strftime("%Y-%m-%d" if (clock == clock.normalize()).all() else "%Y-%m-%d %H:%M:%S"))
    rows = rows.set_axis(distinct(["Series", data.about.time_name, data.target, *rows.columns[3:]]), axis=1)
    return rows if len(data.rows) > 1 else rows.iloc[:, 1:]


def side_by_side(top: Glance, data: Dataset) -> None:
    left, right = st.columns(2)
    with left:
        st.caption("In the file")
        raw_rows(top)
    with right:
        st.caption("As read")
        rows = as_read(data)
        st.dataframe(rows, height=min(HEIGHT, 38 + 35 * len(rows)), hide_index=True, alt="The first rows as read")

"""Prepare: gaps, outliers, rows, transforms and the calendar."""

import streamlit as st

from components.page import begin, end, guarded
from components.prepare import cleaning, overview, shaping

TABS = {
    "Gaps": cleaning.gaps_tab,
    "Outliers": cleaning.outliers_tab,
    "Shocks and fixes": cleaning.marks_tab,
    "Rows and step": shaping.rows_tab,
    "Transform": shaping.transform_tab,
    "Columns": shaping.columns_tab,
    "Calendar": shaping.calendar_tab,
}

workspace = begin("prepare")
learned: tuple[tuple[str, int, str], ...] = ()
with guarded():
    overview.show_series(workspace, find_outliers=st.session_state.get("prepare_tab") == "Outliers")
    learned = overview.prepared(workspace).changes
for tab, draw in zip(st.tabs(list(TABS), key="prepare_tab", on_change="rerun"), TABS.values(), strict=True):
    if tab.open:
        with tab, guarded():
            draw(workspace)
overview.show_changes(workspace, learned)
end("prepare")

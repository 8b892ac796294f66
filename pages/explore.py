"""Explore: what is in the data."""

import streamlit as st

from components.explore.autocorrelation import autocorrelation_tab
from components.explore.columns import columns_tab
from components.explore.decomposition import decomposition_tab
from components.explore.findings import findings_tab
from components.explore.periods import periods_line
from components.explore.pictures import pictures_tab
from components.explore.state import TAB, open_tab
from components.explore.stationarity import stationarity_tab
from components.page import begin, end, guarded

TABS = {
    "Findings": findings_tab,
    "Decomposition": decomposition_tab,
    "Pictures": pictures_tab,
    "Autocorrelation": autocorrelation_tab,
    "Other columns": columns_tab,
    "Stationarity": stationarity_tab,
}

workspace = begin("explore")
periods_line()
st.session_state[TAB] = workspace.view.get(TAB, st.session_state.get(TAB, "Findings"))
tabs = st.tabs(list(TABS), key=TAB, on_change=lambda: open_tab(st.session_state[TAB]))
for tab, draw in zip(tabs, TABS.values(), strict=True):
    if tab.open:
        with tab, guarded():
            draw()
end("explore")

"""Patterns: the structure within a series."""

import streamlit as st

from components.page import begin, end, guarded
from components.patterns.anomalies import anomalies_tab
from components.patterns.changes import chances_tab, changes_tab
from components.patterns.repeats import intervals_tab, repeats_tab
from components.patterns.state import TAB, open_tab
from components.patterns.symbols import symbols_tab
from components.patterns.topology import TITLE, topology_tab

TABS = {
    "Changes": changes_tab,
    "Chance of change": chances_tab,
    "Anomalies": anomalies_tab,
    "Motifs and discords": repeats_tab,
    "Similar intervals": intervals_tab,
    "Symbols": symbols_tab,
    TITLE: topology_tab,
}

st.session_state[TAB] = begin("patterns").view.get(TAB, "Changes")
opened = st.tabs(list(TABS), key=TAB, on_change=lambda: open_tab(st.session_state[TAB]))
for place, draw in zip(opened, TABS.values(), strict=True):
    if place.open:
        with place, guarded():
            draw()
end("patterns")

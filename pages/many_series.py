"""Work on all the series of a panel at once."""

from functools import partial

import streamlit as st

from components.controls import action
from components.many_series.classify import classify_tab
from components.many_series.clusters import clusters_tab
from components.many_series.contest import contest_tab
from components.many_series.forecast import forecast_tab
from components.many_series.overview import overview_tab
from components.page import begin, end, guarded, open_sample

TAB = "many_tab"
TABS = {
    "Overview": overview_tab,
    "Forecast all, with totals": forecast_tab,
    "Local or global": contest_tab,
    "Clusters": clusters_tab,
    "Classify": classify_tab,
}

workspace = begin("many_series", one_series=False)
if len(workspace.panel.rows) > 1:
    st.session_state[TAB] = workspace.view.get(TAB, "Overview")
    tabs = st.tabs(list(TABS), key=TAB, on_change=lambda: workspace.view.update({TAB: st.session_state[TAB]}))
    for tab, draw in zip(tabs, TABS.values(), strict=True):
        if tab.open:
            with tab, guarded():
                draw(workspace)
else:
    st.write(
        "This page is for a file with many series, such as stores or countries. It sets them side by side, forecasts "
        "them with totals that add up, and groups those that are alike. Your data holds one series."
    )
    action("Try the retail sample", partial(open_sample, "retail"), key="many:sample", icon=":material/storefront:")
    st.subheader("Classify windows of this series", anchor=False)
    with guarded():
        classify_tab(workspace)
end("many_series")

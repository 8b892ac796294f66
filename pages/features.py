"""Build a table of features that cannot see the future, and find out which of them help."""

from collections.abc import Callable

import streamlit as st

from components.features.choices import family_ticks, top_controls, warnings
from components.features.editor import feature_editor, role_editor
from components.features.events import events_editor
from components.features.evidence import backtests, importance
from components.features.state import shown_overview
from components.features.views import one_feature, table_view
from components.page import begin, end, guarded
from core.features.overview import Overview

workspace = begin("features")
top_controls(workspace)
with guarded():
    view = shown_overview()
    family_ticks(workspace, view)
    warnings(workspace, view)
    results = {"Table": table_view, "One feature": one_feature, "What helps": importance, "Backtests": backtests}
    tabs: dict[str, Callable[[Overview], None]] = {
        **results,
        "Edit the set": feature_editor,
        "Holidays and events": lambda _: events_editor(),
        "Other columns": lambda _: role_editor(),
    }
    for tab, (title, draw) in zip(
        st.tabs(list(tabs), key="features:tab", on_change="rerun"), tabs.items(), strict=True
    ):
        if tab.open:
            with tab, guarded():
                if title in results and not view.entries:
                    st.info("The set has no feature. Tick a family above.", icon=":material/info:")
                else:
                    draw(view)
end("features")

"""The loaded data: its first forecast, what was read, and the ways to change that."""

import streamlit as st

from core.dataset import Dataset
from core.reading.describe import facts, headline
from core.reading.read import examine, glance
from core.samples.catalogue import credit_for

from ..first_forecast import first_forecast
from ..page import guarded
from ..text import plain
from ..workspace import Workspace
from .columns import column_roles
from .further import further_files
from .overrides import file_overrides, main_overrides, overrule, reset
from .tables import side_by_side

TABS = ("Rows", "Time index", "Column roles", "Reading options", "Add a file")


def overview(workspace: Workspace) -> None:
    source, reading = workspace.sources[0], workspace.recipe.reading
    examined = examine(workspace.sources, reading)
    top = glance(source, examined.found.cutting)
    row = st.container(horizontal=True, gap="medium")
    chart, controls = row.container(), row.container(width=200)
    with controls:
        main_overrides(examined, top)
        st.caption(plain(f"{source.name}: {headline(examined.data)}"))
    st.subheader("What was read", anchor=False)
    # The arranged data also tells what was merged, set to zero or left out on the way to a regular timeline.
    if notes := dict.fromkeys((*examined.data.notes, *workspace.panel.notes)):
        st.markdown("\n".join(f"- {plain(note)}" for note in notes))
    if credit := credit_for(source):
        st.caption(plain(credit))
    rows, index, roles, options, more = st.tabs(TABS, key="data_tabs", on_change="rerun")
    if rows.open:
        with rows:
            side_by_side(top, examined.data)
    if index.open:
        with index:
            _time_index(examined.data)
    if roles.open:
        with roles:
            column_roles(examined)
    if options.open:
        with options:
            file_overrides(reading, examined.found, top, overrule, "reading")
            reset(workspace)
    if more.open:
        with more:
            further_files(workspace, examined)
    # Last, so that the rest of the page can be used while it is worked out.
    with chart, guarded():
        first_forecast(workspace)


def _time_index(data: Dataset) -> None:
    st.markdown("\n".join(f"- **{label}:** {plain(text)}" for label, text in facts(data).items()))

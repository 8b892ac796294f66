"""The ways in: upload, paste and samples."""

import streamlit as st

from core.reading.settings import Reading
from core.source import Source

from ..controls import action
from ..page import offer_samples
from ..workspace import Workspace
from .pending import attempt, waiting

KINDS = "CSV, text, Excel, ODS, Parquet or JSON, as it was exported, zipped or not."


def ways_in(workspace: Workspace) -> None:
    """With no data, all three in full. With data, one line, so that the forecast stays in view."""
    loaded = bool(workspace.sources)
    if not loaded:
        st.write("Drop in the file you have, and get a forecast. Lagwise finds the dates and the numbers by itself.")
    with st.container(horizontal=True, vertical_alignment="center"):
        _uploader(workspace)
        with st.popover("Paste", icon=":material/content_paste:"):
            _paste()
        if loaded:
            with st.popover("Samples", icon=":material/dataset:"):
                offer_samples()
    if not loaded:
        st.caption(KINDS)


def _uploader(workspace: Workspace) -> None:
    state = st.session_state
    pending = waiting()
    held = {source.name for source in (*workspace.sources, *(pending.sources if pending else ()))}
    upload = state.get(f"upload:{state.setdefault('uploads', 0)}")
    if upload is not None and upload.name not in held:
        # It would go on showing a file that is no longer the data; only a new key empties it.
        state.uploads += 1
    key = f"upload:{state.uploads}"

    def open_upload() -> None:
        if (file := state[key]) is not None:
            attempt((Source(file.name, file.getvalue()),), Reading(), new=True)

    st.file_uploader("Your file", key=key, on_change=open_upload, label_visibility="collapsed")


def _paste() -> None:
    def open_pasted() -> None:
        attempt((Source("Pasted cells", st.session_state.pasted.encode(errors="replace")),), Reading(), new=True)

    example = "Month\tSales\n2024-01\t120\n2024-02\t135"
    st.text_area("Cells copied from a spreadsheet", key="pasted", placeholder=example, height=200, width=420)
    action("Read these cells", open_pasted, key="read_pasted", type="primary")

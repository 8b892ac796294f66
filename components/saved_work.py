"""The sidebar's undo, redo and saved work."""

from functools import partial

import streamlit as st

from core.saving.shelf import Listed

from .controls import action, bound
from .text import plain
from .workspace import Workspace, current

MOST_LISTED = 20


def keep_informed(page: str = "") -> None:
    """Tell the user any news, and keep the work's id in the address, so that a refresh brings this tab's work back."""
    workspace = current()
    while workspace.news:
        st.toast(plain(workspace.news.pop(0)), icon=":material/info:", duration="long")
    if page != "learn":  # A lesson's link is made to be handed round, so it must not open the teacher's work.
        # Setting `st.query_params` would add a history entry at each page switch, and Back would need two presses.
        query = f"?work={workspace.receipt.id}" if workspace.receipt else ""
        address = f"location.pathname + '{query}'"
        script = f"<script data-page='{page}'>history.replaceState(history.state, '', {address})</script>"
        st.html(script, unsafe_allow_javascript=True)


def sidebar() -> None:
    workspace = current()
    with st.sidebar:
        with st.container(horizontal=True, gap="small"):
            # Never disabled: a control in a fragment makes a change without redrawing the sidebar.
            action("Undo", workspace.undo, key="undo", icon=":material/undo:", type="tertiary")
            action("Redo", workspace.redo, key="redo", icon=":material/redo:", type="tertiary")
        panel = st.popover("Saved work", icon=":material/folder_open:", key="saved_work", on_change="rerun")
        if panel.open:
            with panel:
                _saved_work(workspace)
        if workspace.unsaved:
            st.error(plain(workspace.unsaved), icon=":material/error:")
            action("Save again", workspace.save, key="save_again")


def _saved_work(workspace: Workspace) -> None:
    if workspace.sources:
        name = workspace.project.name
        hint = plain(workspace.sources[0].name)
        bound(st.text_input, f"Name for the work on {hint}", name, workspace.rename, key="work_name", max_chars=100)
    listing = workspace.shelf.listing() if workspace.shelf else []
    if len(listing) > MOST_LISTED:
        wanted = st.text_input(f"Search {len(listing):,} pieces of work", key="work_search").casefold()
        listing = [entry for entry in listing if wanted in entry.name.casefold()][:MOST_LISTED]
    for entry in listing:
        _row(workspace, entry)
    st.caption("Work is saved as it changes. Only this browser lists it, but anyone you send its link can open it.")


def _row(workspace: Workspace, entry: Listed) -> None:
    is_open = workspace.receipt is not None and workspace.receipt.id == entry.id
    with st.container(horizontal=True, vertical_alignment="center", width=460):
        st.markdown(f"**{plain(entry.name)}**  \n:small[{entry.saved:%d %b %Y, %H:%M}]", width="stretch")
        if st.session_state.get("deleting") == entry.id:
            action("Delete for good", partial(workspace.delete, entry.id), key=f"confirm:{entry.id}", type="primary")
            action("Keep", partial(st.session_state.pop, "deleting"), key=f"keep:{entry.id}")
        else:
            action("Open", partial(workspace.reopen, entry.id), key=f"reopen:{entry.id}", disabled=is_open)
            action("Delete", partial(st.session_state.update, deleting=entry.id), key=f"delete:{entry.id}")

"""What the Explore page's tabs share."""

import streamlit as st

from core.diagnostics.decompose import Decomposition, decompose, decomposition_work
from core.diagnostics.subject import Subject, subject_of

from ..progress import wait
from ..workspace import current

TAB = "explore_tab"
LONGEST_IN_PLACE = 100_000


def subject() -> Subject:
    workspace = current()
    with st.spinner("Finding the periods"):
        return subject_of(workspace.shown, workspace.recipe)


def decomposition() -> Decomposition:
    """The recipe's decomposition. If the user cancels a long one, the page stops there."""
    workspace, series = current(), subject()
    settings = workspace.recipe.exploration.decomposing
    if len(series) * (4 if settings.robust else 1) * (25 if settings.exact else 1) <= LONGEST_IN_PLACE:
        with st.spinner("Decomposing"):
            return decompose(series, settings)
    split = wait("decomposition", decomposition_work(workspace.shown, workspace.recipe), "Decomposing")
    if split is None:
        st.stop()
    return split


def open_tab(title: str, **view: object) -> None:
    """Switch to a tab, with some of its view choices set."""
    current().view.update({TAB: title, **view})

"""What the Explore page's tabs share."""

import streamlit as st

from core.diagnostics.decompose import Decomposition, decompose
from core.diagnostics.subject import Subject, subject_of

from ..workspace import current

TAB = "explore_tab"


def subject() -> Subject:
    workspace = current()
    with st.spinner("Finding the periods"):
        return subject_of(workspace.shown, workspace.recipe)


def decomposition() -> Decomposition:
    series = subject()
    with st.spinner("Decomposing", show_time=True):
        return decompose(series, current().recipe.exploration.decomposing)


def open_tab(title: str, **view: object) -> None:
    """Switch to a tab, with some of its view choices set."""
    current().view.update({TAB: title, **view})

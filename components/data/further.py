"""A second file: newer rows, or more columns."""

from functools import partial

import streamlit as st

from core.reading.read import Examined
from core.source import Source

from ..controls import action, bound
from ..text import plain
from ..workspace import Workspace, current
from .overrides import overrule
from .pending import attempt

HOW = {"append": "Append its rows", "join": "Join on time"}


def further_files(workspace: Workspace, examined: Examined) -> None:
    st.caption(
        "A file with the target column is appended, and its values stand where the two overlap. Any other is joined "
        "on time: its columns can help the forecast, and a plain list of dates marks events."
    )
    for place, source in enumerate(workspace.sources[1:]):
        with st.container(horizontal=True, vertical_alignment="center"):
            st.markdown(f":material/description: {plain(source.name)}", width="content")
            options = {"options": list(HOW), "format_func": HOW.get, "label_visibility": "collapsed", "width": 200}
            how = examined.attached[place]
            bound(st.selectbox, "How to attach it", how, partial(_set_how, place), key=f"how:{place}", **options)
            action("Remove", partial(_remove, place), key=f"remove:{place}", type="tertiary", icon=":material/delete:")
    key = f"further:{len(workspace.sources)}"

    def add() -> None:
        if (file := st.session_state[key]) is not None:
            now = current()
            attempt((*now.sources, Source(file.name, file.getvalue())), now.recipe.reading, new=False)

    st.file_uploader("Another file", key=key, on_change=add)


def _set_how(place: int, how: str) -> None:
    workspace = current()
    attached = workspace.recipe.reading.attachments(len(workspace.sources) - 1)
    attached[place] = attached[place].replace(how=how)
    overrule({"attached": attached})


def _remove(place: int) -> None:
    workspace = current()
    sources, reading = list(workspace.sources), workspace.recipe.reading
    attached = reading.attachments(len(sources) - 1)
    del sources[place + 1], attached[place]
    attempt(tuple(sources), reading.replace(attached=attached), new=False)

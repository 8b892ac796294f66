"""Why a file was not opened, and the ways to open it after all."""

from contextlib import suppress
from functools import partial

import streamlit as st

from core.errors import LagwiseError
from core.reading.questions import NoTime, Question
from core.reading.read import glance

from ..controls import action
from ..text import plain
from .overrides import STEPS, file_overrides, step_label
from .pending import Pending, answer, dismiss, waiting
from .tables import raw_rows


def ask() -> None:
    pending = waiting()
    if pending is None:
        return
    error = pending.error
    answers = error.answers if isinstance(error, Question) else {}
    with st.container(border=True):
        what = f"{pending.sources[0].name} is not open yet." if pending.new else "Nothing has changed yet."
        stays = "The data below is as it was." if pending.beside and pending.new else ""
        show, icon = (st.warning, "help") if answers else (st.error, "error")
        show(f"**{plain(what)}** {plain(error)} {stays}", icon=f":material/{icon}:")
        with st.container(horizontal=True, vertical_alignment="bottom"):
            if isinstance(error, NoTime):
                _start_and_step()
            for place, (label, changes) in enumerate(answers.items()):
                action(plain(label), partial(answer, dict(changes)), key=f"answer:{place}", type="primary")
            action("Dismiss", dismiss, key="dismiss", type="tertiary", icon=":material/close:")
        if pending.new:
            _look_inside(pending)


def _start_and_step() -> None:
    state = st.session_state
    st.text_input("Time of the first row", key="ask.start", placeholder="2024-01-31", width=200)
    st.selectbox("Step", STEPS, STEPS.index("day"), step_label, key="ask.step", accept_new_options=True, width=180)

    def date_rows() -> None:
        if not state["ask.start"].strip():
            raise LagwiseError("Type the time of the first row, such as 2024-01-31.")
        answer({"start": state["ask.start"], "step": state["ask.step"]})

    action("Date the rows", date_rows, key="date_rows", type="primary")


def _look_inside(pending: Pending) -> None:
    top = None
    with suppress(LagwiseError):
        top = glance(pending.sources[0], pending.reading)
    if top is None and "encoding" not in str(pending.error):
        return
    with st.expander("See the file, and say how to read it", icon=":material/tune:"):
        file_overrides(pending.reading, None, top, answer, "ask")
        if top is not None:
            raw_rows(top)

"""Which lesson is open. The address holds that, so each lesson has a link of its own."""

from functools import partial

import streamlit as st

from core.lessons.contract import Lesson
from core.lessons.registry import LESSONS

from ..controls import action, bound

GLOSSARY = "glossary"
TITLES = {kind.name: f"{number}. {kind.title}" for number, kind in enumerate(LESSONS, 1)} | {GLOSSARY: "Glossary"}


def contents() -> type[Lesson] | None:
    """The picker. It gives the lesson that is open, or None for the glossary."""
    # A link from here is handed round, and must not open the teacher's work.
    st.query_params.pop("work", None)
    names, asked = list(TITLES), st.query_params.get("lesson", st.session_state.get("last_lesson"))
    name = asked if asked in TITLES else names[0]
    if name != names[0] and "lesson" not in st.query_params:
        st.query_params["lesson"] = name
    st.session_state.last_lesson, place = name, names.index(name)
    look = {"format_func": TITLES.get, "label_visibility": "collapsed", "width": 310}
    bound(st.selectbox, "Lesson", name, _open, key="learn:lesson", options=names, **look)
    with st.container(horizontal=True, width="content"):
        for label, icon, to in (("Back", "arrow_back", place - 1), ("Next", "arrow_forward", place + 1)):
            go, beyond = partial(_open, names[to % len(names)]), not 0 <= to < len(names)
            action(label, go, key=f"learn:{label}", icon=f":material/{icon}:", disabled=beyond)
    action("Glossary", partial(_open, GLOSSARY), key="learn:glossary", icon=":material/dictionary:", type="tertiary")
    return None if name == GLOSSARY else LESSONS[name]


def _open(name: str) -> None:
    st.query_params["lesson"] = name
    st.query_params.pop("draw", None)

"""One lesson: its idea, controls, chart and question."""

from functools import partial
from typing import Any, get_args

import streamlit as st
from pydantic.fields import FieldInfo

from core.glossary.search import entry
from core.lessons.contract import LAST_DRAW, Lesson, Quiz

from ..chart import show_chart
from ..controls import action
from ..navigation import STOPS, go_to
from ..page import section
from ..text import plain
from ..tooltips import tooltip
from ..workspace import current
from .glossary import definitions

TAB_KEYS = {"explore": "explore_tab", "features": "features:tab", "compare": "compare:tab", "forecast": "forecast_tab"}
TABS_UNDER = {"compare": "the leaderboard", "forecast": "the forecast"}
"""Pages whose tabs start below the first screen."""
_SCROLL_TO_QUIZ = "document.querySelector('.st-key-quiz')?.scrollIntoView({block: 'nearest'})"


def lesson(kind: type[Lesson]) -> None:
    st.markdown(plain(kind.about()))
    _experiment(kind)
    with st.expander("Terms in this lesson", icon=":material/dictionary:", type="compact"):
        definitions([entry(name) for name in kind.terms])


@section
def _experiment(kind: type[Lesson]) -> None:
    left, right = st.columns([1, 3.2], gap="medium")
    fields = {name: field for name, field in kind.model_fields.items() if name != "draw"}
    with left, st.container(gap="xsmall"):
        settings = {name: _control(f"{kind.name}.{name}", field) for name, field in fields.items()}
        shown = kind.parse({**settings, "draw": _draw()})
        with st.container(horizontal=True, gap="small"):
            again = partial(st.query_params.update, draw=str((shown.draw + 1) % (LAST_DRAW + 1)))
            action("New noise", again, key="learn:draw", icon=":material/casino:", type="tertiary")
            action("Reset", partial(_reset, shown), key="learn:reset", icon=":material/restart_alt:", type="tertiary")
        _own_data(shown)
    with right, st.container(gap="xsmall"):
        scene = shown.scene()
        show_chart(scene.chart, kind.name, kind.guide, shown.call)
        st.markdown(plain(scene.reading))
    _ask(shown.quiz())


def _control(key: str, field: FieldInfo) -> Any:
    label, options = str(field.title), get_args(field.annotation)
    about = tooltip(label, field.description, map(str, options))
    shared: dict[str, Any] = {"key": key, "bind": "query-params", "help": about}
    if options and isinstance(field.default, str):
        return st.selectbox(label, options, options.index(field.default), **shared)
    if options:
        return st.select_slider(label, options, field.default, **shared)
    low, high = field.metadata[0].ge, field.metadata[1].le
    assert isinstance(field.json_schema_extra, dict)
    number: Any = field.annotation
    return st.slider(label, *map(number, (low, high, field.default, field.json_schema_extra["step"])), **shared)


def _draw() -> int:
    asked = st.query_params.get("draw", "")
    return int(asked) if asked.isdecimal() and len(asked) <= len(str(LAST_DRAW)) else 0


def _reset(shown: Lesson) -> None:
    st.query_params.pop("draw", None)
    for name in shown.changed().keys() - {"draw"}:
        st.session_state[f"{shown.name}.{name}"] = getattr(type(shown)(), name)


def _own_data(shown: Lesson) -> None:
    page, tab = shown.opens

    def prepare() -> None:
        workspace = current()
        if workspace.sources:
            workspace.apply(shown.applied(workspace.recipe))
        if tab:
            workspace.view[TAB_KEYS[page]] = st.session_state[TAB_KEYS[page]] = tab

    where = f"Opens {STOPS[page].title}{f', at {tab}' if tab else ''}."
    if action("Try it on my data", prepare, key="learn:own", icon=":material/open_in_new:", help=where):
        if page in TABS_UNDER and current().sources:
            current().news.append(f"Scroll down: the {tab} tab is open under {TABS_UNDER[page]}.")
        go_to(page)


def _ask(quiz: Quiz) -> None:
    """The answer stays hidden until one is chosen, and then comes into view."""
    with st.container(border=True, gap="xsmall", key="quiz"):
        with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
            st.markdown(f"**{plain(quiz.question)}**", width="content")
            key = f"learn:answer:{quiz.question}"
            answer = st.pills("Your answer", quiz.options, key=key, label_visibility="collapsed")
        if answer:
            mark = ":green[**Right.**]" if answer == quiz.right else f":red[**The answer is: {plain(quiz.right)}.**]"
            st.markdown(f"{mark} {plain(quiz.why)}")
    if answer:
        # The browser runs a script again only when its text changes, so moving a slider scrolls nothing.
        script = f"<script data-answer='{quiz.options.index(answer)}'>setTimeout(() => {_SCROLL_TO_QUIZ}, 100)</script>"
        st.html(script, unsafe_allow_javascript=True)

"""The controls of each smoother in the overlay."""

from functools import partial

import streamlit as st

from core.smoothing.contract import Smoother
from core.smoothing.registry import SMOOTHERS
from core.smoothing.settings import MOST_OVERLAID
from core.smoothing.smooth import Track, suggested
from core.wording import number

from ..controls import action, bound
from ..forms import form
from ..text import plain
from ..workspace import current

_PATH = "smoothing.smoothers"
_TITLES = {kind.name: kind.title for kind in SMOOTHERS}


def overlaid(track: Track) -> tuple[Smoother, ...]:
    """The recipe's smoothers, or else LOESS at its suggested span."""
    return current().recipe.smoothing.smoothers or (_fresh(track, "loess"),)


def editor(track: Track) -> None:
    smoothers = overlaid(track)
    for place, smoother in enumerate(smoothers):
        with st.container(border=True, gap="xsmall"):
            _row(track, smoother, place, removable=len(smoothers) > 1)
    if len(smoothers) < MOST_OVERLAID:
        options = {"options": list(_TITLES), "format_func": _TITLES.get, "index": None, "width": 280}
        add = partial(_choose, track, len(smoothers))
        look = {"placeholder": "Overlay another smoother", "label_visibility": "collapsed"}
        bound(st.selectbox, "Overlay another smoother", None, add, key="add_smoother", **options, **look)


def _fresh(track: Track, kind: str) -> Smoother:
    return suggested(track, SMOOTHERS.parse(kind))


def _splice(track: Track, place: int, *smoothers: Smoother) -> None:
    now = overlaid(track)
    current().change(_PATH, (*now[:place], *smoothers, *now[place + 1 :]))


def _choose(track: Track, place: int, kind: str | None) -> None:
    if kind:
        _splice(track, place, _fresh(track, kind))


def _row(track: Track, smoother: Smoother, place: int, removable: bool) -> None:
    save, key = partial(_splice, track, place), f"smoother:{place}:{smoother.name}"
    amount, field = getattr(smoother, smoother.amount), type(smoother).model_fields[smoother.amount]
    method, slider, buttons = st.columns([3, 5, 3], vertical_alignment="center", gap="medium")
    with method:
        options = {"options": list(_TITLES), "format_func": _TITLES.get, "help": smoother.about()}
        bound(st.selectbox, "Method", smoother.name, partial(_choose, track, place), key=f"method:{place}", **options)
    with slider:
        rungs = smoother.amounts(track.count)
        bound(
            st.select_slider,
            f"{field.title}: smoother to the right",
            amount,
            lambda value: save(smoother.replace(**{smoother.amount: value})),
            key=f"{key}:amount",
            options=sorted({*rungs, amount}, reverse=rungs[0] > rungs[-1]),
            format_func=number,
            help=field.description,
        )
    with buttons, st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
        why = "Choose the amount by cross-validation that allows for autocorrelated noise."
        action("Suggest", lambda: save(suggested(track, smoother)), key=f"{key}:suggest", help=why)
        with st.popover("More", type="tertiary"):
            form(smoother, save, key=key, across=1)
            st.caption(plain(smoother.about()))
        if removable:
            action("Remove", partial(_splice, track, place), key=f"{key}:remove", type="tertiary")
    if smoother.looks_ahead:
        note = "Uses later values, so its latest points will be revised as data arrives."
    else:
        note = "Uses no later value, so it lags behind but is never revised."
    st.caption(note if current().recipe.smoothing.smoothers else f"This span was chosen by cross-validation. {note}")

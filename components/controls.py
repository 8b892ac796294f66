"""Widgets that show a choice and report a change, and hold no state of their own."""

from collections.abc import Callable
from functools import partial
from typing import Any

import streamlit as st

from core.errors import LagwiseError

from .text import plain
from .tooltips import widget_tooltip
from .workspace import current


def bound(
    widget: Callable[..., Any], label: str, value: Any, save: Callable[[Any], object], /, *, key: str, **options: Any
) -> Any:
    """Draw `widget` showing `value`. A change goes to `save`; if that refuses, the reason shows instead."""
    state = st.session_state
    touched: set[str] = state.setdefault("touched", set())
    if key not in state or state[key] != value:
        touched.discard(key)
    # Sent on every run until the user moves it: a widget that mounts after the run which sent its value would start
    # on its own default, and report that as a change. After that, resending would pull at a slider being dragged.
    if key not in touched:
        state[key] = value

    def report() -> None:
        touched.add(key)
        _attempt(key, lambda: save(state[key]))

    widget(label, key=key, on_change=report, **{**options, "help": widget_tooltip(label, options)})
    _show_refusal(key)
    return value


def choice(widget: Callable[..., Any], label: str, path: str, default: Any = None, **options: Any) -> Any:
    """A widget for the recipe's value at a dotted `path`. `default` is shown while that value is None."""
    workspace = current()
    value = workspace.recipe.get(path)
    shown = default if value is None else list(value) if isinstance(value, tuple) else value
    return bound(widget, label, shown, partial(workspace.change, path), key=options.pop("key", path), **options)


def view_choice(widget: Callable[..., Any], label: str, key: str, default: Any, **options: Any) -> Any:
    """A widget for something that changes no result, kept across page switches."""
    view = current().view
    value = view.get(key, default)
    if "options" in options and not isinstance(value, list) and value not in options["options"]:
        value = default
    return bound(widget, label, value, partial(view.__setitem__, key), key=key, **options)


def action(label: str, do: Callable[[], object], *, key: str, **options: Any) -> bool:
    """A button that calls `do` before the page is redrawn, and shows the reason if that is refused."""
    pressed = st.button(label, key=key, on_click=lambda: _attempt(key, do), **options)
    return not _show_refusal(key) and pressed


def _attempt(key: str, do: Callable[[], object]) -> None:
    try:
        do()
    except LagwiseError as error:
        st.session_state[f"refused:{key}"] = str(error)


def _show_refusal(key: str) -> bool:
    if refusal := st.session_state.pop(f"refused:{key}", None):
        st.error(plain(refusal), icon=":material/error:")
    return bool(refusal)

"""A file that could not be opened yet, and what it takes to try again."""

from dataclasses import dataclass
from typing import Any

import streamlit as st

from core.errors import LagwiseError
from core.reading.settings import Reading
from core.recipe import Recipe
from core.source import Source

from ..workspace import current


@dataclass(frozen=True)
class Pending:
    sources: tuple[Source, ...]
    reading: Reading
    new: bool
    """Whether it begins new work, and does not change the work in hand."""
    error: LagwiseError
    beside: tuple[Source, ...]
    """The files that were loaded when it was refused."""


def attempt(sources: tuple[Source, ...], reading: Reading, new: bool) -> None:
    """Read `sources`. If they are refused, the loaded data stays and they wait for an answer."""
    workspace = current()
    dismiss()
    try:
        if new:
            workspace.open(sources, Recipe(reading=reading))
        else:
            workspace.apply(workspace.recipe.replace(reading=reading), sources)
    except LagwiseError as error:
        # Its traceback would keep every table of the failed reading alive.
        error.__context__ = None
        st.session_state.pending = Pending(sources, reading, new, error.with_traceback(None), workspace.sources)


def waiting() -> Pending | None:
    """The file that waits for an answer, unless other data has been opened since."""
    pending: Pending | None = st.session_state.get("pending")
    return pending if pending is not None and pending.beside is current().sources else None


def answer(changes: dict[str, Any]) -> None:
    if pending := waiting():
        attempt(pending.sources, pending.reading.changing(**changes), pending.new)


def dismiss() -> None:
    st.session_state.pop("pending", None)

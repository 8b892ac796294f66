"""Changing the recipe's preparation, and the lists in it."""

import datetime
from collections.abc import Callable
from functools import partial
from typing import Any

import streamlit as st

from components.controls import action
from components.text import plain
from components.workspace import current
from core.dataset import Dataset
from core.errors import LagwiseError

ANY_DATE: dict[str, Any] = {"min_value": datetime.date(1, 1, 1), "max_value": datetime.date.max, "format": "YYYY-MM-DD"}


def change(**steps: object) -> None:
    """Set some steps at once."""
    workspace = current()
    workspace.change("preparation", workspace.recipe.preparation.replace(**steps))


def dates_of(data: Dataset) -> tuple[datetime.date, datetime.date]:
    times = data.frame["time"]
    return times.min().date(), times.max().date()


def adder(label: str, field: str, build: Callable[[], object], key: str | None = None) -> None:
    """A button that adds what `build` makes, from the widgets' values when pressed, to a list of steps."""

    def add() -> None:
        change(**{field: (*getattr(current().recipe.preparation, field), build())})

    action(label, add, key=f"add:{key or field}", icon=":material/add:")


def entered(key: str, what: str) -> Any:
    """The value of a widget that must not be empty."""
    value = st.session_state.get(key)
    if value is None or value == []:
        raise LagwiseError(f"Enter {what} first.")
    return value


def listing(field: str, describe: Callable[[Any], str]) -> None:
    """A list of steps, each with a button that removes it."""
    items = getattr(current().recipe.preparation, field)
    for place, item in enumerate(items):
        with st.container(horizontal=True, vertical_alignment="center"):
            st.markdown(plain(describe(item)))
            remove = partial(change, **{field: items[:place] + items[place + 1 :]})
            action("Remove", remove, key=f"remove:{field}:{place}", type="tertiary", icon=":material/close:")

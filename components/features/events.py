"""The editor of holidays and events. Any page can draw it."""

import re
from functools import cache

import pandas as pd
import streamlit as st

from core.features.event_files import events_from_table, read_events
from core.features.events import event_days
from core.features.occasions import OCCASIONS
from core.reading.read import examine
from core.wording import counted

from ..controls import action, bound, choice
from ..forms import recipe_form
from ..page import guarded
from ..text import plain
from ..workspace import current


def events_editor() -> None:
    """Controls for `recipe.events`: a country, a region, an exchange, shopping days and the user's own events."""
    workspace = current()
    events = workspace.recipe.events
    countries, exchanges, regions = _calendars()
    first, second, third = st.columns(3)
    with first:
        bound(st.selectbox, "Public holidays of", events.country, _set_country, key="events.country", **_of(countries))
    with second:
        own = regions.get(events.country or "", {})
        choice(st.selectbox, "Region", "events.region", disabled=not own, **_of(own, "The whole country"))
    with third:
        choice(st.selectbox, "Stock exchange", "events.exchange", **_of(exchanges))
    titles = {name: title for name, (title, _) in OCCASIONS.items()}
    label = "Shopping and family days"
    choice(st.multiselect, label, "events.occasions", options=list(titles), format_func=titles.get, placeholder="None")
    if events.chosen:
        weekly = ["week_label"] if workspace.panel.timeline.unit == "week" else []
        recipe_form("events", ["before", "after", *weekly])
        with guarded():
            times = pd.DatetimeIndex(workspace.shown.frame["time"])
            names = sorted({*event_days(times, events.replace(left_out=())), *events.left_out})
            hint = f"All {counted(len(names), 'holiday or event', 'holidays and events')} are used"
            choice(st.multiselect, "Leave out", "events.left_out", options=names, placeholder=hint)
    _own_events()


def _of(titles: dict[str, str], empty: str = "None") -> dict[str, object]:
    return {"options": list(titles), "format_func": titles.get, "index": None, "placeholder": empty}


def _set_country(country: str | None) -> None:
    workspace = current()
    workspace.change("events", workspace.recipe.events.replace(country=country, region=None, left_out=()))


@cache
def _calendars() -> tuple[dict[str, str], dict[str, str], dict[str, dict[str, str]]]:
    """The titles of the countries, of the exchanges, and of each country's regions, by code."""
    import holidays
    from holidays.registry import COUNTRIES, FINANCIAL

    def titled(entities: dict[str, tuple[str, ...]]) -> dict[str, str]:
        return {code: re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name) for name, code, *_ in sorted(entities.values())}

    regions = {}
    for country, codes in holidays.list_supported_countries(include_aliases=False).items():
        aliases = holidays.country_holidays(country).get_subdivision_aliases() if codes else {}
        regions[country] = {code: next(iter(aliases.get(code, ())), code) for code in codes}
    return titled(COUNTRIES), titled(FINANCIAL), regions


def _own_events() -> None:
    workspace = current()
    own = workspace.recipe.events.own
    st.markdown("**Your own events**")
    st.caption("Promotions, strikes, closures. Rows with one name share one effect, so list the future dates too.")
    table = pd.DataFrame([event.model_dump() for event in own], columns=["name", "start", "end"])
    edited = st.data_editor(
        table.astype({"name": "string", "start": "datetime64[s]", "end": "datetime64[s]"}),
        key=f"events.own:{hash(own)}",
        num_rows="dynamic",
        hide_index=True,
        column_config={
            "name": st.column_config.TextColumn("Name"),
            "start": st.column_config.DateColumn("First day"),
            "end": st.column_config.DateColumn("Last day, if later"),
        },
    )
    with guarded():
        # Applied by a button, since a change to the recipe would redraw the table under a half-typed row.
        if (typed := events_from_table(edited)) != own:
            label = f"Use {counted(len(typed), 'event')}"
            action(plain(label), lambda: workspace.change("events.own", typed), key="events.use", type="primary")
    upload = st.file_uploader(
        "Or add them from a CSV or Excel file",
        key=f"events.file:{hash(own)}",
        help="A column of names, a column of dates such as 2024-12-31, and optionally one of last days.",
    )
    if upload is not None:
        with guarded():
            order = examine(workspace.sources, workspace.recipe.reading).found.date_order
            if (merged := tuple(dict.fromkeys([*own, *read_events(upload.getvalue(), order)]))) != own:
                workspace.change("events.own", merged)
                st.rerun()

"""Every series at a glance: the table, the small multiples and the map."""

from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
import streamlit as st

from core.charts.panels import map_chart, small_multiples
from core.panels.grid import labels_by_series
from core.panels.overview import Overview
from core.wording import counted

from ..amounts import amounts
from ..chart import download_csv, show_chart
from ..controls import view_choice
from ..navigation import link_to
from ..text import plain
from ..workspace import Workspace
from .running import overview_of

CALL = "from lagwise.core.panels.overview import overview\noverview(data).table"
TILES = 12
ORDERS = {
    "Largest": ("size", False),
    "Smallest": ("size", True),
    "Fastest growing": ("growth", False),
    "Fastest shrinking": ("growth", True),
    "Most seasonal": ("seasonal_strength", False),
    "Most zeros": ("zeros", False),
    "Hardest to forecast": ("forecastability", True),
}
FORECASTABILITY = "The share of its ups and downs that the last value and the last season foretell. Noise scores 0."
TILES_GUIDE = (
    "Each small chart is one series, in the order of the table above.",
    "Each has its own scale unless you give them the same one, so compare shapes and not heights.",
    "Drag across any chart to zoom them all.",
)
MAP_GUIDE = (
    "Each point is a series. Those that lie close together have a similar trend, season, smoothness and noise.",
    "The axes are the two main blends of eight such traits. A point far from the rest deserves a look.",
    "Click a point to open it in the other pages. Of a large panel, 2,000 series are drawn.",
)


def overview_tab(workspace: Workspace) -> None:
    if (view := overview_of(workspace)) is None:
        return
    st.markdown(plain(view.sentence))
    with st.container(horizontal=True, vertical_alignment="bottom"):
        hint = {"placeholder": "A name, a key or a category", "icon": ":material/search:"}
        query = view_choice(st.text_input, "Search", "many:search", "", **hint)
        order = view_choice(st.selectbox, "Show first", "many:order", "Largest", options=list(ORDERS), width=220)
        download_csv("Download the table", view.table.reset_index, "series_overview", type="tertiary")
    table = view.table.assign(place=np.arange(len(view.table)))
    if words := query.casefold().split():
        texts = table.index.str.cat(labels_by_series(workspace.panel), sep=" ", na_rep="").str.casefold()
        table = table[np.all([texts.str.contains(word, regex=False) for word in words], axis=0)]
    table = table.sort_values(ORDERS[order][0], ascending=ORDERS[order][1], kind="stable")
    if table.empty:
        st.info("No series matches. Shorten the search.", icon=":material/search_off:")
    else:
        _table(workspace, view, table, f"many:table:{order}:{query}")
        opened(workspace)
        _tiles(workspace, list(table.index))
    st.subheader("Map of the series", anchor=False)
    pick = partial(_open_point, workspace, list(view.table.index))
    chart = map_chart(view, workspace.shown_name)
    show_chart(chart, "series_map", MAP_GUIDE, CALL, view.table.reset_index, on_select=pick, selection_mode="points")
    opened(workspace)


def opened(workspace: Workspace) -> None:
    """Which series the other pages show, and the way there."""
    with st.container(horizontal=True, vertical_alignment="center"):
        st.caption(
            f"Click a series to open it. The other pages show **{plain(workspace.shown_name)}**.", width="content"
        )
        link_to("explore", "Explore it")
        link_to("forecast", "Forecast it")


def openable(workspace: Workspace, table: pd.DataFrame, names: Sequence[str], key: str, **options: Any) -> None:
    """A table in which a click on a row makes its series the one that the other pages show."""

    def pick() -> None:
        for row, _ in st.session_state[key]["selection"]["cells"]:
            workspace.change("shown_series", names[row])

    st.dataframe(
        table, key=key, on_select=pick, selection_mode="single-cell", hide_index=True, placeholder="", **options
    )


def _table(workspace: Workspace, view: Overview, table: pd.DataFrame, key: str) -> None:
    column, span = st.column_config, view.span.removeprefix("1 ")
    strength = partial(column.ProgressColumn, min_value=0, max_value=1, format="%.2f", color="blue")
    config = {
        "series": column.TextColumn("Series", pinned=True),
        "history": column.LineChartColumn("Recent history", color="gray", width=150),
        "size": amounts("Size", table["size"], help=f"The average over the last {span}."),
        "growth": column.NumberColumn("Growth", format="%+.1f%%", help=f"The last {span} against the {span} before."),
        "seasonal_strength": strength("Season", help="Seasonal strength. It runs high on only two or three cycles."),
        "zeros": column.NumberColumn("Zeros", format="%.0f%%", help="From 24% on, a series counts as intermittent."),
        "forecastability": strength("Forecastability", help=FORECASTABILITY),
        "count": column.NumberColumn("Values", format="%,d"),
    }
    sparks = [row[~np.isnan(row)] for row in view.sparks[table["place"]]]
    shown = table.assign(history=sparks, growth=100 * table["growth"], zeros=100 * table["zeros"]).reset_index()
    openable(workspace, shown[list(config)], list(table.index), key, column_config=config)


def _tiles(workspace: Workspace, names: list[str]) -> None:
    pages = -(-len(names) // TILES)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        st.subheader("Side by side", anchor=False)
        same = view_choice(st.toggle, "Same scale", "many:same_scale", False)
        workspace.view["many:page"] = page = min(workspace.view.get("many:page") or 1, pages)
        if pages > 1:
            label = f"Page, of {pages:,}"
            view_choice(st.number_input, label, "many:page", 1, min_value=1, max_value=pages, width=150)
    chosen = names[(page - 1) * TILES : page * TILES]
    call = f"data.series(name)  # for each of {counted(len(chosen), 'name')}"
    show_chart(small_multiples(workspace.panel, chosen, same), "small_multiples", TILES_GUIDE, call)


def _open_point(workspace: Workspace, names: list[str]) -> None:
    for point in st.session_state["chart:series_map"]["selection"]["points"][:1]:
        workspace.change("shown_series", names[int(np.ravel(point["customdata"])[0])])

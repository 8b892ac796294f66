"""The pages, in order."""

from dataclasses import dataclass
from pathlib import Path

import streamlit as st

_FOLDER = Path(__file__).resolve().parents[1] / "pages"
ICON = Path(__file__).with_name("icon.svg")
"""A file, because the browser would fetch a Material icon for its tab from Google."""


@dataclass(frozen=True)
class Stop:
    name: str
    title: str
    icon: str

    @property
    def page(self) -> st.Page:
        return st.Page(
            _FOLDER / f"{self.name}.py", title=self.title, icon=f":material/{self.icon}:", url_path=self.name
        )


STEPS = (
    Stop("data", "Data", "upload_file"),
    Stop("prepare", "Prepare", "tune"),
    Stop("explore", "Explore", "query_stats"),
    Stop("smooth", "Smooth", "gesture"),
    Stop("features", "Features", "table_chart"),
    Stop("compare", "Compare", "leaderboard"),
    Stop("forecast", "Forecast", "trending_up"),
)
APART = (
    Stop("patterns", "Patterns", "pattern"),
    Stop("many_series", "Many series", "stacked_line_chart"),
    Stop("learn", "Learn", "school"),
)
STOPS = {stop.name: stop for stop in (*STEPS, *APART)}


def go_to(name: str) -> None:
    st.switch_page(STOPS[name].page)


def link_to(name: str, label: str) -> None:
    st.page_link(STOPS[name].page, label=label, icon=":material/arrow_forward:")


def menu() -> st.Page:
    """Draw the menu, and return the page asked for."""
    # A default page loses its own path, so the default is a hidden page that leads to /data.
    home = st.Page(lambda: go_to("data"), title="Lagwise", url_path="home", default=True, visibility="hidden")
    first, *between, last = (stop.page for stop in STEPS)
    groups = {"": [home, first], "Optional steps": between, "Result": [last], "More": [stop.page for stop in APART]}
    return st.navigation(groups, expanded=True)

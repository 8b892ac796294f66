"""The tab on series that fall into step."""

from functools import partial

import streamlit as st

from core.charts.likeness import topology_chart
from core.patterns.topology import FEWEST, MOST_MEMBERS, candidates, members_of, topology_work

from ..chart import show_chart
from ..controls import bound, choice
from ..forms import recipe_form
from ..page import open_sample, section
from ..progress import wait
from ..text import plain
from ..workspace import current
from .state import CALL, open_tab

TITLE = "Topology"
PATH = "patterns.topology"
GUIDE = (
    "In each window the signals are points, the closer the more they correlate. Amplitude is how spread out they are.",
    "It is 1 or more while each goes its own way, and falls towards 0 as they fall into step: yellow is onset, red is "
    "synchronised.",
    "Entropy and points describe the clusters (dimension 0), loops (1) and voids (2) of the Vietoris–Rips filtration.",
)


def topology_tab() -> None:
    _analysis()
    about = "Twelve simulated oscillators that fall into step. Your own work stays under Saved work."
    if current().sources[0].name != "oscillators.csv":
        st.button(
            "Open the simulated oscillators", key="oscillators", on_click=_open, help=about, icon=":material/waves:"
        )


def _open() -> None:
    open_sample("oscillators")
    open_tab(TITLE)


@section
def _analysis() -> None:
    workspace = current()
    panel, shown, settings = workspace.panel, workspace.shown_name, workspace.recipe.patterns.topology
    names = candidates(panel, shown, settings)[1]
    if len(names) < FEWEST and not settings.across_columns:
        st.write(f"This finds when several signals fall into step, so it needs {FEWEST} or more series or columns.")
        return
    result = st.container()
    recipe_form(PATH, ["window", "stride", "onset", "synchronised"], across=4)
    with st.expander("What to compare"):
        if settings.across_columns or (len(panel.rows) >= FEWEST and len(panel.columns()) + 1 >= FEWEST):
            choice(st.toggle, "The columns of the series shown, instead of the series", f"{PATH}.across_columns")
        save, limits = partial(workspace.change, f"{PATH}.members"), {"options": names, "max_selections": MOST_MEMBERS}
        bound(st.multiselect, "Signals", members_of(panel, shown, settings), save, key="members", **limits)
    with result:
        if (topology := wait("topology", topology_work(panel, shown, settings), "Sliding the window")) is None:
            return
        st.markdown(plain(topology.headline))
        chart = topology_chart(topology, panel.about.time_name)
        show_chart(chart, "topology", GUIDE, f"{CALL}.topology.table", data=lambda: topology.table)
        window, stride = (panel.timeline.span(steps) for steps in (topology.window, topology.stride))
        count = topology.signals.shape[1]
        st.caption(f"Windows of {window}, every {stride}, drawn at their ends; {count} of {len(names):,} signals.")

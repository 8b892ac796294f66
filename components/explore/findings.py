"""The series, and the ranked findings."""

from functools import partial

import streamlit as st

from core.charts.series import findings_chart
from core.diagnostics.decompose import Decomposition
from core.diagnostics.findings import Finding, findings
from core.diagnostics.giveaways import giveaways

from ..controls import action
from ..date_range import ranged_chart
from ..page import section
from ..text import plain
from ..workspace import current
from .state import decomposition, open_tab

GUIDE = (
    "The grey line is your data. The blue line, if there is one, is its trend.",
    "Red dots are outliers, dotted lines are level shifts, and orange rings are gaps that were filled in.",
    "Drag across the chart, or move the date slider, to see a stretch in full detail.",
)
# Each topic's icon, and the tab and picture that hold its evidence. Marks on the chart need none.
_TOPICS = {
    "trend": ("trending_up", "Decomposition", None),
    "course": ("show_chart", "Stationarity", None),
    "season": ("cycle", "Pictures", "Seasonal plot"),
    "swings": ("airwave", "Pictures", "Rolling mean and spread"),
    "shift": ("stairs_2", "Pictures", "Rolling mean and spread"),
    "outliers": ("scatter_plot", "Decomposition", None),
    "gaps": ("more_horiz", "Decomposition", None),
    "intermittency": ("bar_chart", "Pictures", "Distribution"),
    "foresight": ("visibility", "Autocorrelation", None),
    "nothing": ("blur_on", "Autocorrelation", None),
}


def findings_tab() -> None:
    split = decomposition()
    with st.spinner("Looking for patterns", show_time=True):
        found = findings(split, current().recipe.preparation.outlier_limit)
    st.markdown(plain(" ".join(f"{finding.headline}." for finding in found[:3])))
    _chart(split, found)
    giveaway_warnings()
    for start in range(0, len(found), 2):
        for column, finding in zip(st.columns(2), found[start : start + 2], strict=False):
            with column.container(border=True, height="stretch", gap="xsmall"):
                _card(finding)


def giveaway_warnings() -> None:
    workspace = current()
    for giveaway in giveaways(workspace.shown):
        known = set(giveaway.columns) & set(workspace.shown.columns("known"))
        advice = (
            "A column marked as known ahead would give the answer away. Make it past-only on the Data page."
            if known
            else "Keep such columns past-only, as they are now, or they would give the answer away."
        )
        st.warning(plain(f"{giveaway.message} {advice}"), icon=":material/warning:")


@section
def _chart(split: Decomposition, found: tuple[Finding, ...]) -> None:
    draw, call = partial(findings_chart, split, found), "core.explore(data).findings"
    ranged_chart(draw, split.subject.times, "series", GUIDE, call, data=lambda: split.table)


def _card(finding: Finding) -> None:
    workspace, (icon, tab, picture) = current(), _TOPICS[finding.topic]
    st.markdown(f":material/{icon}: **{plain(finding.headline)}**  \n{plain(finding.detail)}")
    with st.container(horizontal=True, vertical_alignment="center"):
        if step := finding.step:
            done = workspace.recipe.get(step.path) == step.value
            apply = partial(workspace.change, step.path, step.value)
            tick = ":material/check:" if done else None
            action(plain(step.label), apply, key=f"step:{finding.topic}", disabled=done, icon=tick)
        view = {"picture": picture, "picture_period": finding.period} if picture else {}
        key = f"evidence:{finding.topic}:{finding.period}"
        action("See the evidence", partial(open_tab, tab, **view), key=key, type="tertiary", icon=":material/search:")

"""How fast a fit goes stale, and how often to retrain."""

import streamlit as st

from core.charts.outlook import ageing_chart
from core.forecasting.ageing import ageing_work
from core.forecasting.forecast import Forecast
from core.wording import counted

from ..chart import show_chart
from ..progress import wait
from ..text import plain
from ..workspace import Workspace

GUIDE = (
    "The model was fitted at several past dates, and each fit was left to run on with no new data.",
    "Each point is the typical miss on the same dates, from fits of that age.",
    "Retrain before the line stays above the dashed one. A flat line means that new data changes little.",
)


def ageing(workspace: Workspace, result: Forecast) -> None:
    work = ageing_work(workspace.panel, workspace.recipe, workspace.shown_name)
    if (found := wait("ageing", work, "Refitting at past dates")) is not None:
        st.write(plain(found.sentence))
        show_chart(ageing_chart(found), "ageing", GUIDE, "core.outlook(data, recipe=recipe).ageing().table")
        st.caption(f"Each point rests on the same {counted(found.tested, 'recent value')}, so read it as a guide.")

"""Why this number: the parts over time, and a waterfall for one date."""

import streamlit as st

from core.charts.outlook import parts_chart, waterfall_chart
from core.forecasting.forecast import Forecast
from core.forecasting.parts import ESTIMATED, explain
from core.forecasting.tables import step_labels

from ..chart import show_chart
from ..controls import view_choice
from ..text import plain
from ..workspace import Workspace

CALL = "core.outlook(data, recipe=recipe).parts()"
WATERFALL = (
    "Start at the top bar, then follow each part as it adds or takes away.",
    "The bottom bar is the forecast. The parts add up to it exactly.",
    "Parts say how the model reached its number, not what causes what.",
)
OVER_TIME = (
    "Each panel is one part of the forecast, in your data's units and on a scale of its own.",
    "Grey is the history as the model sees it, and blue is the forecast.",
    "A part that never moves, such as a fixed level, shows in the waterfall alone.",
)
MOST_DATES = 2_000


def why(workspace: Workspace, result: Forecast) -> None:
    explanation, timeline = explain(result), result.data.timeline
    times = explanation.ahead.index
    if len(times) > MOST_DATES:
        workspace.view["why_ahead"] = min(workspace.view.get("why_ahead", 1), len(times))
        step = view_choice(st.number_input, "Steps ahead", "why_ahead", 1, min_value=1, max_value=len(times)) - 1
    else:
        labels = step_labels(times, timeline)
        dates = {"options": range(len(times)), "format_func": labels.__getitem__, "width": 260}
        step = view_choice(st.selectbox, "Date", "why_step", 0, **dates)
    st.write(plain(explanation.sentence(step, timeline.label(times[step]))))
    if explanation.estimated:
        st.caption(ESTIMATED)
    show_chart(
        waterfall_chart(explanation, step, result.data.target),
        "waterfall",
        WATERFALL,
        CALL,
        explanation.ahead.reset_index,
    )
    show_chart(
        parts_chart(explanation, result.data.about.time_name), "parts", OVER_TIME, CALL, explanation.table.reset_index
    )

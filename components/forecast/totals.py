"""Totals by calendar period, and the chance of passing a number."""

import calendar

import streamlit as st

from core.charts.outlook import totals_chart
from core.forecasting.forecast import Forecast
from core.forecasting.headline import step_name
from core.forecasting.measures import MEASURES, measure_for
from core.forecasting.tables import chance, printed_totals
from core.forecasting.totals import chance_above, period_for, periods_for
from core.wording import number

from ..chart import show_chart
from ..controls import bound, choice, view_choice
from ..progress import kept
from ..workspace import Workspace
from .overview import show_printed

GUIDE = (
    "Each period shows its forecast. The one under way includes the actual values so far.",
    "Ranges come from simulated futures. Good and bad steps partly cancel, so they are not sums of the bands.",
    "Add up flows, such as sales. For a level, such as a price, use the average or the end value.",
)


def totals(workspace: Workspace, result: Forecast) -> None:
    settings, timeline = workspace.recipe.forecasting, result.data.timeline
    by, measure = period_for(timeline, result.horizon, settings.totals), measure_for(workspace.panel, settings.totals)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        periods = {"options": periods_for(timeline), "format_func": str.capitalize}
        bound(
            st.selectbox, "By", by, lambda by: workspace.change("forecasting.totals.by", by), key="totals_by", **periods
        )
        choice(
            st.selectbox, "As", "forecasting.totals.measure", measure, options=list(MEASURES), format_func=MEASURES.get
        )
        empty = {"value": None, "placeholder": "Type a number", "format": "%.15g", "step": 1.0}
        threshold = choice(st.number_input, "Chance of passing", "forecasting.totals.threshold", **empty)
        with st.popover("More"):
            months = {"options": range(1, 13), "format_func": calendar.month_name.__getitem__}
            choice(st.selectbox, "Fiscal year starts in", "preparation.fiscal_start", key="totals_fiscal", **months)
            drawn = view_choice(st.toggle, "Draw the totals as a chart", "totals_chart", False)
    if threshold is not None:
        whole, any_step = chance_above(result.one(), measure, threshold)
        st.write(
            f"The chance that the {MEASURES[measure].lower()} of the whole {timeline.span(result.horizon)} is above "
            f"{number(threshold, 9)} is **{chance(whole)}**. The chance that any one {step_name(timeline)} is above it "
            f"is **{chance(any_step)}**. The table gives it for each {by}."
        )
    table = kept("totals", lambda: result.totals(by=by, measure=measure))
    show_printed(printed_totals(table))
    if drawn:
        chart = totals_chart(table, settings.range_level, result.data.target)
        show_chart(chart, "totals", GUIDE, f'core.outlook(data, recipe=recipe).totals(by="{by}")', lambda: table)

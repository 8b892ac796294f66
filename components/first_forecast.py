"""The forecast that the Data page shows unasked."""

import math

import streamlit as st

from core.charts.forecast import fan_chart
from core.forecasting.forecast import Forecast, forecast_work
from core.forecasting.settings import Forecasting
from core.running.tasks import Priority
from core.wording import number

from .chart import show_chart
from .progress import wait
from .text import plain
from .workspace import Workspace

GUIDE = (
    "The grey line is your data, and the blue line is the forecast.",
    "The darker band should hold 8 in 10 future values, and the paler one 19 in 20.",
    "The Compare page tests this forecast on your own history.",
)


def first_forecast(workspace: Workspace) -> None:
    """The shown series' forecast by `auto`, whichever model the other pages have moved on to."""
    recipe = workspace.recipe.replace(forecasting=Forecasting())
    result = wait("first", forecast_work(workspace.shown, recipe), "Forecasting", Priority.FIRST_FORECAST)
    if result is not None:
        st.markdown(plain(_meaning(result)))
        show_chart(fan_chart(result, height=340), "first_forecast", GUIDE, "core.forecast(data)")
        st.caption(plain(" ".join([result.description.rstrip(".") + ".", *result.notes])))


def _meaning(result: Forecast) -> str:
    timeline, last = result.data.timeline, result.table.iloc[-1]
    width = last["hi_80"] - last["lo_80"]
    # Digits beyond the second of the band's width would claim a precision that the forecast lacks.
    places = 1 - math.floor(math.log10(width)) if width > 1e-9 * abs(last["forecast"]) else 12
    point, low, high = (number(round(last[name], places), 6) for name in ("forecast", "lo_80", "hi_80"))
    return f"Expect about {point} for {timeline.label(last['time'])}, with an 80% chance of {low} to {high}."

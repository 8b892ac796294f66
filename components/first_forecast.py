"""The forecast that the Data page shows unasked."""

import streamlit as st

from core.charts.forecast import fan_chart
from core.forecasting.forecast import forecast_work
from core.running.tasks import Priority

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
    recipe = workspace.recipe.set("forecasting.model", None)
    result = wait("first", forecast_work(workspace.shown, recipe), "Forecasting", Priority.FIRST_FORECAST)
    if result is not None:
        show_chart(fan_chart(result), "first_forecast", GUIDE, "core.forecast(data)")
        st.caption(plain(" ".join([result.description, *result.notes])))

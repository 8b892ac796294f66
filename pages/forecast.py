"""The forecast: explain it, adjust it and hand it over."""

import streamlit as st

from components.chart import download_csv, show_chart
from components.controls import choice
from components.first_forecast import GUIDE
from components.page import begin
from components.progress import wait
from core.charts.forecast import fan_chart
from core.forecasting.forecast import forecast_work
from core.inputs import horizon_of

workspace = begin("forecast")
choice(st.number_input, "Horizon", "horizon", horizon_of(workspace.panel, workspace.recipe), min_value=1)
result = wait("forecast", forecast_work(workspace.panel, workspace.recipe, workspace.shown_name), "Forecasting")
if result is not None:
    show_chart(fan_chart(result), "forecast", GUIDE, "core.forecast(data)")
    st.dataframe(result.table, hide_index=True)
    download_csv("Download CSV", lambda: result.table, "forecast")

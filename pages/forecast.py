"""The forecast: explain it, adjust it and hand it over."""

import streamlit as st

from components.forecast.adjust import adjust
from components.forecast.ageing import ageing
from components.forecast.choices import choices
from components.forecast.downloads import downloads
from components.forecast.holidays import holidays
from components.forecast.overview import overview, table, track_record
from components.forecast.roll import alert, roll_forward
from components.forecast.scenarios import scenarios
from components.forecast.totals import totals
from components.forecast.why import why
from components.page import begin, guarded
from components.progress import kept, wait
from core.forecasting.forecast import chosen_model, forecast_work
from core.models.deep.weights import lacking
from core.running.tasks import Priority

TABS = {
    "Totals": totals,
    "Table": table,
    "Why this number": why,
    "Scenarios": scenarios,
    "Holidays": holidays,
    "Adjust": adjust,
    "Ageing": ageing,
    "Roll forward": roll_forward,
}

workspace, result = begin("forecast"), None
choices(workspace)
with st.container(), guarded():
    if not lacking([model := chosen_model(workspace.recipe)]):
        urgency = Priority.FIRST_FORECAST if model.name == "auto" else Priority.FORECAST
        work = forecast_work(workspace.panel, workspace.recipe, workspace.shown_name)
        if (fresh := wait("forecast", work, "Forecasting", urgency)) is not None:
            result = kept("forecast", lambda: fresh)
    alert(workspace)
if result is not None:
    record_place = overview(workspace, result)
    downloads(workspace, workspace.shown_name)
    for tab, draw in zip(st.tabs(list(TABS), key="forecast_tab", on_change="rerun"), TABS.values(), strict=True):
        if tab.open:
            with tab, guarded():
                draw(workspace, result)
    # Last, since the backtests take longer than all the rest.
    with record_place:
        track_record(workspace)
elif workspace.panel.columns("known"):
    # A scenario can be what stopped the forecast, so its controls stay within reach.
    scenarios(workspace, None)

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

TABS_OF_A_TOTAL = {"Totals": totals, "Table": table, "Why this number": why}
TABS = TABS_OF_A_TOTAL | {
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
        work = forecast_work(workspace.panel, workspace.recipe, workspace.forecast_name)
        if (fresh := wait("forecast", work, "Forecasting", urgency)) is not None:
            result = kept("forecast", lambda: fresh)
    alert(workspace)
if result is not None:
    record_place = overview(workspace, result)
    is_total = workspace.shows_total
    downloads(workspace, None if is_total else workspace.shown_name)
    tabs = TABS_OF_A_TOTAL if is_total else TABS
    for tab, draw in zip(st.tabs(list(tabs), key="forecast_tab", on_change="rerun"), tabs.values(), strict=True):
        if tab.open:
            with tab, guarded():
                draw(workspace, result)
    # Last, since the backtests take longer than all the rest.
    with record_place:
        if is_total:
            st.write(
                "To test the totals, see Accuracy by level on the Many series page. To adjust one, pick its series."
            )
        else:
            track_record(workspace)
elif workspace.panel.columns("known"):
    # A scenario can be what stopped the forecast, so its controls stay within reach.
    scenarios(workspace, None)

"""The Anomalies tab."""

from functools import partial

import streamlit as st

from core.charts.patterns import anomalies_chart
from core.features.kinds.patterns import Anomaly
from core.patterns.anomalies import Anomalies, forecast_work, remainder_work

from ..chart import download_csv
from ..controls import choice
from ..date_range import ranged_chart
from ..forms import recipe_form
from ..page import section
from ..progress import wait
from ..text import plain
from ..workspace import current
from .state import CALL, found, offer_feature, show_table

PATH = "patterns.anomalies"
LONGEST_IN_PLACE = 100_000
MOST_ROWS = 200
GUIDE = (
    "The blue band is the range in which a value would be no surprise. Red dots are outside it.",
    "By the remainder, a value is judged by its season and both its neighbours; by forecasts, by its past alone.",
    "The band is wide enough for ordinary noise to stay inside it all through a series of this length.",
)
_JUDGES = {False: "The seasonal remainder", True: "Forecast bands"}


@section
def anomalies_tab() -> None:
    options = {"options": list(_JUDGES), "format_func": _JUDGES.get, "required": True}
    judge, sensitivity = st.columns(2)
    with judge:
        from_forecasts = choice(st.segmented_control, "Judge by", f"{PATH}.from_forecasts", **options)
    with sensitivity:
        recipe_form(PATH, ["sensitivity"], across=2)
    if from_forecasts:
        recipe_form(PATH, ["model", "forecasts", "steps"], across=3)
    if (judged := _judged(from_forecasts)) is None:
        return
    st.markdown(plain(judged.headline))
    draw, table = partial(anomalies_chart, judged, found().subject), judged.table
    ranged_chart(draw, judged.times, "anomalies", GUIDE, f"{CALL}.anomalies.table")
    if table.empty:
        return
    titles = {"time": "Time", "value": "Value", "expected": "Expected", "surprise": "Times the limit"}
    show_table(table[:MOST_ROWS], titles | {"steps": "Steps in a row"}, surprise="%.1f")
    with st.container(horizontal=True):
        about = "The feature reads the past alone, so its flags can differ from these."
        offer_feature("Add an anomaly flag as a feature", Anomaly(), about)
        download_csv("All anomalies", lambda: table, "anomaly_list")


def _judged(from_forecasts: bool) -> Anomalies | None:
    workspace = current()
    if from_forecasts:
        return wait("anomalies", forecast_work(workspace.shown, workspace.recipe), "Forecasting from earlier dates")
    if workspace.shown.length > LONGEST_IN_PLACE:
        return wait("anomalies", remainder_work(workspace.shown, workspace.recipe), "Looking for anomalies")
    with st.spinner("Looking for anomalies", show_time=True):
        return found().anomalies

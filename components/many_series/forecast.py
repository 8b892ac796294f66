"""Every series' forecast, with totals that add up, as one export."""

from functools import partial

import pandas as pd
import streamlit as st

from core.charts.forecast import fan_chart
from core.forecasting.forecast import Forecast, chosen_model, forecast_work
from core.forecasting.headline import headline, model_choice
from core.models.deep.weights import lacking
from core.panels.coherent import Coherent
from core.panels.fallbacks import fallbacks
from core.wording import counted

from ..amounts import amounts
from ..chart import show_chart
from ..compare.picker import model_picker
from ..controls import view_choice
from ..forecast.choices import horizon_input
from ..forecast.downloads import downloads
from ..text import plain
from ..workspace import Workspace
from .hierarchy import accuracy, hierarchy_choices
from .running import is_small, on_request

GUIDE = (
    "The grey line is the history, and the blue line is the forecast.",
    "With totals, each total is exactly the sum of its series at every step.",
    "Bands do not add up, since the series' misses partly cancel. A total's band comes from its own history.",
)
MOST_NOTES = 5
MOST_STEPS = 60


def forecast_tab(workspace: Workspace) -> None:
    model, horizon, method = st.columns([3, 2, 4])
    notices, pick = st.container(), partial(workspace.change, "forecasting.model")
    with model:
        model_picker(chosen_model(workspace.recipe), pick, key="many:model", notices=notices)
    with horizon:
        horizon_input(workspace, "many:horizon")
    with st.container():
        hierarchy_choices(workspace, method)
    if lacking([chosen_model(workspace.recipe)]):
        return
    with st.container():
        work, count = partial(forecast_work, workspace.panel, workspace.recipe), len(workspace.panel.rows)
        button, doing = f"Forecast all {count:,} series", f"Forecasting {count:,} series"
        result = on_request(workspace, "forecast", work, button, doing, is_small(workspace))
    if result is None:
        return
    _chart(result)
    downloads(workspace)
    _failures(result)
    _table(result)
    if isinstance(result, Coherent):
        accuracy(workspace)


def _chart(result: Forecast) -> None:
    names = list(result.rows)
    sentence, picker = st.columns([3, 1], vertical_alignment="center")
    with picker:
        key = f"many:drawn:{isinstance(result, Coherent)}"
        name = view_choice(st.selectbox, "Series", key, names[0], options=names, label_visibility="collapsed")
    sentence.markdown(f"**{plain(headline(result, name))}**")
    chart = fan_chart(result, name, last_year=True, height=320)
    show_chart(chart, "all_forecasts", GUIDE, "core.forecast(data, recipe=recipe)", lambda: result.table)
    notes = result.run.fits.loc[result.run.fits["series"] == name, "notes"].iloc[0]
    st.caption(plain(" ".join([model_choice(result), *notes[-MOST_NOTES:]])))


def _failures(result: Forecast) -> None:
    spare, lost = fallbacks(result.run), result.run.failures
    rows = [(name, "Seasonal naive", why) for name, why in spare.items()]
    rows += [(name, "None", why) for name, why in zip(lost["series"], lost["failure"], strict=True)]
    if rows:
        count = counted(len(rows), "series", "series")
        st.warning(f"The model failed on {count}. Exports mark each fallback.", icon=":material/warning:")
        st.dataframe(pd.DataFrame(rows, columns=["Series", "Fallback", "Reason"]), hide_index=True)


def _table(result: Forecast) -> None:
    table = result.by_series(MOST_STEPS)
    usual = table.iloc[:, 2]
    config = {name: amounts(name, usual) for name in table.columns[1:]}
    st.dataframe(table, hide_index=True, column_config={"Series": st.column_config.TextColumn(pinned=True), **config})

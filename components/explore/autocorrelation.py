"""The Autocorrelation tab."""

from functools import partial

import streamlit as st

from core.charts.correlation import correlogram_chart
from core.diagnostics.correlation import acf, lag_count, pacf, reading
from core.diagnostics.orders import suggest_orders
from core.errors import LagwiseError

from ..chart import show_chart
from ..compare.state import add_to_comparison
from ..controls import action, view_choice
from ..forms import recipe_form
from ..navigation import go_to
from ..page import section
from ..text import plain
from ..workspace import current
from .state import decomposition, subject

ACF_GUIDE = (
    "Each bar is the correlation between the series and itself that many steps earlier.",
    "Bars inside the grey band could be chance; about one in twenty will poke out anyway.",
    "A slow decline means a trend, and peaks at regular lags mean a season.",
)
PACF_GUIDE = (
    "Each bar is what that lag adds, once all the shorter lags are allowed for.",
    "If the bars stop after lag p while the ACF fades, the last p values explain the series: AR(p).",
    "If it is the ACF that stops, after lag q, the last q surprises do: MA(q).",
)


@section
def autocorrelation_tab() -> None:
    series = subject()
    if len(series) < 3 or not series.varies:
        raise LagwiseError("Autocorrelation needs three or more values that differ. Open a longer or livelier series.")
    split = decomposition()
    with st.spinner("Reading the correlations"):
        suggestion = suggest_orders(split)
    values = series.values
    left, right = st.columns([2, 1], vertical_alignment="bottom")
    if suggestion and suggestion.preparation:
        with left:
            views = ["As it is", "Made stationary"]
            if (
                view_choice(st.segmented_control, "Series", "acf_of", views[0], options=views, required=True)
                != views[0]
            ):
                values = suggestion.values
    with right:
        recipe_form("exploration", ["lags"], across=1)
    lags = lag_count(len(values), series.periods, current().recipe.exploration.lags)
    plain_acf = acf(values, lags)
    st.markdown(plain(reading(plain_acf, series.periods)))
    left, right = st.columns(2)
    with left:
        show_chart(correlogram_chart(plain_acf, "ACF", series.periods), "acf", ACF_GUIDE, "core.explore(data).acf")
    with right:
        chart = correlogram_chart(pacf(values, lags), "PACF", series.periods)
        show_chart(chart, "pacf", PACF_GUIDE, "core.explore(data).pacf")
    if suggestion:
        with st.container(border=True):
            after = [f"Read after {suggestion.preparation}."] if suggestion.preparation else []
            st.markdown(
                f"**They suggest {plain(suggestion.name)}**  \n{plain(' '.join([*after, *suggestion.reasons]))}"
            )
            if suggestion.logged and not current().recipe.preparation.log:
                st.caption("The models see logs only if you choose a log scale, under Findings or on Prepare.")
            send = partial(add_to_comparison, {"kind": "arima", **suggestion.orders})
            if action("Test it on Compare", send, key="send_orders", icon=":material/leaderboard:"):
                go_to("compare")

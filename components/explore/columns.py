"""The Other columns tab."""

import pandas as pd
import streamlit as st

from core.charts.correlation import lag_bars
from core.charts.shape import scatter_chart
from core.diagnostics.giveaways import giveaways, numeric_columns
from core.diagnostics.relations import Relation, column_values, ranked_columns, relate
from core.diagnostics.stationarity import p_text
from core.diagnostics.subject import Subject

from ..chart import show_chart
from ..controls import view_choice
from ..page import guarded, section
from ..text import plain
from ..workspace import current
from .findings import giveaway_warnings
from .state import subject

SCATTER_GUIDE = (
    "Each dot is one time: the column's value across, and the target's up.",
    "The blue curve is the target's typical value, which can bend where a correlation can't.",
    "Two series that share a trend or a season look linked here even if they aren't. The chart beside it is stricter.",
)
LAGS_GUIDE = (
    "Both series are prewhitened: trend, season and memory are removed, so only surprises are compared.",
    "A bar right of zero means that the column moves first, which can help a forecast. Left of zero, it follows.",
    "Bars inside the grey band could be chance.",
)
_CALL = (
    "from lagwise.core.diagnostics.relations import relate\n"
    "relate(core.prepare(data), core.explore(data).subject, {!r})"
)


@section
def columns_tab() -> None:
    data, series = current().shown, subject()
    if not numeric_columns(data):
        st.info("This data has no other column of numbers to compare with.", icon=":material/info:")
        return
    giveaway_warnings()
    ranked = ranked_columns(data)
    labels = {name: name if pd.isna(r) else f"{name} (correlation {r:.2f})" for name, r in ranked.items()}
    options = {"options": list(labels), "format_func": labels.get, "width": 480}
    flagged = {name for giveaway in giveaways(data) for name in giveaway.columns}
    first = min(labels, key=flagged.__contains__)
    column = view_choice(st.selectbox, "Column, closest first", "other_column", first, **options)
    headline = st.container()
    left, right = st.columns(2)
    with left:
        chart = scatter_chart(column_values(data, series, column), series.actual, column, series.name)
        show_chart(chart, "scatter", SCATTER_GUIDE, _CALL.format(column))
    relation = None
    with right, guarded():
        relation = relate(data, series, column)
        marked = [] if relation.strongest is None else [relation.strongest]
        name = "Correlation"
        chart = lag_bars(relation.lags, relation.correlations, relation.band, name, marked, "Strongest lag", 340)
        show_chart(chart, "cross_correlation", LAGS_GUIDE, _CALL.format(column))
    if relation:
        headline.markdown(plain(relation.reading))
        _granger(relation, series)


def _granger(relation: Relation, series: Subject) -> None:
    st.subheader("Granger tests", anchor=False)
    column, target = f"'{relation.column}'", f"'{series.name}'"
    forward, reverse = ("helps" if relation.helps(way) else "does not clearly help" for way in ("forward", "reverse"))
    st.markdown(
        plain(
            f"The past of {column} {forward} to forecast {target}. The past of {target} {reverse} to forecast {column}."
        )
    )
    tests = relation.granger
    table = {
        "Past used": [series.timeline.span(lags) for lags in tests["lags"]],
        "Column → target, p-value": [p_text(p) for p in tests["forward"]],
        "Target → column, p-value": [p_text(p) for p in tests["reverse"]],
    }
    st.dataframe(table, hide_index=True)
    st.caption(
        "Null hypothesis: the other series' past adds nothing to a series' own. The verdict allows for the "
        "number of rows tried. Helping to forecast is not the same as causing."
    )

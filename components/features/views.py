"""The table, and one feature at a time."""

from functools import partial

import streamlit as st

from core.charts.features import against_target, over_time, ranked_bars, reach_chart
from core.features.build import build_features
from core.features.overview import Overview
from core.inputs import horizon_of
from core.timeline.clock import DAY
from core.wording import counted

from ..chart import download_csv, show_chart
from ..controls import view_choice
from ..text import plain
from ..workspace import current
from .state import judge, with_periods


def _call() -> str:
    workspace = current()
    horizon = horizon_of(workspace.shown, workspace.recipe)
    recipe = f"recipe.replace(periods={[float(period) for period in with_periods().periods or ()]})"
    return f'table = core.build_features(data, {horizon}, recipe={recipe}, style="{judge().style}")'


def table_view(view: Overview) -> None:
    workspace = current()
    data, recipe = workspace.shown, with_periods()
    pattern = "YYYY-MM-DD" if data.timeline.seconds >= DAY else "YYYY-MM-DD HH:mm:ss"
    rows = view.latest.iloc[::-1]
    config = {
        "time": st.column_config.DatetimeColumn(data.about.time_name, format=pattern, pinned=True),
        "target": st.column_config.NumberColumn(data.target, pinned=True),
    }
    st.dataframe(rows, hide_index=True, height=min(318, 38 + 35 * len(rows)), column_config=config)
    with st.container(horizontal=True, vertical_alignment="center"):
        whole = partial(build_features, workspace.panel, horizon_of(data, recipe), recipe, judge().style)
        download_csv("Download the table", whole, "features")
        st.caption(
            f"The latest {counted(len(rows), 'row')} are shown. The file has all {len(workspace.panel.frame):,}."
        )
    if len(strongest := view.correlations):
        guide = (
            f"The features that rise and fall most closely with {data.target}, from −1 to 1.",
            "A feature with a curved or repeating effect, such as the hour, can score near 0 and still matter.",
            "What helps tests the features in a model, on dates that it has not seen.",
        )
        chart = ranked_bars(strongest.index[:10], strongest[:10], f"Rank correlation with {data.target}")
        call = f'{_call()}\ntable.iloc[:, 3:].corrwith(table["target"], method="spearman")'
        show_chart(chart, "feature_correlations", guide, call)


def one_feature(view: Overview) -> None:
    data, names = current().shown, list(view.entries)
    first = next(iter(view.correlations.index), names[0])
    name = view_choice(st.selectbox, "Feature", "features:one", first, options=names, width=560)
    entry, span = view.entries[name], data.timeline.span
    if entry.reads:
        nearest = min(reach.nearest(view.step) for reach in entry.reads)
        source = entry.source or data.target
        st.markdown(plain(f"The latest value of {source} that it reads is from {span(nearest)} before the target."))
    else:
        st.markdown("It is known ahead, so it is read at the target's own time.")
    guide = (
        "The diamond is the time being forecast, and the line is the origin, when the forecast is made.",
        "Blue squares are the values that this feature reads.",
        "Lags are counted from the origin, so a longer horizon moves them back, and none can fall after it.",
    )
    show_chart(reach_chart(entry.reads, view.step, data.timeline, data.length), "feature_reach", guide, _call())
    rows = view.sample
    if rows[[name, "target"]].dropna().empty:
        st.info("The history is too short to give this feature any value.", icon=":material/info:")
        return
    left, right = st.columns(2)
    with left:
        guide = (
            f"Each dot is a row: this feature against {data.target}.",
            "The line is the target's average at each value of the feature.",
            "A straight line suits a linear model. A bend or a step suits splines or trees.",
        )
        show_chart(against_target(rows[name], rows["target"], name, data.target), "feature_scatter", guide, _call())
    with right:
        guide = (
            f"This feature, above {data.target}, over time. A long history is sampled.",
            "Peaks that line up mean that the feature knows them in time to help.",
            "A feature that wanders into new territory is a risk for any model.",
        )
        chart = over_time(rows["time"], rows[name], rows["target"], name, data.target)
        show_chart(chart, "feature_over_time", guide, _call())

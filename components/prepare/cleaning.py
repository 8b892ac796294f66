"""The tabs for gaps, outliers, and spans and values marked by hand."""

import datetime
from functools import partial

import numpy as np
import pandas as pd
import streamlit as st

from components.chart import show_chart
from components.controls import choice, view_choice
from components.text import plain
from components.workspace import Workspace
from core.charts.prepare import gap_chart
from core.errors import LagwiseError
from core.preparation.edits import step_at
from core.preparation.filled import shock_effects
from core.preparation.filling import FILLS, KALMAN_STEPS
from core.preparation.gaps import MOST_SERIES, gap_map
from core.preparation.resampling import MISSING
from core.preparation.settings import Correction, Shock, Span
from core.timeline.clock import DAY
from core.wording import counted, number, percent

from .editing import ANY_DATE, adder, dates_of, entered, listing
from .overview import outliers

_FILL_TITLES = {"auto": "Automatic", "kalman": "Kalman smoother"}
_TREATMENTS = {"keep": "Keep", "cap": "Cap", "replace": "Replace"}


def gaps_tab(workspace: Workspace) -> None:
    panel, shown, steps = workspace.panel, workspace.shown, workspace.recipe.preparation
    if MISSING in shown.frame and shown.frame[MISSING].any():
        lacking = shown.frame.loc[shown.frame[MISSING] > 0, ["time", "value", MISSING]]
        with st.expander(f"{counted(len(lacking), 'period')} with shorter steps missing", type="compact"):
            st.dataframe(
                lacking.assign(time=lacking["time"].head(1_000).map(shown.timeline.label)).head(1_000), hide_index=True
            )
    if not panel.frame["value"].hasnans and not steps.shocks:
        st.write("Every step has a value, so there is nothing to fill.")
        return
    ways = [way for way in FILLS if way != "kalman" or panel.length <= KALMAN_STEPS or way == steps.fill]
    with st.container(horizontal=True, vertical_alignment="bottom"):
        titled = partial(_titled, _FILL_TITLES)
        way = choice(st.selectbox, "Fill gaps by", "preparation.fill", options=ways, format_func=titled, width=240)
        st.caption(f"Gaps get {FILLS[way]}. Filled values train a model but are never scored.")
    mapped = shown
    if len(panel.rows) > 1:
        options = ["All series", "This series"]
        scope = view_choice(st.radio, "Map of", "gap_scope", options[0], options=options, horizontal=True)
        mapped = panel if scope == options[0] else shown
    guide = (
        "Orange cells hold missing values: the darker, the larger their share.",
        "An upright stripe is an outage. A level stripe is an hour, a weekday or a series that is often missing.",
        f"Blank cells are closed or outside the series. A panel shows up to {MOST_SERIES} series that have gaps.",
    )
    chart = gap_chart(gap_map(mapped), mapped.about.time_name)
    show_chart(chart, "gaps", guide, 'core.prepare(data).frame["filled"]')


def _titled(titles: dict[str, str], name: str) -> str:
    return titles.get(name, name.capitalize())


def outliers_tab(workspace: Workspace) -> None:
    left, right = st.columns(2)
    with left:
        about = "Cap pulls a value in to the limit; replace puts the expected value. Scores always use the real one."
        options = {"options": list(_TREATMENTS), "format_func": _TREATMENTS.get, "horizontal": True, "help": about}
        choice(st.radio, "In training", "preparation.outliers", **options)
    with right:
        limits = {"min_value": 2.0, "max_value": 10.0, "step": 0.5, "format": "%g"}
        choice(st.slider, "Limit, in standard deviations", "preparation.outlier_limit", **limits)
    found, data = outliers(workspace), workspace.shown
    if not found.mask.any():
        st.write("No value is that far from what the trend and the seasons lead one to expect.")
        return
    rows = np.argsort(-np.abs(found.scores))[: min(200, int(found.mask.sum()))]
    series = data.series().iloc[rows]
    columns = {
        "When": [data.timeline.label(time) for time in series.index],
        "Actual": [number(value, 4) for value in series],
        "Expected": [number(value, 4) for value in found.expected[rows]],
        "Standard deviations": [f"{score:+,.1f}" for score in found.scores[rows]],
    }
    st.dataframe(pd.DataFrame(columns), hide_index=True, height=min(248, 38 + 35 * len(rows)))


def marks_tab(workspace: Workspace) -> None:
    kinds = {"A shock": _shock, "A stock-out": _stockout, "A wrong value": _correction}
    kind = view_choice(st.radio, "Mark", "mark_kind", "A shock", options=list(kinds), horizontal=True)
    kinds[kind](workspace)
    data, steps = workspace.shown, workspace.recipe.preparation
    effects = shock_effects(data, steps, workspace.recipe.periods)

    def shock_text(shock: Shock) -> str:
        text = f"{shock.name}, {_span_text(shock)}"
        for effect in effects[(effects["name"] == shock.name) & (effects["start"] == shock.start)].head(1).itertuples():
            size = percent(abs(effect.ratio - 1)) if effect.ratio >= 0 else number(abs(effect.difference))
            text += f": {size} {'above' if effect.difference > 0 else 'below'} what was expected"
        return text

    listing("shocks", shock_text)
    listing("stockouts", lambda span: f"Out of stock, {_span_text(span)}")
    listing("corrections", _correction_text)


def _span_text(span: Span) -> str:
    return f"{span.start} to {span.end}" + (f", in {span.series}" if span.series else "")


def _correction_text(fix: Correction) -> str:
    when = fix.time.date() if fix.time.time() == datetime.time() else fix.time
    text = f"{when} set to {'missing' if fix.value is None else number(fix.value, 6)}"
    return text + (f", in {fix.series}" if fix.series else "")


def _span_inputs(workspace: Workspace) -> None:
    for label, key in (("From", "mark:start"), ("To", "mark:end")):
        first, last = dates_of(workspace.shown)
        st.date_input(label, None, key=key, width=160, help=f"The data runs from {first} to {last}.", **ANY_DATE)
    if len(workspace.panel.rows) > 1:
        st.checkbox("All series", key="mark:all")


def _entered_span(workspace: Workspace) -> dict[str, object]:
    start, (first, last) = entered("mark:start", "the first date"), dates_of(workspace.shown)
    end, step = st.session_state.get("mark:end") or start, datetime.timedelta(seconds=workspace.shown.timeline.seconds)
    if start - last >= step or first - max(start, end) >= step:
        raise LagwiseError(f"That span is outside the data. Choose dates from {first} to {last}.")
    every = len(workspace.panel.rows) == 1 or st.session_state.get("mark:all")
    return {"start": start, "end": end, "series": None if every else workspace.shown_name}


def _shock(workspace: Workspace) -> None:
    st.caption("A one-off event, such as a lockdown, is smoothed out of training so that it does not come back.")
    with st.container(horizontal=True, vertical_alignment="bottom"):
        st.text_input("Name", placeholder="Shock", key="mark:name", width=200)
        _span_inputs(workspace)

        def shock() -> Shock:
            return Shock.parse({"name": st.session_state["mark:name"].strip() or "Shock", **_entered_span(workspace)})

        adder("Mark shock", "shocks", shock)


def _stockout(workspace: Workspace) -> None:
    st.caption("Sales while out of stock say nothing about demand, so they count as missing.")
    with st.container(horizontal=True, vertical_alignment="bottom"):
        _span_inputs(workspace)
        adder("Mark stock-out", "stockouts", lambda: Span.parse(_entered_span(workspace)))
    if columns := workspace.data.columns("past", "known"):
        label = "Or a column that is true, or not 0, when out of stock"
        choice(st.selectbox, label, "preparation.stockout_column", options=columns, index=None, width=400)


def _correction(workspace: Workspace) -> None:
    data = workspace.shown
    timeline, name = data.timeline, workspace.shown_name if len(workspace.panel.rows) > 1 else None
    st.caption(plain(f"The value of the step at that date, in {data.target}. Leave it empty to make it missing."))
    with st.container(horizontal=True, vertical_alignment="bottom"):
        st.date_input("Date", None, key="fix:date", width=160, **ANY_DATE)
        if timeline.seconds < DAY:
            st.text_input("Time", "00:00", key="fix:time", width=120)
        st.number_input("Right value", value=None, format="%g", key="fix:value", width=200)

        def correction() -> Correction:
            hour = st.session_state.get("fix:time", "00:00") if timeline.seconds < DAY else "00:00"
            asked = Correction.parse({"time": f"{entered('fix:date', 'the date')}T{hour.strip():0>5}", "value": None})
            time = step_at(data, asked.time)
            return asked.replace(time=time, value=st.session_state["fix:value"], series=name, step=timeline.name)

        adder("Correct", "corrections", correction)

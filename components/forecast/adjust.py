"""Judgement: adjustments, floors and caps, and shocks that come back."""

from functools import partial
from typing import Any

import numpy as np
import pandas as pd
import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from core.errors import LagwiseError
from core.forecasting.adjusting import described, moments
from core.forecasting.forecast import Forecast
from core.forecasting.measures import MEASURES, measure_for
from core.forecasting.settings import Adjustment
from core.forecasting.tables import step_labels
from core.forecasting.totals import gathered
from core.preparation.filled import shock_effects
from core.preparation.settings import Shock
from core.wording import number, percent

from ..controls import action
from ..text import plain
from ..workspace import Workspace

KINDS = {
    "percent": "Change by a percentage",
    "amount": "Add an amount to each step",
    "floor": "Set a floor",
    "cap": "Set a cap",
}
MOST_STEPS = 2_000


def adjust(workspace: Workspace, result: Forecast) -> None:
    _effect(workspace, result)
    for place, each in enumerate(workspace.recipe.forecasting.adjustments):
        if each.series in (None, workspace.shown_name):
            everywhere = ", in every series" if each.series is None and len(workspace.panel.rows) > 1 else ""
            _removable(workspace, "forecasting.adjustments", place, described(each) + everywhere)
    with st.form("adjustment", clear_on_submit=True):
        kind, size, start, end = st.columns([3, 2, 2, 2])
        how = kind.selectbox("Adjustment", list(KINDS), format_func=KINDS.__getitem__)
        value = size.number_input("Value", value=None, step=1.0, format="%.15g", placeholder="10, or -10")
        dates = _dates(result, start, end, "adjustment")
        reason = st.text_input("Reason", placeholder="It goes into the workbook and the report", max_chars=200)
        series = _scope(workspace, "adjustment")
        if st.form_submit_button("Add adjustment", icon=":material/add:"):
            if value is None:
                raise LagwiseError("The adjustment has no value. Type one, such as 10 for 10% more.")
            _add(workspace, {"how": how, "value": value, "reason": reason.strip(), "series": series, **dates})
    _shocks(workspace, result)


def _effect(workspace: Workspace, result: Forecast) -> None:
    one, measure = result.one(), measure_for(workspace.panel, result.recipe.forecasting.totals)
    if not one.adjustments:
        st.write("Add what you know and the model does not. Its own forecast stays on the chart as a dashed line.")
    elif np.array_equal(one.own, one.point):
        st.write("These adjustments leave the forecast line as it is.")
    else:
        before, after = (number(float(gathered(values, measure)), 4) for values in (one.own, one.point))
        st.write(f"Adjustments take the {MEASURES[measure].lower()} from the model's {before} to **{after}**.")


def _removable(workspace: Workspace, path: str, place: int, text: str) -> None:
    items = workspace.recipe.get(path)
    with st.container(horizontal=True, vertical_alignment="center"):
        st.markdown(plain(text), width="content")
        remove = partial(workspace.change, path, items[:place] + items[place + 1 :])
        action("Remove", remove, key=f"remove:{path}:{place}", type="tertiary", icon=":material/close:")


def _dates(result: Forecast, left: DeltaGenerator, right: DeltaGenerator, key: str) -> dict[str, str | None]:
    """A span of the horizon. One with very many steps is offered by the day."""
    times, timeline = result.one().times, result.data.timeline
    keys = moments(times, timeline)
    if len(keys) > MOST_STEPS:
        labels = {key[:10]: key[:10] for key in keys}
    else:
        labels = dict(zip(keys, step_labels(times, timeline), strict=True))
    options: dict[str, Any] = {"options": list(labels), "format_func": labels.get, "index": None}
    return {
        "start": left.selectbox("From", key=f"{key}_from", placeholder="The start", **options),
        "end": right.selectbox("To", key=f"{key}_to", placeholder="The end", **options),
    }


def _scope(workspace: Workspace, key: str) -> str | None:
    alone = len(workspace.panel.rows) == 1
    return None if alone or st.checkbox("For every series", key=f"{key}_everywhere") else workspace.shown_name


def _add(workspace: Workspace, values: dict[str, object]) -> None:
    workspace.change("forecasting.adjustments", (*workspace.recipe.forecasting.adjustments, Adjustment.parse(values)))
    st.rerun()


def _shocks(workspace: Workspace, result: Forecast) -> None:
    recipe, history = workspace.recipe, result.one().actual.index
    st.subheader("Shocks", anchor=False)
    st.write("A marked event is smoothed out of training. If it will happen again, put its measured effect back.")
    effects = shock_effects(workspace.shown, recipe.preparation, recipe.periods)
    for place, shock in enumerate(recipe.preparation.shocks):
        if shock.series in (None, workspace.shown_name):
            _removable(workspace, "preparation.shocks", place, _in_words(shock, effects))
    with st.form("shock", clear_on_submit=True):
        named, since, until = st.columns(3)
        limits = {
            "value": None,
            "min_value": history[0].date(),
            "max_value": history[-1].date(),
            "format": "YYYY-MM-DD",
        }
        name = named.text_input("Past event", placeholder="Strike, sale, storm", max_chars=60)
        start, end = since.date_input("First day", **limits), until.date_input("Last day", **limits)
        series = _scope(workspace, "shock")
        if st.form_submit_button("Mark shock", icon=":material/bolt:"):
            if start is None:
                raise LagwiseError("The shock has no dates. Choose its first day.")
            shock = Shock.parse(
                {"name": name.strip() or "Shock", "start": start, "end": end or start, "series": series}
            )
            workspace.change("preparation.shocks", (*recipe.preparation.shocks, shock))
            st.rerun()
    if effects.empty:
        return
    with st.form("shock_again", clear_on_submit=True):
        named, size, since, until = st.columns([3, 2, 2, 2])
        name = named.selectbox("Happens again", list(effects["name"].unique()))
        strength = size.number_input("Strength, %", value=100, min_value=1, step=10)
        dates, series = _dates(result, since, until, "again"), _scope(workspace, "again")
        if st.form_submit_button("Put its effect back", icon=":material/replay:"):
            if dates["start"] is None:
                raise LagwiseError("The event has no future date. Choose when it starts.")
            dates["end"] = dates["end"] or dates["start"]
            _add(workspace, {"how": "shock", "value": strength, "reason": name, "series": series, **dates})


def _in_words(shock: Shock, effects: pd.DataFrame) -> str:
    opening = f"{shock.name}, {shock.start}" + (f" to {shock.end}" if shock.end > shock.start else "")
    found = effects[(effects["name"] == shock.name) & (pd.to_datetime(effects["start"]).dt.date == shock.start)]
    if found.empty or np.isnan(difference := found["difference"].iloc[0]):
        return f"{opening}: no value to measure"
    ratio = found["ratio"].iloc[0]
    share = f" ({percent(abs(ratio - 1))})" if np.isfinite(ratio) else ""
    return f"{opening}: {number(abs(difference))} a step{share} {'above' if difference > 0 else 'below'} the usual"

"""Scenarios: the future values of known-ahead columns, and the forecasts that follow from them."""

from collections.abc import Callable
from functools import partial
from typing import Any

import streamlit as st

from core.charts.outlook import scenarios_chart
from core.forecasting.adjusting import moments
from core.forecasting.forecast import Forecast, chosen_model, scenario_works, uses_columns
from core.forecasting.scenarios import future_times, future_values, is_numeric
from core.forecasting.settings import Scenario
from core.forecasting.tables import side_by_side
from core.forecasting.uploads import uploaded
from core.inputs import horizon_of
from core.source import Source

from ..chart import download_csv, show_chart
from ..controls import action, bound, view_choice
from ..page import guarded
from ..progress import wait
from ..text import plain
from ..workspace import Workspace
from .overview import show_printed

SOURCES = {
    "file": "From the file, or else repeated",
    "repeat": "Repeat the last cycle",
    "forecast": "Forecast them",
    "constant": "Hold one value",
}
GUIDE = (
    "Each line is the forecast under one scenario's future values.",
    "The model is the same in all of them, so the gaps are the effects that it learned from your history.",
    "Bands take a scenario's values as certain, and an effect outside the range seen in training is a guess.",
)


def scenarios(workspace: Workspace, result: Forecast | None) -> None:
    if not _known_columns(workspace):
        return
    model = chosen_model(workspace.recipe)
    if not uses_columns(model):
        offer_auto(workspace, f"{model.title} does not use other columns, so scenarios leave it unchanged.")
        return
    _manage(workspace)
    with st.container(border=True), guarded():
        _assumptions(workspace)
    if result is not None:
        _compared(workspace)


def offer_auto(workspace: Workspace, why: str) -> None:
    st.info(why, icon=":material/info:")
    action("Use Auto, which does", partial(workspace.change, "forecasting.model", "auto"), key="use_columns")


def _known_columns(workspace: Workspace) -> list[str]:
    data, known = workspace.data, workspace.panel.columns("known")
    offered = data.columns("past", "known")
    if not offered and not known:
        st.write(
            "Scenarios need another column that is known ahead, such as a price or a promotion. This data has none."
        )
        return []

    if not known:
        st.write("Have a plan or a forecast for another column? Choose it here, then type or upload its future values.")

    def save(chosen: list[str]) -> None:
        before = data.columns("known")
        changed = {
            name: "known" if name in chosen else "past" for name in offered if (name in chosen) != (name in before)
        }
        workspace.change("reading.roles", workspace.recipe.reading.roles | changed)

    tip = "Only columns whose future you can plan or look up. Backtests give the model their true values."
    options = {"options": offered, "help": tip, "placeholder": "Choose columns, such as a price or the weather"}
    bound(st.multiselect, "Known ahead", data.columns("known"), save, key="known_ahead", **options)
    return known


def _manage(workspace: Workspace) -> None:
    settings = workspace.recipe.forecasting
    chosen, names = settings.chosen_scenario, [each.name for each in settings.scenarios]

    def add() -> None:
        name = st.session_state["scenario_name"].strip() or f"Scenario {len(names) + 1}"
        every = (*settings.scenarios, chosen.replace(name=name))
        workspace.change("forecasting", settings.replace(scenarios=every, scenario=name))
        st.session_state["scenario_name"] = ""

    def delete() -> None:
        rest = tuple(each for each in settings.scenarios if each is not chosen)
        workspace.change("forecasting", settings.replace(scenarios=rest, scenario=None))

    with st.container(horizontal=True, vertical_alignment="bottom"):
        save = partial(workspace.change, "forecasting.scenario")
        bound(st.selectbox, "Scenario to forecast and edit", chosen.name, save, key="scenario", options=names)
        action("Delete", delete, key="delete_scenario", disabled=len(names) == 1, icon=":material/delete:")
        st.text_input("New scenario", key="scenario_name", placeholder="Name a copy of this one", max_chars=60)
        action("Add scenario", add, key="add_scenario", icon=":material/add:")


def _store(workspace: Workspace, change: Callable[[Scenario], Scenario]) -> None:
    settings = workspace.recipe.forecasting
    every = tuple(change(each) if each is settings.chosen_scenario else each for each in settings.scenarios)
    workspace.change("forecasting.scenarios", every)


def _assume(workspace: Workspace, column: str, **changes: Any) -> None:
    """Change what the chosen scenario assumes of a column, in the shown series or in all of them."""
    name = workspace.shown_name
    series = None if len(workspace.panel.rows) == 1 or workspace.view.get("scenario_everywhere") else name

    def change(scenario: Scenario) -> Scenario:
        changed = scenario.assumption(column, name).replace(series=series, **changes)
        others = tuple(each for each in scenario.assumptions if (each.column, each.series) != (column, name))
        return scenario.replace(assumptions=others).assuming(changed)

    _store(workspace, change)


def _assumptions(workspace: Workspace) -> None:
    data, known = workspace.shown, workspace.shown.columns("known")
    places = st.columns([3, 4, 2, 2])
    with places[0]:
        column = view_choice(st.selectbox, "Column", "scenario_column", known[0], options=known)
    assumed = workspace.recipe.forecasting.chosen_scenario.assumption(column, workspace.shown_name)
    numeric = is_numeric(data, column)

    def field(widget: Callable[..., Any], label: str, name: str, **options: Any) -> None:
        def save(value: Any) -> None:
            _assume(workspace, column, **{name: value})

        value = getattr(assumed, name)
        bound(widget, label, float(value) if isinstance(value, int) else value, save, key=f"assume_{name}", **options)

    with places[1]:
        sources = [source for source in SOURCES if numeric or source != "forecast" or assumed.source == source]
        field(st.selectbox, "Future values", "source", options=sources, format_func=SOURCES.get)
        if assumed.source == "constant" and numeric:
            field(st.number_input, "Held at", "constant", value=None, format="%.15g", placeholder="Its last value")
        elif assumed.source == "constant":
            seen = [str(value) for value in data.frame[column].value_counts().index[:200]]
            field(st.selectbox, "Held at", "constant", options=seen, index=None, placeholder="Its last value")
    with places[2]:
        field(st.number_input, "Change, %", "percent", step=5.0, format="%.15g", disabled=not numeric)
    with places[3]:
        field(st.number_input, "Then add", "amount", step=1.0, format="%.15g", disabled=not numeric)
    if len(workspace.panel.rows) > 1:
        view_choice(st.checkbox, "Make changes in every series", "scenario_everywhere", False)
    lazily: dict[str, Any] = {"key": "scenario_values", "on_change": "rerun"}
    box = st.expander("Type or upload the values", icon=":material/edit:", type="compact", **lazily)
    if not box.open:
        return
    with box:
        editor, side = st.columns([3, 2])
        with side:
            _upload(workspace)
            if assumed.typed:
                clear = partial(_assume, workspace, column, typed={})
                action(f"Clear the typed values of {plain(column)}", clear, key="untype")
        with editor:
            _editor(workspace)


def _editor(workspace: Workspace) -> None:
    data, scenario = workspace.shown, workspace.recipe.forecasting.chosen_scenario
    horizon = horizon_of(workspace.panel, workspace.recipe)
    keys = moments(future_times(data, horizon), data.timeline)
    table = future_values(data, scenario, horizon).drop(columns="series").assign(time=keys)
    # A new key after each change, so that the editor shows the recipe and never lays old edits over it.
    key = f"future:{hash((data.fingerprint, scenario.model_dump_json(), horizon))}"

    def save() -> None:
        edits = st.session_state[key]["edited_rows"]
        for column in data.columns("known"):
            cells = {keys[int(row)]: edit[column] for row, edit in edits.items() if column in edit}
            if cells:
                typed = scenario.assumption(column, workspace.shown_name).typed | cells
                _assume(workspace, column, typed={at: value for at, value in typed.items() if value not in (None, "")})

    st.data_editor(
        table, key=key, on_change=save, hide_index=True, disabled=["time"], height=min(290, 38 + 35 * horizon)
    )
    download_csv("These values, to fill in", lambda: table, "future_values", type="tertiary")


def _upload(workspace: Workspace) -> None:
    st.caption("Type over any cell, or upload a table with a date column and any of these columns.")
    upload = st.file_uploader("Upload future values", key="future_upload")
    if upload is None or workspace.view.get("future_uploaded") == upload.file_id:
        return
    with guarded():
        horizon, source = horizon_of(workspace.panel, workspace.recipe), Source(upload.name, upload.getvalue())
        shown = None if workspace.view.get("scenario_everywhere") else workspace.shown_name
        _store(workspace, lambda scenario: uploaded(scenario, source, workspace.panel, horizon, shown))
        workspace.view["future_uploaded"] = upload.file_id
        st.rerun()


def _compared(workspace: Workspace) -> None:
    works, results = scenario_works(workspace.panel, workspace.recipe, workspace.shown_name), {}
    for place, (name, work) in enumerate(works.items()):
        if (result := wait(f"scenario:{place}", work, f"Forecasting {name}")) is not None:
            results[name] = result
    if results:
        table = side_by_side(results)
        show_printed(table.drop(columns="Note", errors="ignore"))
        for name, note in zip(results, table.get("Note", ()), strict=False):
            if note:
                st.warning(plain(f"In {name}, {note}"), icon=":material/warning:")
        call = 'core.forecast(data, recipe=recipe.set("forecasting.scenario", name))'
        show_chart(scenarios_chart(results), "scenarios", GUIDE, call)

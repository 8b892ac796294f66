"""The headline, the fan chart and the table."""

from collections.abc import Callable
from functools import partial

import pandas as pd
import plotly.graph_objects as go
import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from core.arrays import Floats
from core.charts.forecast import fan_chart
from core.errors import LagwiseError
from core.evaluation.backtest import FLOORED
from core.forecasting.forecast import Forecast, chosen_model, forecast_work
from core.forecasting.headline import headline, model_choice, step_name
from core.forecasting.record import record_work, tested_from
from core.forecasting.tables import printed_forecast

from ..chart import show_chart
from ..compare.weights import offer_downloads
from ..controls import action
from ..page import guarded
from ..progress import kept, wait
from ..text import plain
from ..workspace import Workspace

GUIDE = (
    "The grey line is your data and the blue line is the forecast. The dotted grey line is the same span last year.",
    "An 80% band should hold 8 in 10 future values, and a 95% band 19 in 20.",
    "The model was tested on the Test span, then fitted to everything for this forecast.",
)
MOST_PRINTED = 2_000


def overview(workspace: Workspace, result: Forecast) -> DeltaGenerator:
    """Returns the place for the model's track record."""
    with st.container(gap="xsmall"):
        st.markdown(f"**{plain(headline(result))}**")
        record_place = st.container()
    with st.container():
        others = _overlays(workspace)
    last_year, whole = workspace.view.get("forecast_last_year", True), workspace.view.get("forecast_whole", False)

    def draw() -> go.Figure:
        recipe = workspace.recipe.replace(horizon=result.horizon)
        tested = None if workspace.shows_total else tested_from(workspace.shown, recipe)
        return fan_chart(result, last_year=last_year, whole=whole, others=others, tested_from=tested)

    show_chart(
        kept("fan_chart", draw, last_year, whole, *others), "forecast", GUIDE, "core.forecast(data, recipe=recipe)"
    )
    scenario = result.recipe.forecasting.chosen_scenario.name
    named = [f"The scenario is {scenario}."] if len(result.recipe.forecasting.scenarios) > 1 else []
    notes = [note for note in result.notes if note != FLOORED]
    if result.assumed:
        notes.append("The bands take these as certain. Under Scenarios you can type, upload, repeat or forecast them.")
    with st.container(gap="xsmall"):
        st.caption(plain(" ".join([model_choice(result), *named])), help=plain(result.description) or None)
        if notes:
            st.caption(plain(" ".join(notes)))
        settings = result.recipe.forecasting
        if settings.model is None and result.model.name != "auto":
            caution = "A few backtests can favour a model by luck, and Auto is often as good."
            _with_remedy(caution, "Use Auto", partial(workspace.change, "forecasting.model", "auto"), "use_auto")
        if FLOORED in result.notes:
            remove = partial(workspace.change, "floor_at_zero", False)
            _with_remedy(FLOORED, "Allow negative values", remove, "remove_floor")
    return record_place


def _with_remedy(note: str, label: str, do: Callable[[], object], key: str) -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        st.caption(note, width="content")
        action(label, do, key=key, type="tertiary", icon=":material/swap_horiz:")


def _overlays(workspace: Workspace) -> dict[str, Floats]:
    """Other models' own forecasts, under the same scenario."""
    points = {}
    for name in workspace.view.get("forecast_others", ()):
        with guarded():
            recipe = workspace.recipe.set("forecasting.model", name)
            if offer_downloads([chosen_model(recipe)], f"overlay:{name}"):
                continue
            work = forecast_work(workspace.panel, recipe, workspace.forecast_name)
            if (other := wait(f"overlay:{name}", work, f"Forecasting with {name}")) is not None:
                points[name] = other.one().own
    return points


def track_record(workspace: Workspace) -> None:
    """How far off the model typically was."""
    try:
        work = record_work(workspace.panel, workspace.recipe, workspace.shown_name)
    except LagwiseError as error:
        st.write(plain(f"This forecast is untested. {error}"))
        return
    step = step_name(workspace.panel.timeline)
    untested = "This forecast is untested: the model could not be scored in any backtest."
    worded = work.then(lambda record: record.sentence(step) if record else untested)
    if sentence := wait("record", worded, "Testing the model on your history"):
        st.write(plain(sentence))


def table(workspace: Workspace, result: Forecast) -> None:
    if result.horizon > MOST_PRINTED:
        st.dataframe(result.table.drop(columns="series"), hide_index=True)
    else:
        show_printed(printed_forecast(result, workspace.forecast_name, MOST_PRINTED))


def show_printed(printed: pd.DataFrame) -> None:
    """A table whose numbers are already text, lined up on the right."""
    words = (printed.columns[0], "Note")
    config = {name: st.column_config.TextColumn(alignment="right") for name in printed if name not in words}
    st.dataframe(printed, hide_index=True, column_config=config)

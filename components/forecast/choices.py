"""The model, the horizon and the bands."""

import datetime
from functools import partial
from typing import Any

import streamlit as st

from core.errors import LagwiseError
from core.evaluation.verdict import model_title
from core.forecasting.forecast import LONGEST_HORIZON, chosen_model, steps_until
from core.forecasting.scenarios import future_times
from core.inputs import horizon_of
from core.models.registry import MODELS

from ..compare.picker import model_editor, model_picker
from ..compare.state import recommended_model
from ..controls import action, bound, choice, view_choice
from ..text import plain
from ..workspace import Workspace

USUAL_LEVELS = (50, 80, 90, 95, 99)


def choices(workspace: Workspace) -> None:
    _adopt_recommendation(workspace)
    data, recipe = workspace.panel, workspace.recipe
    timeline, horizon = data.timeline, horizon_of(data, recipe)
    row = st.container(horizontal=True, vertical_alignment="bottom")
    notices, pick = st.container(), partial(workspace.change, "forecasting.model")
    with row:
        model_picker(chosen_model(recipe), pick, key="forecast_model", notices=notices)
        horizon_input(workspace, "forecast_steps", width=160)
        last = timeline.clock(future_times(data, horizon))[-1].date()
        limits = {"min_value": min(last, datetime.date(1700, 1, 1)), "max_value": datetime.date.max, "width": 140}
        save = partial(_end_on, workspace)
        bound(st.date_input, "Or end date", last, save, key="forecast_end", format="YYYY-MM-DD", **limits)
        shown = [f"{level:g}%" for level in recipe.forecasting.levels]
        options = list(dict.fromkeys([*(f"{level}%" for level in USUAL_LEVELS), *shown]))
        typed = {"options": options, "accept_new_options": True, "placeholder": "Choose, or type one", "width": 230}
        bound(st.multiselect, "Bands", shown, partial(_set_levels, workspace), key="forecast_levels", **typed)
        with st.popover("More"):
            _more(workspace)


def horizon_input(workspace: Workspace, key: str, **options: Any) -> None:
    timeline, horizon = workspace.panel.timeline, horizon_of(workspace.panel, workspace.recipe)
    label = f"Horizon, in {timeline.unit}s" if timeline.count == 1 else "Horizon, in steps"
    choice(st.number_input, label, "horizon", horizon, min_value=1, max_value=LONGEST_HORIZON, key=key, **options)


def _adopt_recommendation(workspace: Workspace) -> None:
    """Put a new recommendation in the recipe, where exports find it."""
    model = recommended_model(workspace)
    if model not in (None, workspace.recipe.forecasting.recommended):
        workspace.note("forecasting.recommended", model)


def _end_on(workspace: Workspace, end: datetime.date | None) -> None:
    workspace.change("horizon", end and steps_until(workspace.panel, end))


def _set_levels(workspace: Workspace, texts: list[str]) -> None:
    try:
        levels = sorted({float(text.strip(" %")) for text in texts})
    except ValueError:
        raise LagwiseError("A band is a percentage, such as 90. Type a number.") from None
    workspace.change("forecasting.levels", levels)


def _more(workspace: Workspace) -> None:
    settings, model = workspace.recipe.forecasting, chosen_model(workspace.recipe)
    view_choice(st.toggle, "Show last year", "forecast_last_year", True)
    view_choice(st.toggle, "Show the whole history", "forecast_whole", False)
    titles = {kind.name: kind.title for kind in MODELS if not kind.missing_extra()}
    view_choice(
        st.multiselect, "Overlay other models", "forecast_others", [], options=list(titles), format_func=titles.get
    )
    choice(st.toggle, "Stop at zero if the history has no negative value", "floor_at_zero")
    model_editor(model, partial(workspace.change, "forecasting.model"), key="forecast_settings", across=2)
    if settings.recommended not in (None, model):
        label = plain(f"Go back to the recommended {model_title(settings.recommended)}")
        action(label, partial(workspace.change, "forecasting.model", None), key="use_recommended")

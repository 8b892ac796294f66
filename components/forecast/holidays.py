"""Holidays and events, without a trip to the Features page."""

from core.forecasting.forecast import Forecast, uses_columns

from ..features.events import events_editor
from ..workspace import Workspace
from .scenarios import offer_auto


def holidays(workspace: Workspace, result: Forecast) -> None:
    if workspace.recipe.events.chosen and not uses_columns(result.model):
        offer_auto(workspace, f"{result.model.title} does not use holidays or events, so they leave it unchanged.")
    events_editor()

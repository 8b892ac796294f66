"""The controls of a comparison: how it tests, and which models it holds."""

from functools import partial
from typing import get_args

import streamlit as st

from core.evaluation.comparison import Comparison
from core.evaluation.scores import METRICS
from core.evaluation.settings import Comparing, Ranking
from core.evaluation.verdict import model_title
from core.inputs import horizon_of
from core.models.registry import MODELS

from ..controls import action, bound, choice
from ..forms import recipe_form
from ..workspace import Workspace, current
from .picker import model_editor, model_picker
from .state import add_to_comparison


def fold_choices(workspace: Workspace) -> None:
    """The horizon and the folds in one row, with the rest under More."""
    data, recipe = workspace.shown, workspace.recipe
    first, *rest = recipe.validation.in_use
    row = st.container(horizontal=True, vertical_alignment="bottom")
    with row:
        if recipe.validation.scheme == "holdout":
            recipe_form("validation", [first], across=1)
            first = rest.pop(0)
        else:
            steps = horizon_of(data, recipe)
            label = f"Horizon: {data.timeline.span(steps)}"
            choice(st.number_input, label, "horizon", steps, min_value=1, max_value=100_000, key="compare:horizon")
        recipe_form("validation", ["scheme", first], across=1)
    with row.popover("More", icon=":material/tune:"):
        recipe_form("validation", rest, across=1)
        choice(
            st.selectbox,
            "Rank by",
            "comparing.rank_by",
            options=get_args(Ranking),
            format_func=lambda metric: METRICS[metric][0],
            index=None,
            placeholder="Automatic",
            help="MASE unless given; RMSSE for a series that is often zero.",
        )


def model_choices(comparison: Comparison) -> None:
    """Add any model of the registry, or take one out."""
    box = st.expander("Add or remove models", icon=":material/add:", key="compare:choosing", on_change="rerun")
    if not box.open:
        return
    workspace, models = current(), comparison.models
    known = Comparing().chosen | models
    draft = workspace.view.get("compare:new") or MODELS.parse("blend")
    save = partial(workspace.view.__setitem__, "compare:new")

    def keep(labels: list[str]) -> None:
        workspace.change("comparing", workspace.recipe.comparing.holding(known[label] for label in labels))

    with box:
        titles = {label: model_title(model) for label, model in known.items()}
        options = {"options": list(titles), "format_func": titles.get}
        bound(st.multiselect, "In the comparison", list(models), keep, key="compare:models", **options)
        obstacle = model_picker(draft, save, key="compare:new", label="Model to add", design=comparison.design)
        model_editor(draft, save, key="compare:new")
        there = draft.label in models
        action(
            "Already in the comparison" if there else "Add to the comparison",
            partial(add_to_comparison, draft),
            key="compare:add",
            type="primary",
            disabled=there or obstacle is not None,
        )

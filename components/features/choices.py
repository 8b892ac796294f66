"""The controls at the top of the Features page, and the warnings under them."""

from functools import partial

import streamlit as st

from core.features.concerns import Concern, concerns
from core.features.contract import FAMILIES, Family
from core.features.overview import Overview
from core.features.settings import FeatureSet
from core.features.suggest import starter
from core.inputs import horizon_of
from core.wording import counted, number

from ..controls import action, bound, choice, view_choice
from ..progress import kept
from ..text import plain
from ..workspace import Workspace, current
from .state import FIRST_JUDGE, JUDGE_KEY, JUDGES, judge, save_features

_MORE_FAMILIES = "Holidays, and columns that are known ahead, appear here once you name some in the last two tabs."


def top_controls(workspace: Workspace) -> None:
    data, chosen = workspace.shown, workspace.recipe.features
    with st.container(horizontal=True, vertical_alignment="bottom"):
        units = data.timeline.span(2).partition(" ")[2] if data.timeline.count == 1 else "steps"
        label = f"Horizon, in {units}"
        limits = {"min_value": 1, "max_value": 100_000, "width": 220}
        choice(st.number_input, label, "horizon", horizon_of(data, workspace.recipe), key="features:horizon", **limits)
        view_choice(
            st.selectbox,
            "Show and test for",
            JUDGE_KEY,
            FIRST_JUDGE,
            options=list(JUDGES),
            format_func=lambda name: JUDGES[name].title,
            help="Trees get dates as integers, and the others as one-hot columns or splines. All use the same set.",
            width=220,
        )
        choice(st.toggle, "Choose for me", "features.choose", help=FeatureSet.model_fields["choose"].description)
        if chosen.changed():
            reset = partial(workspace.change, "features", FeatureSet())
            action("Back to the suggested set", reset, key="features:reset", icon=":material/undo:", type="tertiary")


def family_ticks(workspace: Workspace, view: Overview) -> None:
    """A tick for each family that this data can have."""
    data, chosen = workspace.shown, workspace.recipe.features
    applies = {
        "holidays": workspace.recipe.events.chosen,
        "past_columns": bool(data.columns("past")),
        "known_columns": bool(data.columns("known")),
    }
    offered = [family for family in FAMILIES if applies.get(family, True)]
    present = {feature.family for feature in view.features}
    counts = {family: sum(entry.family == family for entry in view.entries.values()) for family in offered}

    def save(ticked: list[Family]) -> None:
        without = tuple(family for family in offered if family in present and family not in ticked)
        if added := [starter(family) for family in ticked if family not in present]:
            save_features([*view.features, *added], without=without)
        else:
            workspace.change("features.without", without)

    ticked = [family for family in offered if family in present and family not in chosen.without]
    options = {"options": offered, "format_func": FAMILIES.get, "selection_mode": "multi"}
    bound(st.pills, "Families", ticked, save, key="features:families", help=_MORE_FAMILIES, **options)
    sizes = ", ".join(f"{FAMILIES[family].lower()} ({count:,})" for family, count in counts.items() if count)
    ahead = data.timeline.span(view.step)
    text = (
        f"**{counted(len(view.entries), 'feature')}**, each as known {ahead} before its row{': ' * bool(sizes)}{sizes}."
    )
    if len(strongest := view.correlations):
        closest = f"Closest to {data.target} is '{strongest.index[0]}'"
        text += f" {plain(closest)}, with a rank correlation of {number(strongest.iloc[0], 2)}."
    st.markdown(text)
    if chosen.choose:
        st.caption("Each fit now picks from these families by itself. A model's notes say which it left out.")


def warnings(workspace: Workspace, view: Overview) -> None:
    """Each concern with its fix. A leak stands in the open; the others are folded away."""
    found = kept("concerns", partial(concerns, workspace.shown, view), judge().style)
    for place, concern in enumerate(found):
        if concern.leaks:
            st.error(plain(concern.message), icon=":material/visibility:")
            _fix(concern, place, type="primary")
    if mild := [(place, concern) for place, concern in enumerate(found) if not concern.leaks]:
        titles = {"giveaway": "columns that hold the target", "redundant": "redundant features", "drift": "drift"}
        title = f"Worth a look: {', '.join(dict.fromkeys(titles[concern.kind] for _, concern in mild))}"
        with st.expander(title, icon=":material/warning:"):
            for place, concern in mild:
                text, button = st.columns([4, 1], vertical_alignment="center")
                text.markdown(plain(concern.message))
                with button:
                    _fix(concern, place, width="stretch")


def _fix(concern: Concern, place: int, **options: object) -> None:
    workspace = current()
    key = f"features:fix:{concern.kind}:{place}"
    action(concern.remedy, lambda: workspace.apply(concern.fixed(workspace.recipe)), key=key, **options)

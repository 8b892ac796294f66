"""The list of features, each with its form, and the roles of the other columns."""

from functools import partial

import streamlit as st

from core.features.contract import FAMILIES, Feature, PastFeature
from core.features.overview import Overview
from core.features.registry import FEATURES

from ..controls import action, bound, choice
from ..forms import about, form, recipe_form
from ..text import plain
from ..workspace import current
from .state import save_features


def feature_editor(view: Overview) -> None:
    workspace = current()
    chosen, features = workspace.recipe.features, list(view.features)

    def add(name: str | None) -> None:
        if name:
            kind = FEATURES[name]
            save_features([*features, kind()], without=[one for one in chosen.without if one != kind.family])
            workspace.view["features:editing"] = len(features)

    def put(place: int, *new: Feature) -> None:
        save_features([*features[:place], *new, *features[place + 1 :]])

    titles = {kind.name: f"{FAMILIES[kind.family]} · {kind.title}" for kind in FEATURES}
    options = {"options": list(titles), "format_func": titles.get, "index": None, "placeholder": "Choose a kind"}
    bound(st.selectbox, "Add a feature", None, add, key="features:add", width=460, **options)
    if features:
        place = min(workspace.view.get("features:editing", 0), len(features) - 1)
        labels = [_label(feature, feature.family in chosen.without) for feature in features]
        listing, details = st.columns([1, 2], gap="medium")
        with listing:
            remember = partial(workspace.view.__setitem__, "features:editing")
            key, places = f"features:editing:{len(features)}", list(range(len(features)))
            bound(st.radio, "In the set", place, remember, key=key, options=places, format_func=labels.__getitem__)
        with details, st.container(border=True):
            feature = features[place]
            about(feature)
            # What a kind has of its own comes before what all the features of the past share.
            fields = sorted(type(feature).model_fields, key=PastFeature.model_fields.__contains__)
            form(feature, partial(put, place), key=f"feature:{place}:{feature.name}", fields=fields, across=2)
            action("Remove", partial(put, place), key="features:remove", icon=":material/delete:", type="tertiary")
    left, right = st.columns([2, 1])
    with left:
        names = list(dict.fromkeys([*chosen.dropped, *view.entries]))
        choice(st.multiselect, "Single features to leave out", "features.dropped", options=names, placeholder="None")
    with right:
        recipe_form("features", ["gap"], across=1)


def _label(feature: Feature, off: bool) -> str:
    details = [f"period {period:g}" for period in [getattr(feature, "period", None)] if period]
    details += [column for column in [getattr(feature, "column", None)] if column]
    return plain(", ".join([feature.title, *details]) + (" (off)" if off else ""))


def role_editor() -> None:
    """Which of the other columns are known ahead."""
    workspace = current()
    data = workspace.data
    if workspace.recipe.preparation.step or data.about.irregular or data.about.merge == "sum":
        recipe_form("preparation", ["within"], across=1)
    if not (names := data.columns("past", "known")):
        st.caption("This data has no other column that changes over time.")
        return

    def save(known: list[str]) -> None:
        changed = [name for name in names if (name in known) != (name in data.columns("known"))]
        roles = {name: "known" if name in known else "past" for name in changed}
        workspace.change("reading.roles", {**workspace.recipe.reading.roles, **roles})

    bound(
        st.multiselect,
        "Known ahead",
        data.columns("known"),
        save,
        key="features:known",
        options=names,
        placeholder="None",
    )
    st.caption(
        "A column is known ahead if you will have its value for the dates that you forecast: a planned price, a "
        "promotion, a working-day flag. Tomorrow's temperature is not. The rest are read only up to the origin."
    )

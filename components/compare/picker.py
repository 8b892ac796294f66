"""Choosing a model and its settings."""

from collections.abc import Callable, Sequence
from functools import partial
from itertools import takewhile

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from core.errors import LagwiseError
from core.evaluation.checks import caution, why_not
from core.evaluation.folds import Design
from core.evaluation.plan import Fold
from core.evaluation.verdict import model_title
from core.models.combined.blend import Blend
from core.models.combined.members import Combined
from core.models.combined.space import search_space
from core.models.combined.tuned import Tuned
from core.models.contract import Model
from core.models.registry import MODELS

from ..controls import bound
from ..forms import about, form
from ..text import plain
from ..workspace import current
from .weights import offer_downloads

Save = Callable[[Model], object]


def model_picker(
    model: Model,
    save: Save,
    *,
    key: str,
    label: str = "Model",
    design: Design | None = None,
    notices: DeltaGenerator | None = None,
) -> str | None:
    """A list of models by family. Picking one gives `save` that model on its default settings.

    Returns, and shows, why `model` cannot forecast the shown series from its end, or from the last fold of
    `design`; None if it can. That shows under the list, or in `notices`.
    """
    families: dict[str, list[type[Model]]] = {}
    for kind in MODELS:
        families.setdefault(kind.abilities.family, []).append(kind)
    titles = {
        kind.name: kind.title
        + f" · {family}" * (not family.startswith(kind.title))
        + " · not installed" * bool(kind.missing_extra())
        for family, members in families.items()
        for kind in members
    }
    options = {"options": list(titles), "format_func": titles.get}
    bound(st.selectbox, label, model.name, lambda name: save(MODELS.parse(name)), key=key, **options)
    with notices or st.container():
        return obstacle_to(model, design, key=key)


def obstacle_to(model: Model, design: Design | None = None, *, key: str) -> str | None:
    """Show and return why `model` cannot forecast the shown series, if it cannot. Failing earlier folds only warns."""
    data, recipe = current().shown, current().recipe
    if offer_downloads([model], key):
        return "Its weights are not downloaded."
    folds: Sequence[Fold | None] = design.folds if design else [None]
    reasons = [why_not(model, data, recipe, fold) for fold in folds]
    if obstacle := reasons[-1]:
        st.warning(plain(obstacle), icon=":material/block:")
    elif failing := [reason for reason in reasons if reason]:
        last_good = len(list(takewhile(lambda reason: not reason, reversed(reasons))))
        warning = (
            f"{model.title} cannot run on {len(failing)} of {len(folds)} folds, so it would rank below the models that "
            f"can. Set Folds to {last_good} to leave those out. On the earliest of them: {failing[0]}"
        )
        st.warning(plain(warning), icon=":material/warning:")
    elif warning := caution(model, data, recipe, folds[-1]):
        st.caption(plain(warning))
    return obstacle


def model_editor(model: Model, save: Save, *, key: str, across: int = 3) -> None:
    """What a model does, and the form for its settings. A change gives `save` the changed model."""
    about(model)
    key = f"{key}:{model.name}"
    if isinstance(model, Blend):
        _blend_editor(model, save, key)
    elif isinstance(model, Tuned):
        _tuned_editor(model, save, key)
    else:
        form(model, save, key=key, across=across)


def _blend_editor(blend: Blend, save: Save, key: str) -> None:
    """Members come from the registry, or from the comparison with the settings that they have there."""
    offered = [kind() for kind in MODELS if not issubclass(kind, Combined) and not kind.missing_extra()]
    compared = [model for model in current().recipe.comparing.chosen.values() if not isinstance(model, Blend)]
    known = {model.label: model for model in (*compared, *offered, *blend.members)}
    titles = {label: model_title(model) for label, model in known.items()}
    labels = [model.label for model in blend.members]
    weights = list(blend.weights or [1.0] * len(labels))

    def pick(chosen: list[str]) -> None:
        if not chosen:
            raise LagwiseError("A blend needs a member. Add another before removing this one.")
        save(blend.replace(members=tuple(known[label] for label in chosen), weights=None))

    def weigh(place: int, weight: float) -> None:
        weights[place] = weight
        save(blend.replace(weights=tuple(weights) if len(set(weights)) > 1 else None))

    options = {"options": list(titles), "format_func": titles.get}
    bound(st.multiselect, "Members", labels, pick, key=f"{key}.members", **options)
    with st.container(horizontal=True):
        with st.container(width=180):
            form(blend.replace(weights=None), save, key=key, fields=["method"], across=1)
        for place, label in enumerate(labels if blend.method == "mean" else ()):
            title, store = plain(f"Weight of {titles[label]}"), partial(weigh, place)
            shape = {"min_value": min(0.01, weights[place]), "step": 0.5, "format": "%g", "width": 180}
            bound(st.number_input, title, weights[place], store, key=f"{key}.weight{place}", **shape)


def _tuned_editor(tuned: Tuned, save: Save, key: str) -> None:
    """The model to tune, from the registry or the comparison; the settings to vary; and the budget."""
    offered = [kind() for kind in MODELS if not kind.missing_extra()]
    candidates = (*current().recipe.comparing.chosen.values(), *offered)
    known = {model.label: model for model in candidates if search_space(model) and not isinstance(model, Combined)}
    known[tuned.model.label] = tuned.model
    titles = {label: model_title(model) for label, model in known.items()}
    fields = {name: type(tuned.model).model_fields[name].title or name for name in search_space(tuned.model)}
    left, right = st.columns(2)
    with left:
        bound(
            st.selectbox,
            "Model to tune",
            tuned.model.label,
            lambda label: save(tuned.replace(model=known[label], settings=None)),
            key=f"{key}.model",
            options=list(titles),
            format_func=titles.get,
        )
    with right:
        bound(
            st.multiselect,
            "Settings to vary",
            list(tuned.settings or ()),
            lambda names: save(tuned.replace(settings=tuple(names) or None)),
            key=f"{key}.settings",
            options=list(fields),
            format_func=fields.get,
            placeholder="All",
        )
    form(tuned, save, key=key, fields=["seconds", "trials"], across=2)

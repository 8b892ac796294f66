"""Choosing a model and its settings."""

from collections.abc import Callable, Iterable

import streamlit as st

from core.evaluation.checks import why_not
from core.evaluation.plan import Fold
from core.models.contract import Model
from core.models.registry import MODELS

from ..controls import bound
from ..forms import about, form
from ..text import plain
from ..workspace import current

Save = Callable[[Model], object]


def model_picker(
    model: Model,
    save: Save,
    *,
    key: str,
    label: str = "Model",
    fold: Fold | None = None,
    kinds: Iterable[type[Model]] = MODELS,
) -> str | None:
    """A list of models by family. Picking one gives `save` that model on its default settings.

    Returns, and shows, why `model` cannot forecast the shown series from its end, or from `fold`; None if it can.
    """
    workspace = current()
    families: dict[str, list[type[Model]]] = {}
    for kind in dict.fromkeys([*kinds, type(model)]):
        families.setdefault(kind.abilities.family, []).append(kind)
    titles = {
        kind.name: f"{kind.title} · {family}{' · not installed' if kind.missing_extra() else ''}"
        for family, members in families.items()
        for kind in members
    }
    options = {"options": list(titles), "format_func": titles.get}
    bound(st.selectbox, label, model.name, lambda name: save(MODELS.parse(name)), key=key, **options)
    if obstacle := why_not(model, workspace.shown, workspace.recipe, fold):
        st.warning(plain(obstacle), icon=":material/block:")
    return obstacle


def model_editor(model: Model, save: Save, *, key: str, across: int = 3) -> None:
    """What a model does, and the form for its settings. A change gives `save` the changed model."""
    about(model)
    form(model, save, key=f"{key}:{model.name}", across=across)

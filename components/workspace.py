"""One browser tab's work: its files and its recipe. The recipe is the state; widgets only show it."""

from dataclasses import dataclass, field
from typing import Any

import streamlit as st

from core.dataset import Dataset
from core.preparation.arrange import arrange
from core.reading.read import load
from core.recipe import Recipe
from core.source import Source


@dataclass
class Workspace:
    sources: tuple[Source, ...] = ()
    recipe: Recipe = field(default_factory=Recipe)
    view: dict[str, Any] = field(default_factory=dict)
    """What changes no result but should outlive a page switch, such as a visible range. New data clears it."""

    def open(self, sources: tuple[Source, ...], recipe: Recipe | None = None) -> None:
        """Switch to other data. If it cannot be read, the data already loaded stays."""
        self.apply(recipe or Recipe(), sources)
        self.view = {}

    def change(self, path: str, value: object) -> None:
        """Set one choice, by its dotted path in the recipe."""
        self.apply(self.recipe.set(path, value))

    def apply(self, recipe: Recipe, sources: tuple[Source, ...] | None = None) -> None:
        """Every change comes through here. One that leaves no usable data raises, and changes nothing."""
        sources = self.sources if sources is None else sources
        if sources:
            arrange(load(sources, recipe.reading), recipe.preparation)
        self.sources, self.recipe = sources, recipe

    @property
    def data(self) -> Dataset:
        """The data as read."""
        return load(self.sources, self.recipe.reading)

    @property
    def panel(self) -> Dataset:
        """Every series, arranged on the timeline."""
        return arrange(self.data, self.recipe.preparation)

    @property
    def shown_name(self) -> str:
        panel, name = self.panel, self.recipe.shown_series
        return name if name is not None and name in panel.rows else panel.names[0]

    @property
    def shown(self) -> Dataset:
        """The one series that the pages show, arranged."""
        return self.panel.select(self.shown_name)


def current() -> Workspace:
    if "workspace" not in st.session_state:
        st.session_state.workspace = Workspace()
    workspace: Workspace = st.session_state.workspace
    return workspace

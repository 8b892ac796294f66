"""One browser tab's work: its files and its recipe. The recipe is the state; widgets only show it."""

from collections import deque
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Any

import streamlit as st

from core.dataset import Dataset
from core.errors import LagwiseError
from core.forecasting.recommendation import without_stale
from core.inputs import shown_name
from core.panels.hierarchy import structure_of
from core.preparation.arrange import arrange
from core.recipe import Recipe
from core.saving.project import Issued, Project, is_project, read_project
from core.saving.shelf import Receipt, Shelf
from core.source import Source

from .visitor import visitor

UNDO_STEPS = 200
FORKED = "This work was changed in another tab, so your change went into a copy. Both are under Saved work."


@dataclass
class Workspace:
    shelf: Shelf | None = None
    project: Project = field(default_factory=lambda: Project(()))
    receipt: Receipt | None = None
    view: dict[str, Any] = field(default_factory=dict)
    """What changes no result but should outlive a page switch, such as a visible range. New data clears it."""
    unsaved: str = ""
    """Why the last change could not be saved."""
    news: list[str] = field(default_factory=list)
    """What the user has yet to be told."""
    _done: deque[Project] = field(default_factory=lambda: deque(maxlen=UNDO_STEPS))
    _undone: list[Project] = field(default_factory=list)

    @property
    def sources(self) -> tuple[Source, ...]:
        return self.project.sources

    @property
    def recipe(self) -> Recipe:
        return self.project.recipe

    @property
    def issued(self) -> tuple[Issued, ...]:
        return self.project.issued

    @property
    def data(self) -> Dataset:
        """The data as read."""
        return self.project.data

    @property
    def panel(self) -> Dataset:
        """Every series, arranged on the timeline."""
        return _panel_of(self.project)

    @property
    def shown_name(self) -> str:
        return shown_name(self.panel, self.recipe)

    @property
    def totals(self) -> list[str]:
        """The names of the totals, if the series are added up."""
        choice = self.recipe.many.hierarchy
        with suppress(LagwiseError):  # The forecast gives the reason.
            if choice.add_up and len(self.panel.rows) > 1:
                return structure_of(self.panel, choice).totals
        return []

    @property
    def forecast_name(self) -> str:
        """What the Forecast page shows: the series that all pages show, or a total."""
        return str(self.recipe.shown_series) if self.shows_total else self.shown_name

    @property
    def shows_total(self) -> bool:
        return self.recipe.shown_series in self.totals

    @property
    def shown(self) -> Dataset:
        """The one series that the pages show, arranged."""
        return self.panel.select(self.shown_name)

    def open(self, sources: tuple[Source, ...], recipe: Recipe | None = None) -> None:
        """Begin new work on other data, or on a project file. If it cannot be read, the data already loaded stays."""
        self._switch(read_project(sources[0]) if is_project(sources[0]) else Project(sources, recipe or Recipe()))
        self.save()

    def reopen(self, work: str) -> None:
        """Go back to saved work."""
        if self.shelf is not None:
            self._switch(*self.shelf.open(work))

    def delete(self, work: str) -> None:
        if self.shelf is not None:
            self.shelf.delete(work)
        if self.receipt is not None and self.receipt.id == work:
            self._switch(Project(()))

    def change(self, path: str, value: object) -> None:
        """Set one choice, by its dotted path in the recipe."""
        self.apply(self.recipe.set(path, value))

    def apply(self, recipe: Recipe, sources: tuple[Source, ...] | None = None) -> None:
        """Set the whole recipe, and the files too when one is added. One that leaves no usable data raises."""
        recipe = without_stale(recipe, self.recipe)
        self._step(replace(self.project, recipe=recipe, sources=self.sources if sources is None else sources))

    def note(self, path: str, value: object) -> None:
        """Record in the recipe something that follows from the user's choices, and so is no step to undo."""
        self.project = replace(self.project, recipe=self.recipe.set(path, value))
        self.save()

    def issue(self, forecast: Issued) -> None:
        """Keep a forecast as handed over, to be scored when newer data comes."""
        self._step(replace(self.project, issued=(*self.issued, forecast)))

    def rename(self, name: str) -> None:
        self._step(replace(self.project, name=name.strip()))

    def undo(self) -> None:
        self._travel(self._done, self._undone, "There is nothing to undo.")

    def redo(self) -> None:
        self._travel(self._undone, self._done, "There is nothing to redo.")

    def save(self) -> None:
        """A failure is kept in `unsaved`, not raised: the work goes on in memory."""
        if self.shelf is None or not self.sources:
            return
        try:
            receipt = self.shelf.save(self.project, self.receipt)
        except LagwiseError as error:
            self.unsaved = str(error)
            self.news.append(self.unsaved)
            return
        if self.receipt is not None and receipt.id != self.receipt.id:
            self.news.append(FORKED)
        self.receipt, self.unsaved = receipt, ""

    def _switch(self, project: Project, receipt: Receipt | None = None) -> None:
        if project.sources:
            _panel_of(project)
        self.project, self.receipt, self.view, self.unsaved = project, receipt, {}, ""
        self._done.clear()
        self._undone.clear()

    def _step(self, project: Project) -> None:
        if project == self.project:
            return
        if project.sources:
            _panel_of(project)
        self._done.append(self.project)
        self._undone.clear()
        self.project = project
        self.save()

    def _travel(
        self, source: deque[Project] | list[Project], other: deque[Project] | list[Project], nothing: str
    ) -> None:
        if not source:
            self.news.append(nothing)
            return
        other.append(self.project)
        self.project = source.pop()
        self.save()


def _panel_of(project: Project) -> Dataset:
    return arrange(project.data, project.recipe.preparation)


def current() -> Workspace:
    """This tab's workspace. A new tab gets the work in its link, or else the work that its browser used last."""
    if "workspace" not in st.session_state:
        shelf = Shelf(visitor())
        fresh = Workspace(shelf)
        try:
            if work := st.query_params.get("work") or next((entry.id for entry in shelf.listing()), None):
                fresh.reopen(work)
        except LagwiseError as error:
            fresh.news.append(str(error))
        st.session_state.workspace = fresh
    workspace: Workspace = st.session_state.workspace
    return workspace

"""What every lesson offers."""

from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np
import plotly.graph_objects as go
from pydantic import Field

from ..recipe import Recipe
from ..spec import Kind

LAST_DRAW = 9_999


@dataclass(frozen=True)
class Scene:
    chart: go.Figure
    reading: str
    """What the chart shows at these settings, with the numbers."""


@dataclass(frozen=True)
class Quiz:
    question: str
    options: tuple[str, ...]
    right: str
    why: str


class Lesson(Kind):
    """One idea, which is the docstring's first paragraph. Its fields are its controls."""

    guide: ClassVar[tuple[str, str, str]]
    terms: ClassVar[tuple[str, ...]]
    """The glossary's entries that it teaches."""
    opens: ClassVar[tuple[str, str]]
    """The page, and its tab if it has tabs, that does the same on the user's data."""

    draw: int = Field(default=0, ge=0, le=LAST_DRAW)
    """Which random numbers the simulation uses. Moving a slider keeps them, so only the idea changes."""

    def random(self) -> np.random.Generator:
        return np.random.default_rng([self.draw, *self.name.encode()])

    def scene(self) -> Scene:
        raise NotImplementedError

    def quiz(self) -> Quiz:
        raise NotImplementedError

    def applied(self, recipe: Recipe) -> Recipe:
        """The user's recipe, with whatever the page that this opens needs to show the same thing."""
        return recipe

    @property
    def call(self) -> str:
        """The code that draws this scene."""
        settings = ", ".join(f"{name}={value!r}" for name, value in self.changed().items())
        return f'from lagwise.core.lessons.registry import LESSONS\nLESSONS["{self.name}"]({settings}).scene().chart'


def slider(title: str, default: float, low: float, high: float, step: float = 1, note: str | None = None) -> Any:
    """A field that the page draws as a slider."""
    return Field(default=default, ge=low, le=high, title=title, description=note, json_schema_extra={"step": step})

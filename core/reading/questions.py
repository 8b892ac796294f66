"""A refusal that a setting can answer."""

from collections.abc import Mapping
from typing import Any

from ..errors import LagwiseError


class Question(LagwiseError):
    """The file can be read once the user has chosen. `answers` holds changes to `Reading`, by their label."""

    def __init__(self, message: str, answers: Mapping[str, Mapping[str, Any]] | None = None) -> None:
        super().__init__(message)
        self.answers = answers or {}


class NoTime(Question):
    """No column holds times. A start and a step answer it."""


def quoted(cell: object) -> str:
    """A cell in a message, cut short if it is long."""
    text = str(cell)
    return f"'{text if len(text) <= 60 else text[:57] + '...'}'"

"""The choices on the Smooth page."""

from pydantic import Field

from ..spec import Spec
from .registry import AnySmoother

MOST_OVERLAID = 5


class Smoothing(Spec):
    """The smoothers laid over a series."""

    smoothers: tuple[AnySmoother, ...] = Field(default=(), max_length=MOST_OVERLAID)
    """With none, LOESS at its suggested span."""

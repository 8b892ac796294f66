"""The choices on the Smooth page."""

from ..spec import Spec


class Smoothing(Spec):
    """The smoothers laid over a series."""

"""The choices on the Explore page."""

from ..spec import Spec


class Exploration(Spec):
    """How to look at a series."""

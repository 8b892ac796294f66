"""The choices on the Patterns page."""

from ..spec import Spec


class Patterns(Spec):
    """What to look for within a series."""

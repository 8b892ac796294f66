"""The choices on the Patterns and Many series pages."""

from ..spec import Spec


class Patterns(Spec):
    """What to look for within a series."""


class ManySeries(Spec):
    """How to treat a panel as a whole."""

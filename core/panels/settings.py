"""The choices on the Many series page."""

from ..spec import Spec


class ManySeries(Spec):
    """How to treat a panel as a whole."""

"""Models that learn from the table of features."""

from ..contract import Model

MODELS: tuple[type[Model], ...] = ()

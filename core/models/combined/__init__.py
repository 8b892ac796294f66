"""Models made of other models."""

from ..contract import Model

MODELS: tuple[type[Model], ...] = ()

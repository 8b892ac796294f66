"""The default model."""

from ..contract import Model
from .model import Auto

MODELS: tuple[type[Model], ...] = (Auto,)

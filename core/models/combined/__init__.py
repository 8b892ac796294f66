"""Models made of other models."""

from ..contract import Model
from .blend import Blend
from .tuned import Tuned

MODELS: tuple[type[Model], ...] = (Blend, Tuned)

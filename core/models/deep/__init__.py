"""Neural and pretrained models, in the `deep` extra."""

from ..contract import Model

MODELS: tuple[type[Model], ...] = ()

"""Every model. Each family lists its own, one line a model."""

from collections.abc import Iterator
from importlib import import_module
from typing import Annotated

from pydantic import BeforeValidator, SerializeAsAny

from ..spec import Registry
from .contract import Model


def _models() -> Iterator[type[Model]]:
    for family in ("auto", "classical", "regression", "combined", "deep"):
        yield from import_module(f".{family}", __package__).MODELS


MODELS = Registry("model", _models)
AnyModel = Annotated[SerializeAsAny[Model], BeforeValidator(MODELS.parse), MODELS]

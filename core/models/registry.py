"""Every model. Each family lists its own, one line a model."""

from typing import Annotated

from pydantic import BeforeValidator, SerializeAsAny

from ..spec import Registry
from . import auto, classical, combined, deep, regression
from .contract import Model

MODELS: Registry[Model] = Registry(
    "model", [*auto.MODELS, *classical.MODELS, *regression.MODELS, *combined.MODELS, *deep.MODELS]
)
AnyModel = Annotated[SerializeAsAny[Model], BeforeValidator(MODELS.parse), MODELS]

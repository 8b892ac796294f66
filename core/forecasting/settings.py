"""The choices on the Forecast page."""

from typing import Annotated

from pydantic import Field

from ..models.registry import AnyModel
from ..spec import Spec


class Forecasting(Spec):
    """How the final forecast is made and shown."""

    model: AnyModel | None = None
    """None stands for `auto`."""
    levels: tuple[Annotated[float, Field(gt=0, le=99.8)], ...] = (80, 95)

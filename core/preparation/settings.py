"""The choices on the Prepare page."""

from pydantic import Field

from ..spec import Spec


class Preparation(Spec):
    """The steps between the values as read and a model."""

    log: bool = Field(default=False, title="Log scale")

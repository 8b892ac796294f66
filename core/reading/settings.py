"""The user's say in how a file is read."""

from pydantic import Field

from ..dataset import Role
from ..spec import Spec


class Reading(Spec):
    """Overrides. Whatever is left unset is worked out from the file. Each is also a flag of the command."""

    target: str | None = Field(default=None, title="Target", description="The column to forecast.")
    roles: dict[str, Role] = Field(default={}, title="Roles", description="Other columns: past, known or static.")

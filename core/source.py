"""A file as it was given."""

import hashlib
from dataclasses import dataclass, field
from functools import cached_property


@dataclass(frozen=True)
class Source:
    """A file's name and bytes. Lagwise never changes them."""

    name: str
    content: bytes = field(repr=False)

    @cached_property
    def fingerprint(self) -> str:
        return hashlib.sha256(self.name.encode(errors="replace") + b"\0" + self.content).hexdigest()

"""The calendar that a series runs on."""

from .infer import infer_timeline
from .timeline import Timeline

__all__ = ["Timeline", "infer_timeline"]

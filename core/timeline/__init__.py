"""The calendar that a series runs on."""

from .clock import from_offsets, zones_that_fit
from .infer import StrayTime, gathering_timeline, infer_timeline, is_irregular
from .periods import periods_of
from .summary import TimeSummary, summarise_times
from .timeline import Timeline

__all__ = [
    "StrayTime",
    "TimeSummary",
    "Timeline",
    "from_offsets",
    "gathering_timeline",
    "infer_timeline",
    "is_irregular",
    "periods_of",
    "summarise_times",
    "zones_that_fit",
]

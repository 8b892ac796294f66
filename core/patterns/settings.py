"""The choices on the Patterns page."""

from typing import Self

from pydantic import Field, model_validator

from ..models.registry import MODELS, AnyModel
from ..spec import Spec

USUAL = 5
"""The default sensitivity."""
_SENSITIVITY = "Higher finds smaller ones, and raises more false alarms."


class ChangeSearch(Spec):
    sensitivity: int = Field(default=USUAL, ge=1, le=9, title="Sensitivity", description=_SENSITIVITY)
    shortest: int | None = Field(
        default=None, ge=2, title="Shortest regime, in steps", description="A fortieth of the series, unless given."
    )


class AnomalySearch(Spec):
    sensitivity: int = Field(default=USUAL, ge=1, le=9, title="Sensitivity", description=_SENSITIVITY)
    from_forecasts: bool = False
    """Judge the latest values by forecasts made before them, instead of all values by their neighbours."""
    model: AnyModel = Field(default_factory=lambda: MODELS.parse("auto"), title="Model")
    forecasts: int = Field(default=10, ge=1, le=50, title="Forecasts", description="Made one after the other.")
    steps: int | None = Field(
        default=None, ge=1, title="Steps in each", description="Half the usual horizon, unless given."
    )


class RepeatSearch(Spec):
    window: int | None = Field(
        default=None, ge=4, title="Length of a stretch, in steps", description="A season, unless given."
    )
    groups: int | None = Field(
        default=None, ge=2, le=8, title="Groups", description="The number that separates best, unless given."
    )


class Spelling(Spec):
    tolerance: float | None = Field(
        default=None,
        ge=0.01,
        le=2,
        title="Tolerance",
        description="The error that ABBA may make, in standard deviations of the series. Twice the noise unless given.",
    )
    alphabet: int = Field(
        default=8, ge=2, le=13, title="Letters", description="ABBA adds more where none of them fits."
    )


class TopologySearch(Spec):
    across_columns: bool = False
    """In a panel, compare the shown series' columns instead of the series."""
    members: tuple[str, ...] = ()
    """The series or columns to compare. Empty for the first thirty."""
    window: int | None = Field(default=None, ge=5, title="Window, in steps")
    stride: int | None = Field(default=None, ge=1, title="Stride, in steps")
    onset: float = Field(
        default=0.7, ge=0.0, le=1.5, title="Onset below", description="Amplitude, as a share of that out of step."
    )
    synchronised: float = Field(default=0.3, ge=0.0, le=1.5, title="Synchronised below")

    @model_validator(mode="after")
    def _in_order(self) -> Self:
        if self.synchronised > self.onset:
            raise ValueError("The threshold for synchronised cannot be above that for onset. Raise that one first")
        return self


class Patterns(Spec):
    """What to look for within a series."""

    changes: ChangeSearch = Field(default_factory=ChangeSearch)
    anomalies: AnomalySearch = Field(default_factory=AnomalySearch)
    repeats: RepeatSearch = Field(default_factory=RepeatSearch)
    symbols: Spelling = Field(default_factory=Spelling)
    topology: TopologySearch = Field(default_factory=TopologySearch)

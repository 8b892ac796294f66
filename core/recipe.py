"""Every choice that the user made."""

from typing import Annotated

from pydantic import Field

from .diagnostics.settings import Exploration
from .evaluation.settings import Comparing, Validation
from .features.settings import Events, FeatureSet
from .forecasting.settings import Forecasting
from .panels.settings import ManySeries
from .patterns.settings import Patterns
from .preparation.settings import Preparation
from .reading.settings import Reading
from .smoothing.settings import Smoothing
from .spec import Spec


class Recipe(Spec):
    """Frozen, validated and JSON. An empty recipe means "choose well for me"."""

    reading: Reading = Field(default_factory=Reading)
    preparation: Preparation = Field(default_factory=Preparation)
    periods: tuple[Annotated[float, Field(ge=2)], ...] | None = None
    """Seasonal periods in steps. None finds them in the data; an empty tuple means no season."""
    events: Events = Field(default_factory=Events)
    exploration: Exploration = Field(default_factory=Exploration)
    smoothing: Smoothing = Field(default_factory=Smoothing)
    features: FeatureSet = Field(default_factory=FeatureSet)
    validation: Validation = Field(default_factory=Validation)
    comparing: Comparing = Field(default_factory=Comparing)
    horizon: int | None = Field(default=None, ge=1, le=100_000)
    floor_at_zero: bool = True
    """A history with no negative value gets no negative forecast or bound."""
    forecasting: Forecasting = Field(default_factory=Forecasting)
    many: ManySeries = Field(default_factory=ManySeries)
    patterns: Patterns = Field(default_factory=Patterns)
    shown_series: str | None = None
    """The series of a panel that the one-series pages show. The verbs work on every series."""

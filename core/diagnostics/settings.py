"""The choices on the Explore page."""

from typing import Literal

from pydantic import Field

from ..spec import Spec
from .bench_steps import AnyStep

Around = Literal["level", "trend"]


class Decomposing(Spec):
    """How to split a series into trend, seasons and remainder."""

    method: Literal["mstl", "stl", "classical"] = "mstl"
    """MSTL fits every period, and is STL when there is one. `stl` fits the shortest alone."""
    form: Literal["additive", "multiplicative"] | None = None
    """None is multiplicative if the swings grow with the level."""
    robust: bool = False
    window: int | None = Field(
        default=None,
        ge=7,
        le=9_999,
        title="Seasonal window",
        description="The number of cycles that each season is averaged over. Fewer let it change faster.",
    )
    exact: bool = Field(
        default=False,
        title="Textbook STL",
        description="No fast setting for a long series, and no steadying of a season that has few cycles.",
    )


class Exploration(Spec):
    """How to look at a series."""

    decomposing: Decomposing = Field(default_factory=Decomposing)
    lags: int | None = Field(default=None, ge=1, le=2_000, title="Lags", description="At most half the series.")
    around: Around = "level"
    """What the stationarity tests let a stationary series vary around."""
    bench: tuple[AnyStep, ...] = Field(default=(), max_length=8)

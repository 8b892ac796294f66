"""The choices on the Features page."""

from pydantic import Field

from ..spec import Spec
from .contract import Family
from .events import Events as Events
from .registry import AnyFeature


class FeatureSet(Spec):
    """The features that the regression, tree and neural models use."""

    features: tuple[AnyFeature, ...] | None = None
    """None stands for the suggested set, which follows the step, the horizon and the length of the history."""
    without: tuple[Family, ...] = ()
    """Families that are switched off. Their features keep their settings."""
    dropped: tuple[str, ...] = ()
    """Single columns of the table that are left out, by their own name, their encoding's or their source's."""
    gap: int = Field(
        default=0,
        ge=0,
        le=100_000,
        title="Gap for late data",
        description="The latest steps before the origin that no feature may read, because they arrive late.",
    )
    choose: bool = Field(
        default=False,
        title="Choose for me",
        description="Each fit drops the families that do not help, judged on its own training span alone.",
    )

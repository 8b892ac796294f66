"""The choices on the Many series page."""

from typing import Literal

from pydantic import Field

from ..models.registry import AnyModel
from ..spec import Spec

Method = Literal["bottom_up", "top_down", "mint"]
Likeness = Literal["features", "correlation", "dtw"]
MOST_CLUSTERS = 12


class Hierarchy(Spec):
    """Which totals are forecast beside the series, and how all are made to add up."""

    add_up: bool = False
    """The user's word that the values are amounts. Nothing is summed without it."""
    by: tuple[str, ...] | None = None
    """The keys and static columns that get subtotals. None stands for all that group the series."""
    crossed: bool = False
    """Each pair of those columns gets subtotals too."""
    apart: tuple[str, ...] | None = None
    """Keys that are never summed over. None stands for those that name a unit or a measure."""
    left_out: tuple[str, ...] | None = None
    """Series that stay out of every total. None stands for those that are found to be totals themselves."""
    method: Method = "mint"


class Contest(Spec):
    """The models that are tested on the whole panel. None stands for the usual ones."""

    local: tuple[AnyModel, ...] | None = None
    """Fitted to each series alone."""
    shared: tuple[AnyModel, ...] | None = None
    """Fitted once, to all the series."""


class Clustering(Spec):
    by: Likeness = "features"
    count: int | None = Field(
        default=None, ge=2, le=MOST_CLUSTERS, title="Clusters", description="Left empty, the suggested count."
    )


class Classifying(Spec):
    of: Literal["series", "windows"] | None = None
    """None stands for the series of a panel, and for the windows of a lone series."""
    column: str | None = None
    """The column of labels. None stands for the first that could be one."""
    width: int | None = Field(
        default=None, ge=4, le=100_000, title="Window, in steps", description="Left empty, a calendar cycle."
    )
    shape_only: bool = Field(
        default=True, title="Shape alone", description="Switched off, the level and the size of the swings count too."
    )
    kernels: int = Field(default=2_000, ge=100, le=10_000, title="Kernels", description="More are slower and surer.")


class ManySeries(Spec):
    """How to treat a panel as a whole."""

    hierarchy: Hierarchy = Field(default_factory=Hierarchy)
    contest: Contest = Field(default_factory=Contest)
    clustering: Clustering = Field(default_factory=Clustering)
    classifying: Classifying = Field(default_factory=Classifying)

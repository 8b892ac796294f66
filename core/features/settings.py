"""The choices on the Features page."""

from pydantic import Field

from ..spec import Spec


class Events(Spec):
    """Holidays and the user's own events. Every model that takes regressors is given them."""

    country: str | None = Field(default=None, title="Country")


class FeatureSet(Spec):
    """The features that the regression, tree and neural models use."""

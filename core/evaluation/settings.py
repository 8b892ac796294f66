"""The choices on the Compare page."""

from pydantic import Field

from ..models.registry import AnyModel
from ..spec import Spec

DEFAULT_MODELS = ("naive", "seasonal_naive", "ets", "arima", "theta", "prophet", "linear", "boosting", "auto")


class Validation(Spec):
    """How the history is cut into training and test spans."""

    folds: int = Field(default=5, ge=1, le=50, title="Folds")
    gap: int = Field(default=0, ge=0, title="Gap", description="Steps between the last known value and the test.")


class Comparing(Spec):
    """The models in the comparison."""

    models: tuple[AnyModel, ...] | None = None
    """None stands for `DEFAULT_MODELS`."""

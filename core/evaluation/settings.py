"""The choices on the Compare page."""

import datetime
from collections.abc import Iterable
from typing import Literal, Self

from pydantic import Field

from ..errors import LagwiseError
from ..models.contract import Model
from ..models.registry import MODELS, AnyModel
from ..spec import Spec

DEFAULT_MODELS = ("naive", "seasonal_naive", "ets", "arima", "theta", "prophet", "linear", "boosting", "auto")
MOST_FOLDS = 50

Ranking = Literal["mase", "rmsse", "mae", "rmse", "mape", "smape", "pinball", "interval_80", "interval_95"]


class Validation(Spec):
    """How the history is cut into training and test spans."""

    scheme: Literal["expanding", "sliding", "blocked", "holdout"] = Field(
        default="expanding",
        title="Kind of test",
        description="Expanding folds train on all that came before; sliding ones on a fixed window; blocked ones share "
        "no data. A holdout is one forecast over the last part of the history.",
    )
    folds: int = Field(default=5, ge=1, le=MOST_FOLDS, title="Folds", description="More folds make a surer verdict.")
    gap: int = Field(
        default=0, ge=0, title="Gap, in steps", description="For data that arrives late: steps skipped before a test."
    )
    stride: int | None = Field(
        default=None,
        ge=1,
        title="Steps between folds",
        description="The horizon, unless given. A smaller number fits in more folds, which then overlap.",
    )
    window: int | None = Field(
        default=None, ge=2, title="Training window, in steps", description="All that the first fold has, unless given."
    )
    share: float = Field(default=0.2, ge=0.01, le=0.9, title="Share held out")
    test_from: datetime.date | None = Field(
        default=None, title="Or hold out from", description="The first date of the test. It overrules the share."
    )

    @property
    def in_use(self) -> tuple[str, ...]:
        """The settings that this scheme reads."""
        return {
            "expanding": ("folds", "stride", "gap"),
            "sliding": ("folds", "window", "stride", "gap"),
            "blocked": ("folds", "gap"),
            "holdout": ("share", "test_from", "gap"),
        }[self.scheme]


class Comparing(Spec):
    """The models in the comparison, and what ranks them."""

    models: tuple[AnyModel, ...] | None = None
    """None stands for `DEFAULT_MODELS`."""
    rank_by: Ranking | None = None
    """None stands for MASE, or RMSSE where the forecast should be a mean."""

    @property
    def chosen(self) -> dict[str, Model]:
        """The models, by label."""
        models = self.models or map(MODELS.parse, DEFAULT_MODELS)
        return {model.label: model for model in models}

    def holding(self, models: Iterable[Model]) -> Self:
        """The same comparison, of `models`."""
        if not (kept := tuple({model.label: model for model in models}.values())):
            raise LagwiseError("A comparison needs a model. Add another before removing this one.")
        return self.replace(models=kept)

    def adding(self, model: Model | str | dict[str, object]) -> Self:
        """The same comparison with one more model, unless it is there already."""
        return self.holding([*self.chosen.values(), MODELS.parse(model)])

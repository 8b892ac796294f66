"""The `forecast` verb."""

from collections.abc import Sequence
from dataclasses import dataclass

import pandas as pd

from ..dataset import Data, Dataset
from ..errors import LagwiseError
from ..evaluation.backtest import backtest_work
from ..evaluation.plan import Fold, Plan
from ..evaluation.run import Run
from ..inputs import horizon_of, resolve
from ..models.contract import Model
from ..models.registry import MODELS
from ..recipe import Recipe
from ..running.executor import Executor, InProcess
from ..running.tasks import Work


@dataclass(frozen=True)
class Forecast:
    """A final forecast, with what it was made from."""

    data: Dataset
    recipe: Recipe
    model: Model
    run: Run

    @property
    def table(self) -> pd.DataFrame:
        """`series, time, forecast` and a pair of bounds for each level."""
        return self.run.with_bands(self.recipe.forecasting.levels).drop(columns=["fold", "step", "actual"])

    @property
    def description(self) -> str:
        """What was fitted to the first series."""
        return str(self.run.fits["description"].iloc[0])

    @property
    def notes(self) -> list[str]:
        return list(dict.fromkeys(note for notes in self.run.fits["notes"] for note in notes))


def forecast_work(data: Dataset, recipe: Recipe) -> Work[Forecast]:
    """The work behind a forecast of arranged data."""
    model = recipe.forecasting.model or MODELS.parse("auto")
    alone = len(data.rows) == 1
    plan = Plan.of(recipe, model, [Fold()], horizon_of(data, recipe), detail=alone, fallback=not alone)

    def finish(run: Run) -> Forecast:
        if run.forecasts.empty:
            raise LagwiseError(run.failures["failure"].iloc[0])
        return Forecast(data, recipe, model, run)

    return backtest_work(data, plan).then(finish)


def forecast(
    data: Data,
    horizon: int | None = None,
    model: str | Model | None = None,
    levels: Sequence[float] | None = None,
    *,
    recipe: Recipe | None = None,
    executor: Executor | None = None,
) -> pd.DataFrame:
    """Forecast every series. Unless the recipe says otherwise, `model` is `auto` and `levels` are 80 and 95."""
    dataset, recipe = resolve(data, recipe, horizon=horizon)
    for name, value in (("model", model), ("levels", levels)):
        if value is not None:
            recipe = recipe.set(f"forecasting.{name}", value)
    return (executor or InProcess()).run(forecast_work(dataset, recipe)).table

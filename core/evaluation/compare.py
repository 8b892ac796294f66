"""The `compare` verb."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import pandas as pd

from ..dataset import Data, Dataset
from ..inputs import horizon_of, resolve
from ..models.contract import Model
from ..models.registry import MODELS
from ..recipe import Recipe
from ..running.executor import Executor, InProcess
from ..running.tasks import Work
from .backtest import backtest_work
from .folds import make_folds
from .plan import Plan
from .run import Run
from .settings import DEFAULT_MODELS


@dataclass(frozen=True)
class Comparison:
    """The backtests of several models on the same folds."""

    runs: Mapping[str, Run]

    @property
    def leaderboard(self) -> pd.DataFrame:
        """A row a model, best first."""
        rows = []
        for label, run in self.runs.items():
            scored = run.forecasts.merge(run.fits[["series", "fold", "scale"]])
            miss = (scored["actual"] - scored["forecast"]).abs()
            status = "ok" if run.failures.empty else run.failures["failure"].iloc[0]
            rows.append({"model": label, "mae": miss.mean(), "mase": (miss / scored["scale"]).mean(), "status": status})
        return pd.DataFrame(rows).sort_values("mase", ignore_index=True)

    @property
    def recommended(self) -> str:
        """The label of the model to forecast with."""
        return str(self.leaderboard["model"].iloc[0])


def validation_work(data: Dataset, recipe: Recipe, model: Model) -> Work[Run]:
    """One model's backtest of arranged data on the recipe's folds."""
    horizon = horizon_of(data, recipe)
    folds = make_folds(data.length, horizon, recipe.validation)
    plan = Plan.of(recipe, model, folds, horizon, gap=recipe.validation.gap, detail=len(data.rows) == 1)
    return backtest_work(data, plan)


def compare(
    data: Data,
    horizon: int | None = None,
    models: Sequence[str | Model] | None = None,
    *,
    recipe: Recipe | None = None,
    executor: Executor | None = None,
) -> Comparison:
    """Backtest `models` on the same folds."""
    dataset, recipe = resolve(data, recipe, horizon=horizon)
    chosen = [MODELS.parse(model) for model in models or recipe.comparing.models or DEFAULT_MODELS]
    executor = executor or InProcess()
    jobs = {model.label: executor.start(validation_work(dataset, recipe, model)) for model in chosen}
    return Comparison({label: job.result() for label, job in jobs.items()})

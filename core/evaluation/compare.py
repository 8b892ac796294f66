"""The `compare` verb."""

from collections.abc import Sequence
from contextlib import suppress

from ..dataset import Data, Dataset
from ..errors import LagwiseError
from ..inputs import resolve
from ..models.contract import Model
from ..models.deep.weights import weights_of
from ..recipe import Recipe
from ..running.executor import Executor, InProcess
from ..running.tasks import Work
from .backtest import backtest_work
from .comparison import Comparison
from .folds import design_of
from .plan import Plan
from .run import Run

__all__ = ["Comparison", "compare", "comparison_works", "validation_work", "with_models"]

_SLOW = ("auto", "linear", "boosting", "arima", "prophet")
"""The default models that take a while, quickest first. Others go by their complexity."""


def validation_work(data: Dataset, recipe: Recipe, model: Model) -> Work[Run]:
    """One model's backtest of arranged data on the recipe's folds."""
    design = design_of(data, recipe)
    plan = Plan.of(recipe, model, design.folds, design.horizon, gap=recipe.validation.gap, detail=len(data.rows) == 1)
    return backtest_work(data, plan)


def comparison_works(data: Dataset, recipe: Recipe) -> dict[str, Work[Run]]:
    """The backtest of each of the recipe's models, by label, with the quick ones first."""

    def cost(model: Model) -> int:
        return 40 + _SLOW.index(model.name) if model.name in _SLOW else model.abilities.complexity

    models = sorted(recipe.comparing.chosen.values(), key=cost)
    return {model.label: validation_work(data, recipe, model) for model in models}


def with_models(recipe: Recipe, models: Sequence[str | Model] | None) -> Recipe:
    """The recipe with `models` as its comparison, if any are given. One string may name several, between commas.

    Naming a pretrained model asks for its weights. If they cannot be fetched, its row says so.
    """
    if isinstance(models, str):
        models = [name for name in models.split(",") if name.strip()]
    if models:
        recipe = recipe.set("comparing.models", tuple(models))
        for weights in weights_of(recipe.comparing.chosen.values()):
            with suppress(LagwiseError):
                weights.fetch()
    return recipe


def compare(
    data: Data,
    horizon: int | None = None,
    models: Sequence[str | Model] | None = None,
    *,
    recipe: Recipe | None = None,
    executor: Executor | None = None,
) -> Comparison:
    """Backtest `models` on the same folds. A model that fails is a row of the leaderboard, with its reason."""
    dataset, recipe = resolve(data, recipe, horizon=horizon)
    recipe = with_models(recipe, models)
    executor = executor or InProcess()
    jobs = {label: executor.start(work) for label, work in comparison_works(dataset, recipe).items()}
    return Comparison(dataset, recipe, {label: job.result() for label, job in jobs.items()})

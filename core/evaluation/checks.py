"""What can be known about a test before any model runs."""

from ..dataset import Dataset
from ..diagnostics.periods import period_name
from ..errors import LagwiseError
from ..inputs import horizon_of
from ..models.classical.baselines import Naive
from ..models.contract import Abilities, Model
from ..models.history import History
from ..recipe import Recipe
from ..running.cache import cached
from ..wording import counted
from .cutting import cutters
from .folds import Design, design_of
from .plan import Fold, Plan

SERIES_CHECKED = 5


class _Onlooker(Naive):
    """Stands for any model that reads regressors, so that all of them share one cut."""

    abilities = Abilities("", complexity=0, regressors=True)


def why_not(model: Model, data: Dataset, recipe: Recipe, fold: Fold | None = None) -> str | None:
    """Why `model` cannot forecast the first series of arranged data, from its end or from `fold`; None if it can."""
    try:
        if history := _first_history(model, data, recipe, fold):
            model.check(history)
    except LagwiseError as error:
        return str(error)
    return None


def caution(model: Model, data: Dataset, recipe: Recipe, fold: Fold | None = None) -> str:
    """What to know before running a model that `why_not` lets through; often nothing."""
    history = _first_history(model, data, recipe, fold)
    return model.caution(history) if history else ""


def _first_history(model: Model, data: Dataset, recipe: Recipe, fold: Fold | None) -> History | None:
    can = model.abilities
    horizon = design_of(data, recipe).horizon + recipe.validation.gap if fold else horizon_of(data, recipe)
    return _history(data.select(data.names[0]), recipe, fold or Fold(), can.regressors or can.features, horizon)


def untested_seasons(data: Dataset, recipe: Recipe, design: Design) -> list[str]:
    """A sentence for each season of the whole history that some folds hold less than two cycles of."""
    periods: set[float] = set()
    for name in sorted(data.rows, key=lambda name: data.rows[name].start - data.rows[name].stop)[:SERIES_CHECKED]:
        try:
            history = _history(data.select(name), recipe, Fold(), False)
        except LagwiseError:
            continue  # Each model's row gives this reason.
        periods.update(history.periods if history else ())
    notes = []
    for period in sorted(periods):
        if short := sum(length < 2 * period for length in design.lengths):
            count = len(design.folds)
            which = "The folds were" if short == count else f"{short} of {counted(count, 'fold')} were"
            notes.append(
                f"The final forecast can use a season ({period_name(period, data.timeline)}). "
                f"{which.replace('were', 'was') if short == 1 < count else which} too short to test it, "
                "with under two full cycles to learn from."
            )
    return notes


def _history(series: Dataset, recipe: Recipe, fold: Fold, regressors: bool, horizon: int = 1) -> History | None:
    return _cut(series, Plan.of(recipe, _Onlooker() if regressors else Naive(), [fold], horizon), regressors)


@cached
def _cut(series: Dataset, plan: Plan, regressors: bool) -> History | None:
    """`regressors` is part of the key, since a plan names both stand-ins alike."""
    cut = cutters(series, plan)[0].cut(plan.folds[0], plan)
    return cut.history if cut else None

"""Backtests of one model with the features changed: without each family, and at each window width."""

from collections.abc import Mapping

import pandas as pd

from ..dataset import Dataset
from ..errors import LagwiseError
from ..evaluation.compare import validation_work
from ..evaluation.run import Run
from ..evaluation.scores import score
from ..models.contract import Model
from ..recipe import Recipe
from ..running.tasks import Work
from ..running.together import together
from .contract import Family, Feature
from .kinds.windows import Rolling
from .overview import Overview
from .settings import FeatureSet

AS_IT_IS = "as it is"


def without_each_family(chosen: FeatureSet, view: Overview) -> dict[str, FeatureSet]:
    """The set as it is, and without each family that it has."""
    families: list[Family] = list(dict.fromkeys(entry.family for entry in view.entries.values()))
    trials = {family: chosen.replace(without=(*chosen.without, family)) for family in families if len(families) > 1}
    return {AS_IT_IS: chosen, **{str(family): trial for family, trial in trials.items()}}


def at_each_width(chosen: FeatureSet, view: Overview, length: int) -> dict[str, FeatureSet]:
    """The set as it is, and with the target's rolling windows replaced by those of one width, by that width."""
    rolling = [one for one in view.features if isinstance(one, Rolling) and one.column is None]
    others: list[Feature] = [one for one in view.features if one not in rolling]
    base = view.period if view.period > 1 else 4
    widths = sorted({max(2, round(base * times)) for times in (0.25, 0.5, 1, 2, 4, 8)})
    without = tuple(family for family in chosen.without if family != "windows")
    if "windows" in chosen.without:
        others = [one for one in others if one.family != "windows"]
    trials = {
        str(width): chosen.replace(
            features=(*others, [*rolling, Rolling()][0].replace(widths=(width,))), without=without
        )
        for width in widths
        if width <= length // 3
    }
    return {AS_IT_IS: chosen, **trials}


def trials_work(data: Dataset, recipe: Recipe, model: Model, trials: Mapping[str, FeatureSet]) -> Work[pd.DataFrame]:
    """Each trial's `mae` on the recipe's folds, its `change` from the first trial's, and the `folds` that it `won`."""
    works = {name: validation_work(data, recipe.replace(features=trial), model) for name, trial in trials.items()}

    def combine(runs: dict[str, Run]) -> pd.DataFrame:
        usual = next(iter(runs.values()))
        if usual.successes.empty:
            raise LagwiseError(usual.failures["failure"].iloc[0])
        errors = pd.DataFrame({name: score(run, "fold").set_index("fold")["mae"] for name, run in runs.items()})
        errors = errors.dropna(axis="columns", how="all").dropna()
        if errors.empty:
            raise LagwiseError("No fold has a value to test on. Shorten the horizon or add history.")
        mae, first = errors.mean(), errors.iloc[:, 0]
        change = (mae / mae.iloc[0] - 1) if mae.iloc[0] > 0 else mae * 0
        table = pd.DataFrame(
            {"mae": mae, "change": change, "won": errors.lt(first, axis=0).sum(), "folds": len(errors)}
        )
        return table.rename_axis("trial").reset_index()

    return together(works).then(combine)

"""Which features a model leans on, measured on rows that it was not trained on."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from ..arrays import Floats
from ..dataset import Dataset
from ..errors import LagwiseError
from ..evaluation.cutting import cutters
from ..evaluation.plan import Fold, Plan
from ..inputs import horizon_of
from ..models.contract import Model
from ..models.regression.base import OnFeatures
from ..models.regression.design import Sample
from ..models.regression.scaling import Scaling
from ..models.regression.training import Trained, forward_folds
from ..preparation.settings import Preparation
from ..recipe import Recipe
from ..running.tasks import Tables, Task, Work
from .contract import FAMILIES

FOLDS = 3
TESTED_ROWS = 1_200
CURVES = 12
CURVE_ROWS = 150


@dataclass(frozen=True)
class Importance:
    """`rise` is how much the mean absolute error grows, as a share of itself, when the values are shuffled."""

    by_feature: pd.DataFrame
    """`name, family, rise, low, high`, largest first. `low` and `high` are the extremes over the folds."""
    by_family: pd.DataFrame
    dependence: pd.DataFrame
    """`name, value, forecast, relative`: the mean forecast with a feature held at each value. A `relative` value is
    measured from the recent level."""
    notes: tuple[str, ...]


def importance_work(data: Dataset, recipe: Recipe, model: Model) -> Work[Importance]:
    """Permutation importance (Breiman, 2001) and partial dependence (Friedman, 2001) for one arranged series.

    The columns of one encoding are shuffled together. Gaps are filled from the past alone, and nothing else is
    prepared, so no held-out value reaches the training rows.
    """
    plain = recipe.replace(preparation=Preparation(fill="forward"), features=recipe.features.replace(choose=False))
    plan = Plan.of(plain, model, [Fold()], horizon_of(data, recipe))
    return Task(measure_importance, data, plan).alone().then(lambda result: Importance(**result))


def measure_importance(data: Dataset, settings: str) -> Tables:
    plan = Plan.parse(settings)
    model, cut = plan.model, cutters(data, plan)[0].cut(Fold(), plan)
    if not isinstance(model, OnFeatures) or cut is None:
        raise LagwiseError(f"{model.title} does not learn from the features. Choose a model that does.")
    model.check(cut.history)
    setup = model.set_up([cut.history], plan.features)
    design, scaling, rng = setup.design, setup.scalings[0], np.random.default_rng(0)
    features: dict[tuple[str, str], list[int]] = defaultdict(list)
    families: dict[tuple[str, str], list[int]] = defaultdict(list)
    for place, (family, column) in enumerate(zip(design.families, design.columns, strict=True)):
        if family:
            features[column.group or column.name, FAMILIES[family]].append(place)
            families[FAMILIES[family], FAMILIES[family]].append(place)
    folds = []
    for before, after in forward_folds(design, setup.sample, FOLDS):
        trained = Trained.on(design, before, setup.groups, setup.learn)
        folds.append((trained, after.where(rng.permutation(len(after))[:TESTED_ROWS])))
    if not folds:
        raise LagwiseError("The history is too short to hold any of it out. Add history or shorten the horizon.")

    def table(groups: dict[tuple[str, str], list[int]]) -> pd.DataFrame:
        misses = np.array([_misses(trained, tested, scaling, list(groups.values())) for trained, tested in folds])
        usual = max(misses[:, 0].mean(), 1e-9 * np.abs(cut.history.values).mean()) or 1
        rises = (misses[:, 1:] - misses[:, :1]) / usual
        found = pd.DataFrame(list(groups), columns=["name", "family"])
        found = found.assign(rise=rises.mean(axis=0), low=rises.min(axis=0), high=rises.max(axis=0))
        return found.sort_values("rise", ascending=False, ignore_index=True, kind="stable")

    by_feature, (trained, _) = table(features), folds[-1]
    rows = setup.sample.where(rng.permutation(len(setup.sample))[:CURVE_ROWS])
    ranked = zip(by_feature["name"][:CURVES], by_feature["family"], strict=False)
    curves = [_curve(trained, setup.sample, rows, scaling, key[0], features[key]) for key in ranked]
    dependence = pd.concat(curves, ignore_index=True)
    return {"by_feature": by_feature, "by_family": table(families), "dependence": dependence, "notes": setup.notes}


def _forecasts(trained: Trained, rows: Sample, scaling: Scaling) -> Floats:
    return scaling.undo(rows.base + trained.predict(rows))


def _misses(trained: Trained, tested: Sample, scaling: Scaling, groups: Sequence[list[int]]) -> list[float]:
    """The mean absolute error as it is, then with each group of columns shuffled."""
    rng, copies = np.random.default_rng(0), -(-TESTED_ROWS // len(tested))
    rows = tested.where(np.tile(np.arange(len(tested)), copies))
    actual, order = scaling.undo(rows.base + rows.target), rng.permutation(len(rows))
    misses = []
    for places in ([], *groups):
        shuffled = rows.table.copy()
        shuffled[:, places] = rows.table[:, places][order]
        misses.append(float(np.abs(actual - _forecasts(trained, replace(rows, table=shuffled), scaling)).mean()))
    return misses


def _curve(
    trained: Trained, sample: Sample, rows: Sample, scaling: Scaling, name: str, places: list[int]
) -> pd.DataFrame:
    """Partial dependence. An encoding is set as a whole, to the values that it has in some real row."""
    design = trained.design
    column = design.columns[places[0]]
    raw = sample.table[:, places[0]] if column.raw is None else column.raw(design.rows(sample.at, sample.step))
    present = np.flatnonzero(~np.isnan(raw))
    values, first, counts = np.unique(raw[present], return_index=True, return_counts=True)
    if len(values) > 25:
        picks = np.unique(np.searchsorted(counts.cumsum(), np.linspace(0.02, 0.98, 25) * len(present)))
        values, first = values[picks], first[picks]
    means = []
    for donor in present[first]:
        table = rows.table.copy()
        table[:, places] = sample.table[donor, places]
        means.append(_forecasts(trained, replace(rows, table=table), scaling).mean())
    relative = column.units == "level" and design.baseline != "none"
    if column.units == "level":
        level = rows.base.mean(keepdims=True)
        values = scaling.undo(level + values) - (scaling.undo(level) if relative else 0)
    return pd.DataFrame({"name": name, "value": values, "forecast": means, "relative": relative})

"""The `forecast` verb."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from ..dataset import Data, Dataset
from ..errors import LagwiseError
from ..evaluation.backtest import backtest_work
from ..evaluation.plan import Fold, Plan
from ..evaluation.run import Run
from ..inputs import horizon_of, resolve
from ..models.contract import Model
from ..models.prediction import bands
from ..models.registry import MODELS
from ..recipe import Recipe
from ..running.executor import Executor, InProcess
from ..running.tasks import Work
from ..wording import listed
from .adjusting import applying
from .scenarios import assumed_in_words, out_of_range, under
from .series import SeriesForecast

DETAILED_SERIES = 200
"""In a larger panel, fitted values, parts and the model's own paths are not kept."""


@dataclass(frozen=True)
class Forecast:
    """A final forecast, with what it was made from."""

    data: Dataset
    """Arranged, with the scenario's future values."""
    recipe: Recipe
    model: Model
    run: Run

    @cached_property
    def rows(self) -> dict[str, slice]:
        """The rows of `table` that each series takes. A series that could not be forecast has none."""
        names, size = self.run.forecasts["series"].to_numpy(), self.horizon
        return {names[start]: slice(start, start + size) for start in range(0, len(names), size)}

    @cached_property
    def horizon(self) -> int:
        return int(self.run.forecasts["step"].iat[-1])

    @cached_property
    def table(self) -> pd.DataFrame:
        """`series, time, forecast` and a pair of bounds for each level; with adjustments, also `unadjusted`."""
        settings, forecasts = self.recipe.forecasting, self.run.forecasts
        point, quantiles, beside = forecasts["forecast"].to_numpy(), self.run.quantiles, {}
        if any(each.series is None or each.series in self.rows for each in settings.adjustments):
            every = [self.one(name) for name in self.rows]
            beside = {"unadjusted": point}
            point, quantiles = np.concatenate([s.point for s in every]), np.concatenate([s.quantiles for s in every])
        columns = {"series": forecasts["series"], "time": forecasts["time"], "forecast": point}
        return pd.DataFrame({**columns, **bands(quantiles, settings.levels), **beside})

    @property
    def description(self) -> str:
        """What was fitted to the first series."""
        return str(self.run.fits["description"].iloc[0])

    @property
    def is_mean(self) -> bool:
        """Whether any series' point forecast is the mean, and not the median."""
        return bool(self.run.fits["is_mean"].eq(True).any())

    @property
    def notes(self) -> list[str]:
        """Fallbacks, clipping, what was assumed of the known-ahead columns, and series that have no forecast."""
        notes = list(dict.fromkeys(note for notes in self.run.fits["notes"] for note in notes))
        if uses_columns(self.model):
            sources: dict[str, list[str]] = {}
            for column in self.data.columns("known"):
                words = assumed_in_words(self.data, self.recipe.forecasting.chosen_scenario, column, self.horizon)
                sources.setdefault(words, []).append(column)
            notes += [f"Future values of {listed(columns)}: {words}." for words, columns in sources.items()]
            notes += out_of_range(self.data)
        for why, failed in self.run.failures.groupby("failure"):
            notes.append(f"There is no forecast for {listed(failed['series'])}. {why}")
        return notes

    def one(self, name: str | None = None) -> SeriesForecast:
        """One series' forecast; the first series' when none is named."""
        actual = self.data.series(next(iter(self.rows)) if name is None else name)
        name = str(actual.name)
        if name not in self.rows:
            raise LagwiseError(f"'{name}' could not be forecast. Choose another series or another model.")
        rows, floored = self.rows[name], self.recipe.floor_at_zero and actual.min() >= 0
        return SeriesForecast(
            name,
            self.data.timeline,
            actual,
            pd.DatetimeIndex(self.run.forecasts["time"].iloc[rows]),
            self.run.forecasts["forecast"].to_numpy(float)[rows],
            self.run.quantiles[rows],
            applying(self.recipe.forecasting.adjustments, name, floored),
            self.run.details.get(name, {}),
        )


def chosen_model(recipe: Recipe) -> Model:
    """The user's pick, or else the recommended model, or else `auto`."""
    return recipe.forecasting.model or recipe.forecasting.recommended or MODELS.parse("auto")


def uses_columns(model: Model) -> bool:
    """Whether known-ahead columns, and so scenarios, reach the model."""
    return model.abilities.regressors or model.abilities.features


def forecast_work(data: Dataset, recipe: Recipe, name: str | None = None, detail: bool = True) -> Work[Forecast]:
    """The work behind a forecast of arranged data.

    With a `name`, the answer holds that series alone, with the numbers that it has in a forecast of the whole panel.
    """
    model, horizon = chosen_model(recipe), horizon_of(data, recipe)
    if name is not None and not model.pools_series:
        data = data.select(name)
    if uses_columns(model):
        data = under(data, recipe.forecasting.chosen_scenario, horizon)
    count = len(data.rows)
    plan = Plan.of(recipe, model, [Fold()], horizon, detail=detail and count <= DETAILED_SERIES, fallback=count > 1)

    def finish(whole: Run) -> Forecast:
        run = whole if name is None else narrowed(whole, name)
        if run.forecasts.empty:
            raise LagwiseError(run.failures["failure"].iloc[0])
        return Forecast(data if name is None else data.select(name), recipe, model, run)

    return backtest_work(data, plan).then(finish)


def narrowed(run: Run, name: str) -> Run:
    """One series' share of a run."""
    rows = (run.forecasts["series"] == name).to_numpy()
    details = {name: run.details[name]} if name in run.details else {}
    fits = run.fits[run.fits["series"] == name].reset_index(drop=True)
    return Run(run.forecasts[rows].reset_index(drop=True), run.quantiles[rows], fits, details)


def asking(recipe: Recipe, model: str | Model | None, levels: Sequence[float] | None = None) -> Recipe:
    """The recipe with a model and levels, where they are given."""
    given = {name: value for name, value in (("model", model), ("levels", levels)) if value is not None}
    return recipe.replace(forecasting=recipe.forecasting.replace(**given)) if given else recipe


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
    work = forecast_work(dataset, asking(recipe, model, levels), detail=False)
    return (executor or InProcess()).run(work).table


def outlook(
    data: Data,
    horizon: int | None = None,
    model: str | Model | None = None,
    levels: Sequence[float] | None = None,
    *,
    recipe: Recipe | None = None,
    executor: Executor | None = None,
) -> Forecast:
    """The same forecast as `forecast` gives, with its notes, totals and parts."""
    dataset, recipe = resolve(data, recipe, horizon=horizon)
    return (executor or InProcess()).run(forecast_work(dataset, asking(recipe, model, levels)))

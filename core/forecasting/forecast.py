"""The `forecast` verb."""

import datetime
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from ..arrays import Floats
from ..dataset import Data, Dataset
from ..errors import LagwiseError
from ..evaluation.backtest import backtest_work
from ..evaluation.plan import Fold, Plan
from ..evaluation.run import Run
from ..inputs import horizon_of, resolve
from ..models.contract import Model
from ..models.prediction import bands
from ..models.registry import MODELS
from ..panels.fallbacks import fallbacks, with_fallbacks
from ..recipe import Recipe
from ..running.executor import Executor, InProcess
from ..running.tasks import Work
from ..timeline.clock import DAY
from ..wording import listed
from .adjusting import in_order, measured, within
from .measures import MEASURES, measure_for
from .scenarios import assumed_in_words, future_values, out_of_range
from .series import SeriesForecast
from .settings import Adjustment

if TYPE_CHECKING:  # Their uses are quoted, so that a notebook can still show the signatures.
    import plotly.graph_objects as go

    from .ageing import Ageing

LONGEST_HORIZON = 100_000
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
    assumed: tuple[str, ...] = ()
    """Where the first series' future values of the known-ahead columns come from."""

    @cached_property
    def rows(self) -> dict[str, slice]:
        """The rows of `table` that each series takes. A series that could not be forecast has none."""
        names, size = self.run.forecasts["series"].to_numpy(), self.horizon
        return {names[start]: slice(start, start + size) for start in range(0, len(names), size)}

    @cached_property
    def horizon(self) -> int:
        return int(self.run.forecasts["step"].iat[-1])

    @cached_property
    def adjusted(self) -> tuple[Floats, Floats]:
        """The point forecast and the quantile grid of each row, after adjustments."""
        if not self._is_adjusted:
            return self.run.forecasts["forecast"].to_numpy(float), self.run.quantiles
        every = [(one.point, one.quantiles) for one in map(self.one, self.rows)]
        return np.concatenate([point for point, _ in every]), np.concatenate([grid for _, grid in every])

    @cached_property
    def table(self) -> pd.DataFrame:
        """`series, time, forecast` and a pair of bounds for each level; with adjustments, also `unadjusted`.

        If the model failed on any series, `fallback` gives the reason on that series' rows.
        """
        forecasts, (point, quantiles) = self.run.forecasts, self.adjusted
        columns = {"series": forecasts["series"].array, "time": forecasts["time"].array, "forecast": point}
        beside = {"unadjusted": forecasts["forecast"].array} if self._is_adjusted else {}
        if failed := fallbacks(self.run):
            beside["fallback"] = ("Seasonal naive. " + forecasts["series"].map(failed)).fillna("").array
        return pd.DataFrame({**columns, **bands(quantiles, self.recipe.forecasting.levels), **beside})

    @property
    def known_ahead(self) -> pd.DataFrame:
        """The future values of the known-ahead columns that the model was given."""
        return self.data.future if uses_columns(self.model) and self.data.columns("known") else pd.DataFrame()

    @property
    def _is_adjusted(self) -> bool:
        return any(each.series is None or each.series in self.rows for each in self.recipe.forecasting.adjustments)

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
        holders: dict[str, list[str]] = {}
        for name, own in zip(self.run.fits["series"], self.run.fits["notes"], strict=True):
            for note in own:
                holders.setdefault(note, []).append(name)
        notes = [
            note if len(names) >= len(self.rows) else f"For {listed(names)}: {note}" for note, names in holders.items()
        ]
        if not self.known_ahead.empty:
            notes += [*self.assumed, *out_of_range(self.data)]
        marked = {shock.name for shock in self.recipe.preparation.shocks}
        for each in self.recipe.forecasting.adjustments:
            if each.how == "shock" and each.reason not in marked:
                notes.append(f"No shock is marked as '{each.reason}' any more, so its effect is not put back.")
        for why, failed in self.run.failures.groupby("failure"):
            notes.append(f"There is no forecast for {listed(failed['series'])}. {why}")
        return notes

    def one(self, name: str | None = None) -> SeriesForecast:
        """One series' forecast; the first series' when none is named."""
        return self._first if name in (None, next(iter(self.rows))) else self._one(name)

    @cached_property
    def _first(self) -> SeriesForecast:
        """Kept, with its sample paths. Those of a whole panel would take too much memory."""
        return self._one(next(iter(self.rows)))

    def _one(self, name: str | None) -> SeriesForecast:
        actual = self.data.series(name)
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
            in_order(self._adjustments(name, actual.min() >= 0), floored),
            self.run.details.get(name, {}),
            name in self._cut_evenly,
        )

    @cached_property
    def _cut_evenly(self) -> set[str]:
        return set(self.run.fits.loc[self.run.fits["cut_evenly"].eq(True), "series"])

    def _adjustments(self, name: str, proportional: bool) -> list[Adjustment]:
        own = [each for each in self.recipe.forecasting.adjustments if each.series in (None, name)]
        if all(each.how != "shock" for each in own):
            return own
        from ..preparation.filled import shock_effects

        effects = shock_effects(self.data.select(name), self.recipe.preparation, self.recipe.periods)
        found = (measured(each, effects, proportional) if each.how == "shock" else each for each in own)
        return [each for each in found if each is not None]

    def totals(self, name: str | None = None, **changes: object) -> pd.DataFrame:
        """Every series, or one, by calendar period. `changes` are fields of `Totals`, such as `by="quarter"`."""
        from .totals import totals

        return totals(self, self.recipe.forecasting.totals.replace(**changes), name)

    def by_series(self, steps: int | None = None) -> pd.DataFrame:
        """A row a series: the whole horizon, then a column for each of its first `steps`."""
        from .totals import gathered

        measure, timeline = measure_for(self.data, self.recipe.forecasting.totals), self.data.timeline
        points = self.adjusted[0].reshape(len(self.rows), self.horizon)
        whole = f"{MEASURES[measure]}, {timeline.span(self.horizon)}"
        columns = {"Series": list(self.rows), whole: gathered(points, measure)}
        for place, label in enumerate(map(timeline.label, self.table["time"].iloc[: self.horizon].iloc[:steps])):
            # An hour comes twice when the clocks go back.
            columns[label + " again" * (label in columns)] = points[:, place]
        return pd.DataFrame(columns)

    def parts(self, name: str | None = None) -> pd.DataFrame:
        """One series' parts by time, over the history and the horizon. Over the horizon they add up to the forecast."""
        from .parts import explain

        return explain(self, name).table

    def ageing(self, name: str | None = None) -> "Ageing":  # noqa: UP037
        """How one series' error grows with the time since a fit."""
        from .ageing import ageing_work

        return InProcess().run(ageing_work(self.data, self.recipe.replace(horizon=self.horizon), self.one(name).name))

    def chart(self, name: str | None = None) -> "go.Figure":  # noqa: UP037
        """One series' fan chart."""
        from ..charts.forecast import fan_chart

        return fan_chart(self, name)


def chosen_model(recipe: Recipe) -> Model:
    """The user's pick, or else the recommended model, or else `auto`."""
    return recipe.forecasting.model or recipe.forecasting.recommended or MODELS.parse("auto")


def uses_columns(model: Model) -> bool:
    """Whether known-ahead columns, and so scenarios, reach the model."""
    return model.abilities.regressors or model.abilities.features


def steps_until(data: Dataset, end: datetime.date) -> int:
    """The horizon whose last step falls on or before the day `end`."""
    timeline, last = data.timeline, data.frame["time"].iloc[-1]
    first = timeline.after(last, 1)
    if end < timeline.clock(first)[0].date():
        raise LagwiseError(f"The forecast starts at {timeline.label(first[0])}. Choose a later end date.")
    # At least enough, since no step is much shorter than its nominal length and closed times only make them fewer.
    enough = int(1.1 * DAY * ((end - last.date()).days + 2) / timeline.seconds) + 1
    if enough > 10 * LONGEST_HORIZON:
        raise LagwiseError(f"That is over {LONGEST_HORIZON:,} steps ahead, the limit. Choose an earlier end date.")
    return int(within(timeline.clock(timeline.after(last, enough)), None, end.isoformat()).sum())


def needed_for(data: Dataset, model: Model, name: str | None) -> Dataset:
    """The series that a model must see to forecast the one named."""
    return data if name is None or model.pools_series else data.select(name)


def forecast_work(data: Dataset, recipe: Recipe, name: str | None = None, detail: bool = True) -> Work[Forecast]:
    """The work behind a forecast of arranged data.

    With a `name`, the answer holds that series alone, with the numbers that it has in a forecast of the whole panel.
    If the recipe adds the series up, their totals come first among them, and `name` may be one.
    """
    model, horizon = chosen_model(recipe), horizon_of(data, recipe)
    adding_up = recipe.many.hierarchy.add_up and len(data.rows) > 1
    panel, data = data, data if adding_up else needed_for(data, model, name)
    assumed: tuple[str, ...] = ()
    if uses_columns(model) and data.columns("known"):
        scenario = recipe.forecasting.chosen_scenario
        assumed = assumed_in_words(
            data.select(name if name and name in data.rows else data.names[0]), scenario, horizon
        )
        data = replace(data, future=future_values(data, scenario, horizon))
    count = len(data.rows)
    plan = Plan.of(recipe, model, [Fold()], horizon, detail=detail and count <= DETAILED_SERIES, fallback=count > 1)

    def settled() -> Recipe:
        """The panel decides between totals and averages, so that a series reads the same alone as among the others."""
        return recipe.set("forecasting.totals.measure", measure_for(panel, recipe.forecasting.totals))

    def finish(whole: Run) -> Forecast:
        run = whole if name is None else narrowed(whole, name)
        if run.forecasts.empty:
            raise LagwiseError(run.failures["failure"].iloc[0])
        if name is None or len(panel.rows) == 1:
            return Forecast(data, recipe, model, run, assumed)
        return Forecast(data.select(name), settled(), model, run, assumed)

    if adding_up:
        from ..panels.coherent import coherent_work

        work = coherent_work(data, recipe, plan, assumed)
        if name and name not in data.rows:
            return work.then(lambda whole: whole.alone(name, settled()))
        return work.then(lambda whole: finish(whole.run) if name else whole)
    return backtest_work(data, plan).then(lambda run: finish(with_fallbacks(run, data, plan)))


def scenario_works(data: Dataset, recipe: Recipe, name: str | None) -> dict[str, Work[Forecast]]:
    """The forecast under each scenario, by the scenario's name."""
    names = (scenario.name for scenario in recipe.forecasting.scenarios)
    return {each: forecast_work(data, recipe.set("forecasting.scenario", each), name) for each in names}


def narrowed(run: Run, name: str) -> Run:
    """One series' share of a run."""
    rows = (run.forecasts["series"] == name).to_numpy()
    details = {name: run.details[name]} if name in run.details else {}
    fits = run.fits[run.fits["series"] == name].reset_index(drop=True)
    return Run(run.forecasts[rows].reset_index(drop=True), run.quantiles[rows], fits, details)


def asking(recipe: Recipe, model: str | Model | None, levels: Sequence[float] | None = None) -> Recipe:
    """The recipe with a model and levels, where they are given. Naming a pretrained model asks for its weights."""
    given = {name: value for name, value in (("model", model), ("levels", levels)) if value is not None}
    recipe = recipe.replace(forecasting=recipe.forecasting.replace(**given)) if given else recipe
    if model is not None:
        from ..models.deep.weights import weights_of

        for weights in weights_of([chosen_model(recipe)]):
            weights.fetch()
    return recipe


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

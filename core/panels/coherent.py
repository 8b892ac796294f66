"""Forecasts of the series and their totals that add up, and their accuracy at each level."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from ..arrays import Floats
from ..dataset import Dataset
from ..errors import LagwiseError
from ..evaluation.backtest import backtest, backtest_work
from ..evaluation.folds import design_of
from ..evaluation.plan import Plan
from ..evaluation.run import Run
from ..evaluation.scores import score
from ..forecasting.adjusting import adjusted
from ..forecasting.forecast import Forecast, chosen_model, narrowed
from ..forecasting.series import SeriesForecast
from ..inputs import horizon_of
from ..models.prediction import MEDIAN, SCORES
from ..recipe import Recipe
from ..running.tasks import Tables, Work
from ..running.together import together
from ..wording import percent
from .fallbacks import with_fallbacks
from .grid import edges_of, places, recent
from .hierarchy import Structure, shocks_in_totals, structure_of, totals_of, with_totals
from .reconciling import means_of, mint, top_down
from .settings import Hierarchy, Method

METHODS: dict[Method, str] = {"bottom_up": "Bottom-up", "top_down": "Top-down", "mint": "MinT"}
UNRECONCILED = "Not reconciled"
ERRORS = 200
"""MinT's weights come from this many steps before the origin."""
FEWEST_ERRORS = 4


@dataclass(frozen=True)
class Coherent(Forecast):
    """A forecast whose totals are the sums of their series, also after adjustments."""

    structure: Structure = field(kw_only=True)

    @cached_property
    def _carried(self) -> dict[str, tuple[Floats, Floats]]:
        """For each total, its members' sums before and after their adjustments: steps × outcomes.

        The first outcome is the point forecast. The rest rise from far below every band to far above.
        """
        if not self._is_adjusted:
            return {}
        members, far = self.structure.members, 2 * np.abs(self.run.quantiles).max()
        sums = np.zeros((len(members), 2, self.horizon, len(SCORES) + 4))
        for place, name in enumerate(members):
            if name in self.rows:
                one = super().one(name)
                least = np.minimum(one.own_quantiles[:, 0], 0)
                before = np.vstack([one.own, least - far, least, one.own_quantiles.T, one.own_quantiles[:, -1] + far])
                sums[place] = before.T, adjusted(before, one.clock, one.adjustments).T
        totals = (self.structure.summing @ sums.reshape(len(members), -1)).reshape(-1, *sums.shape[1:])
        return {name: (before, after) for name, (before, after) in zip(self.structure.totals, totals, strict=True)}

    def one(self, name: str | None = None) -> SeriesForecast:
        one = super().one(name)
        if one.name not in self._carried:
            return one
        before, after = self._carried[one.name]
        # The outcomes give way to the point forecast, which so keeps its place among the bounds.
        beneath, point = before < before[:, :1], after[:, :1]
        curve = np.sort(np.where(beneath, np.minimum(after, point), np.maximum(after, point)))
        quantiles = np.array(list(map(np.interp, one.own_quantiles, np.sort(before), curve, strict=True)))
        detail = _shifted(one.detail, point[:, 0] - one.own, "Adjustments to its series")
        return replace(one, own=point[:, 0], own_quantiles=quantiles, adjustments=(), detail=detail)

    def alone(self, total: str, recipe: Recipe) -> Forecast:
        """One total as a forecast of its own, with its series' adjustments taken in."""
        one, run = self.one(total), narrowed(self.run, total)
        run = Run(run.forecasts.assign(forecast=one.point), one.quantiles, run.fits, {total: dict(one.detail)})
        return Forecast(
            self.data.select(total), recipe.set("forecasting.adjustments", ()), self.model, run, self.assumed
        )


def coherent_work(data: Dataset, recipe: Recipe, plan: Plan, assumed: tuple[str, ...] = ()) -> Work[Coherent]:
    """The final forecast of arranged data and of its totals, by the recipe's method."""
    choice = recipe.many.hierarchy
    structure = structure_of(data, choice)
    for each in recipe.forecasting.adjustments:
        if each.series in structure.totals:
            raise LagwiseError(f"'{each.series}' is the sum of its series. Adjust those, or every series, instead.")

    def finish(run: Run) -> Coherent:
        if run.forecasts.empty:
            raise LagwiseError(run.failures["failure"].iloc[0])
        whole = with_totals(data, choice)
        run = reconciled(run, whole, structure, plan, choice.method)
        return Coherent(whole, recipe, plan.model, run, assumed, structure=structure)

    return _base_work(data, choice, plan).then(finish)


def accuracy_work(data: Dataset, recipe: Recipe) -> Work[pd.DataFrame]:
    """Every method on the recipe's folds: `level, method, series, mae, mase, coverage_80`, averaged over a level."""
    choice, model = recipe.many.hierarchy, chosen_model(recipe)
    structure, design = structure_of(data, choice), design_of(data, recipe.replace(horizon=horizon_of(data, recipe)))
    plans = [
        Plan.of(recipe, model, [fold], design.horizon, gap=recipe.validation.gap, fallback=True)
        for fold in design.folds
    ]

    def finish(by_fold: dict[int, Run]) -> pd.DataFrame:
        whole, tables = with_totals(data, choice), []
        done = {fold: run for fold, run in by_fold.items() if len(run.forecasts)}
        if not done:
            raise LagwiseError("The model could not be tested on any fold. Choose another, or a shorter horizon.")
        for method, title in [(None, UNRECONCILED), *METHODS.items()]:
            runs = [reconciled(run, whole, structure, plans[f], method) if method else run for f, run in done.items()]
            scores = score(Run.joined(runs), "series")
            levels = scores.groupby(scores["series"].map(structure.level_of).rename("level"))
            table = levels[["mae", "mase", "coverage_80"]].mean().assign(series=levels.size(), method=title)
            tables.append(table.reindex(list(dict.fromkeys(structure.level_of.values()))).reset_index())
        return pd.concat(tables, ignore_index=True)[["level", "method", "series", "mae", "mase", "coverage_80"]]

    return together({fold: _base_work(data, choice, plan) for fold, plan in enumerate(plans)}).then(finish)


def accuracy_sentence(table: pd.DataFrame) -> str:
    """The method whose miss, against the unreconciled one, is least on average over the levels."""
    misses = table.pivot(index="level", columns="method", values="mae")
    ratios = misses[list(METHODS.values())].div(misses[UNRECONCILED].where(misses[UNRECONCILED] > 0), axis=0).mean()
    if ratios.isna().all():
        return "The unreconciled forecasts left no miss to compare with."
    change = f"{percent(abs(ratios.min() - 1))} {'less' if ratios.min() < 1 else 'more'}"
    return f"Averaged over the levels, {ratios.idxmin()} did best. It missed by {change} than unreconciled forecasts."


def _base_work(data: Dataset, choice: Hierarchy, plan: Plan) -> Work[Run]:
    """Each total's and each series' own forecast from one origin, with its fitted values, whatever the method."""

    def work_on(part: Dataset, own: Plan) -> Work[Run]:
        work = backtest_work(part, own.replace(detail=True))
        tasks = work.tasks if plan.detail else [replace(task, function=lean_backtest) for task in work.tasks]
        return Work(tasks, work.combine)

    def join(runs: dict[int, Run]) -> Run:
        filled = [run for run in runs.values() if len(run.forecasts)]
        if not filled:
            return runs[1]
        whole = replace(Run.joined(filled), fits=pd.concat([run.fits for run in runs.values()], ignore_index=True))
        return with_fallbacks(whole, with_totals(data, choice), plan.replace(detail=True))

    # Apart, so that a model shared by the series is not also fitted to their sums.
    above = plan.set("preparation.shocks", shocks_in_totals(data, choice, plan.preparation.shocks, plan.folds[0].back))
    return together({0: work_on(totals_of(data, choice), above), 1: work_on(data, plan)}).then(join)


def lean_backtest(data: Dataset, settings: str) -> Tables:
    """A backtest that keeps, of its details, only the latest fitted values."""
    tables = backtest(data, settings)
    for name, detail in tables["details"].items():
        fitted = None if detail["fitted"] is None else detail["fitted"][-ERRORS:].copy()
        tables["details"][name] = {"times": detail["times"][-ERRORS:], "future": detail["future"], "fitted": fitted}
    return tables


def reconciled(run: Run, whole: Dataset, structure: Structure, plan: Plan, method: Method) -> Run:
    """A run from one origin, made to add up. Each band keeps its width and moves with its forecast.

    A series that had not begun by the origin counts as 0.
    """
    fits, horizon = run.successes, plan.horizon
    point = run.forecasts["forecast"].to_numpy(float).reshape(-1, horizon)
    quantiles = run.quantiles.reshape(len(point), horizon, -1)
    names, count = [*structure.totals, *structure.members], len(structure.totals)
    rows = pd.Index(fits["series"]).get_indexer(names)
    present, nodes = rows >= 0, pd.Index(whole.names).get_indexer(names)
    past = recent(whole, ERRORS, plan.folds[0].back)[pd.Index(whole.names).get_indexer(fits["series"])]
    ranges = np.nan_to_num(np.fmax.reduce(past, axis=1) - np.fmin.reduce(past, axis=1))[:, None, None]
    means = np.where(fits["is_mean"].to_numpy(bool)[:, None], point, means_of(point, quantiles, ranges))
    base = np.where(present[:, None], means[rows], 0)
    # A total with no forecast of its own has nothing to say against the sum.
    totals, members = np.where(present[:count, None], base[:count], structure.summing @ base[count:]), base[count:]
    if method == "top_down":
        members = top_down(members, totals[: len(structure.levels[0].names)], structure.levels[0].groups)
    elif method == "mint":
        errors = _past_errors(run, whole, plan)[nodes]
        bands = (quantiles[rows, :, MEDIAN + 2] - quantiles[rows, :, MEDIAN - 2]) / (2 * SCORES[MEDIAN + 2])
        spreads = _spreads(errors, bands) * present
        members = mint(members, totals, structure.summing, errors, spreads)
    floors = _floors(whole, plan)[nodes]
    members = np.maximum(members, floors[count:, None])
    agreed = np.vstack([structure.summing @ members, members])[present]
    rows, moved, grid = rows[present], point.copy(), quantiles.copy()
    moved[rows] = agreed
    lowest = np.minimum(floors[present, None], agreed)[..., None]
    grid[rows] = np.maximum(quantiles[rows] + (agreed - means[rows])[..., None], lowest)
    changed = run.fits["series"].isin(names).to_numpy()
    note = f"The series and their totals add up, by {METHODS[method]} reconciliation, so each forecast is a mean."
    notes = [[*own, note] if is_in else own for own, is_in in zip(run.fits["notes"], changed, strict=True)]
    shifts = dict(zip(fits["series"], moved - point, strict=True))
    return Run(
        run.forecasts.assign(forecast=moved.ravel()),
        grid.reshape(run.quantiles.shape),
        run.fits.assign(is_mean=run.fits["is_mean"].eq(True) | changed, cut_evenly=False, notes=notes),
        {name: _shifted(detail, shifts[name], "Reconciliation") for name, detail in run.details.items()},
    )


def _past_errors(run: Run, whole: Dataset, plan: Plan) -> Floats:
    """Actual minus fitted values up to the origin. A model that has no fitted values is judged by the changes."""
    actual = recent(whole, ERRORS, plan.folds[0].back)
    errors = np.diff(actual, prepend=np.nan)
    for place, name in enumerate(whole.names):
        if (fitted := run.details.get(name, {}).get("fitted")) is not None and np.isfinite(fitted).any():
            unreported = len(run.details[name]["future"]) - plan.gap - plan.horizon
            padded = np.concatenate([np.full(actual.shape[1], np.nan), fitted[-ERRORS:], np.full(unreported, np.nan)])
            errors[place] = actual[place] - padded[-actual.shape[1] :]
    return errors


def _spreads(errors: Floats, bands: Floats) -> Floats:
    """The root mean squared error; or the spread of the first band, for too few errors or a series that has ended."""
    counts = np.isfinite(errors).sum(axis=1)
    measured = np.sqrt(np.nansum(errors**2, axis=1) / np.maximum(counts, 1))
    return np.asarray(np.where((counts >= FEWEST_ERRORS) & bands.any(axis=1), measured, bands[:, 0]))


def _floors(whole: Dataset, plan: Plan) -> Floats:
    """Zero for each series that had no negative value by the origin, if the plan floors; else no limit."""
    negative = (whole.frame["value"].to_numpy() < 0) & (places(whole)[1] >= plan.folds[0].back)
    return np.where(np.logical_or.reduceat(negative, edges_of(whole)[:-1]) | (not plan.floor_at_zero), -np.inf, 0.0)


def _shifted(detail: Mapping[str, Any], shift: Floats, title: str) -> dict[str, Any]:
    """A series' details, with the move as one more part."""
    parts, paths = detail.get("parts"), detail.get("paths")
    if parts:
        parts = parts | {title: np.pad(shift, (len(next(iter(parts.values()))) - len(shift), 0))}
    return {**detail, "parts": parts, "paths": None if paths is None else paths + shift}

"""A backtest's results, as tables."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np
import pandas as pd

from ..arrays import Floats
from ..models.prediction import PROBABILITIES, Prediction, bands
from ..running.tasks import Tables
from ..timeline import Timeline
from .cutting import Cut

_FORECASTS = ["series", "fold", "step", "time", "actual", "forecast"]
_FITS = [
    *("series", "fold", "failure", "seconds", "length", "scale", "squared_scale", "train_mae", "train_rmse"),
    *("is_mean", "cut_evenly", "description", "notes", "coefficients"),
]


@dataclass(frozen=True)
class Run:
    """One model's forecasts from every origin, in the user's units."""

    forecasts: pd.DataFrame
    """`series, fold, step, time, actual, forecast`. `actual` is NaN where none was observed."""
    quantiles: Floats
    """A row for each row of `forecasts`, a column for each of `PROBABILITIES`."""
    fits: pd.DataFrame
    """A row for each series and fold. `failure` is empty or the reason; `scale` and `squared_scale` divide MASE and
    RMSSE. A series that had not started by a fold's origin has no row."""
    details: dict[str, dict[str, Any]]
    """If the plan asked, by series, for the last fold: `times` (the history's), `future` (all that follow, up to the
    horizon's end), `fitted`, `parts` (over both), `paths` (over the horizon) and `tables`."""

    @classmethod
    def gather(cls, results: Sequence[Tables], batches: Sequence[Sequence[str]], folds: int) -> Self:
        """One run from those of its batches. A batch that failed whole gives a failure for each of its series."""
        outcomes: list[tuple[Tables, Sequence[str]]] = []
        for result, names in zip(results, batches, strict=True):
            pieces = result.get("pieces")
            outcomes += [(piece, [name]) for name, piece in pieces.items()] if pieces else [(result, names)]
        done = [result for result, _ in outcomes if "error" not in result]
        rows = [row for result in done for row in result["fits"]]
        for result, names in outcomes:
            if "error" in result:
                rows += [_failure(name, fold, result["error"]) for name in names for fold in range(folds)]
        filled = [result for result in done if len(result["forecasts"])]
        if not filled:
            filled = [{"forecasts": pd.DataFrame(columns=_FORECASTS), "quantiles": np.empty((0, len(PROBABILITIES)))}]
        tables = [result["forecasts"] for result in filled]
        return cls(
            pd.concat(tables, ignore_index=True) if len(tables) > 1 else tables[0],
            np.concatenate([result["quantiles"] for result in filled]),
            pd.DataFrame(rows, columns=_FITS),
            {name: detail for result in done for name, detail in result["details"].items()},
        )

    @classmethod
    def joined(cls, runs: Sequence[Run]) -> Self:
        """One run from several that cover different series or folds."""
        return cls(
            pd.concat([run.forecasts for run in runs], ignore_index=True),
            np.concatenate([run.quantiles for run in runs]),
            pd.concat([run.fits for run in runs], ignore_index=True),
            {name: detail for run in runs for name, detail in run.details.items()},
        )

    @cached_property
    def successes(self) -> pd.DataFrame:
        """The rows of `fits` that gave a forecast. Each has one horizon of rows in `forecasts`, in the same order."""
        return self.fits[self.fits["failure"] == ""]

    @cached_property
    def failures(self) -> pd.DataFrame:
        return self.fits.loc[self.fits["failure"] != "", ["series", "fold", "failure"]]

    def with_bands(self, levels: Sequence[float]) -> pd.DataFrame:
        """`forecasts` with `lo_80`, `hi_80` and so on."""
        return self.forecasts.assign(**bands(self.quantiles, levels))


class Recorder:
    """Collects a task's results as arrays, since a DataFrame for each series would cost more than a fast fit."""

    def __init__(self, timeline: Timeline, horizon: int) -> None:
        self._season = round(next(iter(timeline.cycles.values()), 1))
        self._horizon = horizon
        self._fits: list[dict[str, Any]] = []
        self._kept: list[tuple[str, int, pd.DatetimeIndex, Floats, Floats, Floats]] = []
        self._details: dict[str, dict[str, Any]] = {}

    def failure(self, name: str, fold: int, why: str) -> None:
        self._fits.append(_failure(name, fold, why))

    def success(self, cut: Cut, fold: int, prediction: Prediction, seconds: float, detail: bool) -> None:
        history, last = cut.history, slice(-self._horizon, None)
        scale, squared_scale = _mean_errors(_naive_errors(cut.raw, self._season))
        train_mae, train_mse = _mean_errors(cut.raw - (np.nan if prediction.fitted is None else prediction.fitted))
        self._fits.append(
            {
                "series": history.name,
                "fold": fold,
                "failure": "",
                "seconds": seconds,
                "length": len(cut.raw),
                "scale": scale,
                "squared_scale": squared_scale,
                "train_mae": train_mae,
                "train_rmse": train_mse**0.5,
                "is_mean": prediction.is_mean,
                "cut_evenly": prediction.cut_evenly,
                "description": prediction.description,
                "notes": list(prediction.notes),
                "coefficients": {name: float(value) for name, value in prediction.coefficients.items()},
            }
        )
        point, quantiles = prediction.point[last], prediction.quantiles[last]
        self._kept.append((history.name, fold, cut.future[last], cut.actual, point, quantiles))
        if detail:
            self._details[history.name] = {
                "times": cut.times,
                "future": cut.future,
                "fitted": prediction.fitted,
                "parts": dict(prediction.parts),
                "paths": None if prediction.paths is None else prediction.paths[:, last],
                "tables": dict(prediction.tables),
            }

    def tables(self) -> Tables:
        partial = any(fit["failure"] for fit in self._fits)
        result: Tables = {"fits": self._fits, "details": self._details, "partial": partial, "forecasts": ()}
        if self._kept:
            names, folds, times, actuals, points, quantiles = zip(*self._kept, strict=True)
            columns = (
                np.repeat(np.array(names, object), self._horizon),
                np.repeat(folds, self._horizon),
                np.tile(np.arange(1, self._horizon + 1), len(names)),
                times[0].append(list(times[1:])),
                np.concatenate(actuals),
                np.concatenate(points),
            )
            result["forecasts"] = pd.DataFrame(dict(zip(_FORECASTS, columns, strict=True)), copy=False)
            result["quantiles"] = np.concatenate(quantiles)
        return result


def _failure(name: str, fold: int, why: str) -> dict[str, Any]:
    return {"series": name, "fold": fold, "failure": why, "description": "", "notes": [], "coefficients": {}}


def _naive_errors(values: Floats, season: int) -> Floats:
    """The seasonal naive's errors in training; the naive's where there is under two seasons or they are all zero."""
    if len(values) >= 2 * season:
        errors = values[season:] - values[:-season]
        if np.nansum(np.abs(errors)) > 0:
            return errors
    return np.diff(values[~np.isnan(values)])


def _mean_errors(errors: Floats) -> tuple[float, float]:
    errors = errors[np.isfinite(errors)]
    return (float(np.abs(errors).mean()), float((errors**2).mean())) if len(errors) else (np.nan, np.nan)

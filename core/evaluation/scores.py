"""The metrics of a run (Hyndman and Koehler 2006; Gneiting and Raftery 2007).

An error is the actual value minus the forecast. Only observed values are scored. Each metric is worked out for each
series over its folds, then averaged over the series.
"""

from collections.abc import Iterator, Mapping, Sequence
from typing import Literal

import numpy as np
import pandas as pd

from ..arrays import Floats, Mask
from ..models.prediction import PROBABILITIES
from .run import Run

METRICS = {
    "me": ("ME", "Mean error, actual minus forecast: above zero, the forecast ran low."),
    "mae": ("MAE", "Mean absolute error, in the data's units."),
    "rmse": ("RMSE", "Root mean squared error. Large misses count for more."),
    "mpe": ("MPE", "Mean error as a percentage of the actual. Undefined with zeros or negatives."),
    "mape": ("MAPE", "Mean absolute error as a percentage of the actual. Undefined with zeros or negatives."),
    "smape": ("sMAPE", "Absolute error as a percentage of the mean size of actual and forecast, from 0 to 200."),
    "mase": ("MASE", "MAE, divided by that of the seasonal naive forecast in training."),
    "rmsse": ("RMSSE", "RMSE, divided by that of the seasonal naive forecast in training."),
    "pinball": ("Pinball loss", "Mean loss of nine quantiles from 2.5% to 97.5%."),
    "interval_80": ("Interval score 80%", "The 80% band's width, plus 10 times any miss."),
    "interval_95": ("Interval score 95%", "The 95% band's width, plus 40 times any miss."),
    "coverage_80": ("Coverage 80%", "The share of actual values inside the 80% band."),
    "coverage_95": ("Coverage 95%", "The share of actual values inside the 95% band."),
    "train_mae": ("Training MAE", "MAE on the data that the model was fitted to."),
    "train_rmse": ("Training RMSE", "RMSE on the data that the model was fitted to."),
    "fit_seconds": ("Fit time, s", "Seconds to fit and forecast one series once."),
}
"""Each column of `score`, with its title and meaning."""

OF_FITS = {"train_mae": "train_mae", "train_rmse": "train_rmse", "fit_seconds": "seconds"}
"""The metrics that belong to a fit, and so to no step ahead, with their columns in `Run.fits`."""
_SQUARED = ("rmse", "rmsse", "train_rmse")
_PERCENTAGES = ("mpe", "mape")
_INNER = slice(*np.searchsorted(PROBABILITIES, [0.025, 0.976]))
"""The quantiles from 2.5% to 97.5%."""

Key = Literal["series", "fold", "step"]


def score(run: Run, by: Key | Sequence[Key] = (), weights: Mapping[str, float] | None = None) -> pd.DataFrame:
    """Every metric and `count`, the number of values scored: one row, or one for each value of the keys in `by`.

    `weights`, by series name, weigh the average over series; a series without one counts for nothing.
    """
    keys = [by] if isinstance(by, str) else list(by)
    fits = run.successes
    if fits.empty:
        return pd.DataFrame(columns=[*keys, *METRICS, "count"], dtype=float)
    horizon = len(run.forecasts) // len(fits)
    series, names = pd.factorize(fits["series"])
    places = {"series": series[:, None], "fold": fits["fold"].to_numpy(int)[:, None], "step": np.arange(horizon)}
    axes = ["series", *(key for key in ("fold", "step") if key in keys)]
    shape = [int(places[axis].max()) + 1 for axis in axes]
    actual = run.forecasts["actual"].to_numpy(float).reshape(-1, horizon)
    seen = ~np.isnan(actual)
    groups = np.ravel_multi_index(tuple(places[axis] for axis in axes), shape).ravel()

    def totals(values: Floats | Mask) -> Floats:
        summed = values.ravel() if "step" in keys else values.sum(axis=1)
        return np.asarray(np.bincount(groups, summed, int(np.prod(shape))), float)

    count = totals(seen).astype(int)
    weight = np.ones(len(names)) if weights is None else pd.Series(weights).reindex(names).fillna(0).to_numpy(float)

    columns = {}
    with np.errstate(all="ignore"):
        for name, losses in _losses(run, fits, actual):
            defined = seen & ~np.isnan(losses)
            number = count if np.array_equal(defined, seen) else totals(defined)
            means = (
                totals(losses if defined.all() and losses.shape == seen.shape else np.where(defined, losses, 0))
                / number
            )
            means = (np.sqrt(means) if name in _SQUARED else means).reshape(len(names), -1)
            if "series" not in keys:
                used = (number > 0).reshape(means.shape) * weight[:, None]
                means = np.where(used > 0, means * used, 0).sum(axis=0) / used.sum(axis=0)
            columns[name] = np.where(np.isinf(means), np.nan, means).ravel() if name in _PERCENTAGES else means.ravel()

    if "series" not in keys:
        count, axes, shape = count.reshape(len(names), -1).sum(axis=0), axes[1:], shape[1:]
    labels = dict(zip(axes, np.indices(shape).reshape(len(axes), len(count)), strict=True))
    table: dict[str, object] = {
        key: names[labels[key]] if key == "series" else labels[key] + (key == "step") for key in keys
    }
    scores = pd.DataFrame({**table, **columns, "count": count})
    return scores[count > 0].reset_index(drop=True) if keys and not count.all() else scores


def _losses(run: Run, fits: pd.DataFrame, actual: Floats) -> Iterator[tuple[str, Floats]]:
    """Each metric's loss, as fits × steps ahead, one at a time to spare memory.

    A NaN is left out of the mean, as where a flat history gives no scale. An infinity leaves the mean undefined.
    """

    def of_fit(column: str) -> Floats:
        return np.asarray(fits[column].to_numpy(float)[:, None])

    def divisor(column: str) -> Floats:
        return np.where(of_fit(column) > 0, of_fit(column), np.nan)

    forecast = run.forecasts["forecast"].to_numpy(float).reshape(actual.shape)
    error = actual - forecast
    miss = np.abs(error)
    yield "me", error
    yield "mae", miss
    yield "rmse", error**2
    yield "mpe", np.where(actual > 0, 100 * error / actual, np.inf)
    yield "mape", np.where(actual > 0, 100 * miss / actual, np.inf)
    yield "smape", np.where(miss > 0, 200 * miss / (np.abs(actual) + np.abs(forecast)), 0)
    yield "mase", miss / divisor("scale")
    yield "rmsse", error**2 / divisor("squared_scale")

    # A quantile's pinball loss is p × u − min(u, 0), where u is how far the actual lies above it.
    grid, shares = run.quantiles[:, _INNER], PROBABILITIES[_INNER]
    above = actual.reshape(-1, 1) - grid
    pinball = above @ shares - np.minimum(above, 0, out=above) @ np.ones(len(shares))
    del above
    yield "pinball", pinball.reshape(actual.shape) / len(shares)

    outside = {}
    for level, tails in ((80, [0.1, 0.9]), (95, [0.025, 0.975])):
        low, high = (grid[:, column].reshape(actual.shape).copy() for column in np.searchsorted(shares, tails))
        outside[level] = np.abs(actual - np.clip(actual, low, high))
        yield f"interval_{level}", high - low + 200 / (100 - level) * outside[level]
    for level, distance in outside.items():
        yield f"coverage_{level}", (distance == 0).astype(float)
    for name, source in OF_FITS.items():
        yield name, of_fit(source) ** (2 if name in _SQUARED else 1)

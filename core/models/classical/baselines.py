"""The forecasts that any model has to beat (Hyndman and Athanasopoulos, Forecasting: Principles and Practice, 5.2)."""

from dataclasses import replace

import numpy as np
from pydantic import Field

from ...arrays import Floats
from ...errors import LagwiseError
from ...wording import number
from ..contract import Abilities, Model, Request
from ..history import History
from ..prediction import Prediction, student_quantiles


def _quantiles(history: History, point: Floats, errors: Floats, growth: Floats | float, estimated: int = 0) -> Floats:
    """Bands from the latest one-step `errors`, less those of filled values, whose variance is `growth` times theirs."""
    observed = history.observed[len(history.values) - len(errors) :]
    errors = errors[observed] if observed.sum() > estimated else errors
    freedom = len(errors) - estimated
    spread = np.sqrt(errors @ errors / freedom) if freedom > 0 else abs(history.values[-1])
    return student_quantiles(point, spread * np.sqrt(growth), freedom)


def repeat_last(history: History, lag: int) -> Prediction:
    """The last `lag` values over and over, with the errors of a random walk at that lag."""
    values, ahead = history.values, np.arange(history.horizon)
    point = values[len(values) - lag + ahead % lag]
    fitted = np.concatenate([np.full(lag, np.nan), values[:-lag]])
    what = "the last value" if lag == 1 else f"the last {history.timeline.span(lag)}"
    quantiles = _quantiles(history, point, values[lag:] - values[:-lag], (ahead // lag + 1).astype(np.float64))
    return Prediction(point, quantiles, fitted, description=f"Repeats {what}.", coefficients={"Last value": values[-1]})


class Mean(Model):
    """The average of the whole history."""

    name = "mean"
    title = "Mean"
    abilities = Abilities("Baselines", complexity=0, shortest=1)

    def fit(self, history: History, request: Request) -> Prediction:
        values = history.values
        mean = float(values[history.observed].mean())
        point = np.full(history.horizon, mean)
        return Prediction(
            point,
            _quantiles(history, point, values - mean, 1 + 1 / history.observed.sum(), estimated=1),
            np.full(len(values), mean),
            description="The average of the whole history.",
            coefficients={"Mean": mean},
        )


class Naive(Model):
    """Repeats the last value."""

    name = "naive"
    title = "Naive"
    abilities = Abilities("Baselines", complexity=1, shortest=1)

    def fit(self, history: History, request: Request) -> Prediction:
        return repeat_last(history, 1)


class SeasonalNaive(Model):
    """Repeats the last season."""

    name = "seasonal_naive"
    title = "Seasonal naive"
    abilities = Abilities("Baselines", complexity=2, shortest=1)

    period: int | None = Field(
        None, ge=1, le=1_000_000, title="Season length", description="Steps to repeat. Empty is the shortest season."
    )

    def fit(self, history: History, request: Request) -> Prediction:
        prediction = repeat_last(history, _within(history, self.period or history.period, "season"))
        if self.period or history.periods:
            return prediction
        return replace(prediction, notes=("No season was found, so this is the naive forecast.",))


class Drift(Model):
    """Continues the line from the first value to the last."""

    name = "drift"
    title = "Drift"
    abilities = Abilities("Baselines", complexity=3)

    def fit(self, history: History, request: Request) -> Prediction:
        values, changes, ahead = history.values, np.diff(history.values), np.arange(1.0, history.horizon + 1)
        slope = float(changes.mean())
        point = values[-1] + slope * ahead
        return Prediction(
            point,
            _quantiles(history, point, changes - slope, ahead * (1 + ahead / len(changes)), estimated=1),
            np.append(np.nan, values[:-1] + slope),
            description=f"Continues from the last value at the average change, {number(slope)} a step.",
            coefficients={"Last value": values[-1], "Slope": slope},
        )


class MovingAverage(Model):
    """The average of the latest values."""

    name = "moving_average"
    title = "Moving average"
    abilities = Abilities("Baselines", complexity=4, shortest=2)

    window: int | None = Field(
        None, ge=1, le=100_000, title="Window", description="Steps to average. Empty is one season, or 3 steps."
    )

    def fit(self, history: History, request: Request) -> Prediction:
        values = history.values
        width = _within(history, self.window or min(max(history.period, 3), len(values) - 1), "window")
        totals = np.append(0, np.cumsum(values - values[-1]))
        means = values[-1] + (totals[width:] - totals[:-width]) / width
        point = np.full(history.horizon, means[-1])
        errors = values[width:] - means[:-1]
        # The average has no model of its errors, so their growth is measured: a straight line in the variance.
        far = min(history.horizon - 1, len(errors) // 3)
        ratio = (
            np.mean((values[width + far :] - means[: -1 - far]) ** 2) / np.mean(errors**2)
            if far and errors.any()
            else 1
        )
        growth = 1 + max(ratio - 1, 0) * np.arange(history.horizon) / max(far, 1)
        return Prediction(
            point,
            _quantiles(history, point, errors, growth),
            np.concatenate([np.full(width, np.nan), means[:-1]]),
            description=f"The average of the last {history.timeline.span(width)}.",
            coefficients={"Average": means[-1]},
        )


def _within(history: History, steps: int, what: str) -> int:
    if steps > len(history.values):
        raise LagwiseError(
            f"A {what} of {steps:,} steps is longer than the history's {len(history.values):,}. Shorten it."
        )
    return steps

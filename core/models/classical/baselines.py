"""The forecasts that any model has to beat (Hyndman and Athanasopoulos, Forecasting: Principles and Practice, 5.2)."""

import numpy as np

from ..contract import Abilities, Model, Request
from ..history import History
from ..prediction import Prediction, normal_quantiles


def repeat_last(history: History, lag: int) -> Prediction:
    """The last `lag` values over and over, with the errors of a random walk at that lag."""
    values, ahead = history.values, np.arange(history.horizon)
    point = values[len(values) - lag + ahead % lag]
    errors = values[lag:] - values[:-lag]
    spread = np.sqrt(np.mean(errors**2)) if len(errors) else abs(values[-1])
    fitted = np.concatenate([np.full(lag, np.nan), values[:-lag]])
    what = "the last value" if lag == 1 else f"the last {history.timeline.span(lag)}"
    quantiles = normal_quantiles(point, spread * np.sqrt(ahead // lag + 1))
    return Prediction(point, quantiles, fitted, description=f"Repeats {what}.")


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

    def fit(self, history: History, request: Request) -> Prediction:
        return repeat_last(history, history.period)
